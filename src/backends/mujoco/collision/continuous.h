/* The last defence of bodies with `ccd` against passing through things. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTINUOUS_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTINUOUS_H

#include "backends/mujoco/world.h"

/* Contacts foresee the motion that a body starts the step with, but not one that it is knocked into. If the motion that
 * such a body made went through a collider, this puts it back where it met it, for the next step's contacts to stop. */
void pmj_solve_continuous(pmj_world *world);

#endif
