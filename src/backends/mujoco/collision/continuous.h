/* Sweeps the bodies with `ccd` along their solved motion, with the shared motion clamping. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTINUOUS_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTINUOUS_H

#include "backends/mujoco/world.h"

void pmj_solve_continuous(pmj_world *world);

#endif
