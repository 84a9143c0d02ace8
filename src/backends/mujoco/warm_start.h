/* The forces that an island's last step ended with, kept on its bodies as a first guess at the next step's. */
#ifndef PMJ_WARM_START_H
#define PMJ_WARM_START_H

#include "backends/mujoco/island_task.h"

/* Sets the guesses of the task's points, once they have been taken from its patches. */
void pmj_recall_points(const pmj_task *task);

/* Sets the guesses of its rows, once they have been added. */
void pmj_recall_rows(const pmj_task *task);

/* Replaces what the island's bodies remember, once its step has succeeded. */
void pmj_remember_forces(const pmj_task *task);

#endif
