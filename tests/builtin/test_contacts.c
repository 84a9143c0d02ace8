/* Cases that the backend's way of finding and solving contacts makes hard. */
#include "cases.h"
#include "observe.h"

#include <physics/builtin.h>

static phy_body add_block(phy_world *world, phy_shape shape, phy_vec3 position, float mass, float friction) {
    return ADD(world, .shape = shape, .at = position, .mass = mass, .friction = friction > 0 ? friction : FRICTIONLESS,
               .restless = true);
}

static phy_world *make_tiled_floor(int tiles) {
    phy_world *world = make_world();
    for (int tile = 0; tile < tiles; tile++) {
        ADD(world, .type = PHY_STATIC, .shape = box(0.5f, 0.5f, 2), .at = {(float)tile, -0.5f, 0});
    }
    return world;
}

static void a_frictionless_body_keeps_its_speed_over_the_seams_of_a_tiled_floor(void) {
    const phy_shape shapes[] = {box(0.3f, 0.3f, 0.3f), phy_shape_sphere(0.3f), phy_shape_capsule(0.2f, 0.1f),
                                phy_shape_cylinder(0.3f, 0.3f)};
    const float speeds[] = {0.4f, 2, 8, 25};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        for (size_t v = 0; v < COUNT(speeds); v++) {
            phy_world *world = make_tiled_floor(52);
            const phy_body body = add_block(world, shapes[s], vec(0, 0.3f, 0), 1, 0);
            if (shapes[s].type == PHY_CAPSULE) { /* it would topple */
                phy_body_set_locks(world, body, PHY_LOCK_RX | PHY_LOCK_RZ);
            }
            phy_body_set_linear_velocity(world, body, vec(speeds[v], 0, 0));
            for (int i = 0; i < 120; i++) {
                step(world, 1);
                expect_near(position_of(world, body).y, 0.3f, 0.002f);
            }
            /* A body sinks 0.1 mm into its contact, and climbing that at each seam may cost g h / v. */
            const float climbs = ceilf(2 * speeds[v]) * GRAVITY * 1e-4f / speeds[v];
            expect_near(phy_body_linear_velocity(world, body).x, speeds[v], 0.01f * speeds[v] + climbs);
            expect_near(position_of(world, body).x, 2 * speeds[v], 2 * (0.01f * speeds[v] + climbs));
        }
    }
}

static void a_crate_at_rest_against_a_seam_can_be_pushed_over_it(void) {
    phy_world *world = make_tiled_floor(3);
    const phy_body crate = add_block(world, box(0.3f, 0.3f, 0.3f), vec(0.1995f, 0.3f, 0), 1, 0);
    step(world, 10);
    for (int i = 0; i < 60; i++) {
        phy_body_apply_force(world, crate, vec(0.5f, 0, 0));
        step(world, 1);
    }
    expect_near(phy_body_linear_velocity(world, crate).x, 0.5f, 0.005f); /* F t / m */
    expect_near(position_of(world, crate).x, 0.1995f + 0.25f, 0.005f);   /* F t^2 / 2 m, which is past the seam */
}

/* A smooth ball that is struck leaves along the line of centres at the impact, whose sine is offset / 2r. */
static void a_struck_ball_leaves_along_the_line_of_centres(void) {
    const float radius = 0.03f, offset = 0.04f;
    for (int shot = 0; shot < 8; shot++) {
        phy_world *world = make_world();
        phy_world_set_gravity(world, phy_vec3_zero());
        const phy_body cue = add_block(world, phy_shape_sphere(radius), vec(-0.5f, 0, offset), 1, 0);
        const phy_body ball = add_block(world, phy_shape_sphere(radius), phy_vec3_zero(), 1, 0);
        phy_body_set_linear_velocity(world, cue, vec(1 + 2.7f * (float)shot, 0, 0));
        step(world, 40);
        expect_near(-phy_vec3_normalize(phy_body_linear_velocity(world, ball)).z, offset / (2 * radius), 0.02f);
    }
}

static void a_raft_carries_more_bodies_than_there_are_colours(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body raft = add_block(world, box(5, 0.25f, 5), vec(0, 0.25f, 0), 500, 0.5f);
    phy_body last = raft;
    for (int row = 0; row < 8; row++) {
        for (int column = 0; column < 8; column++) {
            const phy_vec3 position = {(float)column - 3.5f, 0.75f, (float)row - 3.5f};
            last = add_block(world, box(0.25f, 0.25f, 0.25f), position, 10, 0.5f);
        }
    }
    step(world, 120);
    expect_near(position_of(world, raft).y, 0.25f, 0.002f);
    expect_near(position_of(world, last).y, 0.75f, 0.002f);
    expect_near(position_of(world, last).x, 3.5f, 0.002f);
    expect_to_lift_off(world, raft);
}

/* At 5 km a float has steps of 0.5 mm, and this body moves 0.17 mm in each step of time. */
static void a_slow_body_far_from_the_origin_still_moves(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body body = add_block(world, box(0.5f, 0.5f, 0.5f), vec(5000, 0.5f, 5000), 1, 0);
    phy_body_set_linear_velocity(world, body, vec(0.01f, 0, 0));
    step(world, 120);
    expect_near(position_of(world, body).x - 5000, 0.02f, 0.001f);
}

static void a_light_box_holds_up_a_heavy_one_and_stays_put_when_that_goes(void) {
    const float ratios[] = {10, 100, 1000};
    for (size_t i = 0; i < COUNT(ratios); i++) {
        phy_world *world = make_world();
        add_ground(world);
        const phy_body light = add_block(world, box(0.5f, 0.5f, 0.5f), vec(0, 0.5f, 0), 1, 0.5f);
        const phy_body heavy = add_block(world, box(0.5f, 0.5f, 0.5f), vec(0.1f, 1.5f, 0), ratios[i], 0.5f);
        step(world, 240);
        expect_near(position_of(world, heavy).y, 1.5f, 0.02f);
        expect_near(position_of(world, heavy).x, 0.1f, 0.02f);
        phy_body_destroy(world, heavy);
        for (int after = 0; after < 30; after++) {
            step(world, 1);
            expect_near(position_of(world, light).y, 0.5f, 0.02f);
        }
    }
}

/* n bodies at one point make n (n - 1) / 2 pairs, which for 2200 is past 2^21 + 32 n. */
static void too_many_overlaps_are_refused_and_the_world_goes_on_without_them(void) {
    phy_body crowd[2200];
    const size_t count = COUNT(crowd);
    phy_world *world = make_world();
    for (size_t i = 0; i < count; i++) {
        crowd[i] = ADD(world, .type = PHY_DYNAMIC);
    }
    expect_status(phy_world_step(world), PHY_ERROR_LIMIT);
    for (size_t i = 1; i < count; i++) {
        phy_body_destroy(world, crowd[i]);
    }
    step(world, 1);
    expect_near(phy_body_linear_velocity(world, crowd[0]).y, -GRAVITY / 60, 1e-5f);
}

MAIN_WITH(phy_backend_builtin(), false, CASE(a_frictionless_body_keeps_its_speed_over_the_seams_of_a_tiled_floor),
          CASE(a_crate_at_rest_against_a_seam_can_be_pushed_over_it),
          CASE(a_struck_ball_leaves_along_the_line_of_centres), CASE(a_raft_carries_more_bodies_than_there_are_colours),
          CASE(a_slow_body_far_from_the_origin_still_moves),
          CASE(a_light_box_holds_up_a_heavy_one_and_stays_put_when_that_goes),
          CASE(too_many_overlaps_are_refused_and_the_world_goes_on_without_them))
