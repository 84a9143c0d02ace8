/* Geometric stiffness. A link under tension resists rotation like a spring, because rotating it changes the lever
 * arms of the forces on it. For a light link between heavy ones that spring is too stiff to integrate explicitly, so
 * it is integrated implicitly, as extra armature. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_GEOMETRIC_STIFFNESS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_GEOMETRIC_STIFFNESS_H

#include "backends/mujoco/solver/rows.h"

/* Sets the armature from the last solution's joint forces. Returns true if that solution was unstable without it, so
 * that the substep must be solved again. */
bool pmj_add_geometric_stiffness(pmj_model *model, const pmj_rows *rows);

#endif
