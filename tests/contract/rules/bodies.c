/* A body's motion and settings. */
#include "topics.h"

static void a_body_reads_back_as_it_was_defined(void) {
    phy_world *world = make_world();
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.parent = add_node(world, NO_NODE, phy_pose_at(0, 4, 0));
    def.pose = phy_pose_make(vec(1, 2, 3), yaw(1));
    def.linear_velocity = vec(4, 5, 6);
    def.angular_velocity = vec(7, 8, 9);
    def.mass = 10;
    def.linear_damping = 0.25f;
    def.angular_damping = 0.5f;
    def.gravity_scale = -2;
    def.max_linear_speed = INFINITY;
    def.max_angular_speed = 50;
    def.allow_sleep = false;
    def.name = "crate";
    def.user_data = 11;
    def.stay_events = true;
    def.hit_speed = 3;
    const phy_body body = add_body(world, &def);
    const phy_body_def read = phy_body_definition(world, body);
    expect_same(read.parent, def.parent);
    expect_pose(read.pose, def.pose, 1e-6f);
    expect_vector(position_of(world, body), vec(1, 6, 3), 1e-6f);
    expect_vector(read.linear_velocity, def.linear_velocity, 0);
    expect_vector(read.angular_velocity, def.angular_velocity, 0);
    expect(read.mass == 10 && read.linear_damping == 0.25f && read.angular_damping == 0.5f);
    expect(read.gravity_scale == -2 && isinf(read.max_linear_speed) && read.max_angular_speed == 50);
    expect(!read.allow_sleep && read.enabled && read.awake && read.stay_events && read.hit_speed == 3);
    expect_text(read.name, "crate");
    expect_equal(phy_body_user_data(world, body), 11);
    expect_ok(phy_body_set_user_data(world, body, 12));
    expect_equal(phy_body_definition(world, body).user_data, 12);
}

static void a_read_sees_a_write_and_the_next_step_goes_on_from_it(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .velocity = {0, 0, 9});
    step(world, (int)CHOOSE("before any step", "after a step"));
    const phy_pose pose = phy_pose_make(vec(1, 2, 3), yaw(1));
    expect_ok(phy_body_teleport(world, ball, pose));
    expect_vector(phy_body_linear_velocity(world, ball), vec(0, 0, 9), 1e-5f);
    expect_ok(phy_body_set_linear_velocity(world, ball, vec(6, 0, 0)));
    expect_ok(phy_body_set_angular_velocity(world, ball, vec(0, 6, 0)));
    expect_pose(phy_body_pose(world, ball), pose, 1e-6f);
    expect_vector(phy_body_velocity_at(world, ball, vec(1, 2, 4)), vec(12, 0, 0), 1e-5f); /* v + w x r */
    step(world, 1);
    expect_pose(phy_body_pose(world, ball), phy_pose_make(vec(1.1f, 2, 3), yaw(1.1f)), 1e-3f);
}

static void a_free_body_turns_about_its_centre_of_mass(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .offset = {2, 0, 0}, .spin = {0, PHY_PI, 0}, .velocity = {0, 1, 0});
    run(world, 1);
    expect_vector(phy_body_center_of_mass(world, ball), vec(2, 1, 0), 1e-3f);
    expect_vector(position_of(world, ball), vec(4, 1, 0), 0.01f);
    expect_vector(phy_body_linear_velocity(world, ball), Y_AXIS, 1e-3f);
}

static void an_impulse_changes_the_velocity_at_once(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .at = {5, 0, 0}, .turn = yaw(1), .mass = 10); /* I = 1 */
    expect_ok(phy_body_apply_impulse(world, ball, vec(10, 0, 0)));
    expect_ok(phy_body_apply_impulse_at(world, ball, vec(0, 20, 0), vec(5.1f, 0, 0)));
    expect_ok(phy_body_apply_angular_impulse(world, ball, vec(3, 0, 0)));
    for (int steps = 0; steps < 2; steps++) {
        expect_vector(phy_body_linear_velocity(world, ball), vec(1, 2, 0), 1e-4f);
        expect_vector(phy_body_angular_velocity(world, ball), vec(3, 0, 2), 1e-3f);
        step(world, 1);
    }
}

static void a_force_acts_through_the_next_call_and_is_then_cleared(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .offset = {1, 0, 0}, .mass = 10); /* I = 1 */
    const unsigned steps = CHOOSE("no step", "one step", "two steps");
    expect_ok(phy_body_apply_force(world, ball, vec(600, 0, 0)));
    expect_ok(phy_body_apply_force_at(world, ball, vec(0, 600, 0), vec(1.1f, 0, 0)));
    expect_ok(phy_body_apply_torque(world, ball, vec(60, 0, 0)));
    expect_near(speed_of(world, ball), 0, 0);
    expect_ok(phy_world_update(world, (steps + 0.25) / 60));
    step(world, 3);
    expect_vector(phy_body_linear_velocity(world, ball), vec((float)steps, (float)steps, 0), 1e-3f);
    expect_vector(phy_body_angular_velocity(world, ball), vec((float)steps, 0, (float)steps), 1e-3f);
}

static void a_force_applied_each_frame_is_the_same_at_any_frame_rate(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 2);
    const double frame = 1 / vary("frames a second", 144, 20, 400);
    while (phy_world_time(world) < 1) {
        expect_ok(phy_body_apply_force(world, ball, vec(6, 0, 0)));
        expect_ok(phy_world_update(world, frame));
    }
    expect_near(speed_of(world, ball), 3 * phy_world_time(world), 1e-3);
}

static void push_along_x(phy_world *world, double dt, void *body) {
    phy_body_apply_force(world, *(const phy_body *)body, vec(1 / (float)dt, 0, 0));
}

static void a_force_applied_before_a_step_lasts_for_that_step(void) {
    phy_world *world = make_weightless_world();
    phy_body ball = ADD(world, .mass = 1);
    expect_ok(phy_world_set_callbacks(world, push_along_x, NULL, &ball));
    expect_ok(phy_body_apply_force(world, ball, vec(0, 60, 0)));
    expect_ok(phy_world_update(world, 4.0 / 60));
    expect_vector(phy_body_linear_velocity(world, ball), vec(4, 4, 0), 1e-3f);
}

static void only_a_dynamic_body_can_be_pushed(void) {
    phy_world *world = make_world();
    const phy_body_type type = CHOOSE("static", "kinematic") ? PHY_KINEMATIC : PHY_STATIC;
    const phy_body body = ADD(world, .type = type, .name = "wall");
    expect_status(phy_body_apply_force(world, body, X_AXIS), PHY_ERROR_INVALID);
    expect_status(phy_body_apply_torque(world, body, X_AXIS), PHY_ERROR_INVALID);
    expect_status(phy_body_apply_impulse(world, body, X_AXIS), PHY_ERROR_INVALID);
    expect_status(phy_body_apply_angular_impulse(world, body, X_AXIS), PHY_ERROR_INVALID);
    expect_message("wall");
    expect_status(phy_body_set_linear_velocity(world, body, X_AXIS), type == PHY_STATIC ? PHY_ERROR_INVALID : PHY_OK);
}

static void gravity_scale_multiplies_gravity(void) {
    phy_world *world = make_world();
    const phy_body ball = ADD(world, .mass = 3);
    const float scale = vary("scale", 0, -1, 3);
    run(world, 0.5f);
    expect_ok(phy_body_set_gravity_scale(world, ball, scale));
    run(world, 0.5f);
    expect_near(phy_body_linear_velocity(world, ball).y, -0.5f * GRAVITY * (1 + scale), 1e-3);
}

static void damping_is_stable_at_any_rate(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .velocity = {10, 0, 0}, .spin = {0, 10, 0});
    const float rate = vary("rate", 60, 10, 1e6f);
    expect_ok(phy_body_set_damping(world, ball, rate, rate));
    step(world, 2);
    expect_near(phy_body_linear_velocity(world, ball).x, 10 * expf(-rate * 2 * STEP), 0.1);
    expect_near(phy_body_angular_velocity(world, ball).y, 10 * expf(-rate * 2 * STEP), 0.1);
}

static void a_speed_limit_keeps_the_direction(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 10);
    expect_ok(phy_body_set_speed_limits(world, ball, 5, 10));
    for (int i = 0; i < 30; i++) {
        expect_ok(phy_body_apply_force(world, ball, vec(3000, 4000, 0)));
        expect_ok(phy_body_apply_torque(world, ball, vec(0, 600, 800)));
        step(world, 1);
    }
    expect_vector(phy_body_linear_velocity(world, ball), vec(3, 4, 0), 0.01f);
    expect_vector(phy_body_angular_velocity(world, ball), vec(0, 6, 8), 0.01f);
    expect_between(phy_vec3_length(position_of(world, ball)), 5 * (0.5f - STEP), 5 * 0.5f * 1.02f);
}

static void with_no_speed_limit_a_body_passes_the_default_one(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 1);
    const bool is_unlimited = CHOOSE("the default", "no limit");
    if (is_unlimited) {
        expect_ok(phy_body_set_speed_limits(world, ball, INFINITY, INFINITY));
    }
    expect_ok(phy_body_apply_impulse(world, ball, vec(2000, 0, 0)));
    expect_ok(phy_body_apply_angular_impulse(world, ball, vec(0, 30, 0))); /* I = 0.1 */
    step(world, 2);
    expect_near(speed_of(world, ball), is_unlimited ? 2000 : 500, 0.5);
    expect_near(phy_body_angular_velocity(world, ball).y, is_unlimited ? 300 : 200, 0.5);
}

static phy_vec3 without_locked(phy_vec3 vector, uint32_t locks) {
    return vec(locks & 1 ? 0 : vector.x, locks & 2 ? 0 : vector.y, locks & 4 ? 0 : vector.z);
}

static void a_lock_holds_a_world_axis_and_leaves_the_others_free(void) {
    require_feature(PHY_FEATURE_AXIS_LOCKS);
    phy_world *world = make_weightless_world();
    const uint32_t sets[] = {PHY_LOCK_X, PHY_LOCK_Y | PHY_LOCK_RZ, PHY_LOCK_RX | PHY_LOCK_RZ, 7, 56, 63};
    const uint32_t locks = sets[CHOOSE("X", "Y and RZ", "RX and RZ", "all linear", "all angular", "all")];
    const phy_body ball = ADD(world, .turn = phy_quat_from_axis_angle(vec(1, 2, 3), 1), .mass = 10); /* I = 1 */
    step(world, (int)CHOOSE("from the start", "set later"));
    expect_ok(phy_body_set_locks(world, ball, locks));
    expect_ok(phy_body_set_linear_velocity(world, ball, vec(1, 1, 1)));
    expect_vector(phy_body_linear_velocity(world, ball), without_locked(vec(1, 1, 1), locks), 0);
    for (int i = 0; i < 30; i++) {
        expect_ok(phy_body_apply_force(world, ball, vec(20, 20, 20)));
        expect_ok(phy_body_apply_torque(world, ball, vec(2, 4, 6)));
        step(world, 1);
    }
    expect_vector(phy_body_linear_velocity(world, ball), without_locked(vec(2, 2, 2), locks), 0.01f);
    expect_vector(phy_body_angular_velocity(world, ball), without_locked(vec(1, 2, 3), locks >> 3), 0.01f);
    expect_vector(position_of(world, ball), without_locked(position_of(world, ball), locks), 1e-4f);
    expect_ok(phy_body_set_locks(world, ball, 0));
    expect_ok(phy_body_set_linear_velocity(world, ball, vec(1, 1, 1)));
    step(world, 2);
    expect_vector(phy_body_linear_velocity(world, ball), vec(1, 1, 1), 1e-3f);
}

static void a_ball_that_cannot_turn_slides_to_a_stop(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body ball =
        ADD(world, .at = {0, 0.5f, 0}, .velocity = {3, 0, 0}, .locks = PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ);
    run(world, 1.5f);
    expect_below(angle_between(phy_body_pose(world, ball).rotation, phy_quat_identity()), 1e-3);
    expect_near(position_of(world, ball).x, 9 / (2 * 0.5f * GRAVITY), 0.15); /* v^2 / 2 mu g */
}

static void a_change_of_type_keeps_the_velocity_except_to_static(void) {
    phy_world *world = make_world();
    const phy_body ball = ADD(world, .velocity = {2, 0, 0}, .spin = {0, 1, 0});
    run(world, 0.5f);
    const phy_vec3 velocity = phy_body_linear_velocity(world, ball);
    expect_ok(phy_body_set_type(world, ball, PHY_KINEMATIC));
    run(world, 0.5f);
    expect_equal(phy_body_type_of(world, ball), PHY_KINEMATIC);
    expect_vector(phy_body_linear_velocity(world, ball), velocity, 1e-5f);
    expect_ok(phy_body_set_type(world, ball, PHY_DYNAMIC));
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, ball), vec(2, -GRAVITY, 0), 1e-3f);
    expect_vector(phy_body_angular_velocity(world, ball), Y_AXIS, 1e-3f);
    expect_ok(phy_body_set_type(world, ball, PHY_STATIC));
    run(world, 0.5f);
    expect_near(position_of(world, ball).x, 3, 1e-3);
    expect_ok(phy_body_set_type(world, ball, PHY_DYNAMIC));
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, ball), vec(0, -GRAVITY / 2, 0), 1e-3f);
}

static void a_disabled_body_keeps_its_state_and_takes_no_part(void) {
    phy_world *world = make_weightless_world();
    const phy_body ghost = ADD(world, .velocity = {0, 2, 0});
    const phy_body passer = ADD(world, .at = {-2, 0, 0}, .velocity = {4, 0, 0});
    step(world, (int)CHOOSE("from the start", "after a step"));
    const phy_pose pose = phy_body_pose(world, ghost);
    expect_ok(phy_body_set_enabled(world, ghost, false));
    expect(!phy_body_is_enabled(world, ghost) && !phy_body_is_awake(world, ghost));
    expect_equal(phy_query_point(world, ORIGIN, NULL, NULL, 0), 0);
    expect_equal(run_counting_events(world, 1).total, 0);
    expect_vector(phy_body_linear_velocity(world, passer), vec(4, 0, 0), 1e-5f);
    expect_pose(phy_body_pose(world, ghost), pose, 0);
    expect_ok(phy_body_set_enabled(world, ghost, true));
    run(world, 1);
    expect_near(height_of(world, ghost), pose.position.y + 2, 1e-3);
}

static void bounds_hold_all_of_a_bodys_colliders(void) {
    phy_world *world = make_world();
    const phy_body body = add_bare_body(world, PHY_DYNAMIC, vec(1, 2, 3));
    expect_vector(phy_body_bounds(world, body).lower, vec(1, 2, 3), 0);
    expect_vector(phy_body_bounds(world, body).upper, vec(1, 2, 3), 0);
    add_shape(world, body, phy_shape_sphere(1), ORIGIN);
    const phy_collider far = add_shape(world, body, phy_shape_sphere(0.5f), vec(3, 0, 0));
    expect_ok(phy_body_teleport(world, body, phy_pose_make(ORIGIN, yaw(PHY_PI / 2))));
    expect_vector(phy_body_bounds(world, body).lower, vec(-1, -1, -3.5f), 1e-5f);
    expect_vector(phy_body_bounds(world, body).upper, vec(1, 1, 1), 1e-5f);
    expect_vector(phy_collider_bounds(world, far).upper, vec(0.5f, 0.5f, -2.5f), 1e-5f);
    expect_vector(phy_collider_world_pose(world, far).position, vec(0, 0, -3), 1e-5f);
}

static void in_2D_a_velocity_out_of_the_plane_is_refused_and_a_push_has_no_effect(void) {
    phy_world *world = make_flat_world();
    const phy_body ball = ADD(world, .mass = 1);
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.linear_velocity = Z_AXIS;
    expect_failure(phy_body_create(world, &def).id == 0, PHY_ERROR_INVALID);
    expect_status(phy_body_set_linear_velocity(world, ball, Z_AXIS), PHY_ERROR_INVALID);
    expect_status(phy_body_set_angular_velocity(world, ball, X_AXIS), PHY_ERROR_INVALID);
    expect_ok(phy_body_apply_impulse(world, ball, Z_AXIS));
    expect_ok(phy_body_apply_force(world, ball, Z_AXIS));
    expect_ok(phy_body_apply_torque(world, ball, Y_AXIS));
    expect_ok(phy_body_apply_impulse_at(world, ball, X_AXIS, vec(0, -0.1f, 0)));
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, ball), vec(1, -GRAVITY / 2, 0), 1e-3f);
    expect_vector(phy_body_angular_velocity(world, ball), Z_AXIS, 1e-3f); /* 0.1 N m s over 0.1 kg m^2 */
}

TOPIC(bodies, CASE(a_body_reads_back_as_it_was_defined), CASE(a_read_sees_a_write_and_the_next_step_goes_on_from_it),
      CASE(a_free_body_turns_about_its_centre_of_mass), CASE(an_impulse_changes_the_velocity_at_once),
      CASE(a_force_acts_through_the_next_call_and_is_then_cleared),
      CASE(a_force_applied_each_frame_is_the_same_at_any_frame_rate),
      CASE(a_force_applied_before_a_step_lasts_for_that_step), CASE(only_a_dynamic_body_can_be_pushed),
      CASE(gravity_scale_multiplies_gravity), CASE(damping_is_stable_at_any_rate),
      CASE(a_speed_limit_keeps_the_direction), CASE(with_no_speed_limit_a_body_passes_the_default_one),
      CASE(a_lock_holds_a_world_axis_and_leaves_the_others_free), CASE(a_ball_that_cannot_turn_slides_to_a_stop),
      CASE(a_change_of_type_keeps_the_velocity_except_to_static),
      CASE(a_disabled_body_keeps_its_state_and_takes_no_part), CASE(bounds_hold_all_of_a_bodys_colliders),
      CASE(in_2D_a_velocity_out_of_the_plane_is_refused_and_a_push_has_no_effect));
