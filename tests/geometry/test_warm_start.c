/* Warm-started GJK and the closed forms, against GJK and EPA from a cold start. */
#include "samples.h"

static const float MARGIN = 0.1F;

typedef struct shape_pair {
    phy_shape a, b;
    phy_pose pose_a, pose_b;
    phy_contact_hint hint;
} shape_pair;

static phyi_proximity nearest_of(const shape_pair *pair) {
    phyi_proximity nearest;
    phyi_shape_distance(&pair->a, pair->pose_a, &pair->b, pair->pose_b, INFINITY, &nearest);
    return nearest;
}

static void set_separation(shape_pair *pair, float separation) {
    const phyi_proximity nearest = nearest_of(pair);
    pair->pose_b.position = phy_vec3_add_scaled(pair->pose_b.position, nearest.normal, separation - nearest.separation);
}

static shape_pair sample_pair(int kinds, float size_a, float size_b) {
    shape_pair pair = {.a = sample_convex(kinds % CONVEX_KINDS, size_a)};
    pair.b = sample_convex(kinds / CONVEX_KINDS % CONVEX_KINDS, size_b);
    pair.pose_a.rotation = sample_rotation();
    pair.pose_b.rotation = sample_rotation();
    pair.pose_b.position = sample_point(fmaxf(size_a, size_b));
    set_separation(&pair, 0);
    return pair;
}

static void release(const shape_pair *pair) {
    phy_mesh_release(pair->a.mesh);
    phy_mesh_release(pair->b.mesh);
}

static uint32_t collide_again(shape_pair *pair, phy_manifold *manifold) {
    return phyi_geometry_services.collide_again(&pair->a, &pair->pose_a, &pair->b, &pair->pose_b, MARGIN, &pair->hint,
                                                manifold, 1);
}

static float least_separation(const phy_manifold *manifold) {
    float least = INFINITY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        least = fminf(least, manifold->points[i].separation);
    }
    return least;
}

/* How far b lies beyond a along a direction. */
static double separation_along(const shape_pair *pair, phy_vec3 normal) {
    return -support_distance(&pair->b, pair->pose_b, phy_vec3_negate(normal)) -
           support_distance(&pair->a, pair->pose_a, normal);
}

static void warm_started_gjk_keeps_the_true_distance_of_shapes_that_roll_over_each_other(void **state) {
    (void)state;
    sample_seed(1);
    for (int i = 0; i < 6 * CONVEX_KINDS * CONVEX_KINDS; i++) {
        const int round = i / (CONVEX_KINDS * CONVEX_KINDS);
        shape_pair pair = sample_pair(i, round % 3 == 1 ? 20 : 1, round % 3 == 2 ? 20 : 1);
        const phy_quat turn = phy_quat_from_rotation_vector(sample_point(round < 3 ? 0.002F : 0.05F));
        for (int step = 0; step < 40; step++) {
            pair.pose_b.rotation = phy_quat_normalize(phy_quat_multiply(turn, pair.pose_b.rotation));
            set_separation(&pair, step % 16 == 15 ? 2 * MARGIN : sample_between(-0.002F, 0.002F));
            const float truth = nearest_of(&pair).separation;
            phy_manifold manifold;
            assert_int_equal(collide_again(&pair, &manifold), truth <= MARGIN);
            if (truth <= MARGIN) {
                /* The warm-started normal separates the shapes, and in a shallow overlap its depth is near the
                 * minimum. */
                assert_near(least_separation(&manifold), separation_along(&pair, manifold.normal), 3e-4);
                assert_near(least_separation(&manifold), truth, 3e-4 + fmaxf(-truth, 0));
            }
        }
        release(&pair);
    }
}

static void a_hint_from_a_far_pose_still_gives_the_true_distance(void **state) {
    (void)state;
    sample_seed(2);
    for (int i = 0; i < 10 * CONVEX_KINDS * CONVEX_KINDS; i++) {
        shape_pair pair = sample_pair(i, 1, 1);
        phy_manifold manifold;
        collide_again(&pair, &manifold);
        pair.pose_b.rotation = sample_rotation();
        pair.pose_b.position = sample_point(1);
        set_separation(&pair, sample_between(-0.001F, 0.05F));
        assert_int_equal(collide_again(&pair, &manifold), 1);
        assert_near(least_separation(&manifold), nearest_of(&pair).separation, 3e-4);
        release(&pair);
    }
}

static void a_capsule_over_a_face_has_a_point_under_each_end_that_is_near(void **state) {
    (void)state;
    sample_seed(3);
    for (int i = 0; i < 200; i++) {
        const float tilt = sample_between(-0.2F, 0.2F), radius = sample_between(0.1F, 0.5F);
        const float rise = 2 * fabsf(sinf(tilt)); /* of the higher end, for a half height of 1 */
        const phy_pose slab = {sample_point(3), sample_rotation()};
        const phy_pose lying = {{0.5F, 1 + radius + rise / 2, -0.5F},
                                phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, PHY_PI / 2 + tilt)};
        shape_pair pair = {.a = phy_shape_box((phy_vec3){3, 1, 2}),
                           .b = phy_shape_capsule(radius, 1),
                           .pose_a = slab,
                           .pose_b = phy_pose_multiply(slab, lying)};
        if (i % 2 == 1) {
            pair = (shape_pair){.a = pair.b, .b = pair.a, .pose_a = pair.pose_b, .pose_b = pair.pose_a};
        }
        phy_manifold manifold;
        assert_int_equal(collide_again(&pair, &manifold), 1);
        assert_int_equal(manifold.point_count, rise <= MARGIN ? 2 : 1);
        assert_near(phy_quat_unrotate(slab.rotation, manifold.normal).y, i % 2 == 1 ? -1 : 1, 1e-5);
        for (uint32_t k = 0; k < manifold.point_count; k++) {
            const phy_manifold_point point = manifold.points[k];
            assert_near(fminf(fabsf(point.separation), fabsf(point.separation - rise)), 0, 1e-5);
            assert_near(phy_pose_untransform(slab, point.position).y, 1 + point.separation / 2, 1e-5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warm_started_gjk_keeps_the_true_distance_of_shapes_that_roll_over_each_other),
        cmocka_unit_test(a_hint_from_a_far_pose_still_gives_the_true_distance),
        cmocka_unit_test(a_capsule_over_a_face_has_a_point_under_each_end_that_is_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
