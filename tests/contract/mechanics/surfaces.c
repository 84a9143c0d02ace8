/* Belts, one-way ledges and rolling resistance. */
#include "topics.h"

static void a_box_reaches_the_speed_of_a_belt(void) {
    phy_world *world = make_world();
    const phy_quat turn = yaw(vary("heading", 0, -1, 2));
    const float speed = vary("belt speed", 2, 0.2f, 5);
    const phy_body belt = ADD(world, .type = PHY_STATIC, .shape = box(20, 0.5f, 3), .at = {0, -0.5f, 0}, .turn = turn);
    phy_material material = phy_material_default();
    material.surface_velocity = vec(speed, 0, 0);
    set_material(world, belt, material);
    const float half = vary("half size", 0.5f, 0.05f, 1);
    const phy_body parcel = ADD(world, .shape = cube(half), .at = {0, half, 0}, .mass = vary("mass", 1, 0.1f, 500));
    run(world, 2); /* v / mu g is about 1 s at most */
    const phy_vec3 expected = phy_quat_rotate(turn, material.surface_velocity);
    measure("speed error", relative_vector_error(phy_body_linear_velocity(world, parcel), expected), 0.01f, SHARE);
    const phy_vec3 carried = phy_vec3_sub(position_of(world, parcel), vec(0, half, 0));
    const phy_vec3 travel = phy_vec3_scale(expected, 2 - speed / GRAVITY); /* v t - v^2 / 2 mu g */
    measure("distance error", relative_vector_error(carried, travel), 0.03f, SHARE);
}

static void a_body_jumps_through_a_one_way_ledge_and_lands_on_it(void) {
    require_feature(PHY_FEATURE_ONE_WAY);
    phy_world *world = make_world();
    const float half = vary("half size", 0.25f, 0.1f, 0.6f);
    const phy_shape shapes[] = {cube(half), phy_shape_sphere(half)};
    const phy_shape shape = shapes[CHOOSE("box", "sphere")];
    const float thickness = vary("ledge half thickness", 0.1f, 0.02f, 0.3f);
    const float clearance = vary("clearance", 0.5f, 0.1f, 1.5f);
    const float start = -2;
    const phy_body ledge = ADD(world, .type = PHY_STATIC, .shape = box(2, thickness, 2), .at = {0, -thickness, 0});
    expect_ok(phy_collider_set_one_way(world, collider_of(world, ledge), Y_AXIS));
    const float speed = sqrtf(2 * GRAVITY * (half + clearance - start));
    const phy_body jumper = ADD(world, .shape = shape, .at = {0, start, 0}, .velocity = {0, speed, 0});
    const int rising = (int)(speed / GRAVITY / STEP);
    step(world, rising);
    const float slowed = speed - GRAVITY * STEP * (float)rising;
    measure("speed lost in the ledge", fabsf(phy_body_linear_velocity(world, jumper).y - slowed) / speed, 0.002f,
            SHARE);
    run(world, 2);
    measure("height error", fabsf(height_of(world, jumper) - half), 0.002f, METRES);
}

static phy_body add_resisted_ball(phy_world *world, phy_quat slope, float radius, float resistance) {
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = slope, .friction = 1);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = phy_quat_rotate(slope, vec(0, radius, 0)),
                              .mass = vary("mass", 1, 0.1f, 500), .restless = true);
    phy_material material = material_of(world, ball);
    material.rolling_resistance = resistance;
    set_material(world, ball, material);
    return ball;
}

static void rolling_resistance_slows_a_ball(void) {
    phy_world *world = make_world();
    const float radius = vary("radius", 0.5f, 0.1f, 1);
    const float resistance = vary("resistance", 0.1f, 0.02f, 0.25f);
    const phy_vec3 velocity = phy_quat_rotate(yaw(vary("heading", 0, -1, 2.4f)), vec(4, 0, 0));
    const phy_body ball = add_resisted_ball(world, phy_quat_identity(), radius, resistance);
    expect_ok(phy_body_set_linear_velocity(world, ball, velocity));
    expect_ok(phy_body_set_angular_velocity(world, ball, phy_vec3_scale(phy_vec3_cross(Y_AXIS, velocity), 1 / radius)));
    run(world, 1);
    /* A torque of c m g r against an inertia of 7/5 m r^2 about the contact. */
    measure("deceleration error", relative_error(4 - speed_of(world, ball), resistance * GRAVITY / 1.4f), 0.03f, SHARE);
}

static void rolling_resistance_holds_a_ball_on_a_slope(void) {
    phy_world *world = make_world();
    const float angle = vary("degrees", 10, 2, 20) * DEGREE;
    const phy_quat slope =
        phy_quat_multiply(yaw(vary("heading", 0, -1, 2.4f)), phy_quat_from_axis_angle(Z_AXIS, angle));
    const phy_body ball = add_resisted_ball(world, slope, vary("radius", 0.5f, 0.1f, 1), 1.3f * tanf(angle));
    const phy_vec3 start = position_of(world, ball);
    run(world, 5);
    measure("creep", phy_vec3_distance(position_of(world, ball), start), 0.005f, METRES);
    expect_to_lift_off(world, ball);
}

static void a_rising_one_way_platform_picks_up_only_what_is_above_it(void) {
    require_feature(PHY_FEATURE_ONE_WAY);
    phy_world *world = make_world();
    const float speed = vary("speed", 1, 0.3f, 3);
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC, .shape = box(4, 0.1f, 2), .at = {0, -0.5f, 0});
    expect_ok(phy_collider_set_one_way(world, collider_of(world, lift), Y_AXIS));
    add_ground(world);
    const phy_body load = ADD(world, .shape = cube(0.4f), .at = {-2, 0.4f, 0});
    run(world, 1.5f);
    expect_ok(phy_body_set_linear_velocity(world, lift, vec(0, speed, 0)));
    run(world, 3);
    measure("load's height error", fabsf(height_of(world, load) - height_of(world, lift) - 0.5f), 0.005f, METRES);
    const phy_body below = ADD(world, .shape = cube(0.15f), .at = {2, 0.15f, 0});
    expect_ok(phy_body_set_linear_velocity(world, lift, vec(0, -speed, 0)));
    run(world, 3);
    measure("body beneath moves", phy_vec3_distance(position_of(world, below), vec(2, 0.15f, 0)), 0.005f, METRES);
}

TOPIC(surfaces, CASE(a_box_reaches_the_speed_of_a_belt), CASE(a_body_jumps_through_a_one_way_ledge_and_lands_on_it),
      CASE(rolling_resistance_slows_a_ball), CASE(rolling_resistance_holds_a_ball_on_a_slope),
      CASE(a_rising_one_way_platform_picks_up_only_what_is_above_it));
