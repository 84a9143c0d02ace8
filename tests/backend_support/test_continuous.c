#include "fixture.h"

#include "backends/support/continuous.h"

enum {
    WALL,
    BALL
};

static phyi_path path_of(uint32_t body, const void *paths) {
    return ((const phyi_path *)paths)[body];
}

/* A ball of radius 0.1 m starts 1 m before a wall that is 2 cm thick, at x = 0. Returns how far along X it may go. */
static float allowed_travel(fixture *f, phy_vec3 travel, float wall_travel) {
    const phyi_path paths[] = {[WALL] = {.rotation = {0, 0, 0, 1}, .travel = {wall_travel, 0, 0}},
                               [BALL] = {.center = {-1, 0, 0}, .rotation = {0, 0, 0, 1}, .travel = travel}};
    phyi_broad_phase_place(&f->broad_phase, &f->scene, WALL, phy_pose_identity(), paths[WALL].travel, phy_vec3_zero());
    phyi_broad_phase_refit(&f->broad_phase, WALL, paths[WALL].travel);
    phyi_path clamped;
    return phyi_clamp_motion(&f->broad_phase, &f->scene, BALL, path_of, paths, &clamped) ? clamped.travel.x : travel.x;
}

static void add_wall_and_ball(fixture *f, phy_body_type wall) {
    add_body(f, wall, phy_shape_box(phy_vec3_make(0.01f, 1, 1)), phy_vec3_zero());
    add_body(f, PHY_DYNAMIC, phy_shape_sphere(0.1f), phy_vec3_make(-1, 0, 0));
    f->bodies[BALL].ccd = true;
}

static void a_ball_stops_at_a_thin_wall_and_flies_past_its_edge(void **state) {
    fixture *f = *state;
    add_wall_and_ball(f, PHY_STATIC);
    assert_float_equal(allowed_travel(f, phy_vec3_make(5, 0, 0), 0), 0.89f, 0.01f);
    assert_float_equal(allowed_travel(f, phy_vec3_make(5, 8, 0), 0), 5, 0);
    assert_float_equal(allowed_travel(f, phy_vec3_make(0.5f, 0, 0), 0), 0.5f, 0);
}

static void a_ball_ends_before_a_wall_that_comes_to_meet_it(void **state) {
    fixture *f = *state;
    add_wall_and_ball(f, PHY_KINEMATIC);
    assert_float_equal(allowed_travel(f, phy_vec3_make(1, 0, 0), -3), 0.89f - 3, 0.01f);
}

static void a_one_way_wall_stops_a_ball_only_on_its_solid_side(void **state) {
    fixture *f = *state;
    add_wall_and_ball(f, PHY_STATIC);
    f->colliders[WALL].one_way = phy_vec3_make(-1, 0, 0);
    assert_float_equal(allowed_travel(f, phy_vec3_make(5, 0, 0), 0), 0.89f, 0.01f);
    f->colliders[WALL].one_way = phy_vec3_make(1, 0, 0);
    assert_float_equal(allowed_travel(f, phy_vec3_make(5, 0, 0), 0), 5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_ball_stops_at_a_thin_wall_and_flies_past_its_edge),
        FIXTURE_TEST(a_ball_ends_before_a_wall_that_comes_to_meet_it),
        FIXTURE_TEST(a_one_way_wall_stops_a_ball_only_on_its_solid_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
