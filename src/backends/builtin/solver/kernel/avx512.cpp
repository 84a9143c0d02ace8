// The wide contact solver in sixteen lanes.
#include "backends/builtin/solver/kernel.hpp"

#ifdef PHY_BUILTIN_AVX
#define PHY_LANES 16
PHY_BEGIN_TARGET("avx512f,avx512dq,avx512vl")
#include "backends/builtin/solver/kernel/stages.hpp"
PHY_END_TARGET

const phy_builtin::Kernel phy_builtin::avx512_kernel = phy_builtin::this_kernel;
#endif
