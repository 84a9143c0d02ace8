/* The joints on and between loops are the 2-core of the joint graph: what is left after pruning its leaves. */
#include "backends/mujoco/model/loops.h"

/* Loops stay in trees if at most this many of their joints could be in one, not counting welds. */
static const uint32_t max_tree_loop_joints = 12;

static pmj_body *dynamic_body(const pmj_island_context *context, uint32_t slot) {
    return slot != PHY_NO_SLOT && context->world->bodies.items[slot].dynamic ? &context->world->bodies.items[slot]
                                                                             : NULL;
}

static void set_on_loop(const pmj_island_context *context, uint32_t slot, bool on_loop) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    context->world->joints.items[slot].on_loop = on_loop;
    for (int side = 0; side < 2; side++) {
        pmj_body *body = dynamic_body(context, side ? joint->body_b : joint->body_a);
        if (body) {
            body->loop_joint_count += on_loop ? 1 : -1;
        }
    }
}

/* Prunes a leaf's one joint, and returns the body at its other end. */
static uint32_t prune(const pmj_island_context *context, uint32_t leaf) {
    PHYI_EACH_JOINT_END (end, &context->world->joint_graph, leaf) {
        const uint32_t slot = end / PHYI_JOINT_ENDS;
        if (context->world->joints.items[slot].on_loop) {
            const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
            set_on_loop(context, slot, false);
            return joint->body_a == leaf ? joint->body_b : joint->body_a;
        }
    }
    return PHY_NO_SLOT;
}

/* Ropes and springs do not count, since they are often slack. */
static bool is_rod(const phy_scene_joint *joint) {
    return joint->type == PHY_DISTANCE && phy_axis_is_locked(&joint->axes[PHY_DOF_MAIN]);
}

static void find_loops(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        context->world->bodies.items[context->bodies[i]].loop_joint_count = 0;
    }
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        context->world->joints.items[context->joints[i]].on_loop = false;
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, context->joints[i]);
        if (is_rod(joint) || context->world->joints.items[context->joints[i]].tree_locks != 0) {
            set_on_loop(context, context->joints[i], true);
        }
    }
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        uint32_t body = context->bodies[i];
        while (dynamic_body(context, body) && dynamic_body(context, body)->loop_joint_count == 1) {
            body = prune(context, body);
        }
    }
}

static bool can_be_released(const pmj_joint *joint) {
    return joint->on_loop && joint->tree_locks != 0 && joint->tree_locks != PMJ_WELD_LOCKS;
}

bool pmj_release_large_loops(const pmj_island_context *context) {
    pmj_joint *joints = context->world->joints.items;
    find_loops(context);
    uint32_t count = 0;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        count += can_be_released(&joints[context->joints[i]]);
    }
    if (count <= max_tree_loop_joints) {
        return false;
    }
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        pmj_joint *joint = &joints[context->joints[i]];
        joint->tree_locks = can_be_released(joint) ? 0 : joint->tree_locks;
    }
    return true;
}
