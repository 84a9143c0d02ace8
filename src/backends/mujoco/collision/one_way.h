/* Remembers which pairs a one-way collider stops and which it lets pass. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_ONE_WAY_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_ONE_WAY_H

#include "backends/mujoco/world.h"

/* Whether two colliders pass through each other, given their nearest point. The normal is from a to b. Adds the
 * decision to `results` if it is to be kept. */
bool pmj_one_way_passes(const pmj_world *world, pmj_narrow_results *results, const uint32_t colliders[2], vec normal,
                        double gap);

/* Whether either collider is one-way. */
bool pmj_is_one_way(const phy_scene *scene, const uint32_t colliders[2]);

/* Keeps this step's decisions for the next, and forgets the pairs that it did not meet. */
void pmj_keep_one_way_states(pmj_world *world);

#endif
