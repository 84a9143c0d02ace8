/* The forces and torques that the game has applied, as a step's input. */
#ifndef PHYSICS_CORE_STEP_LOADS_H
#define PHYSICS_CORE_STEP_LOADS_H

#include "core/scene/world.h"

/* Fills world->loads in slot order, and wakes the bodies that have more than support. */
void phyi_loads_gather(phy_world *world);

/* After a failed step, puts the bodies that the gathering woke back to sleep. */
void phyi_loads_undo_waking(phy_world *world);

void phyi_loads_clear(phy_world *world, phyi_load_span span);

#endif
