// The wide contact solver in eight lanes.
#include "backends/builtin/solver/kernel.hpp"

#ifdef PHY_BUILTIN_AVX
#define PHY_LANES 8
PHY_BEGIN_TARGET("avx2")
#include "backends/builtin/solver/kernel/stages.hpp"
PHY_END_TARGET

const phy_builtin::Kernel phy_builtin::avx2_kernel = phy_builtin::this_kernel;
#endif
