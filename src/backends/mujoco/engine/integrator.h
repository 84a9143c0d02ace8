/* The unconstrained dynamics of an island's trees and their integration, on MuJoCo's kinematics, composite rigid
 * body algorithm (CRB) and recursive Newton-Euler algorithm (RNE). */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_INTEGRATOR_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_INTEGRATOR_H

#include "backends/mujoco/engine/model.h"

/* Poses, from qpos. */
void pmj_update_poses(pmj_model *model);

/* The mass matrix and its factors, from the poses and the armature. */
void pmj_update_inertia(pmj_model *model);

/* Turns each link's scratch into the sum over its subtree. */
void pmj_sum_subtrees(pmj_model *model);

/* The links' velocities, from qvel. */
void pmj_update_velocities(pmj_model *model);

/* Projects the links' velocities v onto the trees: qvel = M^-1 J' m v, with m the links' own masses and J the map
 * from qvel to their velocities. This conserves momentum. Where a dof has armature, qvel must already hold the
 * armature's speed. The impulses that it took are left in the links' joint_wrench. */
void pmj_project_velocities(pmj_model *model);

double pmj_kinetic_energy(const pmj_model *model);

/* The greatest angular speed of a dof of a jointed link after `time` at qacc, in rad/s. */
double pmj_max_joint_speed(const pmj_model *model, double time);

/* Computes qacc_smooth, the acceleration before constraints are solved, from gravity and the links' applied and
 * constraint wrenches. */
void pmj_smooth_acceleration(pmj_model *model);

/* Computes each link's joint_wrench by inverse dynamics, from qacc and the constraint wrenches. */
void pmj_find_reactions(pmj_model *model);

/* Sets each link's `ahead` to where one substep would take it, at the present velocity or, if `solved`, at that of the
 * last solution. Returns that velocity, in the model's scratch. */
const double *pmj_predict_poses(pmj_model *model, bool solved);

/* Sets each link's scratch to the velocity that qacc_position moves it with, at the centre of mass of its tree. */
void pmj_predict_velocities(pmj_model *model);

/* Advances by the timestep, and updates the poses and the links' velocities. */
void pmj_integrate(pmj_model *model);

/* Changes the solved accelerations of a link that moves on its own, so that it stays within these speeds. */
void pmj_clamp_link_speeds(pmj_model *model, int link, double linear, double angular);

/* The angular frequency of the quickest tree that hangs from a fixed base, as a pendulum whose length is its radius of
 * gyration about its joint; 0 if there is none. */
double pmj_max_pendulum_rate(const pmj_model *model);

#endif
