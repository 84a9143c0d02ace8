/* Keeps the graph of joints, and the joints' frames, in step with the scene. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_H

#include "backends/mujoco/world.h"

/* Comes after the changes to bodies. Adds and removes joints, and marks those that an edit may have put out of line. */
void pmj_change_joints(pmj_world *world, const phy_changes *changes);

#endif
