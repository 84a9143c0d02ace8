/* The rows of an island's joints: the locks that its trees do not absorb, limits, friction and drives. */
#ifndef PMJ_JOINT_ROWS_H
#define PMJ_JOINT_ROWS_H

#include "backends/mujoco/island_task.h"

/* Replaces the solver's rows with those for a substep from the model's present poses, and sets the task's gaps. */
void pmj_add_joint_rows(pmj_task *task);

#endif
