/* Orders the trees of a net or a lattice so that MuJoCo's sparse Cholesky factorization of the Hessian, which does not
 * reorder, fills in little. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MODEL_ELIMINATION_ORDER_H
#define PHYSICS_BACKENDS_MUJOCO_MODEL_ELIMINATION_ORDER_H

#include "backends/mujoco/island_context.h"

/* Reorders the worker's roots, if many joints are outside the trees. Each body's tree_parent must be its tree's root.
 */
void pmj_order_roots(const pmj_island_context *context);

#endif
