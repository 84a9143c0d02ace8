/* The rules for a joint's record. Both the API's edits and a snapshot's contents must pass them. Each function records
 * why it fails. */
#ifndef PHYSICS_CORE_JOINTS_VALIDATE_H
#define PHYSICS_CORE_JOINTS_VALIDATE_H

#include "core/store/store.h"

bool phyi_joint_check(const phy_scene_joint *joint);
bool phyi_check_drive_target(phy_drive_target target);

/* Whether the joint, at its bodies' present poses, keeps to the plane of a 2D world. */
bool phyi_joint_check_plane(const phyi_store *store, const phy_scene_joint *joint);

/* The part of phyi_joint_check that must pass before a tendon's terms are read. */
bool phyi_joint_check_term_count(const phy_scene_joint *joint);

#endif
