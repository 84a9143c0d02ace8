/* Warm starting for projected Gauss-Seidel: each body caches a few of the constraint forces that its last step ended
 * with. MuJoCo's own solvers do not use the cache. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_WARM_START_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_WARM_START_H

#include "backends/mujoco/island_context.h"

/* Sets the contact points' warm_force, once the points have been copied from the island's manifolds. */
void pmj_warm_start_points(const pmj_island_context *context);

/* Sets the rows' warm_force, once the rows have been added. */
void pmj_warm_start_rows(const pmj_island_context *context);

/* Replaces the caches of the island's bodies, once its step has succeeded. */
void pmj_cache_forces(const pmj_island_context *context);

#endif
