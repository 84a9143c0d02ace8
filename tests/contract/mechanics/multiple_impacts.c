/* Impacts that pass through several bodies at once. */
#include "topics.h"

static void a_ball_rebounds_from_a_loose_plate_as_from_the_floor_under_it(void) {
    phy_world *world = make_world();
    const float restitution = vary("e", 0.8f, 0.4f, 0.95f), height = vary("height", 2, 1, 4);
    add_ground(world);
    ADD(world, .shape = box(0.5f, 0.1f, 0.5f), .at = {0, 0.1f, 0}, .mass = 1, .restless = true);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(0.1f), .at = {0, 0.3f + height, 0},
                              .mass = vary("mass ratio", 5, 0.1f, 50), .restitution = restitution);
    run(world, sqrtf(2 * height / GRAVITY));
    float peak = 0;
    for (int i = 0; i < 60; i++) {
        step(world, 1);
        peak = worse(peak, height_of(world, ball) - 0.3f);
    }
    measure("error, of the drop", fabsf(peak / height - restitution * restitution), 0.05f, SHARE);
}

static void a_heavy_box_that_lands_on_a_light_sled_keeps_its_momentum(void) {
    phy_world *world = make_world();
    const float mass = vary("mass ratio", 30, 2, 100), sideways = vary("sideways speed", 1, 0.5f, 3);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = FRICTIONLESS);
    const phy_body sled = ADD(world, .shape = box(2, 0.1f, 2), .at = {0, 0.1f, 0}, .mass = 1);
    const phy_body load =
        ADD(world, .shape = cube(0.25f), .at = {0, 0.6f, 0}, .mass = mass, .velocity = {sideways, -3, 0});
    run(world, 1);
    measure("momentum error", relative_error(momentum_of(world, sled).x + momentum_of(world, load).x, mass * sideways),
            0.05f, SHARE);
    const float shared = sideways * mass / (mass + 1); /* friction leaves them one velocity */
    measure("sled's speed error", relative_error(phy_body_linear_velocity(world, sled).x, shared), 0.05f, SHARE);
}

static void a_falling_plank_reaches_the_floor_whatever_bounces_elsewhere(void) {
    phy_world *world = make_world();
    add_ground(world);
    for (int i = 0; i < 60; i++) { /* one lands in every step */
        const float seconds = (float)(i + 1) * STEP;
        ADD(world, .shape = phy_shape_sphere(0.1f),
            .at = {50, 0.1f + 3 * seconds + GRAVITY * seconds * seconds / 2, (float)i}, .velocity = {0, -3, 0},
            .restitution = 0.5f);
    }
    const float angle = vary("angle", 0.209f, 0.2f, 0.9f);
    const phy_quat turn = phy_quat_from_axis_angle(Z_AXIS, angle);
    const phy_body plank =
        ADD(world, .shape = box(0.5f, 0.05f, 0.3f), .at = phy_quat_rotate(turn, vec(0.5f, 0.05f, 0)), .turn = turn);
    float lost = 0, spin = 0;
    float tip = INFINITY; /* its height */
    for (int i = 0; i < 60 && tip > 0.005f; i++) {
        lost = worse(lost, spin + phy_body_angular_velocity(world, plank).z);
        spin = -phy_body_angular_velocity(world, plank).z;
        step(world, 1);
        tip = phy_pose_transform(phy_body_pose(world, plank), vec(0.5f, -0.05f, 0)).y;
    }
    measure("spin lost in the air, of the most", lost / spin, 0.1f, SHARE);
    expect_between(tip, -0.05, 0.005);
}

static void a_struck_rack_of_perfect_balls_keeps_its_energy(void) {
    enum {
        ROWS = 5,
        BALLS = 1 + ROWS * (ROWS + 1) / 2
    };
    phy_world *world = make_weightless_world();
    const float radius = vary("radius", 0.1f, 0.03f, 0.5f), speed = vary("speed", 8, 5, 12);
    object ball = {
        .type = PHY_DYNAMIC, .shape = phy_shape_sphere(radius), .mass = 1, .restitution = 1, .friction = FRICTIONLESS};
    object cue = ball;
    cue.at.x = -2 * radius - 0.04f * speed;
    cue.velocity.x = speed;
    phy_body balls[BALLS] = {add_object(world, &cue)};
    size_t count = 1;
    for (int row = 0; row < ROWS; row++) {
        for (int place = 0; place <= row; place++) {
            ball.at = vec(sqrtf(3) * radius * (float)row, 0, radius * (float)(2 * place - row));
            balls[count++] = add_object(world, &ball);
        }
    }
    const float before = total_energy(world, balls, count);
    run(world, 0.5f);
    /* The last and slowest of its impacts are under the speed at which anything bounces. */
    measure("energy lost", 1 - total_energy(world, balls, count) / before, 0.15f, SHARE);
    measure("energy gained", total_energy(world, balls, count) / before - 1, 0.02f, SHARE);
    phy_vec3 rack = ORIGIN;
    for (size_t i = 1; i < count; i++) {
        rack = phy_vec3_add(rack, momentum_of(world, balls[i]));
    }
    measure("momentum error", relative_vector_error(phy_vec3_add(rack, momentum_of(world, balls[0])), cue.velocity),
            0.005f, SHARE);
    /* One ball would take all the momentum, and 15 that move as one would take 2 * 15 / 16 of it. */
    expect_between(rack.x / speed, 0.9, 1.875);
}

/* 64 balls fly about for 1.5 s between walls that are `room` from the middle. Returns what their energy did. */
static deviation bounce_balls_in_a_box(float room) {
    enum {
        SIDE = 4,
        BALLS = SIDE * SIDE * SIDE
    };
    phy_world *world = make_weightless_world();
    const phy_vec3 axes[] = {X_AXIS, Y_AXIS, Z_AXIS};
    for (int wall = 0; wall < 6; wall++) {
        ADD(world, .type = PHY_STATIC, .shape = cube(2), .friction = FRICTIONLESS,
            .at = phy_vec3_scale(axes[wall / 2], wall % 2 ? 2 + room : -2 - room));
    }
    phy_body balls[BALLS];
    for (int i = 0; i < BALLS; i++) {
        const int cell[] = {i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE)};
        const float mass = random_between(1, 3);
        balls[i] =
            ADD(world, .shape = phy_shape_sphere(0.1f), .mass = mass, .restitution = 1, .friction = FRICTIONLESS,
                .at = phy_vec3_scale(vec((float)cell[0] - 1.5f, (float)cell[1] - 1.5f, (float)cell[2] - 1.5f), 0.21f),
                .velocity = phy_vec3_scale(random_direction(), 5));
    }
    deviation energy = {.start = total_energy(world, balls, BALLS)};
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        track_deviation(&energy, total_energy(world, balls, BALLS));
    }
    for (int i = 0; i < BALLS; i++) { /* unhindered, it would have flown 7.5 m */
        const phy_vec3 at = position_of(world, balls[i]);
        expect_below(fmaxf(fabsf(at.x), fmaxf(fabsf(at.y), fabsf(at.z))), room);
    }
    return energy;
}

static void a_box_full_of_perfect_balls_keeps_its_energy(void) {
    const float rooms[] = {2, 0.8f, 0.5f};
    const deviation energy = bounce_balls_in_a_box(rooms[CHOOSE("wide", "narrow", "tight")]);
    measure("energy gained", energy.gained / energy.start, 0.02f, SHARE);
    /* The limit is the rack's: an impact under the bounce speed does not bounce, and the rest are a few percent off. */
    measure("energy lost", energy.lost / energy.start, 0.15f, SHARE);
}

static void a_ram_that_drives_dead_boxes_into_a_wall_stops_there(void) {
    phy_world *world = make_weightless_world();
    const float ratio = vary("mass ratio", 30, 1, 3000), speed = vary("speed", 4, 1, 10);
    const float gap = vary("gap", 0.005f, 0.001f, 0.1f);
    const unsigned count = 1 + CHOOSE("one box", "two", "three");
    ADD(world, .type = PHY_STATIC, .shape = cube(2), .at = {-2, 0, 0});
    for (unsigned i = 0; i < count; i++) {
        ADD(world, .shape = cube(0.25f), .at = {0.25f + gap + (0.5f + gap) * (float)i, 0, 0}, .mass = 1);
    }
    const float rest = 0.5f * (float)count + 0.25f;
    const phy_body ram = ADD(world, .shape = cube(0.25f), .at = {rest + 0.05f + gap * (float)count, 0, 0},
                             .velocity = {-speed, 0, 0}, .mass = ratio);
    run(world, 0.5f);
    measure("rebound, of its speed", fabsf(position_of(world, ram).x - rest) / (0.5f * speed), 0.05f, SHARE);
}

static void a_blow_passes_along_a_cradle_to_the_last_ball(void) {
    phy_world *world = make_weightless_world();
    const float radius = vary("radius", 0.1f, 0.03f, 0.5f), speed = vary("speed", 2, 0.2f, 10);
    const float pitch = 2 * radius + vary("gap", 0.0005f, 0.0001f, 0.005f);
    const phy_vec3 line = vary_direction("line", X_AXIS);
    phy_body balls[6];
    for (size_t i = 0; i < COUNT(balls); i++) {
        balls[i] =
            ADD(world, .shape = phy_shape_sphere(radius), .at = phy_vec3_scale(line, pitch * (float)i),
                .velocity = phy_vec3_scale(line, i == 0 ? speed : 0), .restitution = 1, .friction = FRICTIONLESS);
    }
    run(world, 0.25f);
    for (size_t i = 0; i < COUNT(balls); i++) {
        const phy_vec3 expected = phy_vec3_scale(line, i + 1 == COUNT(balls) ? speed : 0);
        measure("velocity error", phy_vec3_distance(phy_body_linear_velocity(world, balls[i]), expected) / speed, 0.03f,
                SHARE);
    }
}

TOPIC(multiple_impacts, CASE(a_ram_that_drives_dead_boxes_into_a_wall_stops_there),
      CASE(a_blow_passes_along_a_cradle_to_the_last_ball),
      CASE(a_ball_rebounds_from_a_loose_plate_as_from_the_floor_under_it),
      CASE(a_heavy_box_that_lands_on_a_light_sled_keeps_its_momentum),
      CASE(a_falling_plank_reaches_the_floor_whatever_bounces_elsewhere),
      CASE(a_struck_rack_of_perfect_balls_keeps_its_energy), CASE(a_box_full_of_perfect_balls_keeps_its_energy));
