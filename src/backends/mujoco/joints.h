/* Keeps each body's list of joints, and the joints' frames, in step with the scene. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_H

#include "backends/mujoco/world.h"

/* Comes before the changes to bodies, while those that go with the joint still have their lists. */
void pmj_remove_joint(pmj_world *world, uint32_t slot);

/* Comes after them. Adds new joints, and marks those that an edit may have put out of line. */
void pmj_change_joints(pmj_world *world, const phy_changes *changes);

#endif
