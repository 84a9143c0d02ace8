// The wide contact solver in the four lanes that every target has.
#define PHY_LANES 4
#include "kernel_stages.hpp"

const phy_bullet::Kernel phy_bullet::portable_kernel = phy_bullet::this_kernel;
