// The joint solver in sixteen lanes.
#include "backends/builtin/joints/kernel.hpp"

#ifdef PHY_BUILTIN_AVX
#define PHY_LANES 16
PHY_BEGIN_TARGET("avx512f,avx512dq,avx512vl")
#include "backends/builtin/joints/kernel/stages.hpp"
PHY_END_TARGET

const phy_builtin::joints::Kernel phy_builtin::joints::avx512_kernel = this_kernel;
#endif
