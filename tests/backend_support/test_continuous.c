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
    const phyi_surroundings around = phyi_broad_phase_surroundings(&f->broad_phase, &f->scene);
    phyi_path path = paths[BALL];
    phy_vec3 velocity = phy_vec3_scale(travel, 1 / STEP);
    phyi_guard_level(&around, BALL, false, &path, &velocity);
    phyi_clamp_motion(&around, BALL, path_of, paths, &path);
    return path.travel.x;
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

static void a_jointed_ball_that_is_pressed_into_a_wall_slides_along_it(void **state) {
    fixture *f = *state;
    add_wall_and_ball(f, PHY_STATIC);
    const phyi_surroundings around = phyi_broad_phase_surroundings(&f->broad_phase, &f->scene);
    phyi_path path = {.center = {-0.1, 0, 0}, .rotation = {0, 0, 0, 1}, .travel = {0.5f, 0.3f, 0}};
    phy_vec3 velocity = {30, 18, 0};
    assert_true(phyi_guard_level(&around, BALL, true, &path, &velocity));
    assert_true(path.travel.x >= 0 && path.travel.x < 0.09f); /* its centre stays before the wall's face */
    assert_float_equal(path.travel.y, 0.3f, 1e-3f);
    assert_float_equal(velocity.y, 18, 1e-3f);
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
        FIXTURE_TEST(a_jointed_ball_that_is_pressed_into_a_wall_slides_along_it),
        FIXTURE_TEST(a_one_way_wall_stops_a_ball_only_on_its_solid_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
