/* Shares a load among joints that hold the same thing, such as a door's two hinges or the welds of a wall. The tree
 * would give all of it to one of them. This changes only the reactions, and not the motion. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_LOAD_SHARING_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_LOAD_SHARING_H

#include "backends/mujoco/island_context.h"

/* Gives forces to the lock rows that the trees make redundant, and takes them out of the links' joint_wrench. */
void pmj_share_loads(const pmj_island_context *context);

#endif
