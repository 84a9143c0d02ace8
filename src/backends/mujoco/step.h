/* One step of the world. */
#ifndef PHYSICS_BACKENDS_MUJOCO_STEP_H
#define PHYSICS_BACKENDS_MUJOCO_STEP_H

#include "backends/mujoco/world.h"

/* Runs under a guard. A failure that concerns a body leaves it in world->failed_body. */
void pmj_step(pmj_world *world, const phy_step_input *input, phy_step_output *output);

#endif
