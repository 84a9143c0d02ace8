/* The reference accelerations of MuJoCo's rows. Each is whatever reaches a target velocity by the end of the substep,
 * which makes the rows rigid at any timestep. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_TARGETS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_TARGETS_H

#include "backends/mujoco/solver/constraint_solver.h"

/* Aims the rows at their targets, and sets the points' aims: to land on each other, or to ease out of overlap. */
void pmj_set_targets(pmj_solver *solver);

/* The velocity of one of MuJoCo's rows after a time at the last solution. */
double pmj_row_velocity(const pmj_solver *solver, int row, double time);

/* Writes the points' aims as reference accelerations. MuJoCo's convex friction parts a sliding pair at the friction
 * coefficient times its speed. With `convex` that much less is asked for, which leaves Coulomb's law once the expected
 * slip is the true one. */
void pmj_write_contact_aref(pmj_solver *solver, bool convex);

/* Takes the slips to expect from the last solution, and returns the largest error in one that mattered. */
double pmj_update_slips(pmj_solver *solver);

/* Gives the points the reference acceleration of MuJoCo's own contacts: a critically damped spring, at least two
 * substeps slow. */
void pmj_write_soft_contact_aref(pmj_solver *solver);

/* MuJoCo's default impedance of a contact that has sunk past its first millimetre. */
double pmj_soft_impedance(const mjOption *opt);

#endif
