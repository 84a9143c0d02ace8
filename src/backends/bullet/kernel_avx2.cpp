// The wide contact solver in eight lanes.
#include "kernel.hpp"

#ifdef PHY_BULLET_AVX
#define PHY_LANES 8
PHY_BEGIN_TARGET("avx2")
#include "kernel_stages.hpp"
PHY_END_TARGET

const phy_bullet::Kernel phy_bullet::avx2_kernel = phy_bullet::this_kernel;
#endif
