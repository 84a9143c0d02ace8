// The wide contact solver in the four lanes that every target has.
#define PHY_LANES 4
#include "backends/builtin/solver/kernel/stages.hpp"

const phy_builtin::Kernel phy_builtin::portable_kernel = phy_builtin::this_kernel;
