/* Which bodies are in which triggers. Only what has moved or changed since the last step is looked at again. */
#ifndef PHYSICS_CORE_TRIGGERS_H
#define PHYSICS_CORE_TRIGGERS_H

#include "core/world.h"

/* Finds the overlaps of the changed bodies as they now stand, without changing the store. Makes room for
 * phyi_triggers_update, and adds the most events that it could cause to `event_room`. */
bool phyi_triggers_find_overlaps(phy_world *world, size_t *event_room);

/* Takes what was sensed into the store, and emits the events. */
void phyi_triggers_update(phy_world *world);

/* Overlaps keep their bodies' user data, for the exits that destruction brings. A change is only noted, and reaches
 * them all in one pass when they are next updated or saved. */
void phyi_overlaps_defer_user_data(phy_world *world, phy_body body, uint64_t user_data);
void phyi_overlaps_flush_user_data(phy_world *world);

bool phyi_overlap_precedes(const void *left, const void *right);

#endif
