/* Pyramidal friction cones. The rest of the backend states a contact as a normal row and rows of friction, which is
 * the form that MuJoCo's elliptic cone takes. For its pyramidal cone, MuJoCo wants a one-sided row along each edge of
 * the pyramid instead. So the constraints are restated in that form for the length of a solve. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_PYRAMIDS_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_PYRAMIDS_H

#include "backends/mujoco/engine/constraints.h"

/* mj_projectConstraint and mj_fwdConstraint with pyramidal cones, for the constraints that have been written. `edges`
 * is scratch. */
void pmj_solve_with_pyramids(const pmj_constraints *written, pmj_constraints *edges, pmj_model *model);

#endif
