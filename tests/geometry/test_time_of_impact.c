/* The time of impact, against closed forms and against the distance sampled along the motion. */
#include "samples.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif

static const float GRAZE = 2e-3F;

static phy_motion moving(phy_pose start, phy_vec3 translation, phy_vec3 rotation) {
    return (phy_motion){start, start.position, translation, rotation};
}

static phy_motion still(phy_pose pose) {
    return moving(pose, phy_vec3_zero(), phy_vec3_zero());
}

static phy_pose pose_at(const phy_motion *motion, float time) {
    const phy_quat turn = phy_quat_from_rotation_vector(phy_vec3_scale(motion->rotation, time));
    const phy_vec3 arm = phy_quat_rotate(turn, phy_vec3_sub(motion->start.position, motion->pivot));
    return (phy_pose){phy_vec3_add(phy_vec3_add_scaled(motion->pivot, motion->translation, time), arm),
                      phy_quat_multiply(turn, motion->start.rotation)};
}

static float separation_at(const phy_shape *a, const phy_motion *motion_a, const phy_shape *b,
                           const phy_motion *motion_b, float time) {
    phyi_proximity nearest;
    assert_true(phyi_shape_distance(a, pose_at(motion_a, time), b, pose_at(motion_b, time), INFINITY, &nearest));
    return nearest.separation;
}

static void a_fast_ball_meets_a_thin_wall_on_time_and_a_near_miss_flies_by(void **state) {
    (void)state;
    const phy_shape ball = phy_shape_sphere(0.025F);
    const phy_shape wall = phy_shape_box((phy_vec3){0.025F, 1, 1});
    const phy_motion fixed = still(phy_pose_at(2, 0, 0));
    const phy_vec3 flight = {200.0F / 60, 0, 0};
    phy_motion shot = moving(phy_pose_identity(), flight, (phy_vec3){0, 3, 0});
    phy_impact impact;
    assert_true(phyi_geometry_services.time_of_impact(&ball, &shot, &wall, &fixed, GRAZE, &impact));
    assert_near(impact.time * flight.x, 2 - 0.05, 1e-4);
    assert_near(impact.normal.x, 1, 1e-6);
    assert_near(impact.point.x, 2 - 0.025, 1e-4);
    shot = moving(phy_pose_at(0, 1.026F, 0), flight, phy_vec3_zero());
    assert_false(phyi_time_of_impact(&ball, &shot, &wall, &fixed, GRAZE, &impact));
}

static void a_body_that_has_diverged_stops_nothing(void **state) {
    (void)state;
    const phy_shape shapes[] = {phy_shape_sphere(0.25F), phy_shape_box((phy_vec3){0.25F, 0.5F, 1})};
    const phy_vec3 lost = {NAN, NAN, NAN}, none = phy_vec3_zero();
    const phy_pose near = phy_pose_at(0.25F, 0, 0);
    const phy_motion shot = moving(phy_pose_identity(), (phy_vec3){1, 0, 0}, none);
    const phy_motion diverged[] = {moving((phy_pose){lost, near.rotation}, lost, lost), moving(near, lost, none),
                                   moving(near, none, lost)};
    for (int shape = 0; shape < 2; shape++) {
        for (int i = 0; i < 3; i++) {
            phy_impact impact;
            assert_false(phyi_time_of_impact(&shapes[1], &diverged[i], &shapes[shape], &shot, GRAZE, &impact));
            assert_false(phyi_time_of_impact(&shapes[shape], &shot, &shapes[1], &diverged[i], GRAZE, &impact));
        }
    }
}

static phy_motion sample_motion(phy_vec3 position, phy_vec3 translation, float turn) {
    const phy_pose start = {position, sample_rotation()};
    phy_motion motion = moving(start, translation, sample_point(turn));
    motion.pivot = phy_vec3_add(motion.pivot, sample_point(0.2F));
    return motion;
}

static void turning_shapes_touch_at_the_time_of_impact_and_at_most_graze_before_it(void **state) {
    (void)state;
    sample_seed(1);
    static soup triangles;
    soup_add_box(&triangles, (phy_vec3){-0.6F, -0.3F, -0.9F}, (phy_vec3){0.6F, 0.3F, 0.9F});
    const phy_shape shell = soup_finish(&triangles);
    int hits = 0;
    for (int i = 0; i < 8 * ROUNDS * 7 * CONVEX_KINDS; i++) {
        const phy_shape a = sample_convex(i % CONVEX_KINDS, 0.5F);
        const phy_shape b =
            i % 7 == CONVEX_KINDS ? phy_shape_mesh(phy_mesh_retain(shell.mesh)) : sample_convex(i % 7, 1);
        const phy_vec3 direction = sample_direction();
        const phy_motion motion_a = sample_motion(phy_vec3_scale(direction, -2.5F), phy_vec3_scale(direction, 5), 2);
        const phy_motion motion_b = sample_motion(phy_vec3_zero(), sample_point(2), i % 2 ? 1.0F : 0);
        phy_impact impact = {.time = 1};
        if (phyi_time_of_impact(&a, &motion_a, &b, &motion_b, GRAZE, &impact)) {
            hits++;
            assert_near(separation_at(&a, &motion_a, &b, &motion_b, impact.time), 0, 3e-4);
        }
        for (int k = 0; k < 40; k++) {
            assert_true(separation_at(&a, &motion_a, &b, &motion_b, impact.time * (float)k / 40) > -0.01F);
        }
        phy_mesh_release(a.mesh);
        phy_mesh_release(b.mesh);
    }
    assert_true(hits > 100);
    phy_mesh_release(shell.mesh);
}

static void rolling_over_internal_edges_is_no_impact_but_the_wall_ahead_is(void **state) {
    (void)state;
    static soup triangles;
    for (int i = 0; i < 20; i++) {
        soup_add_quad(&triangles, (phy_vec3){(float)i / 4, 0, -1}, (phy_vec3){0.25F, 0, 0}, (phy_vec3){0, 0, 2});
    }
    soup_add_quad(&triangles, (phy_vec3){5, 0, -1}, (phy_vec3){0, 1, 0}, (phy_vec3){0, 0, 2});
    const phy_shape lane = soup_finish(&triangles);
    const phy_shape ball = phy_shape_sphere(0.05F);
    const phy_motion fixed = still(phy_pose_identity());
    phy_impact impact;
    phy_motion roll = moving(phy_pose_at(0.1F, 0.047F, 0), (phy_vec3){3, 0, 0}, (phy_vec3){0, 0, -3});
    assert_false(phyi_time_of_impact(&lane, &fixed, &ball, &roll, GRAZE, &impact));
    roll.translation.x = 6;
    assert_true(phyi_time_of_impact(&lane, &fixed, &ball, &roll, GRAZE, &impact));
    assert_near(impact.time * 6, 5 - 0.1 - 0.05, 2e-4);
    assert_true(impact.triangle >= 40);
    roll.translation.y = -1;
    assert_true(phyi_time_of_impact(&lane, &fixed, &ball, &roll, GRAZE, &impact));
    assert_near(impact.time, 0, 0);
    phy_mesh_release(lane.mesh);
}

static void sliding_onto_a_level_block_is_no_impact_but_a_step_up_is(void **state) {
    (void)state;
    const phy_shape block = phy_shape_box((phy_vec3){1, 0.5F, 1});
    const phy_shape sliders[] = {phy_shape_box((phy_vec3){0.25F, 0.25F, 0.25F}), phy_shape_cylinder(0.25F, 0.25F)};
    const phy_motion slide = moving(phy_pose_at(-1.75F, 0.25F, 0), (phy_vec3){1, 0, 0}, phy_vec3_zero());
    const phy_motion level = still(phy_pose_at(0, GRAZE / 2 - 0.5F, 0)),
                     step = still(phy_pose_at(0, 2 * GRAZE - 0.5F, 0));
    for (int i = 0; i < 2; i++) {
        phy_impact impact;
        assert_false(phyi_geometry_services.time_of_impact(&block, &level, &sliders[i], &slide, GRAZE, &impact));
        assert_true(phyi_geometry_services.time_of_impact(&block, &step, &sliders[i], &slide, GRAZE, &impact));
        assert_near(impact.time, 0.5, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_ball_meets_a_thin_wall_on_time_and_a_near_miss_flies_by),
        cmocka_unit_test(a_body_that_has_diverged_stops_nothing),
        cmocka_unit_test(turning_shapes_touch_at_the_time_of_impact_and_at_most_graze_before_it),
        cmocka_unit_test(rolling_over_internal_edges_is_no_impact_but_the_wall_ahead_is),
        cmocka_unit_test(sliding_onto_a_level_block_is_no_impact_but_a_step_up_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
