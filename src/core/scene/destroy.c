/* Destroying a node or a body. The whole subtree goes, leaves first, and each body takes its colliders, joints and
 * contacts with it. */
#include "core/scene/collider.h"
#include "core/scene/joint_graph.h"
#include "core/scene/pair_filter.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/store/contacts.h"
#include "core/store/hierarchy.h"

static void remove_body(phy_world *world, uint32_t body) {
    phyi_store *store = &world->store;
    phyi_body_wake_with_neighbors(world, body);
    phyi_contacts_remove(store, body, PHY_NO_SLOT);
    phyi_joints_remove_all(world, body);
    phyi_exclusions_remove_all(world, body);
    phyi_colliders_remove_all(world, body);
    store->scene_bodies.items[body] = (phy_scene_body){0};
    store->bodies.items[body] = (phyi_body){0};
    phyi_world_mark(world, PHYI_BODY, body, PHYI_REPLACED);
    phyi_slots_return(&store->slots[PHYI_BODY], body);
}

static void remove_leaf(phy_world *world, uint32_t slot) {
    phyi_node *node = &world->store.nodes.items[slot];
    if (node->body != PHY_NO_SLOT) {
        remove_body(world, node->body);
    }
    phyi_hierarchy_unlink(&world->store, slot);
    phyi_free(&world->allocator, node->attachment.items);
    node->attachment = (phyi_bytes){0};
    node->id = 0;
    phyi_slots_return(&world->store.slots[PHYI_NODE], slot);
}

static void remove_subtree(phy_world *world, uint32_t node) {
    const phyi_node *nodes = world->store.nodes.items;
    for (uint32_t at = node; nodes[node].id != 0;) {
        if (nodes[at].children.first != PHY_NO_SLOT) {
            at = nodes[at].children.first;
        } else {
            remove_leaf(world, at);
            at = nodes[at].parent;
        }
    }
}

phy_status phy_node_destroy(phy_world *world, phy_node node) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    remove_subtree(world, slot);
    return PHY_OK;
}

phy_status phy_body_destroy(phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    remove_subtree(world, world->store.bodies.items[slot].node);
    return PHY_OK;
}
