#include "core/step/kinematics.h"

#include "core/scene/kinematic.h"
#include "core/scene/sleep.h"
#include "core/store/hierarchy.h"

static bool is_moving_kinematic(const void *context, uint32_t body) {
    const phyi_store *store = context;
    return body != PHY_NO_SLOT && store->scene_bodies.items[body].active &&
           store->bodies.items[body].kinematic_mode != PHYI_AT_REST;
}

static bool moves_by_velocity(const phyi_store *store, uint32_t body) {
    return is_moving_kinematic(store, body) && store->bodies.items[body].kinematic_mode == PHYI_BY_VELOCITY;
}

static bool is_kinematic(const phy_scene_body *body) {
    return body->active && body->type == PHY_KINEMATIC;
}

/* Where velocities take a body from a pose in one step: its centre of mass moves in a line while it turns about it. */
static phy_pose integrate(const phyi_store *store, uint32_t body, phy_pose start, phy_vec3 velocity, phy_vec3 spin) {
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

static phy_pose integrate_given_velocities(const phyi_store *store, uint32_t body, phy_pose start) {
    const phyi_body *own = &store->bodies.items[body];
    return integrate(store, body, start, own->given_linear_velocity, own->given_angular_velocity);
}

/* Gives a body the velocities that take it to a pose in one step. */
static void set_velocities_to_reach(const phyi_store *store, phy_scene_body *body, phy_pose end) {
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

/* `inherited` is where the node would end if its body had no velocities of its own. */
static void plan_node(phy_world *world, uint32_t slot, phy_pose inherited) {
    const phyi_node *node = &world->store.nodes.items[slot];
    world->trial_frames.items[slot] = node->world;
    world->trial_frames.items[slot].pose = moves_by_velocity(&world->store, node->body)
                                               ? integrate_given_velocities(&world->store, node->body, inherited)
                                               : inherited;
    phyi_set_add(&world->lists[PHYI_PLANNED_NODES], slot);
}

static void plan_subtree(phy_world *world, uint32_t root, phy_pose pose) {
    const phyi_store *store = &world->store;
    plan_node(world, root, pose);
    for (uint32_t at = phyi_hierarchy_next(store, root, root, true); at != PHY_NO_SLOT;
         at = phyi_hierarchy_next(store, root, at, !phyi_node_is_dynamic(store, at))) {
        const phyi_node *node = &store->nodes.items[at];
        const phyi_frame *parent = &world->trial_frames.items[node->parent];
        if (!phyi_node_is_dynamic(store, at)) {
            const bool stays = phyi_same_pose(parent->pose, phyi_node_frame(store, node->parent).pose);
            plan_node(world, at, stays ? node->world.pose : phyi_frame_child(parent, node->local, node->scale).pose);
        }
    }
}

/* The highest moving ancestor that carries a kinematic body, or else that body itself. The search ends at a dynamic
 * body, which does not follow its own parent. */
static uint32_t find_moving_root(const phyi_store *store, uint32_t body) {
    for (uint32_t at = store->bodies.items[body].node; at != PHY_NO_SLOT; at = store->nodes.items[at].parent) {
        const uint32_t above = store->nodes.items[at].body;
        if (phyi_node_is_dynamic(store, at)) {
            return store->scene_bodies.items[above].awake ? above : body;
        }
        body = is_moving_kinematic(store, above) ? above : body;
    }
    return body;
}

static void predict_subtree(phy_world *world, uint32_t root) {
    const phyi_store *store = &world->store;
    const phy_body_state *state = &store->scene_bodies.items[root].state;
    const uint32_t node = store->bodies.items[root].node;
    plan_subtree(world, node,
                 phyi_node_is_dynamic(store, node)
                     ? integrate(store, root, state->pose, state->linear_velocity, state->angular_velocity)
                     : store->nodes.items[node].world.pose);
}

/* Plans the nodes of the moving kinematic bodies, and adds the kinematic bodies that they carry to that list. */
static void predict_poses(phy_world *world) {
    const phyi_store *store = &world->store;
    phyi_set *kinematics = &world->lists[PHYI_MOVING_KINEMATICS], *planned_nodes = &world->lists[PHYI_PLANNED_NODES];
    phyi_set_clear(planned_nodes);
    phyi_set_filter(kinematics, is_moving_kinematic, store);
    phyi_set_sort(kinematics);
    for (uint32_t i = 0; i < kinematics->slots.count; i++) {
        if (!phyi_set_has(planned_nodes, store->bodies.items[kinematics->slots.items[i]].node)) {
            predict_subtree(world, find_moving_root(store, kinematics->slots.items[i]));
        }
    }
    for (uint32_t i = 0; i < planned_nodes->slots.count; i++) {
        const uint32_t body = store->nodes.items[planned_nodes->slots.items[i]].body;
        if (body != PHY_NO_SLOT && is_kinematic(&store->scene_bodies.items[body])) {
            phyi_set_add(kinematics, body);
        }
    }
    phyi_set_sort(kinematics);
}

static void plan_body(phy_world *world, uint32_t slot, int steps_left) {
    phyi_store *store = &world->store;
    phy_scene_body *body = &store->scene_bodies.items[slot];
    phyi_body *own = &store->bodies.items[slot];
    phy_pose end = destination(world, slot);
    if (own->kinematic_mode != PHYI_BY_VELOCITY && phyi_same_pose(body->state.pose, end)) {
        phyi_body_stop(body);
        own->kinematic_mode = PHYI_AT_REST;
        return;
    }
    if (own->kinematic_mode == PHYI_TO_TARGET && steps_left > 1) {
        end = phy_pose_lerp(body->state.pose, end, 1 / (float)steps_left);
    } else if (own->kinematic_mode != PHYI_BY_VELOCITY) {
        own->kinematic_mode = PHYI_ARRIVED;
    }
    if (own->kinematic_mode == PHYI_BY_VELOCITY &&
        phyi_same_pose(end, integrate_given_velocities(store, slot, body->state.pose))) {
        phyi_kinematic_drop_target(store, slot); /* nothing carries it, so its velocities are exactly those given */
    } else {
        set_velocities_to_reach(store, body, end);
    }
    world->moves.items[world->moves.count++] = (phy_kinematic_move){slot, end};
}

void phyi_kinematics_plan(phy_world *world, int steps_left) {
    const phyi_store *store = &world->store;
    const phyi_set *kinematics = &world->lists[PHYI_MOVING_KINEMATICS];
    predict_poses(world);
    world->moves.count = 0;
    for (uint32_t i = 0; i < kinematics->slots.count; i++) {
        const uint32_t slot = kinematics->slots.items[i];
        world->kinematic_undo.items[i] =
            (phyi_kinematic_undo){store->scene_bodies.items[slot].state, store->bodies.items[slot].kinematic_mode};
        plan_body(world, slot, steps_left);
    }
}

void phyi_kinematics_undo(phy_world *world) {
    phyi_store *store = &world->store;
    const phyi_set *kinematics = &world->lists[PHYI_MOVING_KINEMATICS];
    for (uint32_t i = 0; i < kinematics->slots.count; i++) {
        store->scene_bodies.items[kinematics->slots.items[i]].state = world->kinematic_undo.items[i].state;
        store->bodies.items[kinematics->slots.items[i]].kinematic_mode = world->kinematic_undo.items[i].kinematic_mode;
    }
}

/* `planned` is where the backend took the body. */
static void add_new_state(phy_world *world, uint32_t slot, phy_pose planned) {
    const phyi_store *store = &world->store;
    phy_scene_body body = store->scene_bodies.items[slot];
    const phy_pose end =
        store->bodies.items[slot].kinematic_mode == PHYI_TO_TARGET ? planned : destination(world, slot);
    if (is_kinematic(&body) && !phyi_same_pose(end, planned)) {
        set_velocities_to_reach(store, &body, end);
    }
    body.state.pose = end;
    world->new_states.items[world->new_states.count++] = (phy_moved_body){slot, false, body.state};
}

bool phyi_kinematics_add_new_states(phy_world *world, const phy_step_output *output) {
    const phyi_store *store = &world->store;
    const phyi_set *planned_nodes = &world->lists[PHYI_PLANNED_NODES];
    for (uint32_t i = 0; i < output->body_count; i++) {
        const phy_moved_body *moved = &output->bodies[i];
        if (store->histories.items[moved->body].has_children) {
            plan_subtree(world, store->bodies.items[moved->body].node, moved->state.pose);
        }
    }
    if (!PHYI_RESERVE(&world->allocator, world->new_states,
                      (size_t)world->new_states.count + planned_nodes->slots.count)) {
        return false;
    }
    for (uint32_t i = 0; i < world->moves.count; i++) {
        add_new_state(world, world->moves.items[i].body, world->moves.items[i].end);
    }
    for (uint32_t i = 0; i < planned_nodes->slots.count; i++) {
        const uint32_t node = planned_nodes->slots.items[i], body = store->nodes.items[node].body;
        if (body != PHY_NO_SLOT && !phyi_node_is_dynamic(store, node) && !is_moving_kinematic(store, body) &&
            !phyi_same_pose(store->scene_bodies.items[body].state.pose, destination(world, body))) {
            add_new_state(world, body, store->scene_bodies.items[body].state.pose);
        }
    }
    return true;
}

static void move_nodes(phy_world *world) {
    phyi_store *store = &world->store;
    const phyi_set *planned_nodes = &world->lists[PHYI_PLANNED_NODES];
    for (uint32_t i = 0; i < planned_nodes->slots.count; i++) {
        const uint32_t slot = planned_nodes->slots.items[i];
        store->nodes.items[slot].world.pose = world->trial_frames.items[slot].pose;
    }
    for (uint32_t i = 0; i < world->moves.count; i++) {
        if (moves_by_velocity(store, world->moves.items[i].body)) {
            phyi_node *node = &store->nodes.items[store->bodies.items[world->moves.items[i].body].node];
            const phyi_frame parent = phyi_node_frame(store, node->parent);
            node->local = phyi_frame_local(&parent, node->world.pose);
        }
    }
}

/* An attached body that did not end where the backend took it is sent with the next commit as a teleport. */
static void mark_teleported(phy_world *world, uint32_t body) {
    phyi_store *store = &world->store;
    phyi_body_wake_with_neighbors(world, body);
    phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_POSE);
    if (is_kinematic(&store->scene_bodies.items[body]) && !is_moving_kinematic(store, body)) {
        store->bodies.items[body].kinematic_mode = PHYI_ARRIVED;
        phyi_set_add(&world->lists[PHYI_MOVING_KINEMATICS], body);
    }
}

void phyi_kinematics_move_nodes(phy_world *world, const phy_step_output *output) {
    move_nodes(world);
    for (uint32_t i = 0; output->body_count + i < world->new_states.count; i++) {
        const uint32_t body = world->new_states.items[output->body_count + i].body;
        if (i >= world->moves.count ||
            !phyi_same_pose(world->store.scene_bodies.items[body].state.pose, world->moves.items[i].end)) {
            mark_teleported(world, body);
        }
    }
}
