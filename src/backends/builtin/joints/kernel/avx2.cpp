// The joint solver in eight lanes.
#include "backends/builtin/joints/kernel.hpp"

#ifdef PHY_BUILTIN_AVX
#define PHY_LANES 8
PHY_BEGIN_TARGET("avx2")
#include "backends/builtin/joints/kernel/stages.hpp"
PHY_END_TARGET

const phy_builtin::joints::Kernel phy_builtin::joints::avx2_kernel = this_kernel;
#endif
