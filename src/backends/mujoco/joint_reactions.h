/* Adds up what an island's joints do to their bodies over a step, and reports it. */
#ifndef PMJ_JOINT_REACTIONS_H
#define PMJ_JOINT_REACTIONS_H

#include "backends/mujoco/island_task.h"

/* Clears the joints' reactions, and takes their counts of turns from the scene. */
void pmj_begin_joints(const pmj_task *task);

/* Adds the links' supports, times a factor, to the impulses of the joints that they hang by. */
void pmj_collect_supports(const pmj_task *task, double factor);

/* Adds the rows' forces over a substep to their joints' impulses. */
void pmj_collect_rows(const pmj_task *task);

void pmj_report_joints(const pmj_task *task);

#endif
