/* The rows of an island's joints: the locks that its trees do not absorb, limits, friction and drives. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_JOINT_ROWS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_JOINT_ROWS_H

#include "backends/mujoco/island_context.h"

/* Replaces the solver's rows with those for a substep from the model's present poses, and sets the task's gaps. */
void pmj_add_joint_rows(pmj_island_context *context);

#endif
