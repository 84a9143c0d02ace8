/* Advances an island's model through a step. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_SUBSTEP_LOOP_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_SUBSTEP_LOOP_H

#include "backends/mujoco/island_context.h"

/* The model's timestep and rows must be ready for the first of `left` substeps. The count may change on the way. */
void pmj_run_substeps(pmj_island_context *context, int left);

#endif
