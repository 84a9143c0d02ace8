/* Saves what the scene does not hold: the dynamic bodies' state in double precision, their sleep, and the decisions of
 * one-way colliders. The solver itself keeps nothing between steps. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SNAPSHOT_H
#define PHYSICS_BACKENDS_MUJOCO_SNAPSHOT_H

#include "backends/mujoco/world.h"

size_t pmj_snapshot_size(const pmj_world *world);

/* Returns how many bytes it wrote. */
size_t pmj_save(const pmj_world *world, void *bytes);

/* Runs under a guard. */
void pmj_restore(pmj_world *world, const phy_changes *changes, const void *bytes, size_t size);

#endif
