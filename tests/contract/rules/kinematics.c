/* Bodies that the game moves. */
#include "topics.h"

static void a_target_is_reached_by_the_end_of_the_next_step(void) {
    phy_world *world = make_world();
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC);
    const phy_pose target = phy_pose_make(vec(0.1f, 0.2f, 0), yaw(0.05f));
    step(world, (int)CHOOSE("before any step", "after a step"));
    expect_ok(phy_body_move_to(world, lift, target));
    expect_vector(position_of(world, lift), ORIGIN, 0);
    expect(phy_body_is_awake(world, lift));
    step(world, 1);
    expect_pose(phy_body_pose(world, lift), target, 1e-6f);
    expect_vector(phy_body_linear_velocity(world, lift), vec(6, 12, 0), 1e-3f);
    expect_vector(phy_body_angular_velocity(world, lift), vec(0, 3, 0), 1e-3f);
    step(world, 1);
    expect_pose(phy_body_pose(world, lift), target, 1e-6f);
    expect_near(speed_of(world, lift), 0, 0);
    expect(!phy_body_is_awake(world, lift));
}

typedef struct track {
    phy_body body;
    float heights[4];
    size_t count;
} track;

static void record_height(phy_world *world, double dt, void *context) {
    (void)dt;
    track *seen = context;
    seen->heights[seen->count++ % COUNT(seen->heights)] = phy_body_pose(world, seen->body).position.y;
}

static void a_target_waits_for_a_call_that_steps_and_is_spread_evenly(void) {
    phy_world *world = make_world();
    track seen = {.body = ADD(world, .type = PHY_KINEMATIC)};
    expect_ok(phy_world_set_callbacks(world, NULL, record_height, &seen));
    expect_ok(phy_body_move_to(world, seen.body, phy_pose_at(0, 4, 0)));
    expect_ok(phy_world_update(world, 0.25 / 60));
    expect_ok(phy_world_update(world, 4.0 / 60));
    expect_equal(seen.count, 4);
    for (size_t i = 0; i < seen.count; i++) {
        expect_near(seen.heights[i], (double)i + 1, 1e-5);
    }
    expect_near(speed_of(world, seen.body), 60, 1e-3);
}

static void a_given_velocity_is_kept_whatever_gravity_and_damping_are(void) {
    phy_world *world = make_world();
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC);
    expect_ok(phy_body_set_damping(world, lift, 5, 5));
    expect_ok(phy_body_set_linear_velocity(world, lift, vec(0.01f, 0, 0)));
    expect_ok(phy_body_set_angular_velocity(world, lift, vec(0, 0.5f, 0)));
    run(world, 2);
    expect_pose(phy_body_pose(world, lift), phy_pose_make(vec(0.02f, 0, 0), yaw(1)), 1e-4f);
    expect_pose(phy_node_world_pose(world, phy_body_node(world, lift)), phy_body_pose(world, lift), 1e-6f);
    expect(phy_body_is_awake(world, lift));
}

static void a_teleport_or_a_velocity_drops_the_target(void) {
    phy_world *world = make_world();
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC);
    expect_ok(phy_body_move_to(world, lift, phy_pose_at(0, 9, 0)));
    expect_ok(CHOOSE("teleport", "velocity") ? phy_body_set_linear_velocity(world, lift, vec(60, 0, 0))
                                             : phy_body_teleport(world, lift, phy_pose_at(1, 0, 0)));
    step(world, 1);
    expect_vector(position_of(world, lift), X_AXIS, 1e-5f);
}

static void only_a_kinematic_body_takes_a_target(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .type = (phy_body_type)CHOOSE("dynamic", "static"));
    expect_status(phy_body_move_to(world, body, phy_pose_at(1, 0, 0)), PHY_ERROR_INVALID);
}

static void a_kinematic_body_pushes_and_is_never_pushed(void) {
    phy_world *world = make_weightless_world();
    const phy_body ram = ADD(world, .type = PHY_KINEMATIC, .velocity = {2, 0, 0});
    const phy_body load = ADD(world, .at = {1.5f, 0, 0}, .mass = vary("mass", 1000, 0.01f, 1e5f));
    ADD(world, .type = PHY_STATIC, .at = {1, 0.5f, 0}, .shape = phy_shape_sphere(0.1f), .offset = {-0.7f, 0, 0});
    run(world, 1);
    expect_vector(position_of(world, ram), vec(2, 0, 0), 1e-4f);
    expect_between(phy_body_linear_velocity(world, load).x, 1.95, 2.6);
    expect_between(position_of(world, load).x, 2.98, 1.5 + 0.75 * 2.6); /* the ram reaches it after 0.25 s */
}

static void a_turning_kinematic_body_drags_what_rests_on_it(void) {
    phy_world *world = make_world();
    const phy_body table = ADD(world, .type = PHY_KINEMATIC, .shape = box(3, 0.25f, 3), .at = {0, -0.25f, 0});
    const phy_body cup = ADD(world, .shape = cube(0.25f), .at = {1.5f, 0.25f, 0});
    run(world, 1.5f);
    expect_ok(phy_body_set_angular_velocity(world, table, vec(0, 0.5f, 0)));
    run(world, 2);
    expect_vector(position_of(world, cup), phy_quat_rotate(yaw(1), vec(1.5f, 0.25f, 0)), 0.15f);
}

static void a_teleported_kinematic_body_gives_no_speed(void) {
    phy_world *world = make_world();
    const phy_body floor = ADD(world, .type = PHY_KINEMATIC, .shape = phy_shape_plane());
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0}, .restless = true);
    run(world, 0.5f);
    expect_ok(phy_body_teleport(world, floor, phy_pose_at(3, 0, 0)));
    run(world, 0.5f);
    expect_vector(position_of(world, ball), vec(0, 0.5f, 0), 0.01f);
}

static void a_rising_plane_lifts_a_ball_and_a_sinking_one_lets_it_down(void) {
    phy_world *world = make_world();
    const phy_body floor = ADD(world, .type = PHY_KINEMATIC, .shape = phy_shape_plane());
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    run(world, 1.5f);
    const float speed = vary("speed", 0.5f, 0.01f, 0.9f) * (CHOOSE("up", "down") ? -1.0f : 1.0f);
    expect_ok(phy_body_set_linear_velocity(world, floor, vec(0, speed, 0)));
    run(world, 3);
    expect_near(height_of(world, ball), 0.5f + 3 * speed, 0.01);
}

static void chase_the_clock(phy_world *world, double dt, void *body) {
    phy_body_move_to(world, *(const phy_body *)body, phy_pose_at((float)(phy_world_time(world) + dt), 0, 0));
}

static void a_target_given_before_a_step_is_reached_in_that_step(void) {
    phy_world *world = make_world();
    phy_body lift = ADD(world, .type = PHY_KINEMATIC);
    expect_ok(phy_world_set_callbacks(world, chase_the_clock, NULL, &lift));
    expect_ok(phy_world_update(world, 4.0 / 60));
    expect_near(position_of(world, lift).x, 4 * STEP, 1e-6);
    expect_near(speed_of(world, lift), 1, 1e-4);
}

static void a_body_crushed_by_a_kinematic_one_does_not_explode(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_shape shape = CHOOSE("ball", "box") ? cube(0.5f) : phy_shape_sphere(0.5f);
    const phy_body victim = ADD(world, .shape = shape, .at = {0, 0.5f, 0}, .turn = yaw(0.3f));
    const phy_body press = ADD(world, .type = PHY_KINEMATIC, .shape = phy_shape_plane(), .at = {0, 1.1f, 0},
                               .turn = phy_quat_from_axis_angle(X_AXIS, PHY_PI));
    for (int i = 0; i < 150; i++) {
        expect_ok(phy_body_set_linear_velocity(world, press, vec(0, i < 30 ? -1.0f : i < 60 ? 0.0f : 1.0f, 0)));
        step(world, 1);
        expect_below(speed_of(world, victim), 5);
    }
    expect_near(phy_body_bounds(world, victim).lower.y, 0, 0.01);
}

TOPIC(kinematics, CASE(a_target_is_reached_by_the_end_of_the_next_step),
      CASE(a_target_waits_for_a_call_that_steps_and_is_spread_evenly),
      CASE(a_given_velocity_is_kept_whatever_gravity_and_damping_are), CASE(a_teleport_or_a_velocity_drops_the_target),
      CASE(only_a_kinematic_body_takes_a_target), CASE(a_kinematic_body_pushes_and_is_never_pushed),
      CASE(a_turning_kinematic_body_drags_what_rests_on_it), CASE(a_teleported_kinematic_body_gives_no_speed),
      CASE(a_rising_plane_lifts_a_ball_and_a_sinking_one_lets_it_down),
      CASE(a_target_given_before_a_step_is_reached_in_that_step),
      CASE(a_body_crushed_by_a_kinematic_one_does_not_explode));
