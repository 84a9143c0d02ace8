/* The rows of an island's joints: the locks that its trees do not absorb, limits, friction and drives. */
#ifndef PMJ_JOINT_ROWS_H
#define PMJ_JOINT_ROWS_H

#include "island_task.h"

/* Clears the joints' reactions, and takes their counts of turns from the scene. */
void pmj_begin_joints(const pmj_task *task);

/* Replaces the solver's rows with those for a substep from the model's present poses, and sets the task's gaps. */
void pmj_add_joint_rows(pmj_task *task);

/* Adds the links' supports, times a factor, to the impulses of the joints that they hang by. */
void pmj_collect_supports(const pmj_task *task, double factor);

/* Adds the rows' forces over a substep to their joints' impulses. */
void pmj_collect_rows(const pmj_task *task);

void pmj_report_joints(const pmj_task *task);

#endif
