#include "cases.h"

static void the_impulse_is_radial_and_fades_linearly_with_the_gap(void) {
    phy_world *world = make_weightless_world();
    const phy_vec3 way = vary_direction("way", X_AXIS);
    const float gap = vary("gap", 3, 0.2f, 6);
    const float mass = vary("mass", 2, 0.5f, 100);
    const phy_body ball = ADD(world, .at = phy_vec3_add_scaled(vec(1, 2, 3), way, gap + 0.5f), .mass = mass);
    phy_explosion_def def = phy_explosion_def_default(vec(1, 2, 3), 5, vary("impulse", 20, -30, 50));
    def.inner_radius = 1;
    expect_ok(phy_world_explode(world, &def));
    const float share = fminf(fmaxf((5 - gap) / (5 - 1), 0), 1);
    expect_vector(momentum_of(world, ball), phy_vec3_scale(way, share * def.impulse), 1e-3f);
    expect_vector(phy_body_angular_velocity(world, ball), ORIGIN, 1e-3f);
}

static void a_body_of_many_colliders_gets_one_impulse_at_its_nearest_point(void) {
    phy_world *world = make_weightless_world();
    const phy_body body = ADD(world, .at = vec(3, 0, 0), .offset = vec(1, -2, 0), .mass = 4);
    add_shape(world, body, phy_shape_sphere(0.5f), vec(-1, 2, 0));
    const phy_explosion_def def = phy_explosion_def_default(ORIGIN, 10, 8);
    expect_ok(phy_world_explode(world, &def));
    const float gap = sqrtf(8) - 0.5f;
    const float impulse = 8 * (1 - gap / 10);
    expect_vector(momentum_of(world, body), vec(impulse, 0, 0), 1e-3f);
    expect_vector(angular_momentum_of(world, body, ORIGIN), vec(0, 0, -impulse * gap / sqrtf(2)), 1e-2f); /* r x J */
}

static void it_wakes_a_sleeper_and_throws_one_at_its_centre_upward_within_the_speed_limit(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body crate = ADD(world, .shape = cube(0.5f), .at = vec(0, 0.5f, 0), .mass = 1);
    run_until_asleep(world, crate);
    phy_explosion_def def = phy_explosion_def_default(phy_body_center_of_mass(world, crate), 5, 1000);
    def.max_speed = 6;
    expect_ok(phy_world_explode(world, &def));
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, crate), vec(0, 6 - GRAVITY / 2, 0), 0.02f);
}

static void a_wall_shelters_only_when_asked_and_the_floor_never_does(void) {
    phy_world *world = make_world();
    add_ground(world);
    ADD(world, .type = PHY_STATIC, .shape = box(0.1f, 2, 2), .at = vec(1, 0, 0));
    const phy_body hidden = ADD(world, .shape = cube(0.5f), .at = vec(3, 0.5f, 0), .mass = 1);
    const phy_body exposed = ADD(world, .shape = cube(0.5f), .at = vec(-3, 0.5f, 0), .mass = 1);
    phy_explosion_def def = phy_explosion_def_default(ORIGIN, 5, 10);
    def.shielded = CHOOSE("open", "shielded");
    expect_ok(phy_world_explode(world, &def));
    expect_near(speed_of(world, exposed), 5, 1e-3f);
    expect_near(speed_of(world, hidden), def.shielded ? 0 : 5, 1e-3f);
}

static void a_filter_spares_a_body(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .at = X_AXIS);
    phy_explosion_def def = phy_explosion_def_default(ORIGIN, 5, 10);
    def.filter.mask = 2;
    expect_ok(phy_world_explode(world, &def));
    expect(speed_of(world, ball) == 0);
}

static void in_a_2d_world_the_impulse_lies_in_the_plane(void) {
    phy_world *world = make_flat_world();
    const phy_body ball = ADD(world, .at = vec(3, 0, 0), .mass = 1);
    const phy_explosion_def def = phy_explosion_def_default(vec(0, 0, 4), 9, 10);
    expect_ok(phy_world_explode(world, &def));
    expect_vector(momentum_of(world, ball), vec(5, 0, 0), 1e-3f); /* the gap is 4.5 m */
}

static void a_bad_explosion_is_refused(void) {
    phy_world *world = make_world();
    phy_explosion_def def = phy_explosion_def_default(ORIGIN, 5, 10);
    expect_status(phy_world_explode(NULL, &def), PHY_ERROR_INVALID);
    expect_status(phy_world_explode(world, NULL), PHY_ERROR_INVALID);
    static const char *const fields[] = {"center", "radius", "impulse", "inner_radius", "max_speed"};
    float *const values[] = {&def.center.x, &def.radius, &def.impulse, &def.inner_radius, &def.max_speed};
    const float bad[] = {NAN, 0, INFINITY, 6, -1};
    const unsigned field = choose(fields, COUNT(fields));
    *values[field] = bad[field];
    expect_status(phy_world_explode(world, &def), PHY_ERROR_INVALID);
    expect_message(fields[field]);
}

static void one_that_would_throw_a_body_out_of_range_throws_none(void) {
    phy_world *world = make_world();
    const phy_body crate = ADD(world, .at = {2, 0, 0}, .mass = 1);
    ADD(world, .at = {-2, 0, 0}, .mass = 1e-12f, .name = "mote");
    const phy_explosion_def def = phy_explosion_def_default(ORIGIN, 5, 10);
    expect_status(phy_world_explode(world, &def), PHY_ERROR_INVALID);
    expect_message("mote");
    expect_near(speed_of(world, crate), 0, 0);
}

static void the_distance_to_a_collider_is_the_gap_or_minus_the_depth(void) {
    phy_world *world = make_world();
    const phy_shape floor = CHOOSE("plane", "mesh") == 0 ? phy_shape_plane() : flat_mesh(4, 1);
    const phy_collider collider = collider_of(world, ADD(world, .type = PHY_STATIC, .shape = floor));
    const float gap = vary("gap", 0.2f, -0.4f, 3);
    const phy_pose pose = phy_pose_at(0.2f, 0.5f + gap, 0.3f);
    phy_hit hit;
    expect(phy_collider_distance(world, collider, phy_shape_sphere(0.5f), pose, INFINITY, &hit));
    expect_near(hit.distance, gap, 1e-5f);
    expect_vector(hit.point, vec(0.2f, 0, 0.3f), 1e-5f);
    expect_vector(hit.normal, Y_AXIS, 1e-5f);
    expect_equal(phy_collider_distance(world, collider, phy_shape_sphere(0.5f), pose, 0.1f, NULL), gap <= 0.1f);
    expect_failure(!phy_collider_distance(world, collider, phy_shape_plane(), pose, 1, NULL), PHY_ERROR_INVALID);
}

MAIN(CASE(the_impulse_is_radial_and_fades_linearly_with_the_gap),
     CASE(a_body_of_many_colliders_gets_one_impulse_at_its_nearest_point),
     CASE(it_wakes_a_sleeper_and_throws_one_at_its_centre_upward_within_the_speed_limit),
     CASE(a_wall_shelters_only_when_asked_and_the_floor_never_does), CASE(a_filter_spares_a_body),
     CASE(in_a_2d_world_the_impulse_lies_in_the_plane), CASE(a_bad_explosion_is_refused),
     CASE(one_that_would_throw_a_body_out_of_range_throws_none),
     CASE(the_distance_to_a_collider_is_the_gap_or_minus_the_depth))
