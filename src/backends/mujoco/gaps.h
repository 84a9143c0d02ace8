/* Closes the gaps that an edit has left in joints. */
#ifndef PMJ_GAPS_H
#define PMJ_GAPS_H

#include "backends/mujoco/constraint_solver.h"

/* Changes qpos by the rows' corrections, without giving the links speed and without pressing contacts. `reach` is the
 * largest correction, in metres. */
void pmj_close_gaps(pmj_solver *solver, double reach);

#endif
