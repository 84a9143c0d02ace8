/* The whole world as one compiled mjModel with its mjData, for callers of MuJoCo's own API. It is a copy, made only
 * on request; steps never read it. */
#ifndef PHYSICS_BACKENDS_MUJOCO_NATIVE_H
#define PHYSICS_BACKENDS_MUJOCO_NATIVE_H

#include "backends/mujoco/world.h"

/* Brings the model up to date, compiling it if the scene's objects have changed, and returns the object or the address
 * of the id that a phy_mujoco_native_kind names. NULL if there is none. Runs under a guard. */
void *pmj_native(pmj_world *world, uint32_t kind, uint32_t slot);

void pmj_release_native(pmj_world *world);

#endif
