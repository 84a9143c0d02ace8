/* The limit on bodies that are put at one point. Every one of them meets every other, so the work of a step grows with
 * the square of their number, for the many steps that they take to part. */
#ifndef PHYSICS_CORE_CROWDS_H
#define PHYSICS_CORE_CROWDS_H

#include "core/world.h"

/* Records a failure if too many of the bodies that the next step is the first to simulate where they are, since they
 * were created, teleported or reset, overlap at one point. */
phy_status phyi_check_spawn_overlap(phy_world *world);

/* Notes an awake body for that check, if it is one of those. */
static inline void phyi_world_mark_placed(phy_world *world, uint32_t body) {
    if (world->store.histories.items[body].moved_step == 0) {
        phyi_set_add(&world->lists[PHYI_PLACED_BODIES], body);
    }
}

#endif
