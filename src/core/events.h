/* The list of events. */
#ifndef PHYSICS_CORE_EVENTS_H
#define PHYSICS_CORE_EVENTS_H

#include "core/world.h"

/* Appends an event in reserved room. The user data of its bodies is taken from those that still exist. */
void phyi_event_emit(phy_world *world, phy_event event);

#endif
