/* The dynamic AABB tree, against a loop over every box. */
#include "samples.h"

#include "geometry/tree/dynamic_tree.h"

#include <string.h>

enum {
    SLOTS = 400
};

typedef struct model {
    phy_tree *tree;
    phy_aabb boxes[SLOTS];
    uint32_t leaves[SLOTS];
    bool present[SLOTS];
    int visits[SLOTS];
} model;

static bool count_visit(uint32_t tag, void *context) {
    ((model *)context)->visits[tag]++;
    return true;
}

static float count_cast(uint32_t tag, float max_distance, void *context) {
    count_visit(tag, context);
    return max_distance;
}

static phy_aabb sample_box(void) {
    const phy_vec3 center = sample_below(8) == 0 ? phy_vec3_zero() : sample_point(20);
    return phy_aabb_expand((phy_aabb){center, center}, sample_below(50) == 0 ? 1e12F : sample_between(0.1F, 2));
}

static void check_against_every_box(model *scene) {
    const phy_aabb probe = phy_aabb_expand(sample_box(), 3);
    memset(scene->visits, 0, sizeof scene->visits);
    phyi_tree_query(scene->tree, probe, count_visit, scene);
    for (size_t i = 0; i < SLOTS; i++) {
        assert_int_equal(scene->visits[i], scene->present[i] && phy_aabb_overlaps(probe, scene->boxes[i]));
    }
    const phy_vec3 origin = sample_point(20);
    const phy_vec3 direction = sample_below(3) == 0 ? (phy_vec3){0, 0, -1} : sample_direction();
    memset(scene->visits, 0, sizeof scene->visits);
    phyi_tree_cast(scene->tree, (phy_aabb){origin, origin}, direction, 25, count_cast, scene);
    for (size_t i = 0; i < SLOTS; i++) {
        const region box = region_from(scene->boxes[i]);
        const phy_shape solid = phy_shape_box(vec_rounded(box.half));
        const phy_pose pose = {vec_rounded(box.center), {0, 0, 0, 1}};
        phyi_cast_hit hit;
        assert_int_equal(scene->visits[i],
                         scene->present[i] && (phyi_shape_contains(&solid, pose, origin) ||
                                               phyi_shape_ray(&solid, pose, origin, direction, 25, &hit)));
    }
}

static void after_any_edits_queries_visit_exactly_the_boxes_that_they_meet(void **state) {
    (void)state;
    sample_seed(1);
    static model scene;
    scene.tree = phyi_tree_create(NULL);
    check_against_every_box(&scene);
    uint32_t count = 0;
    for (int edit = 0; edit < 6000; edit++) {
        const uint32_t i = sample_below(SLOTS);
        const uint32_t choice = sample_below(30);
        scene.boxes[i] = sample_box();
        if (!scene.present[i]) {
            assert_true(phyi_tree_reserve(scene.tree, ++count));
            scene.leaves[i] = (choice == 0 ? phyi_tree_add : phyi_tree_insert)(scene.tree, scene.boxes[i], i);
            scene.present[i] = true;
        } else if (choice < 20) {
            (choice == 0 ? phyi_tree_set_box : phyi_tree_move)(scene.tree, scene.leaves[i], scene.boxes[i]);
        } else {
            phyi_tree_remove(scene.tree, scene.leaves[i]);
            scene.present[i] = false;
            count--;
        }
        if (choice == 0) {
            phyi_tree_rebuild(scene.tree);
        }
        if (edit % 20 == 0) {
            check_against_every_box(&scene);
        }
    }
    phyi_tree_clear(scene.tree);
    memset(scene.present, 0, sizeof scene.present);
    check_against_every_box(&scene);
    phyi_tree_destroy(scene.tree);
}

static float stop_at_box(uint32_t tag, float max_distance, void *context) {
    ++*(int *)context;
    return fminf((float)tag + 1, max_distance);
}

static bool count_all(uint32_t tag, void *context) {
    (void)tag;
    ++*(int *)context;
    return true;
}

static void boxes_in_a_row_nested_or_at_one_place_are_all_found_and_a_ray_takes_the_nearest_first(void **state) {
    (void)state;
    const uint32_t count = 20000;
    for (int layout = 0; layout < 3; layout++) {
        phy_tree *tree = phyi_tree_create(NULL);
        assert_true(phyi_tree_reserve(tree, count));
        for (uint32_t i = 0; i < count; i++) {
            const float x = layout == 0 ? (float)i : 0;
            phyi_tree_insert(tree, phy_aabb_expand((phy_aabb){{x, 0, 0}, {x, 0, 0}}, layout == 1 ? (float)i : 0.25F),
                             i);
        }
        int visits = 0;
        phyi_tree_query(tree, (phy_aabb){{-1, 0, 0}, {1e6F, 0, 0}}, count_all, &visits);
        assert_int_equal(visits, count);
        if (layout == 0) {
            visits = 0;
            phyi_tree_cast(tree, (phy_aabb){{-1, 0, 0}, {-1, 0, 0}}, (phy_vec3){1, 0, 0}, INFINITY, stop_at_box,
                           &visits);
            assert_int_equal(visits, 1);
        }
        phyi_tree_destroy(tree);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_any_edits_queries_visit_exactly_the_boxes_that_they_meet),
        cmocka_unit_test(boxes_in_a_row_nested_or_at_one_place_are_all_found_and_a_ray_takes_the_nearest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
