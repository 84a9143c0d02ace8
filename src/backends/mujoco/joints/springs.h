/* How a spring is integrated. One that a substep can follow keeps its energy, and a faster one is damped so that it
 * settles. Its speed depends on all that it moves: its tree, the loops that close that, and the bodies that lie on it.
 */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_SPRINGS_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_SPRINGS_H

#include "backends/mujoco/island_context.h"

/* Over a substep a spring of stiffness k gives -k (error + h (after v' - before v)), with v and v' the rates before
 * and after it. That is an implicit damper with a target velocity. */
typedef struct pmj_spring_weights {
    double before, after;
} pmj_spring_weights;

/* Sets the links' loads from the contact points, once the model has its poses. */
void pmj_find_spring_loads(const pmj_island_context *context);

/* `inverse_mass` is that of the Jacobian's coordinate in its tree. */
pmj_spring_weights pmj_weigh_spring(const pmj_island_context *context, uint32_t jacobian, double stiffness,
                                    double inverse_mass);

#endif
