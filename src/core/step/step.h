/* One fixed step of a world that has a backend. */
#ifndef PHYSICS_CORE_STEP_STEP_H
#define PHYSICS_CORE_STEP_STEP_H

#include "core/scene/world.h"

/* `steps_left` counts this step and those that follow in the same call. Records why it fails. */
phy_status phyi_step(phy_world *world, int steps_left);

#endif
