/* Waking, and putting to sleep by the rule of support/sleep.h. A sleeper is in no list that a step goes through. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SLEEP_H
#define PHYSICS_BACKENDS_MUJOCO_SLEEP_H

#include "backends/mujoco/world.h"

/* Wakes the sleepers that a moving kinematic collider touches or may touch within a step. Not for use once a step has
 * found contacts. */
void pmj_wake_touched(pmj_world *world, uint32_t collider);

/* Before a commit: wakes the sleepers that it may leave in the air. */
void pmj_wake_unsupported(pmj_world *world, const phy_changes *changes);

/* After one: wakes the sleepers that it has put something on. */
void pmj_wake_neighbours(pmj_world *world, const phy_changes *changes);

/* Counts the step that an island has taken towards its bodies' rest, and returns whether it stays awake. */
bool pmj_stays_awake(pmj_world *world, const pmj_island *island, bool keep_awake);

#endif
