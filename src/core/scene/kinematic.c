#include "core/scene/kinematic.h"

#include "base/check.h"

/* How far, in metres and radians, a target may stray from a 2D world's plane: room for rounding in a hierarchy. */
#define PLANE_TOLERANCE 1e-4f

static void set_mode(phy_world *world, uint32_t body, phyi_kinematic_mode mode) {
    world->store.bodies.items[body].kinematic_mode = mode;
    if (mode != PHYI_AT_REST) {
        phyi_set_add(&world->lists[PHYI_MOVING_KINEMATICS], body);
    }
}

void phyi_kinematic_keep_velocity(phy_world *world, uint32_t body) {
    const phy_scene_body *record = &world->store.scene_bodies.items[body];
    phyi_body *own = &world->store.bodies.items[body];
    const bool has_velocity = record->type == PHY_KINEMATIC && phyi_body_is_moving(record);
    own->given_linear_velocity = has_velocity ? record->state.linear_velocity : phy_vec3_zero();
    own->given_angular_velocity = has_velocity ? record->state.angular_velocity : phy_vec3_zero();
    own->has_own_target = false;
    set_mode(world, body, has_velocity ? PHYI_BY_VELOCITY : PHYI_AT_REST);
}

void phyi_kinematic_follow_node(phy_world *world, uint32_t body, bool is_own_target) {
    phyi_body *own = &world->store.bodies.items[body];
    const bool is_under_way = own->kinematic_mode == PHYI_TO_TARGET || own->kinematic_mode == PHYI_TO_TARGET_NOW;
    own->has_own_target = is_own_target || (is_under_way && own->has_own_target);
    if (is_own_target || own->kinematic_mode != PHYI_BY_VELOCITY) {
        own->given_linear_velocity = own->given_angular_velocity = phy_vec3_zero();
        set_mode(world, body, world->stepping ? PHYI_TO_TARGET_NOW : PHYI_TO_TARGET);
    }
}

void phyi_kinematic_resume(phy_world *world, uint32_t body) {
    const phyi_store *store = &world->store;
    const phy_scene_body *record = &store->scene_bodies.items[body];
    phyi_kinematic_keep_velocity(world, body);
    if (record->type == PHY_KINEMATIC &&
        !phyi_same_pose(record->state.pose, store->nodes.items[store->bodies.items[body].node].world.pose)) {
        phyi_kinematic_follow_node(world, body, false);
    }
}

void phyi_kinematic_drop_target(phyi_store *store, uint32_t body) {
    phy_scene_body *record = &store->scene_bodies.items[body];
    if (record->type == PHY_KINEMATIC) {
        record->state.linear_velocity = store->bodies.items[body].given_linear_velocity;
        record->state.angular_velocity = store->bodies.items[body].given_angular_velocity;
    }
}

bool phyi_kinematic_can_reach(const phyi_store *store, uint32_t body, phy_pose target) {
    const phy_scene_body *record = &store->scene_bodies.items[body];
    if (store->dimension != PHY_2D || record->type != PHY_KINEMATIC) {
        return true;
    }
    const phy_vec3 turn = phyi_turn_between(record->state.pose.rotation, target.rotation);
    const float rise = target.position.z - record->state.pose.position.z;
    return fabsf(rise) + fabsf(turn.x) + fabsf(turn.y) <= PLANE_TOLERANCE ||
           PHYI_REFUSE(
               "the target is %g m along Z and (%g, %g) rad about X and Y away, which leaves the plane of a 2D world",
               (double)rise, (double)turn.x, (double)turn.y);
}
