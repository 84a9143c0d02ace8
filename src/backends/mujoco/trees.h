/* Builds an island's model: its joints become MuJoCo's kinematic trees as far as they can. */
#ifndef PMJ_TREES_H
#define PMJ_TREES_H

#include "backends/mujoco/island_task.h"

/* Fills the model and its qpos from the bodies, and sets each body's link and each joint's in_tree and absorbed. */
void pmj_build_model(pmj_task *task);

#endif
