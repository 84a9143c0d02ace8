// The joint solver in four lanes.
#define PHY_LANES 4
#include "stages.hpp"

const phy_bullet::joints::Kernel phy_bullet::joints::portable_kernel = this_kernel;
