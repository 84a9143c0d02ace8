/* Reserving room for objects, and keeping the world's lists of them. */
#ifndef PHYSICS_CORE_SCENE_LISTS_H
#define PHYSICS_CORE_SCENE_LISTS_H

#include "core/scene/world.h"

/* Makes room outside the store for this many slots of a kind. */
bool phyi_world_reserve(phy_world *world, phyi_kind kind, uint32_t slot_count);

/* Makes room for one more object, in the store too, or records why there is none. */
phy_status phyi_world_make_room(phy_world *world, phyi_kind kind);

/* Derives the lists from the store again, after a restore or a reset. */
void phyi_world_rebuild_lists(phy_world *world);

/* Returns how many objects of a kind there are, and stores the ids of the oldest `capacity`. */
size_t phyi_world_list(const phy_world *world, phyi_kind kind, void *out, size_t capacity);

#endif
