/* Makes the constraint rows of an island's joints: the locks that its trees do not hold, the armature that no dof
 * holds, limits, friction and drives. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_JOINT_ROWS_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_JOINT_ROWS_H

#include "backends/mujoco/island_context.h"

/* Replaces the solver's rows with those for a substep from the model's present poses. Also sets the context's
 * needs_correction and max_position_error. */
void pmj_add_joint_rows(pmj_island_context *context);

#endif
