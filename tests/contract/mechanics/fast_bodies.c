/* Continuous collision detection. */
#include "topics.h"

/* A ball flies along the X of `turn` at a wall that stands across the origin. */
typedef struct shot {
    phy_quat turn;
    float radius, mass, thickness, speed, distance;
} shot;

static shot vary_shot(void) {
    shot made;
    made.turn = phy_quat_between(X_AXIS, vary_direction("line", X_AXIS));
    made.radius = vary("radius", 0.025f, 0.01f, 0.2f);
    made.mass = vary("mass", 0.1f, 0.005f, 1);
    made.thickness = vary("wall", 0.05f, 0.02f, 0.2f);
    made.speed = vary("speed", 200, 30, 400);
    made.distance = 0.5f + made.speed * STEP * vary("steps away", 2.3f, 0.1f, 3.9f);
    return made;
}

static phy_body fire(phy_world *world, const shot *setup, float height, float restitution) {
    return ADD(world, .shape = phy_shape_sphere(setup->radius), .ccd = true, .restitution = restitution,
               .mass = setup->mass, .at = phy_quat_rotate(setup->turn, vec(-setup->distance, height, 0)),
               .velocity = phy_quat_rotate(setup->turn, vec(setup->speed, 0, 0)));
}

static void a_fast_ball_rebounds_from_a_thin_wall(void) {
    phy_world *world = make_weightless_world();
    const unsigned kind = CHOOSE("dynamic wall", "static wall", "kinematic wall", "mesh wall");
    const shot setup = vary_shot();
    const float restitution = vary("e", 0.5f, 0.2f, 1);
    object wall = {.type = (phy_body_type)kind, .shape = box(setup.thickness / 2, 1, 1), .turn = setup.turn};
    if (kind > PHY_KINEMATIC) {
        wall = (object){.type = PHY_STATIC, .shape = flat_mesh(4, 0.5f)};
        wall.turn = phy_quat_multiply(setup.turn, phy_quat_between(Y_AXIS, X_AXIS));
    }
    wall.mass = 10000 * setup.mass;
    const phy_body target = add_object(world, &wall);
    const phy_body ball = fire(world, &setup, 0.1f, restitution);
    bool has_passed = false;
    for (int i = 0; i < 15; i++) {
        step(world, 1);
        const phy_vec3 beyond = phy_vec3_sub(position_of(world, ball), position_of(world, target));
        has_passed = has_passed || phy_quat_unrotate(setup.turn, beyond).x > 0;
    }
    measure("balls through", has_passed, 0, TIMES);
    const phy_vec3 expected = phy_quat_rotate(setup.turn, vec(-restitution * setup.speed, 0, 0));
    measure("rebound error", relative_vector_error(phy_body_linear_velocity(world, ball), expected), 0.05f, SHARE);
}

static void a_fast_ball_that_misses_flies_straight(void) {
    phy_world *world = make_weightless_world();
    const shot setup = vary_shot();
    ADD(world, .type = PHY_STATIC, .shape = box(setup.thickness / 2, 1, 1), .turn = setup.turn);
    const phy_body ball = fire(world, &setup, 1 + setup.radius + vary("clearance", 0.02f, 0.008f, 0.2f), 0.5f);
    const phy_vec3 before = phy_body_linear_velocity(world, ball);
    const phy_vec3 start = position_of(world, ball);
    expect_equal(run_counting_events(world, 0.25f).total, 0);
    measure("velocity change", relative_vector_error(phy_body_linear_velocity(world, ball), before), 0.001f, SHARE);
    const phy_vec3 flown = phy_vec3_sub(position_of(world, ball), start);
    measure("distance error", relative_vector_error(flown, phy_vec3_scale(before, 0.25f)), 0.001f, SHARE);
}

static void a_ball_stays_in_a_shaken_box(void) {
    phy_world *world = make_world();
    const float room = vary("half room", 0.5f, 0.2f, 1);
    const float wall = 0.01f; /* half of the thickness */
    const phy_body shaker = add_bare_body(world, PHY_KINEMATIC, ORIGIN);
    for (int side = -1; side <= 1; side += 2) {
        const float out = (float)side * (room + wall);
        const float span = room + 2 * wall;
        add_shape(world, shaker, box(wall, span, span), vec(out, 0, 0));
        add_shape(world, shaker, box(span, wall, span), vec(0, out, 0));
        add_shape(world, shaker, box(span, span, wall), vec(0, 0, out));
    }
    const float radius = vary("radius", 0.025f, 0.015f, 0.1f);
    const float mass = vary("mass", 0.1f, 0.005f, 10);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .mass = mass, .ccd = true,
                              .restitution = vary("e", 0.5f, 0, 0.9f));
    const phy_quat way = phy_quat_between(X_AXIS, vary_direction("way", X_AXIS));
    const float reach = vary("reach", 0.5f, 0.2f, 0.8f);
    const float rate = 2 * PHY_PI * vary("hertz", 3, 1, 5);
    const float rocking = vary("rocking", 0, 0, 0.5f);
    bool has_left = false;
    for (int i = 1; i <= 300; i++) {
        const float phase = rate * STEP * (float)i;
        const phy_vec3 at = vec(reach * sinf(phase), reach * sinf(0.77f * phase), reach * sinf(0.59f * phase));
        const phy_quat turn = phy_quat_from_axis_angle(vec(1, 1, 2), rocking * sinf(0.43f * phase));
        expect_ok(phy_body_move_to(world, shaker, phy_pose_make(phy_quat_rotate(way, at), turn)));
        step(world, 1);
        const phy_vec3 inside = phy_pose_untransform(phy_body_pose(world, shaker), position_of(world, ball));
        has_left = has_left || fmaxf(fabsf(inside.x), fmaxf(fabsf(inside.y), fabsf(inside.z))) > room + 2 * wall;
    }
    measure("balls lost", has_left, 0, TIMES);
}

static void two_fast_bodies_meet_head_on(void) {
    phy_world *world = make_weightless_world();
    const shot setup = vary_shot();
    const phy_shape shapes[] = {phy_shape_sphere(setup.radius), cube(setup.radius),
                                phy_shape_capsule(setup.radius, 0.1f)};
    const phy_shape shape = shapes[CHOOSE("spheres", "boxes", "capsules")];
    const phy_vec3 line = phy_quat_rotate(setup.turn, X_AXIS);
    const phy_body a = ADD(world, .shape = shape, .turn = setup.turn, .at = phy_vec3_scale(line, -setup.distance),
                           .velocity = phy_vec3_scale(line, 0.6f * setup.speed), .ccd = true);
    const phy_body b = ADD(world, .shape = shape, .turn = setup.turn,
                           .velocity = phy_vec3_scale(line, -0.4f * setup.speed), .ccd = true);
    const phy_vec3 before = phy_vec3_add(momentum_of(world, a), momentum_of(world, b));
    run(world, 0.2f);
    const phy_vec3 after = phy_vec3_add(momentum_of(world, a), momentum_of(world, b));
    measure("bodies through", phy_vec3_dot(phy_vec3_sub(position_of(world, a), position_of(world, b)), line) > 0, 0,
            TIMES);
    measure("momentum error", relative_vector_error(after, before), 0.005f, SHARE);
    const phy_vec3 parting = phy_vec3_sub(phy_body_linear_velocity(world, b), phy_body_linear_velocity(world, a));
    measure("parting speed, of the closing speed", phy_vec3_length(parting) / setup.speed, 0.05f, SHARE); /* e is 0 */
}

static void a_fast_puck_slides_along_the_floor_and_stops_at_a_wall(void) {
    phy_world *world = make_world();
    const float speed = vary("speed", 60, 20, 150);
    const float half = vary("half size", 0.05f, 0.03f, 0.2f);
    const phy_shape shape = CHOOSE("sphere", "box") ? cube(half) : phy_shape_sphere(half);
    const phy_body room = ADD(world, .type = PHY_STATIC, .shape = box(100, 1, 5), .offset = {0, -1, 0});
    add_shape(world, room, box(0.02f, 1, 5), vec(0.3f * speed, 1, 0));
    const phy_body puck = ADD(world, .shape = shape, .at = {0, half, 0}, .velocity = {speed, 0, 0},
                              .friction = FRICTIONLESS, .ccd = true);
    run(world, 0.25f);
    measure("distance error", relative_error(position_of(world, puck).x, 0.25f * speed), 0.01f, SHARE);
    run(world, 0.25f);
    measure("pucks through", position_of(world, puck).x > 0.3f * speed, 0, TIMES);
    measure("stopping error", relative_error(position_of(world, puck).x, 0.3f * speed - 0.02f - half), 0.03f, SHARE);
}

static void a_fast_ball_gives_its_momentum_to_a_sleeping_door(void) {
    phy_world *world = make_weightless_world();
    const shot setup = vary_shot();
    const phy_body door = ADD(world, .shape = box(setup.thickness / 2, 1, 1), .turn = setup.turn, .mass = 40);
    const phy_vec3 pin = phy_quat_rotate(setup.turn, Z_AXIS);
    const phy_vec3 axis = phy_quat_rotate(setup.turn, Y_AXIS);
    add_hinge(world, NO_BODY, door, pin, axis);
    run(world, 1.5f);
    const phy_body ball = fire(world, &setup, 0, 0.5f);
    const float before = phy_vec3_dot(angular_momentum_of(world, ball, pin), axis);
    run(world, 0.15f);
    const phy_vec3 after = phy_vec3_add(angular_momentum_of(world, ball, pin), angular_momentum_of(world, door, pin));
    measure("balls through", phy_quat_unrotate(setup.turn, phy_body_linear_velocity(world, ball)).x > 0, 0, TIMES);
    measure("angular momentum error", relative_error(phy_vec3_dot(after, axis), before), 0.05f, SHARE);
    /* Struck 1 m from its hinge, the door acts as a mass of I / r^2 = 4/3 of its own. v' = v (m - e M) / (m + M). */
    const float door_mass = 40 * 4.0f / 3;
    const float rebound = setup.speed * (setup.mass - 0.5f * door_mass) / (setup.mass + door_mass);
    measure(
        "rebound error",
        relative_vector_error(phy_body_linear_velocity(world, ball), phy_quat_rotate(setup.turn, vec(rebound, 0, 0))),
        0.05f, SHARE);
}

TOPIC(fast_bodies, CASE(a_fast_ball_rebounds_from_a_thin_wall), CASE(a_fast_ball_that_misses_flies_straight),
      CASE(a_ball_stays_in_a_shaken_box), CASE(two_fast_bodies_meet_head_on),
      CASE(a_fast_puck_slides_along_the_floor_and_stops_at_a_wall),
      CASE(a_fast_ball_gives_its_momentum_to_a_sleeping_door));
