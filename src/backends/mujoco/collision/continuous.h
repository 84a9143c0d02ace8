/* Keeps fast and hard-pressed bodies out of the level, and those with `ccd` out of each other, with
 * support/continuous.h.
 */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTINUOUS_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTINUOUS_H

#include "backends/mujoco/world.h"

void pmj_solve_continuous(pmj_world *world);

#endif
