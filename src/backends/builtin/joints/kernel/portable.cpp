// The joint solver in four lanes.
#define PHY_LANES 4
#include "backends/builtin/joints/kernel/stages.hpp"

const phy_builtin::joints::Kernel phy_builtin::joints::portable_kernel = this_kernel;
