/* phy_joint_def: its defaults, filling it from world points, and converting it to a joint's records and back. */
#ifndef PHYSICS_CORE_JOINTS_DEFINITION_H
#define PHYSICS_CORE_JOINTS_DEFINITION_H

#include "core/store/store.h"

/* Fills a joint's records from a def, or records what is wrong with it. */
bool phyi_joint_from_def(const phyi_store *store, const phy_joint_def *def, phy_scene_joint *joint, phyi_joint *own);

/* Sets the frames of a joint that has its bodies, with the scale of their nodes. False, with an error, for a bad one.
 */
bool phyi_joint_read_frames(const phyi_store *store, phy_pose frame_a, phy_pose frame_b, phy_scene_joint *joint);

#endif
