/* The tree of nodes, and how a move passes down it. Nothing here recurses, so any depth is allowed. */
#ifndef PHYSICS_CORE_HIERARCHY_H
#define PHYSICS_CORE_HIERARCHY_H

#include "core/world.h"

void phyi_hierarchy_link(phyi_store *store, uint32_t node, uint32_t parent);
void phyi_hierarchy_unlink(phyi_store *store, uint32_t node);

/* The node after this one in a depth-first walk of `root`'s subtree, or of all nodes if that is PHY_NO_SLOT. */
uint32_t phyi_hierarchy_next(const phyi_store *store, uint32_t root, uint32_t node, bool descend);

static inline bool phyi_node_is_dynamic(const phyi_store *store, uint32_t node) {
    const uint32_t body = store->nodes.items[node].body;
    return body != PHY_NO_SLOT && store->scene_bodies.items[body].type == PHY_DYNAMIC;
}

/* The world's own frame for PHY_NO_SLOT. */
phyi_frame phyi_node_frame(const phyi_store *store, uint32_t node);
phy_pose phyi_node_local(const phyi_store *store, uint32_t node);

phyi_frame phyi_frame_child(const phyi_frame *parent, phy_pose local, phy_vec3 scale);

/* The local pose that puts a child at a world pose. */
phy_pose phyi_frame_local(const phyi_frame *parent, phy_pose pose);

/* Whether a node, and all that would follow it, stay in range at a new frame. Records why not. */
bool phyi_transform_check(phy_world *world, uint32_t node, const phyi_frame *frame);

/* Puts a node at a frame, with its body, and passes that down. */
void phyi_transform_set(phy_world *world, uint32_t node, phy_pose local, const phyi_frame *frame);

/* How the kinematic bodies beneath a node get to where it takes them. */
typedef enum phyi_move_mode {
    PHYI_TRAVEL,
    PHYI_TELEPORT
} phyi_move_mode;

/* The same for a node whose body is, or will be, at `pose` by other means. */
void phyi_transform_follow_body(phy_world *world, uint32_t node, phy_pose pose, phyi_move_mode passage);

/* Where a reset would put a node. */
phyi_frame phyi_node_initial_frame(const phyi_store *store, uint32_t node);

/* Checks a def and adds its node, or records why not. */
phy_status phyi_node_add(phy_world *world, const phy_node_def *def, uint32_t *slot);

/* Destroys a node and everything beneath it. */
void phyi_node_remove(phy_world *world, uint32_t node);

#endif
