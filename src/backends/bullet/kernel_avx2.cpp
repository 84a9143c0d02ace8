// The wide contact solver in eight lanes.
#ifdef PHY_BULLET_AVX2
#define PHY_LANES 8
#include "kernel_stages.hpp"

const phy_bullet::Kernel phy_bullet::avx2_kernel = phy_bullet::this_kernel;
#endif
