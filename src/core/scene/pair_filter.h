/* Excluding a pair of bodies from collision. */
#ifndef PHYSICS_CORE_SCENE_PAIR_FILTER_H
#define PHYSICS_CORE_SCENE_PAIR_FILTER_H

#include "core/scene/world.h"

/* Marks two bodies that have begun or ceased to collide for the next commit, and wakes them. */
void phyi_exclusion_mark(phy_world *world, uint32_t body_a, uint32_t body_b);

/* Withdraws the exclusions that the game requested for a body. Its joints must have been removed. */
void phyi_exclusions_remove_all(phy_world *world, uint32_t body);

#endif
