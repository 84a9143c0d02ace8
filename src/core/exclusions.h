/* Pairs of bodies that do not collide, because of a joint or by request. */
#ifndef PHYSICS_CORE_EXCLUSIONS_H
#define PHYSICS_CORE_EXCLUSIONS_H

#include "core/world.h"

/* Makes room for `extra` more pairs. */
bool phyi_exclusions_reserve(phyi_store *store, const phy_allocator *allocator, size_t extra);

/* NULL if the two collide. */
const phyi_exclusion *phyi_exclusion_find(const phyi_store *store, uint32_t body_a, uint32_t body_b);

/* Adds `joints`, which may be negative, to a pair's count. Returns whether that changes if they collide. */
bool phyi_exclusion_count_joints(phyi_store *store, uint32_t body_a, uint32_t body_b, int joints);

/* The same for a request. */
bool phyi_exclusion_request(phyi_store *store, uint32_t body_a, uint32_t body_b, bool requested);

/* Tells the backend that two bodies have begun or ceased to collide, and wakes them. */
void phyi_exclusion_mark(phy_world *world, uint32_t body_a, uint32_t body_b);

/* Withdraws the requests of a body whose joints are gone. */
void phyi_exclusions_remove_all(phy_world *world, uint32_t body);

#endif
