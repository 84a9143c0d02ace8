/* Builds an island's model. A spanning forest of its joints becomes MuJoCo's kinematic trees, which hold them
 * exactly in reduced coordinates. The other joints are left to constraint rows (joints/joint_rows.h). */
#ifndef PHYSICS_BACKENDS_MUJOCO_MODEL_KINEMATIC_TREES_H
#define PHYSICS_BACKENDS_MUJOCO_MODEL_KINEMATIC_TREES_H

#include "backends/mujoco/island_context.h"

/* Fills the model and its qpos from the bodies, and sets each body's link and each joint's in_tree and absorbed. */
void pmj_build_model(pmj_island_context *context);

/* The rate of a joint's armature at the start of the step: that of its coordinate, before the game's impulses. */
double pmj_armature_rate(const pmj_island_context *context, uint32_t slot);

#endif
