/* What rigs and ragdolls share: a skeleton is a list of the game's nodes, each after its parent, and its animation
 * arrives once a frame as local poses. */
#ifndef PHYSICS_KIT_SKELETON_H
#define PHYSICS_KIT_SKELETON_H

#include "base/values.h"

#include <physics/physics.h>

/* An array of structs that each begin with a node. */
typedef struct phyi_node_list {
    const void *items;
    size_t stride;
} phyi_node_list;

#define PHYI_NODE_LIST(array) ((phyi_node_list){(array), sizeof *(array)})

/* The index of a node among the first `before`, or `before`. */
uint32_t phyi_node_list_find(phyi_node_list list, uint32_t before, phy_node node);

/* The index of a bone's parent, or its own if that is not an earlier bone. */
uint32_t phyi_skeleton_parent(const phy_world *world, phyi_node_list bones, uint32_t index);

/* The metres in a unit of a bone's local position. It is 1 for the root, whose parent may be scaled later. */
float phyi_skeleton_scale(const phy_world *world, phy_node bone, uint32_t index);

/* The world pose of a root with this local pose. `pose_of` reads its parent's. */
typedef phy_pose (*phyi_node_pose_fn)(const phy_world *world, phy_node node);
phy_pose phyi_skeleton_root_pose(const phy_world *world, phy_node root, phy_pose local, phyi_node_pose_fn pose_of);

/* The nearest body that a root is beneath, or none. */
phy_body phyi_skeleton_carrier(const phy_world *world, phy_node root);

/* Checks. Each records the rule that was broken. */
bool phyi_skeleton_check_world(const phy_world *world);
bool phyi_skeleton_check_list(const char *field, const void *items, size_t count, size_t limit);
bool phyi_skeleton_check_node(const phy_world *world, phy_node node);
bool phyi_skeleton_check_bone(const phy_world *world, phyi_node_list bones, uint32_t index);
bool phyi_skeleton_check_shape(phy_shape shape, phy_pose *shape_pose); /* normalises the pose */
bool phyi_skeleton_check_pose_list(const phy_pose *poses, size_t count, uint32_t bone_count);

/* Puts `kind`, an index and a node's name before the recorded message, and is false. */
bool phyi_skeleton_prefix(const phy_world *world, const char *kind, uint32_t index, phy_node node);

/* A lead is how many seconds the animated pose is ahead of the simulation. The first adds a frame's time to it. The
 * second takes a step from it, and returns the share of the way to that pose which the step covers. */
void phyi_lead_add(const phy_world *world, float *lead, double elapsed);
float phyi_lead_spend(float *lead, float dt);

/* Teleports a body, if there is one, and gives it velocities. */
phy_status phyi_body_place(phy_world *world, phy_body body, phy_pose pose, phy_vec3 linear, phy_vec3 angular);

/* A product of poses whose rotation keeps its unit length down a long chain. */
static inline phy_pose phyi_pose_chain(phy_pose parent, phy_pose child) {
    const phy_pose product = phy_pose_multiply(parent, child);
    return phy_pose_make(product.position, phy_quat_normalize(product.rotation));
}

/* An interpolation that is exact at its end, and between equal poses. */
static inline phy_pose phyi_pose_toward(phy_pose from, phy_pose to, float share) {
    return share >= 1 || phyi_same_pose(from, to) ? to : phy_pose_lerp(from, to, share);
}

static inline phy_pose phyi_pose_scaled(phy_pose pose, float scale) {
    return phy_pose_make(phy_vec3_scale(pose.position, scale), pose.rotation);
}

#endif
