/* Which contacts are kept: at one-way colliders, and in crowds. */
#include "fixture.h"

#include "backends/support/crowds.h"
#include "backends/support/one_way.h"

static const phy_vec3 up = {0, 1, 0}, down = {0, -1, 0};

/* One step of a body against a ledge that is solid from above. The normal points from the ledge to the body. */
static bool blocks(phyi_one_way_state *state, phy_vec3 normal, float separation) {
    const phy_scene_collider ledge = {.one_way = {1, 0, 0}}, body = {0};
    const phy_quat x_to_y = phy_quat_from_axis_angle(phy_vec3_make(0, 0, 1), PHY_PI / 2);
    phyi_one_way rule = phyi_one_way_begin(&ledge, x_to_y, &body, phy_quat_identity(), *state);
    phyi_one_way mirrored = phyi_one_way_begin(&body, phy_quat_identity(), &ledge, x_to_y, *state);
    const bool blocked = phyi_one_way_blocks(&rule, normal, separation);
    assert_int_equal(phyi_one_way_blocks(&mirrored, phy_vec3_negate(normal), separation), blocked);
    *state = phyi_one_way_end(&rule);
    return blocked;
}

static void what_lands_on_a_ledge_is_blocked_however_deep_it_is_pressed(void **state) {
    (void)state;
    phyi_one_way_state pair = PHYI_ONE_WAY_APART;
    assert_true(blocks(&pair, up, 0.01f));
    assert_true(blocks(&pair, up, -0.3f));
}

static void what_comes_from_below_passes_until_it_is_clear_above(void **state) {
    (void)state;
    phyi_one_way_state pair = PHYI_ONE_WAY_APART;
    assert_false(blocks(&pair, down, 0.01f));
    assert_false(blocks(&pair, down, -0.05f));
    assert_false(blocks(&pair, up, -0.01f));
    assert_false(blocks(&pair, up, 0.002f));
    assert_false(blocks(&pair, up, 0.01f));
    assert_true(blocks(&pair, up, 0));
}

static void what_first_appears_deep_in_a_ledge_or_beside_it_passes(void **state) {
    (void)state;
    phyi_one_way_state deep = PHYI_ONE_WAY_APART, beside = PHYI_ONE_WAY_APART;
    assert_false(blocks(&deep, up, -0.05f));
    assert_false(blocks(&beside, phy_vec3_make(1, 0, 0), 0));
}

static void bodies_at_one_point_keep_a_few_contacts_each(void **state) {
    (void)state;
    phyi_crowding around[MOST_SLOTS] = {{0}};
    unsigned kept = 0;
    for (uint32_t b = 0; b < MOST_SLOTS; b++) {
        for (uint32_t a = 0; a < b; a++) {
            kept += phyi_crowd_admits(&around[a], a, &around[b], b, -1);
        }
    }
    assert_true(kept >= MOST_SLOTS * 4 && kept <= MOST_SLOTS * PHYI_MAX_DEEP_NEIGHBOURS / 2);
}

static void a_raft_keeps_all_its_crates_and_two_compounds_all_their_contacts(void **state) {
    (void)state;
    phyi_crowding raft = {0}, first = {0}, second = {0};
    for (uint32_t crate = 1; crate < 1000; crate++) {
        assert_true(phyi_crowd_admits(&raft, 0, &(phyi_crowding){0}, crate, -0.001f));
        assert_true(phyi_crowd_admits(&first, 0, &second, 1, -0.001f));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(what_lands_on_a_ledge_is_blocked_however_deep_it_is_pressed),
        FIXTURE_TEST(what_comes_from_below_passes_until_it_is_clear_above),
        FIXTURE_TEST(what_first_appears_deep_in_a_ledge_or_beside_it_passes),
        FIXTURE_TEST(bodies_at_one_point_keep_a_few_contacts_each),
        FIXTURE_TEST(a_raft_keeps_all_its_crates_and_two_compounds_all_their_contacts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
