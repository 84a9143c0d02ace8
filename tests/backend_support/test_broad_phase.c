#include "fixture.h"

#include <string.h>

static void scatter_bodies(fixture *f) {
    for (uint32_t i = 0; i < MOST_SLOTS; i++) {
        const phy_shape shape = i % 2 ? phy_shape_sphere(0.4f) : phy_shape_box(phy_vec3_make(0.2f, 0.3f, 0.6f));
        add_body(f, i % 5 == 0 ? PHY_STATIC : PHY_DYNAMIC, shape, random_vector(f, 2.5f));
    }
}

static void move_bodies(fixture *f) {
    for (uint32_t slot = 0; slot < MOST_SLOTS; slot++) {
        if (f->bodies[slot].type == PHY_DYNAMIC) {
            const phy_vec3 travel = random_vector(f, 0.1f);
            phy_pose *pose = &f->bodies[slot].state.pose;
            pose->position = phy_vec3_add(pose->position, travel);
            phyi_broad_phase_place(&f->broad_phase, &f->scene, slot, *pose, travel, random_vector(f, 0.1f));
            phyi_broad_phase_refit(&f->broad_phase, slot, travel);
        }
    }
}

static bool count_visit(uint32_t slot, void *visits) {
    ((uint8_t *)visits)[slot]++;
    return true;
}

static void a_query_visits_each_collider_whose_bounds_meet_the_box_once(void **state) {
    fixture *f = *state;
    scatter_bodies(f);
    phyi_broad_phase_remove(&f->broad_phase, 10);
    unsigned found = 0;
    for (int round = 0; round < 100; round++) {
        move_bodies(f);
        const phy_vec3 center = random_vector(f, 2);
        const phy_aabb box = phy_aabb_expand((phy_aabb){center, center}, 1);
        const bool with_static = round % 2;
        uint8_t visits[MOST_SLOTS] = {0};
        phyi_broad_phase_query(&f->broad_phase, box, with_static, count_visit, visits);
        for (uint32_t slot = 0; slot < MOST_SLOTS; slot++) {
            const bool wanted = slot != 10 && (with_static || f->bodies[slot].type != PHY_STATIC);
            assert_int_equal(visits[slot], wanted && phy_aabb_overlaps(box, f->broad_phase.proxies.items[slot].bounds));
            found += visits[slot];
        }
    }
    assert_true(found > 200 && found < 2000);
}

static bool is_dynamic(uint32_t body, const void *f) {
    return ((const fixture *)f)->bodies[body].type == PHY_DYNAMIC;
}

static void a_list_kept_from_the_new_pairs_holds_exactly_the_fat_boxes_that_overlap(void **state) {
    fixture *f = *state;
    bool listed[MOST_SLOTS][MOST_SLOTS];
    memset(listed, 0, sizeof listed);
    scatter_bodies(f);
    for (int round = 0; round < 100; round++) {
        move_bodies(f);
        assert_int_equal(phyi_broad_phase_find_pairs(&f->broad_phase, &f->scene, is_dynamic, f), PHY_OK);
        for (uint32_t i = 0; i < f->broad_phase.new_pairs.count; i++) {
            const phyi_collider_pair pair = f->broad_phase.new_pairs.items[i];
            assert_true(phy_scene_collides(&f->scene, pair.a, pair.b));
            listed[pair.a][pair.b] = listed[pair.b][pair.a] = true;
        }
        const phyi_proxy *proxies = f->broad_phase.proxies.items;
        for (uint32_t a = 0; a < MOST_SLOTS; a++) {
            for (uint32_t b = 0; b < MOST_SLOTS; b++) {
                const bool overlap = phy_aabb_overlaps(proxies[a].fat, proxies[b].fat);
                listed[a][b] = listed[a][b] && overlap;
                assert_int_equal(listed[a][b], overlap && phy_scene_collides(&f->scene, a, b));
            }
        }
    }
}

static void bounds_cover_the_margin_the_travel_and_the_swing(void **state) {
    fixture *f = *state;
    const uint32_t rod = add_body(f, PHY_DYNAMIC, phy_shape_capsule(0.1f, 1), phy_vec3_zero());
    phyi_broad_phase_place(&f->broad_phase, &f->scene, rod, phy_pose_identity(), phy_vec3_make(2, 0, 0),
                           phy_vec3_make(0, 0, 0.3f));
    const phyi_proxy *proxy = &f->broad_phase.proxies.items[rod];
    const float around = 0.1f + MARGIN / 2 + 0.3f; /* an end of its axis, 1 m out, advances by the angle */
    assert_float_equal(proxy->bounds.lower.x, -around, 1e-5f);
    assert_float_equal(proxy->bounds.upper.x, 2 + around, 1e-5f);
    assert_float_equal(proxy->extent.reach, 1.1f, 1e-5f);
    assert_true(proxy->escaped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_query_visits_each_collider_whose_bounds_meet_the_box_once),
        FIXTURE_TEST(a_list_kept_from_the_new_pairs_holds_exactly_the_fat_boxes_that_overlap),
        FIXTURE_TEST(bounds_cover_the_margin_the_travel_and_the_swing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
