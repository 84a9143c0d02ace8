/* The whole world as an mjSpec, a compiled mjModel with its mjData, and MJCF, for callers of MuJoCo's own API and
 * tools. They are copies, made only on request, from the scene's records and through MuJoCo's public API. Steps never
 * read them. */
#ifndef PHYSICS_BACKENDS_MUJOCO_NATIVE_NATIVE_H
#define PHYSICS_BACKENDS_MUJOCO_NATIVE_NATIVE_H

#include "backends/mujoco/world.h"

/* Brings the copy up to date, and returns the object or the address of the id that a phy_mujoco_native_kind names. NULL
 * if there is none. Runs under a guard. */
void *pmj_native(pmj_world *world, uint32_t kind, uint32_t slot);

void pmj_release_native(pmj_world *world);

#endif
