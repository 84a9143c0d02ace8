/* The joints between the world and the root of a tree that no joint holds in place. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_ROOTS_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_ROOTS_H

#include "backends/mujoco/engine/model.h"

/* Frees the last link, at this frame and its own velocity, as far as its body's locks and infinite inertia allow. */
void pmj_add_root_joints(pmj_model *model, pmj_frame frame, const phy_scene_body *record);

/* Adds a moving kinematic body as the base of a tree: a free link with effectively infinite armature. */
int pmj_add_kinematic_base(pmj_model *model, pmj_frame frame, pmj_spatial velocity, double carried_mass);

#endif
