/* How many substeps an island takes. The count starts from the island's speeds,
 * and each substep's solution can change it for the rest of the step. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_SUBSTEP_COUNT_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_SUBSTEP_COUNT_H

#include "backends/mujoco/island_context.h"

/* The count to start a step with. Also sets the context's least_substeps. */
int pmj_first_substep_count(pmj_island_context *context);

/* The count that the rest of the step needs, by the last solution and its geometric stiffness. */
int pmj_needed_substep_count(const pmj_island_context *context);

/* The same by the speeds alone. */
int pmj_substeps_left_for_speed(const pmj_island_context *context);

/* The most that the island can afford in the rest of the step. */
int pmj_most_substeps_left(const pmj_island_context *context);

#endif
