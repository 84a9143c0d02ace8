/* The motion of an island's trees apart from contacts and rows, on MuJoCo's kinematics and inverse dynamics. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MODEL_INTEGRATOR_H
#define PHYSICS_BACKENDS_MUJOCO_MODEL_INTEGRATOR_H

#include "backends/mujoco/model/model.h"

/* Poses, from qpos. */
void pmj_update_poses(pmj_model *model);

/* The mass matrix and its factors, from the poses and the armature. */
void pmj_update_inertia(pmj_model *model);

/* The links' velocities, from qvel. */
void pmj_update_velocities(pmj_model *model);

/* Sets qvel to the velocities nearest to the links' own that the trees allow, which conserves momentum. Where a degree
 * of freedom has armature, qvel must already hold the armature's speed. Leaves the impulses in the links' supports. */
void pmj_project_velocities(pmj_model *model);

/* The fastest that any degree of freedom of a jointed link will turn after a time at qacc, in rad/s. */
double pmj_max_joint_speed(const pmj_model *model, double time);

/* Computes qacc_smooth from gravity, the links' applied forces and their loads so far. */
void pmj_smooth_acceleration(pmj_model *model);

/* Computes the links' supports, as forces, from qacc and the links' loads. */
void pmj_find_reactions(pmj_model *model);

/* Advances by the timestep, and updates the poses and the links' velocities. */
void pmj_integrate(pmj_model *model);

#endif
