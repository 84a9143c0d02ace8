/* Bodies on slopes. */
#include "topics.h"

typedef struct slope {
    phy_quat turn; /* takes X to straight downhill, and Y to the normal */
    phy_vec3 normal, downhill;
    float angle, friction;
} slope;

static slope add_slope(phy_world *world, float angle, float friction) {
    const phy_quat turn =
        phy_quat_multiply(yaw(vary("heading", 0, -2.4f, 0.8f)), phy_quat_from_axis_angle(Z_AXIS, -angle));
    const slope made = {turn, phy_quat_rotate(turn, Y_AXIS), phy_quat_rotate(turn, X_AXIS), angle, friction};
    object ground = {.type = PHY_STATIC, .shape = phy_shape_plane(), .turn = turn, .friction = friction};
    if (vary_flag("on a box") && (declared().shapes & (1u << PHY_BOX))) {
        ground.shape = box(30, 0.5f, 30);
        ground.offset.y = -0.5f;
    }
    add_object(world, &ground);
    return made;
}

static phy_body add_box_on(phy_world *world, const slope *ground) {
    const float half = vary("half size", 0.5f, 0.05f, 1.5f);
    const float height = half * vary("height share", 1, 0.3f, 1);
    const phy_quat turn = phy_quat_multiply(ground->turn, yaw(vary("yaw", 0, -0.5f, 0.8f)));
    return ADD(world, .shape = box(half, height, half), .at = phy_vec3_scale(ground->normal, height), .turn = turn,
               .friction = ground->friction, .mass = vary("mass", 1, 0.05f, 1000), .restless = true);
}

/* The worse of two measures over one second: the change of velocity, and the second difference of position. */
static float acceleration_error(phy_world *world, phy_body body, phy_vec3 expected) {
    phy_vec3 positions[3], velocities[3];
    for (int i = 0; i < 3; i++) {
        run(world, 0.5f);
        positions[i] = position_of(world, body);
        velocities[i] = phy_body_linear_velocity(world, body);
    }
    const phy_vec3 difference = phy_vec3_add_scaled(phy_vec3_add(positions[0], positions[2]), positions[1], -2);
    return worse(relative_vector_error(phy_vec3_sub(velocities[2], velocities[0]), expected),
                 relative_vector_error(phy_vec3_scale(difference, 1 / (0.5f * 0.5f)), expected));
}

static void a_box_holds_on_a_gentle_slope(void) {
    phy_world *world = make_world();
    const float angle = vary("degrees", 20, 5, 30) * DEGREE;
    const float grip = vary("friction over tan", 0.5f / tanf(20 * DEGREE), 1.2f, 2);
    const slope ground = add_slope(world, angle, grip * tanf(angle));
    const phy_body body = add_box_on(world, &ground);
    const phy_vec3 start = position_of(world, body);
    run(world, 15);
    const phy_vec3 moved = phy_quat_unrotate(ground.turn, phy_vec3_sub(position_of(world, body), start));
    measure("creep", hypotf(moved.x, moved.z), 0.001f, METRES);
    expect_to_lift_off(world, body);
}

static void a_box_slides_down_a_steep_slope(void) {
    phy_world *world = make_world();
    const float angle = vary("degrees", 35, 15, 42) * DEGREE;
    const float grip = vary("friction over tan", 0.5f / tanf(35 * DEGREE), 0.1f, 0.8f);
    const slope ground = add_slope(world, angle, grip * tanf(angle));
    const phy_body body = add_box_on(world, &ground);
    const phy_vec3 expected = phy_vec3_scale(ground.downhill, GRAVITY * (sinf(angle) - ground.friction * cosf(angle)));
    measure("acceleration error", acceleration_error(world, body, expected), 0.03f, SHARE);
}

static void a_round_body_rolls_down_a_slope(void) {
    phy_world *world = make_world();
    const bool is_cylinder = CHOOSE("sphere", "cylinder");
    const float radius = vary("radius", 0.5f, 0.1f, 1.5f);
    const slope ground = add_slope(world, vary("degrees", 35, 5, 40) * DEGREE, 0.5f);
    const phy_body body =
        ADD(world, .shape = is_cylinder ? phy_shape_cylinder(radius, radius) : phy_shape_sphere(radius),
            .at = phy_vec3_scale(ground.normal, radius), .mass = vary("mass", 1, 0.05f, 1000),
            .turn = phy_quat_multiply(ground.turn, phy_quat_from_axis_angle(X_AXIS, PHY_PI / 2)));
    /* g sin / (1 + I / m r^2) */
    const float expected = GRAVITY * sinf(ground.angle) / (is_cylinder ? 1.5f : 1.4f);
    measure("acceleration error", acceleration_error(world, body, phy_vec3_scale(ground.downhill, expected)), 0.02f,
            SHARE);
}

static void a_skidding_ball_rolls_on_at_five_sevenths_of_its_speed(void) {
    phy_world *world = make_world();
    const float radius = vary("radius", 0.5f, 0.03f, 1.5f);
    const float speed = vary("speed", 7, 1, 15);
    const phy_vec3 velocity = phy_quat_rotate(yaw(vary("heading", 0, -1, 2.4f)), vec(speed, 0, 0));
    add_ground(world);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = {0, radius, 0}, .velocity = velocity);
    expect_ok(phy_body_set_speed_limits(world, ball, INFINITY, INFINITY)); /* a small one spins past the default */
    run(world, 3);
    const phy_vec3 expected = phy_vec3_scale(velocity, 5.0f / 7);
    measure("speed error", relative_vector_error(phy_body_linear_velocity(world, ball), expected), 0.02f, SHARE);
}

static void a_pushed_box_moves_only_past_mu_mg(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 10, 0.1f, 1000);
    const float half = vary("half size", 0.5f, 0.1f, 1);
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", 0, -1, 2.4f)), X_AXIS);
    add_ground(world);
    const phy_body crate = ADD(world, .shape = cube(half), .at = {0, half, 0}, .mass = mass);
    run(world, 0.5f);
    const phy_vec3 start = position_of(world, crate);
    for (int i = 0; i < 180; i++) {
        if (i == 120) {
            measure("creep at 90%", phy_vec3_distance(position_of(world, crate), start), 0.001f, METRES);
        }
        expect_ok(
            phy_body_apply_force(world, crate, phy_vec3_scale(way, (i < 120 ? 0.9f : 1.5f) * 0.5f * mass * GRAVITY)));
        step(world, 1);
    }
    const phy_vec3 expected = phy_vec3_scale(way, 0.5f * 0.5f * GRAVITY); /* what is left over friction, for 1 s */
    measure("acceleration error", relative_vector_error(phy_body_linear_velocity(world, crate), expected), 0.03f,
            SHARE);
}

static void a_spinning_box_is_stopped_by_friction(void) {
    phy_world *world = make_world();
    const float half = vary("half size", 0.5f, 0.1f, 1.5f);
    const float rate = vary("rim speed", 3, 1, 4) / half;
    add_ground(world);
    const phy_body crate = ADD(world, .shape = box(half, 0.5f * half, half), .at = {0, 0.5f * half, 0},
                               .spin = {0, rate, 0}, .restless = true);
    /* Friction brakes with mu m g times a mean lever, and I is 2/3 m half^2. The lever is sqrt(2) of the half size if
     * the corners bear all the weight, and 0.765 under even pressure. */
    const float braking_per_lever = 0.5f * GRAVITY / (half * 2 / 3);
    step(world, 4);
    const float braking = (rate - phy_body_angular_velocity(world, crate).y) / (4 * STEP);
    measure("braking beyond that of its corners", braking / (sqrtf(2) * braking_per_lever) - 1, 0.1f, SHARE);
    run(world, 1.1f * rate / (0.765f * braking_per_lever) - 4 * STEP);
    measure("spin left", fabsf(phy_body_angular_velocity(world, crate).y) / rate, 0.01f, SHARE);
    measure("drift", hypotf(position_of(world, crate).x, position_of(world, crate).z), 0.02f, METRES);
}

TOPIC(friction, CROWDED_CASE(a_box_holds_on_a_gentle_slope), CASE(a_box_slides_down_a_steep_slope),
      CASE(a_round_body_rolls_down_a_slope), CASE(a_skidding_ball_rolls_on_at_five_sevenths_of_its_speed),
      CASE(a_pushed_box_moves_only_past_mu_mg), CASE(a_spinning_box_is_stopped_by_friction));
