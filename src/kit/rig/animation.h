/* Between the game's skeleton and the rig: animated poses in, and the cloth's bones out. */
#ifndef PHYSICS_KIT_RIG_ANIMATION_H
#define PHYSICS_KIT_RIG_ANIMATION_H

#include "kit/rig/record.h"

/* Takes the targets of bones that are not cloth from their nodes. */
void phyi_rig_read_targets(const phy_world *world, const phyi_rig *rig);

/* The root's world pose, if its local one were this. */
phy_pose phyi_rig_root_pose(const phy_world *world, const phyi_rig *rig, phy_pose local);

/* Sets a bone's animated pose, and the target of its spring. */
phy_status phyi_bone_animate(phy_world *world, phyi_rig_bone *bone, phy_pose animated);

/* Derives cloth's local rotations from the model poses, and writes them to its nodes. */
phy_status phyi_rig_write_bones(phy_world *world, const phyi_rig *rig);

#endif
