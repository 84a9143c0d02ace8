#include "core/step/commit.h"

#include "core/store/hierarchy.h"

/* Records the state that phy_world_reset will return the new objects to. */
static void record_initial_states(phy_world *world) {
    phyi_store *store = &world->store;
    phyi_set *nodes = &world->lists[PHYI_NEW_NODES], *joints = &world->lists[PHYI_NEW_JOINTS];
    for (uint32_t i = 0; i < nodes->slots.count; i++) {
        phyi_node *node = &store->nodes.items[nodes->slots.items[i]];
        if (node->id != 0) {
            node->committed = true;
            node->initial =
                node->body == PHY_NO_SLOT ? node->local : phyi_node_frame(store, nodes->slots.items[i]).pose;
        }
        if (node->id != 0 && node->body != PHY_NO_SLOT) {
            store->bodies.items[node->body].initial = store->scene_bodies.items[node->body].state;
            store->bodies.items[node->body].initially_asleep =
                !store->scene_bodies.items[node->body].awake && store->scene_bodies.items[node->body].active &&
                store->scene_bodies.items[node->body].type == PHY_DYNAMIC;
        }
    }
    for (uint32_t i = 0; i < joints->slots.count; i++) {
        phyi_joint *own = &store->joints.items[joints->slots.items[i]];
        own->committed = true;
        own->initial_angle = store->scene_joints.items[joints->slots.items[i]].angle;
    }
    phyi_set_clear(nodes);
    phyi_set_clear(joints);
}

phy_status phyi_world_commit(phy_world *world) {
    const phy_status status = world->binding ? phyi_binding_commit(world->binding, &world->store) : PHY_OK;
    if (status == PHY_OK) {
        record_initial_states(world);
    }
    return status;
}
