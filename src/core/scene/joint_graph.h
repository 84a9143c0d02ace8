/* Joints as edges between bodies: what happens to them when a body is disabled, retyped, teleported or destroyed. What
 * each type of joint means is in core/joints. */
#ifndef PHYSICS_CORE_SCENE_JOINT_GRAPH_H
#define PHYSICS_CORE_SCENE_JOINT_GRAPH_H

#include "core/scene/world.h"

/* Links a joint whose records are filled to its bodies. Returns whether they cease to collide. */
bool phyi_joint_link(phyi_store *store, uint32_t joint);

/* Links a new joint, and marks it for the next commit. */
void phyi_joint_insert(phy_world *world, uint32_t joint);

/* The gears and tendons that couple a joint are removed with it. */
void phyi_joint_remove(phy_world *world, uint32_t joint);
void phyi_joints_remove_all(phy_world *world, uint32_t body);

/* Whether it and its bodies are enabled, and for a gear or tendon its joints too. */
bool phyi_joint_is_active(const phyi_store *store, uint32_t joint);

/* Sets `flag`, which is the joint's `enabled` or `collide_connected`, and updates whether its bodies collide. Returns
 * whether the flag changed. */
bool phyi_joint_set_flag(phy_world *world, uint32_t slot, bool *flag, bool value);

/* Works out again whether a joint and its gears and tendons are active, and marks them as replaced. */
void phyi_joint_refresh(phy_world *world, uint32_t slot);
void phyi_joints_refresh_all(phy_world *world, uint32_t body);

/* Gives a joint new frames, which have been checked. */
void phyi_joint_move_frames(phy_world *world, uint32_t slot, phy_pose frame_a, phy_pose frame_b);

/* Marks an edit for the next commit, and wakes the joint's bodies, or those of a tendon's joints. */
void phyi_joint_mark(phy_world *world, uint32_t joint, uint32_t what);

/* Locks a gear's coordinate at its present value, so that it couples its two joints from where they are. */
void phyi_gear_engage(phyi_store *store, uint32_t gear);

/* After a teleport, sets the angle of each of a body's revolute joints to the turn nearest its old angle. */
void phyi_joints_unwrap_angles(phyi_store *store, uint32_t body);

#endif
