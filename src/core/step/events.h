/* The events of the last phy_world_step or phy_world_update. */
#ifndef PHYSICS_CORE_STEP_EVENTS_H
#define PHYSICS_CORE_STEP_EVENTS_H

#include "core/scene/world.h"

/* Appends an event in reserved room. The user data of its bodies is taken from those that still exist. */
void phyi_event_emit(phy_world *world, phy_event event);

#endif
