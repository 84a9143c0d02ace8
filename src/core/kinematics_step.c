/* What a step does to kinematic bodies, and to all that rides on a body that moves.
 *
 * Where the nodes are going is worked out in world->trial_frames, and reaches the store only once the step is sure. A
 * dynamic carrier's path is first foreseen from its velocities, so that its kinematic riders push and carry as they go,
 * and then worked out again from where it really ended. */
#include "core/kinematics_step.h"

#include "core/bodies.h"
#include "core/hierarchy.h"

static bool is_guided(const void *context, uint32_t body) {
    const phyi_store *store = context;
    return body != PHY_NO_SLOT && store->scene_bodies.items[body].active &&
           store->bodies.items[body].guide != PHYI_AT_REST;
}

static bool coasts(const phyi_store *store, uint32_t body) {
    return is_guided(store, body) && store->bodies.items[body].guide == PHYI_BY_VELOCITY;
}

static bool is_steerable(const phy_scene_body *body) {
    return body->active && body->type == PHY_KINEMATIC;
}

/* Where velocities take a body from a pose in one step: its centre of mass moves in a line while it turns about it. */
static phy_pose advance(const phyi_store *store, uint32_t body, phy_pose start, phy_vec3 velocity, phy_vec3 spin) {
    const phy_vec3 center = store->scene_bodies.items[body].mass.center;
    phy_pose end = {phy_vec3_add_scaled(start.position, velocity, (float)store->dt), start.rotation};
    if (!phyi_is_zero(spin)) {
        const phy_quat turn = phy_quat_from_rotation_vector(phy_vec3_scale(spin, (float)store->dt));
        end.rotation = phy_quat_normalize(phy_quat_multiply(turn, start.rotation));
        end.position = phy_vec3_add(
            end.position, phy_vec3_sub(phy_quat_rotate(start.rotation, center), phy_quat_rotate(end.rotation, center)));
    }
    return end;
}

static phy_pose coast(const phyi_store *store, uint32_t body, phy_pose start) {
    const phyi_body *own = &store->bodies.items[body];
    return advance(store, body, start, own->given_velocity, own->given_spin);
}

/* Gives a body the velocities that take it to a pose in one step. */
static void aim_at(const phyi_store *store, phy_scene_body *body, phy_pose end) {
    const phy_pose start = body->state.pose;
    const phy_vec3 swing = phy_vec3_sub(phy_quat_rotate(end.rotation, body->mass.center),
                                        phy_quat_rotate(start.rotation, body->mass.center));
    const float rate = (float)(1 / store->dt);
    body->state.linear_velocity = phy_vec3_scale(phy_vec3_add(phy_vec3_sub(end.position, start.position), swing), rate);
    body->state.angular_velocity = phy_vec3_scale(phyi_turn_between(start.rotation, end.rotation), rate);
    if (store->dimension == PHY_2D) {
        body->state.linear_velocity.z = body->state.angular_velocity.x = body->state.angular_velocity.y = 0;
    }
}

static phy_pose destination(const phy_world *world, uint32_t body) {
    return world->trial_frames.items[world->store.bodies.items[body].node].pose;
}

/* `carried` is where the node would end if its body had no velocities of its own. */
static void send_node(phy_world *world, uint32_t slot, phy_pose carried) {
    const phyi_node *node = &world->store.nodes.items[slot];
    world->trial_frames.items[slot] = node->world;
    world->trial_frames.items[slot].pose =
        coasts(&world->store, node->body) ? coast(&world->store, node->body, carried) : carried;
    phyi_set_add(&world->lists[PHYI_CARRIED_NODES], slot);
}

static void send_subtree(phy_world *world, uint32_t root, phy_pose pose) {
    const phyi_store *store = &world->store;
    send_node(world, root, pose);
    for (uint32_t at = phyi_hierarchy_next(store, root, root, true); at != PHY_NO_SLOT;
         at = phyi_hierarchy_next(store, root, at, !phyi_node_is_dynamic(store, at))) {
        const phyi_node *node = &store->nodes.items[at];
        const phyi_frame *parent = &world->trial_frames.items[node->parent];
        if (!phyi_node_is_dynamic(store, at)) {
            const bool stays = phyi_same_pose(parent->pose, phyi_node_frame(store, node->parent).pose);
            send_node(world, at, stays ? node->world.pose : phyi_frame_child(parent, node->local, node->scale).pose);
        }
    }
}

/* The highest moving body that a guided one rides on, or that one itself. */
static uint32_t find_carrier(const phyi_store *store, uint32_t body) {
    for (uint32_t at = store->bodies.items[body].node; at != PHY_NO_SLOT; at = store->nodes.items[at].parent) {
        const uint32_t above = store->nodes.items[at].body;
        if (phyi_node_is_dynamic(store, at)) {
            return store->scene_bodies.items[above].awake ? above : body;
        }
        body = is_guided(store, above) ? above : body;
    }
    return body;
}

static void foresee_carrier(phy_world *world, uint32_t carrier) {
    const phyi_store *store = &world->store;
    const phy_body_state *state = &store->scene_bodies.items[carrier].state;
    const uint32_t node = store->bodies.items[carrier].node;
    send_subtree(world, node,
                 phyi_node_is_dynamic(store, node)
                     ? advance(store, carrier, state->pose, state->linear_velocity, state->angular_velocity)
                     : store->nodes.items[node].world.pose);
}

/* Finds where the guided bodies are going, and adds to them the kinematic bodies that they take along. */
static void foresee(phy_world *world) {
    const phyi_store *store = &world->store;
    phyi_set *guided = &world->lists[PHYI_GUIDED_BODIES], *carried = &world->lists[PHYI_CARRIED_NODES];
    phyi_set_clear(carried);
    phyi_set_filter(guided, is_guided, store);
    phyi_set_sort(guided);
    for (uint32_t i = 0; i < guided->slots.count; i++) {
        if (!phyi_set_has(carried, store->bodies.items[guided->slots.items[i]].node)) {
            foresee_carrier(world, find_carrier(store, guided->slots.items[i]));
        }
    }
    for (uint32_t i = 0; i < carried->slots.count; i++) {
        const uint32_t body = store->nodes.items[carried->slots.items[i]].body;
        if (body != PHY_NO_SLOT && is_steerable(&store->scene_bodies.items[body])) {
            phyi_set_add(guided, body);
        }
    }
    phyi_set_sort(guided);
}

static void plan_body(phy_world *world, uint32_t slot, int steps_left) {
    phyi_store *store = &world->store;
    phy_scene_body *body = &store->scene_bodies.items[slot];
    phyi_body *own = &store->bodies.items[slot];
    phy_pose end = destination(world, slot);
    if (own->guide != PHYI_BY_VELOCITY && phyi_same_pose(body->state.pose, end)) {
        phyi_body_stop(body);
        own->guide = PHYI_AT_REST;
        return;
    }
    if (own->guide == PHYI_TO_TARGET && steps_left > 1) {
        end = phy_pose_lerp(body->state.pose, end, 1 / (float)steps_left);
    } else if (own->guide != PHYI_BY_VELOCITY) {
        own->guide = PHYI_ARRIVED;
    }
    if (own->guide == PHYI_BY_VELOCITY && phyi_same_pose(end, coast(store, slot, body->state.pose))) {
        phyi_body_drop_target(store, slot); /* nothing carries it, so its velocities are exactly those given */
    } else {
        aim_at(store, body, end);
    }
    world->moves.items[world->moves.count++] = (phy_kinematic_move){slot, end};
}

void phyi_kinematics_plan(phy_world *world, int steps_left) {
    const phyi_store *store = &world->store;
    const phyi_set *guided = &world->lists[PHYI_GUIDED_BODIES];
    foresee(world);
    world->moves.count = 0;
    for (uint32_t i = 0; i < guided->slots.count; i++) {
        const uint32_t slot = guided->slots.items[i];
        world->guide_undo.items[i] =
            (phyi_guide_undo){store->scene_bodies.items[slot].state, store->bodies.items[slot].guide};
        plan_body(world, slot, steps_left);
    }
}

void phyi_kinematics_abandon(phy_world *world) {
    phyi_store *store = &world->store;
    const phyi_set *guided = &world->lists[PHYI_GUIDED_BODIES];
    for (uint32_t i = 0; i < guided->slots.count; i++) {
        store->scene_bodies.items[guided->slots.items[i]].state = world->guide_undo.items[i].state;
        store->bodies.items[guided->slots.items[i]].guide = world->guide_undo.items[i].guide;
    }
}

/* `planned` is where the backend took the body. */
static void list_arrival(phy_world *world, uint32_t slot, phy_pose planned) {
    const phyi_store *store = &world->store;
    phy_scene_body body = store->scene_bodies.items[slot];
    const phy_pose end = store->bodies.items[slot].guide == PHYI_TO_TARGET ? planned : destination(world, slot);
    if (is_steerable(&body) && !phyi_same_pose(end, planned)) {
        aim_at(store, &body, end);
    }
    body.state.pose = end;
    world->arrivals.items[world->arrivals.count++] = (phy_moved_body){slot, false, body.state};
}

bool phyi_kinematics_list_arrivals(phy_world *world, const phy_step_output *output) {
    const phyi_store *store = &world->store;
    const phyi_set *carried = &world->lists[PHYI_CARRIED_NODES];
    for (uint32_t i = 0; i < output->body_count; i++) {
        const phy_moved_body *moved = &output->bodies[i];
        if (store->trails.items[moved->body].has_children) {
            send_subtree(world, store->bodies.items[moved->body].node, moved->state.pose);
        }
    }
    if (!PHYI_RESERVE(&world->allocator, world->arrivals, (size_t)world->arrivals.count + carried->slots.count)) {
        return false;
    }
    for (uint32_t i = 0; i < world->moves.count; i++) {
        list_arrival(world, world->moves.items[i].body, world->moves.items[i].end);
    }
    for (uint32_t i = 0; i < carried->slots.count; i++) {
        const uint32_t node = carried->slots.items[i], body = store->nodes.items[node].body;
        if (body != PHY_NO_SLOT && !phyi_node_is_dynamic(store, node) && !is_guided(store, body) &&
            !phyi_same_pose(store->scene_bodies.items[body].state.pose, destination(world, body))) {
            list_arrival(world, body, store->scene_bodies.items[body].state.pose);
        }
    }
    return true;
}

static void move_nodes(phy_world *world) {
    phyi_store *store = &world->store;
    const phyi_set *carried = &world->lists[PHYI_CARRIED_NODES];
    for (uint32_t i = 0; i < carried->slots.count; i++) {
        const uint32_t slot = carried->slots.items[i];
        store->nodes.items[slot].world.pose = world->trial_frames.items[slot].pose;
    }
    for (uint32_t i = 0; i < world->moves.count; i++) {
        if (coasts(store, world->moves.items[i].body)) {
            phyi_node *node = &store->nodes.items[store->bodies.items[world->moves.items[i].body].node];
            const phyi_frame parent = phyi_node_frame(store, node->parent);
            node->local = phyi_frame_local(&parent, node->world.pose);
        }
    }
}

/* To the backend, a rider that did not end where it was planned to has been teleported. */
static void note_jump(phy_world *world, uint32_t body) {
    phyi_store *store = &world->store;
    phyi_body_wake_around(world, body);
    phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_POSE);
    if (is_steerable(&store->scene_bodies.items[body]) && !is_guided(store, body)) {
        store->bodies.items[body].guide = PHYI_ARRIVED;
        phyi_set_add(&world->lists[PHYI_GUIDED_BODIES], body);
    }
}

void phyi_kinematics_settle(phy_world *world, const phy_step_output *output) {
    move_nodes(world);
    for (uint32_t i = 0; output->body_count + i < world->arrivals.count; i++) {
        const uint32_t body = world->arrivals.items[output->body_count + i].body;
        if (i >= world->moves.count ||
            !phyi_same_pose(world->store.scene_bodies.items[body].state.pose, world->moves.items[i].end)) {
            note_jump(world, body);
        }
    }
}
