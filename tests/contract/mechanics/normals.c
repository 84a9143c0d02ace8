/* A contact acts where shapes really meet, and along the normal that they have there. */
#include "topics.h"

static void a_near_miss_flies_straight(void) {
    const float half = vary("half size", 0.1f, 0.02f, 0.5f), post = vary("post", 0.2f, 0.03f, 1);
    const phy_shape posts[] = {box(post, 2, post), phy_shape_cylinder(post, 2), phy_shape_sphere(post)};
    const phy_shape shapes[] = {phy_shape_sphere(half), cube(half), phy_shape_capsule(half, half)};
    const phy_quat turn = phy_quat_between(X_AXIS, vary_direction("line", X_AXIS));
    phy_world *world = make_weightless_world();
    ADD(world, .type = CHOOSE("dynamic", "static") ? PHY_STATIC : PHY_DYNAMIC, .turn = turn,
        .shape = posts[CHOOSE("square post", "round post", "ball post")]);
    const phy_shape shape = shapes[CHOOSE("ball", "box", "capsule")];
    const float aside = post + half + vary("clearance", 0.003f, 0.002f, 0.03f);
    for (int shot = 0; shot < 6; shot++) {
        const float speed = expf(random_between(logf(2), logf(50)));
        const float lead = post + half + speed * STEP * random_between(1, 2);
        const phy_vec3 start = phy_quat_rotate(turn, vec(-lead, 0, aside));
        const phy_vec3 velocity = phy_quat_rotate(turn, vec(speed, 0, 0));
        const phy_body body = ADD(world, .shape = shape, .at = start, .turn = turn, .velocity = velocity);
        const int steps = (int)(2 * lead / (speed * STEP)) + 1;
        step(world, steps);
        const phy_vec3 flown = phy_vec3_sub(position_of(world, body), start);
        measure("path error", relative_vector_error(flown, phy_vec3_scale(velocity, (float)steps * STEP)), 0.002f,
                SHARE);
        expect_ok(phy_body_destroy(world, body));
    }
}

/* A smooth ball leaves along the line of centres, at (1 + e) / 2 of the speed along that line. */
static void a_cut_shot_leaves_along_the_line_of_centres(void) {
    const float radius = vary("radius", 0.03f, 0.01f, 0.3f), cut = vary("cut", 0.7f, 0.2f, 1.2f);
    const float speed = vary("speed", 4, 1, 20), restitution = vary("e", 0.95f, 0.3f, 1);
    const phy_quat turn = phy_quat_between(X_AXIS, vary_direction("line", X_AXIS));
    const phy_vec3 line = phy_quat_rotate(turn, vec(cosf(cut), 0, sinf(cut)));
    const phy_vec3 velocity = phy_quat_rotate(turn, vec(speed, 0, 0));
    for (int phase = 0; phase < 8; phase++) {
        phy_world *world = make_weightless_world();
        object ball = {.shape = phy_shape_sphere(radius), .friction = FRICTIONLESS, .restitution = restitution};
        const phy_body struck = add_object(world, &ball);
        ball.at = phy_vec3_add_scaled(phy_vec3_scale(line, -2 * radius), velocity, -STEP * (2 + (float)phase / 8));
        ball.velocity = velocity;
        add_object(world, &ball);
        step(world, 6);
        const phy_vec3 before = position_of(world, struck);
        step(world, 1);
        const phy_vec3 left = phy_vec3_scale(phy_vec3_sub(position_of(world, struck), before), 1 / STEP);
        measure("angle error", phy_vec3_distance(phy_vec3_normalize(left), line), 2 * DEGREE, RADIANS);
        measure("speed error", relative_error(phy_vec3_length(left), speed * cosf(cut) * (1 + restitution) / 2), 0.06f,
                SHARE);
    }
}

/* The first ball stops, and the second cuts the third, often within the same step. */
static void a_struck_ball_cuts_its_neighbour(void) {
    const float radius = vary("radius", 0.03f, 0.01f, 0.15f), cut = vary("cut", 0.5f, 0, 0.9f);
    const float speed = 2 * radius / STEP * vary("diameters a step", 2, 0.2f, 3);
    const phy_vec3 line = vec(cosf(cut), 0, sinf(cut));
    for (int shot = 0; shot < 8; shot++) {
        phy_world *world = make_weightless_world();
        object ball = {.shape = phy_shape_sphere(radius), .friction = FRICTIONLESS, .restitution = 1};
        add_object(world, &ball);
        ball.at = phy_vec3_add_scaled(vec(speed * STEP * random_between(0.05f, 1.2f), 0, 0), line, 2 * radius);
        const phy_body third = add_object(world, &ball);
        ball.at = vec(-2 * radius - speed * STEP * random_between(1, 2), 0, 0);
        ball.velocity.x = speed;
        add_object(world, &ball);
        step(world, 7);
        const phy_vec3 before = position_of(world, third);
        step(world, 1);
        const phy_vec3 left = phy_vec3_scale(phy_vec3_sub(position_of(world, third), before), 1 / STEP);
        measure("velocity error", relative_vector_error(left, phy_vec3_scale(line, speed * cosf(cut))), 0.06f, SHARE);
    }
}

/* A light ball leaves square to the bat, at 1 + e times the speed of the bat where they meet. */
static void a_swung_bat_meets_a_ball(void) {
    const float rate = vary("rate", 40, 5, 45), reach = vary("reach", 0.8f, 0.4f, 0.95f);
    const float radius = vary("radius", 0.04f, 0.02f, 0.1f), restitution = vary("e", 0.5f, 0.4f, 0.9f);
    const float half_width = 0.03f, middle = 0.55f;
    const phy_shape shape =
        CHOOSE("round", "flat") ? box(half_width, 0.45f, 0.05f) : phy_shape_capsule(half_width, 0.45f);
    const bool is_hinged = CHOOSE("kinematic", "hinged");
    for (int phase = 0; phase < 8; phase++) {
        phy_world *world = make_weightless_world();
        const phy_body bat = ADD(world, .type = is_hinged ? PHY_DYNAMIC : PHY_KINEMATIC, .shape = shape, .mass = 20,
                                 .offset = {0, middle, 0}, .friction = FRICTIONLESS, .restitution = restitution);
        if (is_hinged) {
            add_joint(world, phy_joint_def_revolute(world, NO_BODY, bat, ORIGIN, Z_AXIS));
            expect_ok(phy_body_set_linear_velocity(world, bat, vec(-rate * middle, 0, 0)));
            expect_ok(phy_body_set_angular_velocity(world, bat, vec(0, 0, rate)));
        }
        const float angle = 0.4f + rate * STEP * (1 + (float)phase / 8);
        const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .friction = FRICTIONLESS, .mass = 0.05f,
                                  .restitution = restitution, .at = {-reach * sinf(angle), reach * cosf(angle), 0});
        for (int s = 1; (float)(s - 3) * rate * STEP < angle && speed_of(world, ball) < 0.9f * rate * reach; s++) {
            const phy_quat turn = phy_quat_from_axis_angle(Z_AXIS, (float)s * rate * STEP);
            expect_ok(is_hinged ? PHY_OK : phy_body_move_to(world, bat, phy_pose_make(ORIGIN, turn)));
            step(world, 1);
        }
        const float met = angle - asinf((radius + half_width) / reach);
        const phy_vec3 way = phy_vec3_normalize(phy_body_linear_velocity(world, ball));
        measure("angle error", phy_vec3_distance(way, vec(-cosf(met), -sinf(met), 0)), 3 * DEGREE, RADIANS);
        measure("speed error",
                relative_error(speed_of(world, ball), (1 + restitution) * rate * reach * cosf(angle - met)), 0.1f,
                SHARE);
    }
}

static void a_hull_with_rounded_vertices_comes_to_rest(void) {
    enum {
        SIDES = 10,
        HULLS = 4
    };
    phy_world *world = make_world();
    const float radius = vary("radius", 0.3f, 0.1f, 2), half = radius * vary("height, of the width", 0.5f, 0.2f, 0.8f);
    const float grain = radius * vary("rounding, of the radius", 3e-6f, 1e-6f, 5e-4f);
    const bool on_mesh = CHOOSE("on a box", "on triangles");
    ADD(world, .type = PHY_STATIC, .shape = on_mesh ? flat_mesh(8, 5) : box(20, 1, 20), .at = {0, on_mesh ? 0 : -1, 0});
    phy_body hulls[HULLS];
    for (int h = 0; h < HULLS; h++) {
        const phy_quat turn = phy_quat_between(Y_AXIS, random_direction());
        phy_vec3 points[2 * SIDES];
        for (int i = 0; i < 2 * SIDES; i++) {
            const float angle = 2 * PHY_PI * (float)(i % SIDES) / SIDES;
            const phy_vec3 p =
                phy_quat_rotate(turn, vec(radius * cosf(angle), i < SIDES ? half : -half, radius * sinf(angle)));
            points[i] = vec(grain * roundf(p.x / grain), grain * roundf(p.y / grain), grain * roundf(p.z / grain));
        }
        hulls[h] = ADD(world, .shape = own_mesh(phy_mesh_create_hull(points, COUNT(points))),
                       .at = {3 * radius * (float)(h - 2), half + 0.03f, 0.1f}, .turn = phy_quat_inverse(turn));
    }
    run(world, 1);
    phy_pose poses[HULLS];
    for (int h = 0; h < HULLS; h++) {
        poses[h] = phy_body_pose(world, hulls[h]);
    }
    run(world, 1);
    require_feature(PHY_FEATURE_SLEEP);
    for (int h = 0; h < HULLS; h++) {
        measure("hulls awake", phy_body_is_awake(world, hulls[h]), 0, TIMES);
        measure("turn", angle_between(poses[h].rotation, phy_body_pose(world, hulls[h]).rotation), 0.002f, RADIANS);
        measure("height error", fabsf(height_of(world, hulls[h]) - half), 0.002f + grain, METRES);
    }
}

static void thin_shapes_part_within_the_plane(void) {
    phy_world *world = make_flat_world();
    expect_ok(phy_world_set_gravity(world, ORIGIN));
    const float radius = vary("radius", 0.5f, 0.1f, 1),
                depth = radius * vary("depth, of the radius", 0.1f, 0.03f, 0.3f);
    const phy_shape shapes[] = {phy_shape_cylinder(radius, depth), box(radius, depth, radius),
                                prism_hull(radius, depth, 8)};
    const phy_quat facing = phy_quat_between(Y_AXIS, Z_AXIS);
    object piece = {.shape = shapes[CHOOSE("discs", "squares", "octagons")], .turn = facing};
    piece.type = CHOOSE("both dynamic", "one static") ? PHY_STATIC : PHY_DYNAMIC;
    add_object(world, &piece);
    const float angle = vary("direction", 0, -3, 3), apart = radius * vary("apart, of the radius", 1.2f, 0.3f, 1.3f);
    piece.type = PHY_DYNAMIC;
    piece.at = vec(apart * cosf(angle), apart * sinf(angle), 0);
    const phy_body second = add_object(world, &piece);
    float fastest = 0;
    for (int s = 0; s < 150; s++) {
        const phy_vec3 before = position_of(world, second);
        step(world, 1);
        fastest = worse(fastest, phy_vec3_distance(before, position_of(world, second)) / STEP);
    }
    measure("overlap", -clearance_of(world, second), 0.005f, METRES);
    measure("parting speed", fastest, 3, METRES_PER_SECOND);
    measure("distance from the plane", fabsf(position_of(world, second).z), 1e-5f, METRES);
}

TOPIC(normals, CASE(a_near_miss_flies_straight), CASE(a_cut_shot_leaves_along_the_line_of_centres),
      CASE(a_struck_ball_cuts_its_neighbour), CASE(a_swung_bat_meets_a_ball),
      CASE(a_hull_with_rounded_vertices_comes_to_rest), CASE(thin_shapes_part_within_the_plane));
