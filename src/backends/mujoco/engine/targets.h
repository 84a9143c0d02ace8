/* Sets efc_aref, MuJoCo's reference accelerations. MuJoCo would derive them from a spring and damper. Here each row
 * has a target velocity instead, and aref = (target - velocity) / h reaches it in one substep, at any timestep. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_TARGETS_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_TARGETS_H

#include "backends/mujoco/engine/constraint_solver.h"

/* Writes the joint rows' reference accelerations, and sets the contacts' target speeds. A point with a gap is a
 * speculative contact, which may close by that gap and no more. One in overlap gets Baumgarte stabilization. */
void pmj_set_targets(pmj_solver *solver);

/* The velocity of one of MuJoCo's rows after a time at the last solution. */
double pmj_row_velocity(const pmj_solver *solver, int row, double time);

/* Writes the contacts' targets as reference accelerations. MuJoCo's convex friction model makes a sliding pair
 * separate at the friction coefficient times its sliding speed. With `convex`, that expected slip is subtracted from
 * the target (De Saxce's correction), which gives Coulomb's law once the expected slip is the true one. */
void pmj_write_contact_aref(pmj_solver *solver, bool convex);

/* One fixed-point iteration: takes the expected slips from the last solution. Returns the largest error, in m/s, at
 * a point that pushes or that missed its target. It can extrapolate if the call before was for the same targets. */
double pmj_update_slips(pmj_solver *solver, bool extrapolate);

/* For the soft_contacts option: MuJoCo's own reference acceleration, a critically damped spring whose time constant
 * is at least two substeps. */
void pmj_write_soft_contact_aref(pmj_solver *solver);

/* MuJoCo's default impedance of a contact that has sunk past its first millimetre. */
double pmj_soft_impedance(const mjOption *opt);

#endif
