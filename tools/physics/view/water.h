/* What water looks like. */
#ifndef PHYSICS_TOOL_VIEW_WATER_H
#define PHYSICS_TOOL_VIEW_WATER_H

#include "camera.h"

#include <physics/water.h>

/* The surface as it is now, and the sides that end somewhere, in the axes of the water's body. It is finest at the
 * camera's target, and goes no further than `reach` from there. The caller releases it. NULL without memory. */
phy_mesh *water_mesh(const phy_world *world, phy_water water, const phy_waves *waves, const camera *eye, float reach);

#endif
