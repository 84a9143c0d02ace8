/* What the rest of the core does to joints, by slot. */
#ifndef PHYSICS_CORE_JOINTS_H
#define PHYSICS_CORE_JOINTS_H

#include "core/world.h"

/* joint.c */

void phyi_joint_remove(phy_world *world, uint32_t joint);
void phyi_joints_remove_all(phy_world *world, uint32_t body);

/* Hands a body's joints to the backend anew, after the body changed its type or was enabled or disabled. */
void phyi_joints_refresh_all(phy_world *world, uint32_t body);

/* Enters a joint whose records are filled into the lists of its bodies. Returns whether they cease to collide. */
bool phyi_joint_link(phyi_store *store, uint32_t joint);
bool phyi_joint_is_active(const phyi_store *store, uint32_t joint);

/* Marks an edit, and wakes the joint's bodies. */
void phyi_joint_mark(phy_world *world, uint32_t joint, uint32_t what);

/* Makes a gear hold its coordinate where it is now. */
void phyi_gear_engage(phyi_store *store, uint32_t gear);

/* joint_def.c */

/* Finds the index in a joint's axes of one of its type's coordinates, or records that it has none such. With
 * `to_write`, a gear's coordinate is refused too. */
bool phyi_joint_find_axis(phy_joint_type type, phy_dof dof, bool to_write, phy_dof *axis);

/* Whether one of the type's coordinates is on this axis. */
bool phyi_joint_has_axis(phy_joint_type type, phy_dof axis);

/* What an axis of a joint of this type is when nothing has been set on it. */
phy_scene_axis phyi_joint_default_axis(phy_joint_type type, phy_dof axis);

/* Fills a joint's records from a def, or records what is wrong with it. */
bool phyi_joint_from_def(const phyi_store *store, const phy_joint_def *def, phy_scene_joint *joint, phyi_joint *own);

/* joint_read.c */

/* The joint, and the index of one of its coordinates; otherwise NULL, with the failure reported. */
const phy_scene_joint *phyi_joint_resolve_axis(const phy_world *world, phy_joint joint, phy_dof dof, bool to_write,
                                               phy_dof *axis);

/* joint_check.c: each records what is wrong. */

bool phyi_joint_check(const phy_scene_joint *joint);
bool phyi_check_drive_target(phy_drive_target target);

/* Whether the joint, as its bodies stand now, keeps to the plane of a 2D world. */
bool phyi_joint_check_plane(const phyi_store *store, const phy_scene_joint *joint);

/* joint_step.c */

/* Brings the angles of a body's revolute joints up to date, after a teleport. */
void phyi_joints_unwrap_angles(phyi_store *store, uint32_t body);

/* The same after a step, whose `arrivals` hold the states from before it. */
void phyi_joints_count_turns(phy_world *world);

/* Stores the reactions, and breaks the joints that they overload. There must be room for an event for each. */
void phyi_joints_break_overloaded(phy_world *world, const phy_step_output *output);

#endif
