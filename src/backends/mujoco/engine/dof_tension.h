/* The geometric stiffness of the dofs, and their dampers; see joints/geometric_stiffness.h. Only the diagonal of the
 * stiffness matrix is used. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_DOF_TENSION_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_DOF_TENSION_H

#include "backends/mujoco/engine/rows.h"

/* The damper for a stiffness that moves at least this inertia, in substeps of `h`. */
static inline double pmj_tension_damping(double stiffness, double inertia, double h) {
    return greater(0, h * stiffness - inertia / h);
}

/* An explicit step of a spring is stable while h^2 k / inertia < 4. This leaves a margin of two. */
static inline bool pmj_tension_is_unstable(double stiffness, double inertia, double damping, double h) {
    return h * h * stiffness > 2 * (inertia + h * damping);
}

/* Sets the stiffnesses from the last solution's forces in the trees' joints and in the rows. */
void pmj_find_dof_tensions(pmj_model *model, const pmj_rows *rows);

/* Adds a stiffness against a link's tilting across a normal: only toward `straight`, unless that is NULL. */
void pmj_add_dof_rocking(pmj_model *model, int pressed, vec normal, double stiffness, const vec *straight);

/* With the dampers that they have. */
bool pmj_dofs_are_unstable(const pmj_model *model);

/* The power that the dampers would take from the last solution's motion in substeps of `h`; W. */
double pmj_dof_damping_power(const pmj_model *model, double h);

/* The work that they do in the last solution; J. */
double pmj_dof_damper_work(const pmj_model *model);

/* Sets the dampers for the model's timestep. As in MuJoCo's Euler integrator, they go into the mass matrix, which must
 * then be updated. */
void pmj_damp_dofs(pmj_model *model);

#endif
