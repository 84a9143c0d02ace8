/* Sizes, masses, distances and step lengths at the edges of what a game uses. */
#include "topics.h"

static void bodies_from_1_cm_to_100_m_land_and_rest(void) {
    phy_world *world = make_world();
    const float half = 0.005f * powf(100, (float)CHOOSE("1 cm", "1 m", "100 m"));
    const phy_shape shapes[] = {phy_shape_sphere(half), cube(half), prism_hull(half, half, 6),
                                phy_shape_cylinder(half, half)};
    const phy_shape shape = shapes[CHOOSE("sphere", "box", "hull", "cylinder")];
    if (CHOOSE("on a plane", "on a box")) {
        ADD(world, .type = PHY_STATIC, .shape = box(200, 1, 200), .at = {0, -1, 0});
    } else {
        add_ground(world);
    }
    const phy_body body = ADD(world, .shape = shape, .at = {0, half + 0.3f, 0}, .restless = true);
    run(world, 3);
    measure("height error", fabsf(lowest_point_of(world, body)), 0.002f, METRES);
    measure("speed", speed_of(world, body), 0.05f, METRES_PER_SECOND);
}

static void a_crooked_tower_of_small_or_many_blocks_stands(void) {
    phy_world *world = make_world();
    const unsigned kind = CHOOSE("ten of 1 cm", "ten of 5 cm", "twenty of 30 cm");
    const float sides[] = {0.01f, 0.05f, 0.3f};
    const float side = sides[kind] * vary("size share", 1, 1, 2);
    const phy_shape shape = CHOOSE("cubes", "cylinders") ? phy_shape_cylinder(side / 2, side / 2) : cube(side / 2);
    add_ground(world);
    phy_body top = NO_BODY;
    phy_vec3 at = ORIGIN;
    for (int level = 0; level < (kind == 2 ? 20 : 10); level++) {
        at = phy_vec3_scale(vec(random_between(-0.01f, 0.01f), 0.5f + (float)level, random_between(-0.01f, 0.01f)),
                            side);
        top = ADD(world, .shape = shape, .at = at, .restless = true);
    }
    run(world, 4);
    measure("top moves, of a block", phy_vec3_distance(position_of(world, top), at) / side, 0.2f, SHARE);
    expect_to_lift_off(world, top);
}

static void a_light_box_bears_one_1000_times_its_mass(void) {
    phy_world *world = make_world();
    const float ratio = powf(10, 1 + (float)CHOOSE("10 times", "100 times", "1000 times"));
    add_ground(world);
    ADD(world, .shape = cube(0.5f), .at = {0, 0.5f, 0}, .mass = 1);
    const phy_body heavy = ADD(world, .shape = cube(0.5f), .at = {0, 1.5f, 0}, .mass = ratio);
    run(world, 5);
    measure("top moves", phy_vec3_distance(position_of(world, heavy), vec(0, 1.5f, 0)), 0.03f, METRES);
    expect_to_lift_off(world, heavy);
}

static void a_light_box_stops_a_heavy_one_that_is_dropped_on_it(void) {
    phy_world *world = make_world();
    const float ratio = powf(10, 1 + (float)CHOOSE("10 times", "100 times", "1000 times"));
    const float side = vary("side", 0.2f, 0.1f, 2);
    const phy_vec3 rest = phy_vec3_scale(vec(0.02f, 1.5f, 0.01f), side);
    add_ground(world);
    ADD(world, .shape = cube(side / 2), .at = {0, side / 2, 0}, .mass = 1);
    const phy_body heavy = ADD(world, .shape = cube(side / 2), .mass = ratio,
                               .at = phy_vec3_add(rest, vec(0, vary("drop", 0.5f, 0.1f, 2), 0)));
    run(world, 3);
    measure("top moves, of a box", phy_vec3_distance(position_of(world, heavy), rest) / side, 0.1f, SHARE);
}

static void a_stack_and_a_pendulum_work_5_km_from_the_origin(void) {
    phy_world *world = make_world();
    const phy_vec3 far = vec(4000, 0, -3000);
    add_ground(world);
    phy_body top = NO_BODY;
    for (int level = 0; level < 5; level++) {
        top = ADD(world, .shape = cube(0.5f), .at = {far.x, 0.5f + (float)level, far.z}, .restless = true);
    }
    const phy_body bob = ADD(world, .at = {far.x + 6, 5, far.z});
    const phy_joint hinge = add_hinge(world, NO_BODY, bob, vec(far.x + 5, 5, far.z), Z_AXIS);
    float furthest = 0;
    for (int i = 0; i < 300; i++) {
        step(world, 1);
        const phy_vec3 arm = phy_vec3_sub(position_of(world, bob), vec(far.x + 5, 5, far.z));
        furthest = worse(furthest, atan2f(-arm.x, -arm.y));
    }
    measure("amplitude error", relative_error(furthest, PHY_PI / 2), 0.1f, SHARE); /* it rises as far as it fell */
    measure("top moves", phy_vec3_distance(position_of(world, top), vec(far.x, 4.5f, far.z)), 0.03f, METRES);
    measure("gap", gap_of(world, hinge), 0.005f, METRES);
}

static void steps_from_30_to_1000_hertz_keep_the_mechanics(void) {
    const double rates[] = {30, 120, 1000};
    phy_world_def def = world_def();
    def.fixed_dt = 1 / rates[CHOOSE("30 Hz", "120 Hz", "1000 Hz")];
    phy_world *world = make_world_from(&def);
    add_ground(world);
    phy_body top = NO_BODY;
    for (int level = 0; level < 4; level++) {
        top = ADD(world, .shape = cube(0.5f), .at = {0, 0.5f + (float)level, 0}, .restless = true);
    }
    const phy_body sled = ADD(world, .shape = box(0.5f, 0.2f, 0.5f), .at = {0, 0.2f, 5}, .velocity = {8, 0, 0});
    const phy_body ball = ADD(world, .at = {0, 2.5f, -5}, .restitution = 0.7f);
    float rebound = 0;
    while (phy_world_time(world) < 2) {
        step(world, 1);
        rebound = phy_world_time(world) > 0.7 ? worse(rebound, height_of(world, ball) - 0.5f) : 0;
    }
    measure("top moves", phy_vec3_distance(position_of(world, top), vec(0, 3.5f, 0)), 0.03f, METRES);
    measure("stopping error", relative_error(position_of(world, sled).x, 64 / GRAVITY), 0.03f,
            SHARE); /* v^2 / 2 mu g */
    measure("rebound error, of the drop", fabsf(rebound / 2 - 0.49f), 0.05f, SHARE);
}

static void a_thrown_plate_rod_or_coin_keeps_its_energy_until_it_lands(void) {
    phy_world *world = make_world();
    const float size = vary("half size", 0.5f, 0.1f, 1.5f);
    const phy_shape shapes[] = {box(size, 0.03f * size, 0.7f * size), phy_shape_capsule(0.05f * size, size),
                                phy_shape_cylinder(size, 0.08f * size), prism_hull(size, 0.3f * size, 3)};
    const phy_shape shape = shapes[CHOOSE("plate", "rod", "coin", "wedge")];
    ADD(world, .type = PHY_STATIC, .shape = box(100, 1, 100), .at = {0, -1, 0});
    const phy_vec3 spin = phy_vec3_scale(vary_direction("spin axis", vec(1, 0.3f, 1)), 6);
    const phy_body body = ADD(world, .shape = shape, .at = {0, 2 + size, 0}, .velocity = {3, 0, 1}, .spin = spin,
                              .restitution = vary("e", 0.3f, 0, 0.6f));
    deviation energy = {.start = energy_of(world, body)};
    float lost_in_flight = 0;
    float lowest = INFINITY;
    for (int i = 0; i < 300; i++) {
        step(world, 1);
        track_deviation(&energy, energy_of(world, body));
        lowest = fminf(lowest, lowest_point_of(world, body));
        lost_in_flight = lowest > 0.3f ? energy.lost : lost_in_flight; /* more than a step from the floor */
    }
    measure("energy gained", energy.gained / energy.start, 0.05f, SHARE);
    measure("energy lost in flight", lost_in_flight / energy.start, 0.05f, SHARE);
    measure("deepest", -lowest, 0.05f, METRES);
    measure("final height error", fabsf(lowest_point_of(world, body)), 0.005f, METRES);
}

static void a_fast_wheel_rolls_without_hopping(void) {
    phy_world *world = make_world();
    const float radius = vary("radius", 0.35f, 0.25f, 0.8f);
    const float speed = vary("speed", 30, 5, 45);
    const phy_shape shape = CHOOSE("sphere", "cylinder") ? phy_shape_cylinder(radius, 0.15f) : phy_shape_sphere(radius);
    ADD(world, .type = PHY_STATIC, .shape = box(200, 1, 20), .at = {0, -1, 0}, .friction = 1);
    const phy_body wheel = ADD(world, .shape = shape, .at = {0, radius, 0}, .turn = phy_quat_between(Y_AXIS, Z_AXIS),
                               .velocity = {speed, 0, 0}, .spin = {0, 0, -speed / radius}, .friction = 1);
    float hop = 0;
    for (int i = 0; i < 120; i++) {
        step(world, 1);
        hop = worse(hop, fabsf(height_of(world, wheel) - radius));
    }
    measure("height error", hop, 0.005f, METRES);
    measure("speed change", relative_vector_error(phy_body_linear_velocity(world, wheel), vec(speed, 0, 0)), 0.02f,
            SHARE);
    measure("distance error", relative_error(position_of(world, wheel).x, 2 * speed), 0.02f, SHARE);
}

static void a_table_of_many_colliders_stands_under_a_load(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body table = add_bare_body(world, PHY_DYNAMIC, ORIGIN);
    for (int i = 0; i < 36; i++) { /* tiles, with a leg under each corner */
        const int row = i / 6;
        const phy_vec3 at = vec(0.4f * (float)(i % 6) - 1, 0.95f, 0.4f * (float)row - 1);
        add_shape(world, table, box(0.2f, 0.05f, 0.2f), at);
        if (i % 6 % 5 == 0 && row % 5 == 0) {
            add_shape(world, table, box(0.05f, 0.45f, 0.05f), vec(at.x, 0.45f, at.z));
        }
    }
    const phy_body load = ADD(world, .shape = cube(0.5f), .at = {0.1f, 1.5f, 0}, .turn = yaw(0.4f), .restless = true);
    run(world, 3);
    measure("load moves", phy_vec3_distance(position_of(world, load), vec(0.1f, 1.5f, 0)), 0.005f, METRES);
    expect_to_lift_off(world, load);
}

TOPIC(extremes, CASE(bodies_from_1_cm_to_100_m_land_and_rest), CASE(a_crooked_tower_of_small_or_many_blocks_stands),
      CASE(a_light_box_bears_one_1000_times_its_mass), CASE(a_light_box_stops_a_heavy_one_that_is_dropped_on_it),
      CASE(a_stack_and_a_pendulum_work_5_km_from_the_origin), CASE(steps_from_30_to_1000_hertz_keep_the_mechanics),
      CASE(a_thrown_plate_rod_or_coin_keeps_its_energy_until_it_lands), CASE(a_fast_wheel_rolls_without_hopping),
      CASE(a_table_of_many_colliders_stands_under_a_load));
