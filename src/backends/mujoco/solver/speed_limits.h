/* Applies the bodies' maximum speeds within a substep. A limit is a brake on its own body alone, which joints pass on
 * to other bodies only as they would any other force. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_SPEED_LIMITS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_SPEED_LIMITS_H

#include "backends/mujoco/island_context.h"

/* Adds a row against each jointed body's motion that the last solution leaves too fast. Returns whether there are any,
 * in which case the substep must be solved again. */
bool pmj_add_speed_limit_rows(const pmj_island_context *context);

/* Clamps the solved speeds of the bodies that have no joints. */
void pmj_limit_loose_speeds(const pmj_island_context *context);

#endif
