/* Bounces, collisions and overlaps. */
#include "topics.h"

typedef struct dropped_ball {
    phy_world *world;
    phy_body body;
    float radius, height;
} dropped_ball;

static dropped_ball drop_ball(float restitution) {
    dropped_ball ball = {.world = make_world()};
    ball.radius = vary("radius", 0.25f, 0.03f, 1);
    ball.height = vary("height", 2, 0.5f, 6);
    const float mass = vary("mass", 1, 0.05f, 500);
    const float drift = vary("sideways speed", 0, 0, 3);
    add_ground(ball.world);
    ball.body = ADD(ball.world, .shape = phy_shape_sphere(ball.radius), .at = {0, ball.radius + ball.height, 0},
                    .velocity = phy_quat_rotate(yaw(vary("heading", 0, -1, 2)), vec(drift, 0, 0)),
                    .restitution = restitution, .mass = mass);
    return ball;
}

/* How high the ball's underside gets after its next bounce, which there must be. */
static float next_rebound(const dropped_ball *ball) {
    bool has_risen = false;
    float peak = height_of(ball->world, ball->body);
    for (int i = 0; i < 300; i++) {
        step(ball->world, 1);
        const bool is_rising = phy_body_linear_velocity(ball->world, ball->body).y > 0;
        const float height = height_of(ball->world, ball->body);
        peak = has_risen ? worse(peak, height) : height;
        if (has_risen && !is_rising) {
            break;
        }
        has_risen = is_rising;
    }
    expect(has_risen);
    return peak - ball->radius;
}

static void a_ball_rebounds_to_e_squared_of_its_height(void) {
    const float restitutions[] = {vary("other e", 0.5f, 0.25f, 0.95f), 0.2f, 0.8f, 1};
    const float restitution = restitutions[CHOOSE("the other e", "e 0.2", "e 0.8", "e 1")];
    const dropped_ball ball = drop_ball(restitution);
    measure("error, of the drop", fabsf(next_rebound(&ball) / ball.height - restitution * restitution), 0.05f, SHARE);
}

static void a_perfect_ball_still_bounces_after_15_times(void) {
    const dropped_ball ball = drop_ball(1);
    float rebound = 0;
    for (int bounce = 0; bounce < 15; bounce++) {
        rebound = next_rebound(&ball);
    }
    measure("height gained", rebound / ball.height - 1, 0, SHARE);
    measure("height lost", 1 - rebound / ball.height, 0.3f, SHARE);
}

static void a_head_on_collision_keeps_momentum_and_restitution(void) {
    phy_world *world = make_weightless_world();
    const float half = vary("half size", 0.5f, 0.15f, 1.5f);
    const phy_shape shape = CHOOSE("spheres", "boxes") ? cube(half) : phy_shape_sphere(half);
    const float mass = vary("mass", 1, 0.1f, 100);
    const float ratio = vary("mass ratio", 3, 0.05f, 20);
    const float speed = vary("speed", 5, 2, 12);
    const float restitution = vary("e", 0.5f, 0.2f, 1);
    const phy_vec3 line = vary_direction("line", X_AXIS);
    const phy_quat turn = phy_quat_between(X_AXIS, line);
    const float apart = 2 * half + speed * vary("seconds to impact", 0.2f, 0.105f, 0.31f);
    const phy_body a = ADD(world, .shape = shape, .turn = turn, .mass = mass, .restitution = restitution,
                           .velocity = phy_vec3_scale(line, speed));
    const phy_body b = ADD(world, .shape = shape, .turn = turn, .mass = mass * ratio, .restitution = restitution,
                           .at = phy_vec3_scale(line, apart));
    const phy_vec3 before = momentum_of(world, a);
    run(world, 0.5f);
    const phy_vec3 after = phy_vec3_add(momentum_of(world, a), momentum_of(world, b));
    const phy_vec3 parting = phy_vec3_sub(phy_body_linear_velocity(world, b), phy_body_linear_velocity(world, a));
    measure("momentum error", relative_vector_error(after, before), 0.005f, SHARE);
    measure("parting speed error", relative_error(phy_vec3_dot(parting, line), restitution * speed), 0.05f, SHARE);
}

static void bodies_born_overlapping_part_gently(void) {
    phy_world *world = make_weightless_world();
    const float half = vary("half size", 0.5f, 0.05f, 2);
    const phy_shape shape = CHOOSE("spheres", "boxes") ? cube(half) : phy_shape_sphere(half);
    const phy_body_type type = CHOOSE("both dynamic", "one static") ? PHY_STATIC : PHY_DYNAMIC;
    const phy_vec3 line = vary_direction("line", X_AXIS);
    const phy_quat turn = phy_quat_between(X_AXIS, line);
    const float restitution = vary("e", 0, 0, 1);
    float apart = 2 * half * (1 - vary("overlap share", 0.5f, 0.1f, 0.9f));
    const phy_body a = ADD(world, .type = type, .shape = shape, .turn = turn, .mass = vary("mass", 1, 0.1f, 100));
    const phy_body b = ADD(world, .shape = shape, .turn = turn, .at = phy_vec3_scale(line, apart), .mass = 1,
                           .restitution = restitution);
    float fastest = 0;
    for (int i = 0; i < 180; i++) {
        step(world, 1);
        const float now = phy_vec3_distance(position_of(world, a), position_of(world, b));
        const float stated = phy_vec3_distance(phy_body_linear_velocity(world, a), phy_body_linear_velocity(world, b));
        const float rounding = 1e-6f * now; /* of the two positions */
        fastest = worse(fastest, worse(stated, (now - apart - rounding) / STEP));
        apart = now;
    }
    measure("parting speed", fastest, 3, METRES_PER_SECOND);
    measure("overlap after 3 s", 2 * half - apart, 0.005f, METRES);
}

static void a_box_dropped_flat_rebounds_flat(void) {
    phy_world *world = make_world();
    const float half = vary("half size", 0.5f, 0.1f, 1);
    const float restitution = vary("e", 0.6f, 0.3f, 0.9f);
    dropped_ball drop = {.world = world, .radius = half, .height = vary("height", 2, 0.5f, 5)};
    const phy_shape shapes[] = {cube(half), phy_shape_cylinder(half, half), prism_hull(half, half, 6)};
    add_ground(world);
    drop.body = ADD(world, .shape = shapes[CHOOSE("box", "cylinder", "hull")], .at = {0, half + drop.height, 0},
                    .restitution = restitution);
    measure("error, of the drop", fabsf(next_rebound(&drop) / drop.height - restitution * restitution), 0.05f, SHARE);
    measure("tilt", angle_between(phy_body_pose(world, drop.body).rotation, phy_quat_identity()), 0.2f, RADIANS);
}

static void a_glancing_blow_sends_balls_off_at_a_right_angle(void) {
    phy_world *world = make_weightless_world();
    const float radius = vary("radius", 0.5f, 0.25f, 1);
    const float speed = vary("speed", 4, 2, 6);
    const float sine = vary("sine of the cut", 0.5f, 0.2f, 0.7f);
    const phy_shape shape = phy_shape_sphere(radius);
    const phy_body cue = ADD(world, .shape = shape, .at = {-3 * radius, 0, 0}, .velocity = {speed, 0, 0},
                             .restitution = 1, .friction = FRICTIONLESS);
    const phy_body struck = ADD(world, .shape = shape, .at = {0, 0, 2 * radius * sine});
    run(world, 1.5f);
    const float cosine = sqrtf(1 - sine * sine);
    const phy_vec3 expected = phy_vec3_scale(vec(cosine, 0, sine), speed * cosine); /* along the line of centres */
    const float error = phy_vec3_distance(phy_body_linear_velocity(world, struck), expected);
    measure("velocity error, of the speed", error / speed, 0.1f, SHARE);
    measure("energy error", relative_error(hypotf(speed_of(world, cue), speed_of(world, struck)), speed) * 2, 0.05f,
            SHARE);
}

static void a_ball_rebounds_from_a_moving_bat(void) {
    phy_world *world = make_weightless_world();
    const float speed = vary("bat speed", 5, 1.5f, 12);
    const float restitution = vary("e", 0.8f, 0.2f, 1);
    const phy_body ball = ADD(world, .at = {0, 0.5f + speed * vary("seconds to impact", 0.2f, 0.11f, 0.9f), 0},
                              .restitution = restitution);
    ADD(world, .type = PHY_KINEMATIC, .shape = phy_shape_plane(), .velocity = {0, speed, 0});
    run(world, 1);
    measure("parting speed error", relative_error(phy_body_linear_velocity(world, ball).y - speed, restitution * speed),
            0.05f, SHARE);
}

static void a_swung_bat_strikes_with_the_speed_of_its_tip(void) {
    phy_world *world = make_weightless_world();
    const phy_body bat = ADD(world, .type = PHY_KINEMATIC, .offset = {5, 0, 0});
    const phy_body ball = ADD(world, .at = {5, 1.1f, 0}, .friction = FRICTIONLESS);
    for (int i = 1; i <= 12; i++) {
        expect_ok(phy_body_move_to(world, bat,
                                   phy_pose_make(ORIGIN, phy_quat_from_axis_angle(Z_AXIS, 0.4f * STEP * (float)i))));
        step(world, 1);
    }
    expect_vector(position_of(world, bat), ORIGIN, 1e-5f);
    measure("speed error", relative_vector_error(phy_body_linear_velocity(world, ball), vec(0, 2, 0)), 0.1f,
            SHARE); /* w r */
}

TOPIC(impact, CROWDED_CASE(a_ball_rebounds_to_e_squared_of_its_height),
      CASE(a_perfect_ball_still_bounces_after_15_times), CASE(a_head_on_collision_keeps_momentum_and_restitution),
      CASE(bodies_born_overlapping_part_gently), CASE(a_box_dropped_flat_rebounds_flat),
      CASE(a_glancing_blow_sends_balls_off_at_a_right_angle), CASE(a_ball_rebounds_from_a_moving_bat),
      CASE(a_swung_bat_strikes_with_the_speed_of_its_tip));
