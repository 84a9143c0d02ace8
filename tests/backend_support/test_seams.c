#include "fixture.h"

#include "backends/support/seams.h"

enum {
    TILE,
    CRATE
};

/* The tile is a cube whose top is at y = 0 and whose left side is at x = 0. */
static void add_tile_and_crate(fixture *f) {
    add_body(f, PHY_STATIC, phy_shape_box(phy_vec3_make(1, 1, 1)), phy_vec3_make(1, -1, 0));
    add_body(f, PHY_DYNAMIC, phy_shape_box(phy_vec3_make(0.3f, 0.3f, 0.3f)), phy_vec3_make(-0.3f, 0.3f, 0));
}

static bool is_seam_at_the_tiles_edge(fixture *f, phy_vec3 normal) {
    const phyi_surroundings around = phyi_broad_phase_surroundings(&f->broad_phase, &f->scene);
    const phyi_tile tile = {TILE, CRATE, f->bodies[TILE].state.pose};
    const phy_vec3 points[] = {{0, 0, -0.3f}, {0, 0, 0.3f}};
    assert_int_equal(phyi_tile_of_pair(&around, CRATE, TILE), TILE);
    return phyi_is_seam(&around, &tile, normal, points, 2);
}

static void a_side_that_a_level_neighbour_covers_is_a_seam_and_the_top_is_not(void **state) {
    fixture *f = *state;
    add_tile_and_crate(f);
    assert_false(is_seam_at_the_tiles_edge(f, phy_vec3_make(-1, 0, 0)));
    add_body(f, PHY_STATIC, phy_shape_box(phy_vec3_make(1, 1, 1)), phy_vec3_make(-1, -1, 0));
    assert_true(is_seam_at_the_tiles_edge(f, phy_vec3_make(-1, 0, 0)));
    assert_false(is_seam_at_the_tiles_edge(f, phy_vec3_make(0, 1, 0)));
}

static void a_step_up_from_a_lower_neighbour_is_no_seam(void **state) {
    fixture *f = *state;
    add_tile_and_crate(f);
    add_body(f, PHY_STATIC, phy_shape_box(phy_vec3_make(1, 1, 1)), phy_vec3_make(-1, -1.05f, 0));
    assert_false(is_seam_at_the_tiles_edge(f, phy_vec3_make(-1, 0, 0)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_side_that_a_level_neighbour_covers_is_a_seam_and_the_top_is_not),
        FIXTURE_TEST(a_step_up_from_a_lower_neighbour_is_no_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
