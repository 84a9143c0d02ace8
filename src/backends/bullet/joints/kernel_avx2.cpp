// The joint solver in eight lanes.
#include "kernel.hpp"

#ifdef PHY_BULLET_AVX
#define PHY_LANES 8
PHY_BEGIN_TARGET("avx2")
#include "stages.hpp"
PHY_END_TARGET

const phy_bullet::joints::Kernel phy_bullet::joints::avx2_kernel = this_kernel;
#endif
