/* Moving kinematic bodies. A body's target is its node's world pose. */
#include "bodies.h"
#include "check.h"
#include "hierarchy.h"

/* How far, in metres and radians, a target may stray from a 2D world's plane: room for rounding in a hierarchy. */
#define PLANE_TOLERANCE 1e-4f

static void guide(phy_world *world, uint32_t body, phyi_guide how) {
    world->store.bodies.items[body].guide = how;
    if (how != PHYI_AT_REST) {
        phyi_set_add(&world->lists[PHYI_GUIDED_BODIES], body);
    }
}

void phyi_body_coast(phy_world *world, uint32_t body) {
    const phy_scene_body *record = &world->store.scene_bodies.items[body];
    phyi_body *own = &world->store.bodies.items[body];
    const bool coasts = record->type == PHY_KINEMATIC && phyi_body_is_moving(record);
    own->given_velocity = coasts ? record->state.linear_velocity : phy_vec3_zero();
    own->given_spin = coasts ? record->state.angular_velocity : phy_vec3_zero();
    own->has_own_target = false;
    guide(world, body, coasts ? PHYI_BY_VELOCITY : PHYI_AT_REST);
}

void phyi_body_aim(phy_world *world, uint32_t body, bool is_own_target) {
    phyi_body *own = &world->store.bodies.items[body];
    const bool is_under_way = own->guide == PHYI_TO_TARGET || own->guide == PHYI_TO_TARGET_NOW;
    own->has_own_target = is_own_target || (is_under_way && own->has_own_target);
    if (is_own_target || own->guide != PHYI_BY_VELOCITY) {
        own->given_velocity = own->given_spin = phy_vec3_zero();
        guide(world, body, world->stepping ? PHYI_TO_TARGET_NOW : PHYI_TO_TARGET);
    }
}

void phyi_body_resume(phy_world *world, uint32_t body) {
    const phyi_store *store = &world->store;
    const phy_scene_body *record = &store->scene_bodies.items[body];
    phyi_body_coast(world, body);
    if (record->type == PHY_KINEMATIC &&
        !phyi_same_pose(record->state.pose, store->nodes.items[store->bodies.items[body].node].world.pose)) {
        phyi_body_aim(world, body, false);
    }
}

void phyi_body_drop_target(phyi_store *store, uint32_t body) {
    phy_scene_body *record = &store->scene_bodies.items[body];
    if (record->type == PHY_KINEMATIC) {
        record->state.linear_velocity = store->bodies.items[body].given_velocity;
        record->state.angular_velocity = store->bodies.items[body].given_spin;
    }
}

static phy_vec3 turn_between(phy_quat from, phy_quat to) {
    return phyi_same_rotation(from, to) ? phy_vec3_zero()
                                        : phy_quat_to_rotation_vector(phy_quat_multiply(to, phy_quat_inverse(from)));
}

bool phyi_body_can_reach(const phyi_store *store, uint32_t body, phy_pose target) {
    const phy_scene_body *record = &store->scene_bodies.items[body];
    if (store->dimension != PHY_2D || record->type != PHY_KINEMATIC) {
        return true;
    }
    const phy_vec3 turn = turn_between(record->state.pose.rotation, target.rotation);
    const float rise = target.position.z - record->state.pose.position.z;
    return fabsf(rise) + fabsf(turn.x) + fabsf(turn.y) <= PLANE_TOLERANCE ||
           PHYI_REFUSE(
               "the target is %g m along Z and (%g, %g) rad about X and Y away, which leaves the plane of a 2D world",
               (double)rise, (double)turn.x, (double)turn.y);
}

phy_status phy_body_move_to(phy_world *world, phy_body kinematic, phy_pose target) {
    const phy_scene_body *record = phyi_body_of(world, kinematic);
    if (!record) {
        return phyi_last_status();
    }
    const uint32_t slot = phyi_id_slot(kinematic.id), node = world->store.bodies.items[slot].node;
    if (record->type != PHY_KINEMATIC) {
        phyi_fail(PHY_ERROR_INVALID,
                  "only a kinematic body takes a target; use phy_body_teleport or phy_body_set_type");
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    const phy_status status = phy_node_set_world_pose(world, (phy_node){world->store.nodes.items[node].id}, target);
    if (status == PHY_OK && record->active) { /* a target where it already is still ends a velocity */
        phyi_body_aim(world, slot, true);
    }
    return status;
}

/* Where a body's given velocities take it from a pose: its centre of mass moves in a line while it turns about that. */
static phy_pose advance(const phyi_store *store, uint32_t body, phy_pose start) {
    const phyi_body *own = &store->bodies.items[body];
    const phy_vec3 center = store->scene_bodies.items[body].mass.center;
    phy_pose end = {phy_vec3_add_scaled(start.position, own->given_velocity, (float)store->dt), start.rotation};
    if (!phyi_is_zero(own->given_spin)) {
        const phy_quat turn = phy_quat_from_rotation_vector(phy_vec3_scale(own->given_spin, (float)store->dt));
        end.rotation = phy_quat_normalize(phy_quat_multiply(turn, start.rotation));
        end.position = phy_vec3_add(
            end.position, phy_vec3_sub(phy_quat_rotate(start.rotation, center), phy_quat_rotate(end.rotation, center)));
    }
    return end;
}

static void aim_at(const phyi_store *store, phy_scene_body *body, phy_pose end) {
    const phy_pose start = body->state.pose;
    const phy_vec3 swing = phy_vec3_sub(phy_quat_rotate(end.rotation, body->mass.center),
                                        phy_quat_rotate(start.rotation, body->mass.center));
    const float rate = (float)(1 / store->dt);
    body->state.linear_velocity = phy_vec3_scale(phy_vec3_add(phy_vec3_sub(end.position, start.position), swing), rate);
    body->state.angular_velocity = phy_vec3_scale(turn_between(start.rotation, end.rotation), rate);
    if (store->dimension == PHY_2D) {
        body->state.linear_velocity.z = body->state.angular_velocity.x = body->state.angular_velocity.y = 0;
    }
}

static void plan_body(phy_world *world, uint32_t slot, int steps_left) {
    phyi_store *store = &world->store;
    phy_scene_body *body = &store->scene_bodies.items[slot];
    phyi_body *own = &store->bodies.items[slot];
    phy_pose end = store->nodes.items[own->node].world.pose;
    if (own->guide == PHYI_ARRIVED) {
        phyi_body_stop(body);
        own->guide = PHYI_AT_REST;
        return;
    }
    if (own->guide == PHYI_TO_TARGET && steps_left > 1 && !phyi_same_pose(body->state.pose, end)) {
        end = phy_pose_lerp(body->state.pose, end, 1 / (float)steps_left);
        aim_at(store, body, end);
    } else if (own->guide != PHYI_BY_VELOCITY) {
        aim_at(store, body, end);
        own->guide = PHYI_ARRIVED;
    } else if (phyi_same_pose(end, advance(store, slot, body->state.pose))) {
        phyi_body_drop_target(store, slot);
    } else { /* it is being carried as well */
        aim_at(store, body, end);
    }
    if (own->guide == PHYI_BY_VELOCITY || !phyi_same_pose(body->state.pose, end)) {
        world->moves.items[world->moves.count++] = (phy_kinematic_move){slot, end};
    } else {
        own->guide = PHYI_AT_REST;
    }
}

static bool is_guided(const void *context, uint32_t body) {
    const phyi_store *store = context;
    return store->scene_bodies.items[body].active && store->bodies.items[body].guide != PHYI_AT_REST;
}

void phyi_kinematics_plan(phy_world *world, int steps_left) {
    phyi_store *store = &world->store;
    phyi_set *guided = &world->lists[PHYI_GUIDED_BODIES];
    phyi_set_filter(guided, is_guided, store);
    phyi_set_sort(guided);

    /* Nodes that move by velocity go first, since that gives the bodies beneath them targets for this same step. */
    for (uint32_t i = 0; i < guided->slots.count; i++) {
        const uint32_t slot = guided->slots.items[i];
        if (store->bodies.items[slot].guide == PHYI_BY_VELOCITY) {
            const uint32_t node = store->bodies.items[slot].node;
            phyi_hierarchy_follow_body(world, node, advance(store, slot, store->nodes.items[node].world.pose),
                                       PHYI_TRAVEL);
        }
    }
    phyi_set_sort(guided);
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
    const uint32_t count = guided->slots.count;
    for (uint32_t i = 0; i < count; i++) {
        store->scene_bodies.items[guided->slots.items[i]].state = world->guide_undo.items[i].state;
        store->bodies.items[guided->slots.items[i]].guide = world->guide_undo.items[i].guide;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t slot = guided->slots.items[i];
        if (store->bodies.items[slot].guide == PHYI_BY_VELOCITY) {
            phyi_hierarchy_follow_body(world, store->bodies.items[slot].node,
                                       store->scene_bodies.items[slot].state.pose, PHYI_TRAVEL);
        }
    }
}
