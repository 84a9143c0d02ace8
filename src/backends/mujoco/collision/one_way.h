/* Remembers the state of each pair under the shared one-way rule, since MuJoCo keeps no contacts between steps. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_ONE_WAY_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_ONE_WAY_H

#include "backends/mujoco/world.h"
#include "backends/support/one_way.h"

/* Starts to judge a pair that has a one-way collider, from its state after the last step. */
phyi_one_way pmj_one_way_begin(const pmj_world *world, const uint32_t colliders[2]);

/* Adds its new state to `results`. */
void pmj_one_way_end(const pmj_world *world, pmj_narrow_results *results, const uint32_t colliders[2],
                     const phyi_one_way *rule);

/* Keeps this step's states for the next, and forgets the pairs that it did not meet. */
void pmj_keep_one_way_states(pmj_world *world);

#endif
