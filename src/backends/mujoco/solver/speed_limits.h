/* Keeps bodies from moving faster than their limits within a substep. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_SPEED_LIMITS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_SPEED_LIMITS_H

#include "backends/mujoco/island_context.h"

/* Changes the solved accelerations. A tree on a kinematic body keeps up with it at any speed. The velocities of a
 * tree's bodies are cut to their limits only when the step ends. */
void pmj_limit_speeds(const pmj_island_context *context);

#endif
