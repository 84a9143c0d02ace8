/* How many substeps an island takes. Nothing is remembered between steps: the count starts from the island's speeds,
 * and each substep's solution can change it for the rest of the step. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_SUBSTEP_COUNT_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_SUBSTEP_COUNT_H

#include "backends/mujoco/island_context.h"

/* The count to start a step with. Also sets the context's least_substeps. */
int pmj_first_substep_count(pmj_island_context *context);

/* The count that the rest of the step needs, by the last solution and its geometric stiffness. */
int pmj_needed_substep_count(const pmj_island_context *context);

#endif
