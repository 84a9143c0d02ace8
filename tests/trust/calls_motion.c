#include "calls.h"

#define SETTERS(X)                                                                                                     \
    X(3, phy_body_teleport, body(p), pose(p))                                                                          \
    X(2, phy_body_teleport_assembly, body(p), pose(p))                                                                 \
    X(4, phy_body_move_to, body(p), pose(p))                                                                           \
    X(3, phy_body_set_linear_velocity, body(p), vector(p, 10))                                                         \
    X(2, phy_body_set_angular_velocity, body(p), spin(p))                                                              \
    X(1, phy_body_apply_force, body(p), vector(p, 1000))                                                               \
    X(1, phy_body_apply_force_at, body(p), vector(p, 1000), vector(p, 3))                                              \
    X(1, phy_body_apply_torque, body(p), vector(p, 100))                                                               \
    X(1, phy_body_apply_support, body(p), vector(p, 1000), vector(p, 100))                                             \
    X(1, phy_body_apply_impulse, body(p), vector(p, 100))                                                              \
    X(1, phy_body_apply_impulse_at, body(p), vector(p, 100), vector(p, 3))                                             \
    X(1, phy_body_apply_angular_impulse, body(p), vector(p, 10))                                                       \
    X(1, phy_body_wake, body(p))                                                                                       \
    X(3, phy_body_sleep, body(p))
SETTERS(DEFINE_CALL)

static phy_status world_explode(player *p) {
    phy_explosion_def def = phy_explosion_def_default(vector(p, 3), number(p, 1, 4), number(p, -20, 100));
    def.inner_radius = number(p, 0, 1);
    def.max_speed = chance(p, 2) ? number(p, 0, 20) : INFINITY;
    def.shielded = chance(p, 2);
    return phy_world_explode(world(p), given(p, &def));
}

static phy_status motion_getters(player *p) {
    const phy_world *w = world(p);
    const phy_body b = body(p);
    READ(phy_body_pose(w, b));
    READ(phy_body_interpolated_pose(w, b));
    READ(phy_body_linear_velocity(w, b));
    READ(phy_body_angular_velocity(w, b));
    READ(phy_body_applied_force(w, b));
    READ(phy_body_applied_torque(w, b));
    READ(phy_body_bounds(w, b));
    READ(phy_body_is_awake(w, b));
    READ(phy_body_velocity_at(w, b, vector(p, 3)));
    return recorded();
}

static phy_status body_poses(player *p) {
    phy_body bodies[] = {body(p), body(p)};
    phy_pose poses[COUNT(bodies)];
    return (chance(p, 2) ? phy_body_poses : phy_body_interpolated_poses)(world(p), required(p, bodies), COUNT(bodies),
                                                                         required(p, poses));
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(1, world_explode, 0), CALL(1, motion_getters, 0),
                                    CALL(1, body_poses, 0)};

const call_topic motion_calls = {calls, COUNT(calls), 2};
