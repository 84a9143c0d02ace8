/* Closes the gaps that an edit has left in joints. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_POSITION_CORRECTION_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_POSITION_CORRECTION_H

#include "backends/mujoco/solver/constraint_solver.h"

/* Changes qpos by the rows' corrections, without giving the links speed and without pressing contacts. `reach` is the
 * largest correction, in metres. */
void pmj_correct_positions(pmj_solver *solver, double reach);

#endif
