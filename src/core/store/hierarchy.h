/* The scene graph's links, and the arithmetic of its transforms. Nothing here recurses, so any depth is allowed. */
#ifndef PHYSICS_CORE_STORE_HIERARCHY_H
#define PHYSICS_CORE_STORE_HIERARCHY_H

#include "core/store/store.h"

void phyi_hierarchy_link(phyi_store *store, uint32_t node, uint32_t parent);
void phyi_hierarchy_unlink(phyi_store *store, uint32_t node);

/* The next node in a depth-first walk of `root`'s subtree, or of all nodes if `root` is PHY_NO_SLOT. Without `descend`,
 * it skips this node's children. */
uint32_t phyi_hierarchy_next(const phyi_store *store, uint32_t root, uint32_t node, bool descend);

static inline bool phyi_node_is_dynamic(const phyi_store *store, uint32_t node) {
    const uint32_t body = store->nodes.items[node].body;
    return body != PHY_NO_SLOT && store->scene_bodies.items[body].type == PHY_DYNAMIC;
}

/* A node's world transform; the identity for PHY_NO_SLOT. */
phyi_frame phyi_node_frame(const phyi_store *store, uint32_t node);
phy_pose phyi_node_local(const phyi_store *store, uint32_t node);

phyi_frame phyi_frame_child(const phyi_frame *parent, phy_pose local, phy_vec3 scale);

/* The local pose that puts a child at a world pose. */
phy_pose phyi_frame_local(const phyi_frame *parent, phy_pose pose);

/* The world transform that a reset would give a node. */
phyi_frame phyi_node_initial_frame(const phyi_store *store, uint32_t node);

#endif
