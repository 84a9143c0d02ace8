/* Distance, ray casts, shape casts and bounds on single shapes, against support functions and brute force. */
#include "samples.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif

static soup triangles;

static phy_pose sample_pose(float reach) {
    const phy_vec3 position = sample_point(reach);
    return (phy_pose){position, sample_rotation()};
}

static phy_pose moved(phy_pose pose, phy_vec3 direction, float distance) {
    return (phy_pose){phy_vec3_add_scaled(pose.position, direction, distance), pose.rotation};
}

static float separation_of(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b) {
    phyi_proximity nearest;
    assert_true(phyi_shape_distance(a, pose_a, b, pose_b, INFINITY, &nearest));
    return nearest.separation;
}

static double separation_along(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b,
                               phy_vec3 normal) {
    return -support_distance(b, pose_b, phy_vec3_negate(normal)) - support_distance(a, pose_a, normal);
}

static float distance_to(const phy_shape *shape, phy_pose pose, phy_vec3 point) {
    return phy_vec3_distance(phyi_shape_closest_point(shape, pose, point), point);
}

/* A pair of points gives an upper bound on the distance, and a separating axis a lower one. If they agree, the
 * distance is proved. */
static void check_proximity(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b,
                            double tolerance) {
    phyi_proximity nearest;
    assert_true(phyi_shape_distance(a, pose_a, b, pose_b, INFINITY, &nearest));
    assert_near(phy_vec3_length(nearest.normal), 1, 1e-6);
    assert_near(nearest.separation, separation_along(a, pose_a, b, pose_b, nearest.normal), tolerance);
    /* Between round sides the distance barely depends on the direction, so the points are known less well. */
    const double slack = tolerance + fabsf(nearest.separation) * (nearest.separation < 0 ? 1e-2 : 1e-3);
    assert_near(distance_to(a, pose_a, nearest.point_a), 0, slack);
    assert_near(distance_to(b, pose_b, nearest.point_b), 0, slack);
    for (int i = 0; nearest.separation < 0 && i < 20; i++) {
        const phy_vec3 other = phy_vec3_normalize(phy_vec3_add(nearest.normal, sample_point(i % 2 ? 0.1F : 10)));
        assert_true(separation_along(a, pose_a, b, pose_b, other) <= nearest.separation + tolerance);
    }
    assert_true(fabsf(nearest.separation) < tolerance ||
                phyi_shape_overlap(a, pose_a, b, pose_b) == (nearest.separation < 0));
}

static void distance_and_depth_are_exact_for_every_pair_from_1_cm_to_100_m(void **state) {
    (void)state;
    sample_seed(1);
    const float sizes[] = {0.01F, 1, 1, 100};
    for (int i = 0; i < 30 * ROUNDS * CONVEX_KINDS * CONVEX_KINDS; i++) {
        const float size_a = sizes[sample_below(4)];
        const float size_b = sizes[sample_below(4)];
        const float large = fmaxf(size_a, size_b);
        const phy_shape a = sample_convex(i % CONVEX_KINDS, size_a);
        const phy_shape b = sample_convex(i / CONVEX_KINDS % CONVEX_KINDS, size_b);
        const phy_pose pose_a = sample_pose(0);
        phy_pose pose_b = sample_pose(i % 11 == 0 ? 0 : large);
        check_proximity(&a, pose_a, &b, pose_b, 5e-6 * large);
        phyi_proximity nearest;
        phyi_shape_distance(&a, pose_a, &b, pose_b, INFINITY, &nearest);
        const float graze = sample_between(-1e-3F, 1e-3F) * fminf(size_a, size_b) * (float)sample_below(2);
        pose_b = moved(pose_b, nearest.normal, graze - nearest.separation);
        check_proximity(&a, pose_a, &b, pose_b, 5e-6 * large);
        phy_mesh_release(a.mesh);
        phy_mesh_release(b.mesh);
    }
}

static void small_shapes_5_km_out_keep_their_distance(void **state) {
    (void)state;
    sample_seed(2);
    for (int i = 0; i < CONVEX_KINDS * CONVEX_KINDS; i++) {
        const phy_shape a = sample_convex(i % CONVEX_KINDS, 0.01F);
        const phy_shape b = sample_convex(i / CONVEX_KINDS, 0.01F);
        const phy_pose pose_a = sample_pose(0);
        const phy_pose pose_b = {{1.0F / 128, 1.0F / 256, 0}, sample_rotation()}; /* exact when 5000 is added */
        const phy_vec3 away = {1, 1, -1};
        assert_near(separation_of(&a, moved(pose_a, away, 5000), &b, moved(pose_b, away, 5000)),
                    separation_of(&a, pose_a, &b, pose_b), 1e-8);
        phy_mesh_release(a.mesh);
        phy_mesh_release(b.mesh);
    }
}

static void a_ray_hits_where_the_shape_first_contains_it(void **state) {
    (void)state;
    sample_seed(3);
    int hits = 0;
    for (int i = 0; i < 200 * ROUNDS * CONVEX_KINDS; i++) {
        const phy_shape shape = sample_convex(i % CONVEX_KINDS, 1);
        const phy_pose pose = sample_pose(0.2F);
        const phy_vec3 aim = sample_point(0.5F);
        const phy_vec3 direction = i % 5 == 0 ? (phy_vec3){0, -1, 0} : sample_direction();
        const phy_vec3 origin = phy_vec3_add_scaled(aim, direction, sample_between(-3, 0));
        phyi_cast_hit hit = {.distance = 6};
        const bool found = phyi_shape_ray(&shape, pose, origin, direction, INFINITY, &hit);
        const bool starts_inside = phyi_shape_contains(&shape, pose, origin);
        assert_false(found && starts_inside);
        for (int k = 0; k < 50 && !starts_inside; k++) {
            assert_false(phyi_shape_contains(&shape, pose,
                                             phy_vec3_add_scaled(origin, direction, hit.distance * (float)k / 50)));
        }
        if (found) {
            hits++;
            assert_near(distance_to(&shape, pose, hit.point), 0, 2e-6);
            assert_near(phy_vec3_dot(hit.point, hit.normal), support_distance(&shape, pose, hit.normal), 2e-6);
            assert_false(phyi_shape_ray(&shape, pose, origin, direction, hit.distance * 0.99F, &hit));
        }
        phy_mesh_release(shape.mesh);
    }
    assert_true(hits > 300);
}

static void a_sweep_stops_at_the_first_touch(void **state) {
    (void)state;
    sample_seed(4);
    int hits = 0;
    for (int i = 0; i < 15 * ROUNDS * CONVEX_KINDS * CONVEX_KINDS; i++) {
        const phy_shape target = sample_convex(i % CONVEX_KINDS, 1);
        const phy_shape moving = sample_convex(i / CONVEX_KINDS % CONVEX_KINDS, i % 7 == 0 ? 0.01F : 1);
        const phy_pose pose = sample_pose(0);
        const phy_vec3 direction = sample_direction();
        const phy_pose start = moved(sample_pose(0.8F), direction, -2);
        phyi_cast_hit hit = {.distance = 5};
        const bool found = phyi_shape_sweep(&target, pose, &moving, start, direction, INFINITY, &hit);
        if (separation_of(&target, pose, &moving, start) < 0) {
            assert_true(found && hit.distance == 0);
        } else if (found) {
            hits++;
            const phy_pose end = moved(start, direction, hit.distance);
            assert_near(separation_along(&target, pose, &moving, end, hit.normal), 0, 5e-6);
            assert_near(distance_to(&target, pose, hit.point) + distance_to(&moving, end, hit.point), 0, 2e-4);
        }
        for (int k = 0; k < 20 && hit.distance > 0; k++) {
            assert_false(
                phyi_shape_overlap(&target, pose, &moving, moved(start, direction, hit.distance * (float)k / 20)));
        }
        phy_mesh_release(target.mesh);
        phy_mesh_release(moving.mesh);
    }
    assert_true(hits > 200);
}

static void a_shape_that_rests_on_a_floor_sweeps_along_and_away_but_not_into_it(void **state) {
    (void)state;
    const float heights[] = {1, 1, 1, 1, 1, 1};
    const phy_shape floors[] = {phy_shape_box((phy_vec3){50, 1, 50}),
                                phy_shape_mesh(phy_mesh_create_heightfield(heights, 3, 2, 5))};
    const phy_shape shapes[] = {phy_shape_sphere(0.5F), phy_shape_box((phy_vec3){1, 0.5F, 1}),
                                phy_shape_cylinder(1, 0.5F)};
    const phy_pose below = phy_pose_at(0, -1, 0);
    const phy_pose start = phy_pose_at(3, 0.5F, 1);
    for (size_t i = 0; i < 6; i++) {
        const phy_shape *floor = &floors[i / 3];
        phyi_cast_hit hit;
        assert_false(phyi_shape_sweep(floor, below, &shapes[i % 3], start, (phy_vec3){1, 0, 0}, 10, &hit));
        assert_false(phyi_shape_sweep(floor, below, &shapes[i % 3], start, (phy_vec3){0, 1, 0}, 10, &hit));
        assert_true(phyi_shape_sweep(floor, below, &shapes[i % 3], start, (phy_vec3){0.6F, -0.8F, 0}, 10, &hit));
        assert_near(hit.distance, 0, 1e-6);
        assert_near(hit.normal.y, 1, 1e-6);
    }
    phy_mesh_release(floors[1].mesh);
}

static phy_shape rough_heightfield(void) {
    float heights[7 * 6];
    for (size_t i = 0; i < sizeof heights / sizeof *heights; i++) {
        heights[i] = sample_between(-0.5F, 0.5F);
    }
    return phy_shape_mesh(phy_mesh_create_heightfield(heights, 7, 6, 0.7F));
}

static phy_shape scattered_triangles(void) {
    for (int i = 0; i < 61; i++) {
        const phy_vec3 corner = phy_vec3_add(sample_point(2), (phy_vec3){2, 0, 2});
        const phy_vec3 second = phy_vec3_add(corner, sample_point(1));
        soup_add_triangle(&triangles, corner, second, i % 10 == 0 ? corner : phy_vec3_add(corner, sample_point(1)));
    }
    return soup_finish(&triangles);
}

typedef struct answers {
    phyi_cast_hit ray, sweep;
    float separation;
} answers;

static answers ask(const phy_shape *target, phy_pose pose, const phy_shape *moving, phy_pose start,
                   phy_vec3 direction) {
    answers found = {.ray.distance = 100, .sweep.distance = 100};
    phyi_proximity nearest = {.separation = 100};
    phyi_shape_ray(target, pose, start.position, direction, INFINITY, &found.ray);
    phyi_shape_sweep(target, pose, moving, start, direction, INFINITY, &found.sweep);
    phyi_shape_distance(moving, start, target, pose, INFINITY, &nearest);
    found.separation = nearest.separation;
    return found;
}

static void a_mesh_answers_as_the_nearest_of_its_triangles(void **state) {
    (void)state;
    sample_seed(5);
    for (int i = 0; i < 60 * ROUNDS; i++) {
        const phy_shape mesh = i % 2 ? rough_heightfield() : scattered_triangles();
        const phy_shape moving = sample_convex(i / 2 % CONVEX_KINDS, 0.5F);
        const phy_pose pose = sample_pose(3);
        const phy_pose start = phy_pose_multiply(pose, moved(sample_pose(1), (phy_vec3){1, 1, 1}, 1.8F));
        const phy_vec3 direction =
            phy_quat_rotate(pose.rotation, phy_vec3_normalize(phy_vec3_add(sample_point(0.7F), (phy_vec3){0, -1, 0})));
        answers best = {.ray.distance = 100, .sweep.distance = 100, .separation = 100};
        for (uint32_t t = 0; t < phy_mesh_definition(mesh.mesh).triangle_count; t++) {
            phy_vec3 corners[3];
            phy_mesh_triangle(mesh.mesh, t, corners);
            soup_add_triangle(&triangles, corners[0], corners[1], corners[2]);
            const phy_shape single = soup_finish(&triangles);
            const answers found = ask(&single, pose, &moving, start, direction);
            if (found.ray.distance < best.ray.distance) {
                best.ray = found.ray;
                best.ray.triangle = t;
            }
            best.sweep.distance = fminf(best.sweep.distance, found.sweep.distance);
            best.separation = fminf(best.separation, found.separation);
            phy_mesh_release(single.mesh);
        }
        const answers found = ask(&mesh, pose, &moving, start, direction);
        assert_near(found.ray.distance, best.ray.distance, 1e-5);
        assert_int_equal(found.ray.triangle, best.ray.triangle);
        assert_near(found.sweep.distance, best.sweep.distance, 1e-5);
        assert_near(found.separation, best.separation, 1e-5);
        phy_mesh_release(mesh.mesh);
        phy_mesh_release(moving.mesh);
    }
}

static void no_ray_slips_through_the_edges_and_corners_of_a_grid(void **state) {
    (void)state;
    sample_seed(6);
    const phy_shape field = rough_heightfield();
    for (int column = 0; column <= 12; column++) {
        for (int row = 0; row <= 10; row++) {
            const phy_vec3 origin = {(float)column / 2 * 0.7F, 5, (float)row / 2 * 0.7F};
            phyi_cast_hit hit;
            assert_true(phyi_shape_ray(&field, phy_pose_identity(), origin, (phy_vec3){0, -1, 0}, 10, &hit));
        }
    }
    phy_mesh_release(field.mesh);
}

static void a_heightfield_is_solid_below_and_triangles_are_hollow(void **state) {
    (void)state;
    const float heights[] = {0, 0, 0, 1}; /* the raised corner is in the second triangle alone */
    const phy_shape field = phy_shape_mesh(phy_mesh_create_heightfield(heights, 2, 2, 2));
    const phy_shape ball = phy_shape_sphere(0.1F);
    const phy_pose home = phy_pose_identity();
    const phy_vec3 up = {0, 1, 0};
    phyi_cast_hit hit;
    assert_true(phyi_shape_contains(&field, home, (phy_vec3){1.5F, 0.49F, 1.5F}));
    assert_false(phyi_shape_contains(&field, home, (phy_vec3){1.5F, 0.51F, 1.5F}));
    assert_false(phyi_shape_contains(&field, home, (phy_vec3){0.9F, 0.01F, 0.9F}));
    assert_false(phyi_shape_contains(&field, home, (phy_vec3){2.1F, -1, 1}));
    assert_true(phyi_shape_overlap(&field, home, &ball, phy_pose_at(1, -500, 1)));
    assert_true(phyi_shape_bounds(&field, home).lower.y < -500);
    assert_false(phyi_shape_ray(&field, home, (phy_vec3){1, -1, 0.5F}, up, 10, &hit));
    assert_true(phyi_shape_sweep(&field, home, &ball, phy_pose_at(1, -5, 0.5F), up, 1, &hit) && hit.distance == 0);

    soup_add_box(&triangles, (phy_vec3){-1, -1, -1}, (phy_vec3){1, 1, 1});
    const phy_shape room = soup_finish(&triangles);
    assert_false(phyi_shape_contains(&room, home, phy_vec3_zero()));
    assert_false(phyi_shape_overlap(&room, home, &ball, home));
    assert_true(phyi_shape_ray(&room, home, phy_vec3_zero(), up, 10, &hit));
    assert_near(hit.normal.y, -1, 1e-6);
    phy_mesh_release(field.mesh);
    phy_mesh_release(room.mesh);
}

static void a_set_of_hulls_is_their_union(void **state) {
    (void)state;
    phy_vec3 points[16];
    box_corners((phy_vec3){-2, 0, 0}, (phy_vec3){1, 1, 1}, points);
    box_corners((phy_vec3){2, 0, 0}, (phy_vec3){1, 1, 1}, points + 8);
    const phy_shape pair = phy_shape_mesh(phy_mesh_create_hull_set(points, (const uint32_t[]){8, 8}, 2));
    const phy_shape plane = phy_shape_plane();
    const phy_pose home = phy_pose_identity();
    const phy_vec3 right = {1, 0, 0};
    phyi_cast_hit hit;
    assert_false(phyi_shape_contains(&pair, home, phy_vec3_zero()));
    assert_true(phyi_shape_ray(&pair, home, phy_vec3_zero(), right, 10, &hit));
    assert_near(hit.distance, 1, 1e-6);
    assert_false(phyi_shape_ray(&pair, home, (phy_vec3){-2, 0, 0}, right, 10, &hit));
    assert_true(phyi_shape_sweep(&pair, home, &pair, phy_pose_at(-10, 0, 0), right, 10, &hit));
    assert_near(hit.distance, 4, 1e-6);
    assert_near(separation_of(&pair, phy_pose_at(0, 3, 0), &plane, home), 2, 1e-6);
    phy_mesh_release(pair.mesh);
}

static void bounds_touch_a_convex_shape_on_every_side(void **state) {
    (void)state;
    sample_seed(7);
    for (int i = 0; i < 20 * CONVEX_KINDS; i++) {
        const phy_shape shape = sample_convex(i % CONVEX_KINDS, 1);
        const phy_pose pose = sample_pose(2);
        const phy_aabb box = phyi_shape_bounds(&shape, pose);
        const phy_vec3 axis = {i % 5 == 0 ? 1.0F : 0, i % 5 == 1 ? 1.0F : 0, i % 5 > 1 ? 1.0F : 0};
        assert_near(phy_vec3_dot(box.upper, axis), support_distance(&shape, pose, axis), 2e-6);
        assert_near(-phy_vec3_dot(box.lower, axis), support_distance(&shape, pose, phy_vec3_negate(axis)), 2e-6);
        phy_mesh_release(shape.mesh);
    }
    const phy_shape plane = phy_shape_plane();
    const phy_aabb ground = phyi_shape_bounds(&plane, phy_pose_at(0, 2, 0));
    assert_true(ground.upper.y == 2 && ground.lower.y < -1e9F && ground.upper.x > 1e9F && ground.lower.z < -1e9F);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distance_and_depth_are_exact_for_every_pair_from_1_cm_to_100_m),
        cmocka_unit_test(small_shapes_5_km_out_keep_their_distance),
        cmocka_unit_test(a_ray_hits_where_the_shape_first_contains_it),
        cmocka_unit_test(a_sweep_stops_at_the_first_touch),
        cmocka_unit_test(a_shape_that_rests_on_a_floor_sweeps_along_and_away_but_not_into_it),
        cmocka_unit_test(a_mesh_answers_as_the_nearest_of_its_triangles),
        cmocka_unit_test(no_ray_slips_through_the_edges_and_corners_of_a_grid),
        cmocka_unit_test(a_heightfield_is_solid_below_and_triangles_are_hollow),
        cmocka_unit_test(a_set_of_hulls_is_their_union),
        cmocka_unit_test(bounds_touch_a_convex_shape_on_every_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
