/* Applies the bodies' maximum speeds within a substep, between the solve and the integration. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_SPEED_LIMITS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_SPEED_LIMITS_H

#include "backends/mujoco/island_context.h"

/* Changes the solved accelerations. A tree on a kinematic base is not limited, so that it keeps up with the base.
 * The velocities of a tree's bodies are clamped only at the end of the step. */
void pmj_limit_speeds(const pmj_island_context *context);

#endif
