/* Brings the backend up to date with the scene. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COMMIT_H
#define PHYSICS_BACKENDS_MUJOCO_COMMIT_H

#include "backends/mujoco/world.h"

/* Takes the scene's edits. The only failure is running out of memory. */
void pmj_commit(pmj_world *world, const phy_changes *changes);

#endif
