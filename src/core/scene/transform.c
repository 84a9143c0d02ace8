#include "core/scene/transform.h"

#include "base/check.h"
#include "core/scene/joint_graph.h"
#include "core/scene/kinematic.h"
#include "core/scene/sleep.h"
#include "core/store/error_prefix.h"
#include "core/store/hierarchy.h"
#include "core/store/planar.h"

void phyi_body_set_pose(phy_world *world, uint32_t body, phy_pose pose) {
    world->store.histories.items[body].moved_step = 0;
    phyi_body_wake_with_neighbors(world, body);
    phyi_kinematic_drop_target(&world->store, body);
    phyi_kinematic_keep_velocity(world, body);
    world->store.scene_bodies.items[body].state.pose = pose;
    world->store.histories.items[body].previous = pose;
    phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_POSE);
    phyi_set_add(&world->lists[PHYI_MOVED_BODIES], body);
    phyi_world_mark_moved(world, body);
}

/* A node's world transform under a parent's new one. A dynamic body keeps its pose, and inherits only the scale. */
static phyi_frame frame_under(const phyi_store *store, uint32_t node, const phyi_frame *parent, bool rescaled) {
    const phyi_node *record = &store->nodes.items[node];
    if (!phyi_node_is_dynamic(store, node)) {
        return phyi_frame_child(parent, record->local, record->scale);
    }
    const phyi_frame now = phyi_node_frame(store, node);
    phyi_frame frame = rescaled ? phyi_frame_child(parent, phyi_frame_local(parent, now.pose), record->scale) : now;
    frame.pose = now.pose;
    return frame;
}

static bool is_rescaled(const phyi_frame *before, const phyi_frame *after) {
    return !phyi_same_vector(before->scale, after->scale) || before->sheared != after->sheared;
}

static bool check_frame(const phyi_store *store, uint32_t node, phyi_frame frame) {
    return phyi_check_pose("the world pose", &frame.pose) && phyi_check_scale("the world scale", frame.scale) &&
           (node == PHY_NO_SLOT || phyi_check_body_in_plane(store, store->nodes.items[node].body, frame.pose));
}

bool phyi_transform_check(phy_world *world, uint32_t node, const phyi_frame *frame) {
    const phyi_store *store = &world->store;
    if (!check_frame(store, node, *frame)) {
        return false;
    }
    if (node == PHY_NO_SLOT) {
        return true;
    }
    const bool rescaled = is_rescaled(&store->nodes.items[node].world, frame);
    phyi_frame *trial = world->trial_frames.items;
    trial[node] = *frame;
    for (uint32_t at = phyi_hierarchy_next(store, node, node, true); at != PHY_NO_SLOT;
         at = phyi_hierarchy_next(store, node, at, rescaled || !phyi_node_is_dynamic(store, at))) {
        trial[at] = frame_under(store, at, &trial[store->nodes.items[at].parent], rescaled);
        if (!check_frame(store, at, trial[at])) {
            phyi_error_prefix_object(store, PHYI_NODE, at);
            return false;
        }
    }
    return true;
}

/* A kinematic body gets its node's new pose as a target, and any other body is teleported there. */
static void move_body_to_node(phy_world *world, const phyi_node *node, phyi_move_mode mode, bool is_own_move) {
    const phy_scene_body *body = &world->store.scene_bodies.items[node->body];
    if (body->type == PHY_KINEMATIC && body->active && mode == PHYI_TRAVEL) {
        phyi_kinematic_follow_node(world, node->body, is_own_move);
    } else if (!phyi_same_pose(body->state.pose, node->world.pose)) {
        phyi_body_set_pose(world, node->body, node->world.pose);
        phyi_joints_unwrap_angles(&world->store, node->body);
    }
}

static void propagate(phy_world *world, uint32_t root, phyi_move_mode mode, bool rescaled) {
    phyi_store *store = &world->store;
    uint32_t at = phyi_hierarchy_next(store, root, root, true);
    while (at != PHY_NO_SLOT) {
        phyi_node *node = &store->nodes.items[at];
        const phyi_frame parent = phyi_node_frame(store, node->parent), before = phyi_node_frame(store, at);
        node->world = frame_under(store, at, &parent, rescaled);
        if (node->body != PHY_NO_SLOT && !phyi_same_pose(before.pose, node->world.pose)) {
            move_body_to_node(world, node, mode, false);
        }
        at = phyi_hierarchy_next(store, root, at, rescaled || !phyi_node_is_dynamic(store, at));
    }
}

void phyi_transform_set(phy_world *world, uint32_t node, phy_pose local, const phyi_frame *frame) {
    phyi_node *record = &world->store.nodes.items[node];
    const bool rescaled = is_rescaled(&record->world, frame);
    const bool moved = !phyi_same_pose(phyi_node_frame(&world->store, node).pose, frame->pose);
    record->local = local;
    record->world = *frame;
    if (record->body != PHY_NO_SLOT && moved) {
        move_body_to_node(world, record, PHYI_TRAVEL, true);
    }
    propagate(world, node, PHYI_TRAVEL, rescaled);
}

void phyi_transform_follow_body(phy_world *world, uint32_t node, phy_pose pose, phyi_move_mode mode) {
    phyi_node *record = &world->store.nodes.items[node];
    const phyi_frame parent = phyi_node_frame(&world->store, record->parent);
    record->local = phyi_frame_local(&parent, pose);
    record->world.pose = pose;
    propagate(world, node, mode, false);
}
