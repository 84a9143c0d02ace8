/* The forces that an island's last step ended with, kept on its bodies as a first guess at the next step's. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_WARM_START_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_WARM_START_H

#include "backends/mujoco/island_context.h"

/* Sets the guesses of the task's points, once they have been taken from its manifolds. */
void pmj_warm_start_points(const pmj_island_context *context);

/* Sets the guesses of its rows, once they have been added. */
void pmj_warm_start_rows(const pmj_island_context *context);

/* Replaces what the island's bodies remember, once its step has succeeded. */
void pmj_cache_forces(const pmj_island_context *context);

#endif
