/* Keeps joints outside the trees closed while their bodies turn, as the SHAKE integrator does. A substep moves bodies
 * in straight lines, but a joint's constraint is curved. So each row's target also takes back the part of its
 * coordinate's change that its Jacobian does not predict. That supplies the centripetal force, and keeps energy. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_CURVATURE_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_CURVATURE_H

#include "backends/mujoco/island_context.h"

/* Sets the targets for a substep at the present velocities, or if `solved` at those of the last solution. Returns the
 * greatest change in the target of a row that acts, in m/s or rad/s: how wrong that solution is. */
double pmj_follow_curvature(const pmj_island_context *context, bool solved);

/* The work of those rows in the last solution; J. Limits count only with `impacts`, since reaching one takes energy. */
double pmj_curved_row_work(const pmj_island_context *context, bool impacts);

/* Those rows do next to no work, unless the substep is too long for the motion or a loop is pulled straight. If the
 * last solution has them add energy, this weakens their targets so that they cannot. Returns their work as a multiple
 * of what is tolerated. */
double pmj_limit_curved_row_work(const pmj_island_context *context);

#endif
