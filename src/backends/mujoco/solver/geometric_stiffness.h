/* Keeps light links stable when their joints pull hard on them. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_GEOMETRIC_STIFFNESS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_GEOMETRIC_STIFFNESS_H

#include "backends/mujoco/solver/rows.h"

/* Gives joints under tension the armature that keeps them stable, from the reactions. Returns whether the substep was
 * unstable without it, and must be solved again. */
bool pmj_add_geometric_stiffness(pmj_model *model, const pmj_rows *rows);

#endif
