/* Triggers (sensors): which bodies overlap them, and the enter and exit events. The core tests them itself, and only
 * against the bodies that have moved or changed. Backends never see a trigger. */
#ifndef PHYSICS_CORE_STEP_TRIGGERS_H
#define PHYSICS_CORE_STEP_TRIGGERS_H

#include "core/scene/world.h"

/* Tests the PHYI_TRIGGER_CANDIDATES at their present poses, without changing the store. Adds the most events that can
 * follow to `event_room`. False if there is no memory. */
bool phyi_triggers_find_overlaps(phy_world *world, size_t *event_room);

/* Merges what was found into the store's overlaps, and emits the events. */
void phyi_triggers_update(phy_world *world);

#endif
