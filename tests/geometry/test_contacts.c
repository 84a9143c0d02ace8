/* Contact manifolds: that their points lie on both surfaces, keep their feature ids, and have no ghost collisions on
 * meshes. */
#include "samples.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif

static const phy_vec3 UP = {0, 1, 0};
static const phy_vec3 DOWN = {0, -1, 0};
static const phy_pose HOME = {{0, 0, 0}, {0, 0, 0, 1}};

static soup triangles;

typedef struct contacts {
    phy_manifold manifolds[PHY_MAX_MANIFOLDS];
    uint32_t count;
} contacts;

static contacts collide(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin) {
    contacts found;
    found.count = phyi_geometry_services.collide(a, pose_a, b, pose_b, margin, found.manifolds, PHY_MAX_MANIFOLDS);
    return found;
}

/* The least separation among the manifolds whose normal is within `cosine` of a direction. */
static float nearest_along(const contacts *found, phy_vec3 direction, float cosine) {
    float least = INFINITY;
    for (uint32_t m = 0; m < found->count; m++) {
        const phy_manifold *manifold = &found->manifolds[m];
        for (uint32_t i = 0; i < manifold->point_count && phy_vec3_dot(manifold->normal, direction) >= cosine; i++) {
            least = fminf(least, manifold->points[i].separation);
        }
    }
    return least;
}

/* How far the contacts would push back on a body that moved by `motion`, beyond what they push already. */
static float resistance(const contacts *found, phy_vec3 motion) {
    float most = 0;
    for (uint32_t m = 0; m < found->count; m++) {
        const phy_manifold *manifold = &found->manifolds[m];
        for (uint32_t i = 0; i < manifold->point_count; i++) {
            most = fmaxf(most, -phy_vec3_dot(manifold->normal, motion) - fmaxf(manifold->points[i].separation, 0));
        }
    }
    return most;
}

static phy_pose standing(const phy_shape *shape, phy_quat rotation, float x, float clearance, float z) {
    const float below = (float)support_distance(shape, (phy_pose){{0, 0, 0}, rotation}, DOWN);
    return (phy_pose){{x, below + clearance, z}, rotation};
}

static void check_on_surface(const phy_shape *shape, phy_pose pose, phy_vec3 point, double tolerance) {
    assert_near(phy_vec3_distance(phyi_shape_closest_point(shape, pose, point), point), 0, tolerance);
}

static void every_point_of_a_manifold_joins_the_two_surfaces_and_one_is_the_nearest(void **state) {
    (void)state;
    sample_seed(1);
    for (int i = 0; i < 30 * ROUNDS * CONVEX_KINDS * CONVEX_KINDS; i++) {
        const phy_shape a = sample_convex(i % CONVEX_KINDS, 1);
        const phy_shape b = sample_convex(i / CONVEX_KINDS % CONVEX_KINDS, 1);
        const phy_pose pose_a = {{0, 0, 0}, sample_rotation()};
        phy_pose pose_b = {{0, 0, 0}, sample_rotation()};
        pose_b.position = sample_point(1);
        phyi_proximity nearest;
        phyi_shape_distance(&a, pose_a, &b, pose_b, INFINITY, &nearest);
        const float wanted = sample_between(-0.01F, 0.01F);
        pose_b.position = phy_vec3_add_scaled(pose_b.position, nearest.normal, wanted - nearest.separation);
        phyi_shape_distance(&a, pose_a, &b, pose_b, INFINITY, &nearest);
        const contacts found = collide(&a, pose_a, &b, pose_b, 0.1F);
        assert_int_equal(found.count, 1);
        assert_near(nearest_along(&found, nearest.normal, 0.9999F), nearest.separation, 3e-4);
        const phy_manifold *manifold = found.manifolds;
        for (uint32_t k = 0; k < manifold->point_count; k++) {
            const phy_manifold_point point = manifold->points[k];
            /* Edges that count as parallel may be a tenth of the inner radius apart sideways. */
            check_on_surface(&a, pose_a, phy_vec3_add_scaled(point.position, manifold->normal, -point.separation / 2),
                             0.01);
            check_on_surface(&b, pose_b, phy_vec3_add_scaled(point.position, manifold->normal, point.separation / 2),
                             0.08);
        }
        assert_int_equal(collide(&a, pose_a, &b, pose_b, 0).count, nearest.separation <= 0);
        phy_mesh_release(a.mesh);
        phy_mesh_release(b.mesh);
    }
}

/* Whether the points surround the vertical through `center`, each side by at least `inset`. */
static bool supports(const phy_manifold *manifold, phy_vec3 center, float inset) {
    for (int k = 0; k < 16; k++) {
        const phy_vec3 outward = {cosf((float)k * 0.3927F), 0, sinf((float)k * 0.3927F)};
        float reach = -INFINITY;
        for (uint32_t i = 0; i < manifold->point_count; i++) {
            reach = fmaxf(reach, phy_vec3_dot(phy_vec3_sub(manifold->points[i].position, center), outward));
        }
        if (reach < inset) {
            return false;
        }
    }
    return true;
}

static phy_shape flat_field(float cell) {
    static const float heights[81 * 81];
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HEIGHTFIELD);
    def.heights = heights;
    def.columns = def.rows = 81;
    def.column_spacing = def.row_spacing = cell;
    return phy_shape_mesh(phy_mesh_create(&def));
}

static bool has_feature(const phy_manifold *manifold, uint32_t feature) {
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (manifold->points[i].feature == feature) {
            return true;
        }
    }
    return false;
}

static void a_flat_base_stands_on_four_points_that_keep_their_feature_ids(void **state) {
    (void)state;
    sample_seed(2);
    phy_vec3 prism[80];
    for (int i = 0; i < 80; i++) {
        const float angle = (float)(i % 40) * 6.2831853F / 40;
        prism[i] = (phy_vec3){0.5F * cosf(angle), i < 40 ? -0.3F : 0.3F, 0.5F * sinf(angle)};
    }
    const phy_shape bodies[] = {phy_shape_box((phy_vec3){0.5F, 0.3F, 0.4F}), phy_shape_cylinder(0.5F, 0.3F),
                                phy_shape_mesh(phy_mesh_create_hull(prism, 80))};
    const phy_shape floors[] = {phy_shape_plane(), phy_shape_box((phy_vec3){50, 1, 50}), phy_shape_cylinder(9, 1),
                                flat_field(1), flat_field(0.1F)};
    for (int i = 0; i < 15 * 10; i++) {
        const phy_shape *floor = &floors[i % 5];
        const phy_pose floor_pose =
            phy_pose_at(0, floor->type == PHY_BOX || floor->type == PHY_CYLINDER ? -1.0F : 0, 0);
        const phy_quat yaw = phy_quat_from_axis_angle(UP, sample_between(0, 6));
        phy_pose pose = standing(&bodies[i % 3], yaw, sample_between(2, 4), i % 2 ? -1e-3F : 0, 3);
        const contacts before = collide(floor, floor_pose, &bodies[i % 3], pose, 0.02F);
        pose.position.x += 1e-4F;
        pose.rotation = phy_quat_multiply(phy_quat_from_rotation_vector(sample_point(1e-6F)), yaw);
        const contacts after = collide(floor, floor_pose, &bodies[i % 3], pose, 0.02F);
        assert_true(before.count == 1 && after.count == 1 && after.manifolds[0].point_count == 4);
        assert_near(phy_vec3_distance(after.manifolds[0].normal, UP), 0, 1e-5);
        assert_true(supports(after.manifolds, pose.position, 0.25F));
        for (int k = 0; k < 4 && (floor->type != PHY_MESH || i % 3 == 0); k++) {
            assert_true(has_feature(before.manifolds, after.manifolds[0].points[k].feature));
        }
    }
    phy_mesh_release(bodies[2].mesh);
    phy_mesh_release(floors[3].mesh);
    phy_mesh_release(floors[4].mesh);
}

static void parallel_round_shapes_touch_at_both_ends(void **state) {
    (void)state;
    const phy_shape shapes[] = {phy_shape_capsule(0.25F, 1), phy_shape_cylinder(0.25F, 1),
                                phy_shape_box((phy_vec3){0.25F, 1, 0.25F})};
    for (int i = 0; i < 8; i++) {
        const contacts found = collide(&shapes[i % 3], HOME, &shapes[i / 3], phy_pose_at(0.499F, 0.5F, 0), 0.01F);
        const phy_manifold *manifold = found.manifolds;
        assert_true(found.count == 1 && manifold->point_count == 2);
        assert_near(manifold->normal.x, 1, 1e-5);
        assert_near(fabsf(manifold->points[0].position.y - manifold->points[1].position.y), 1.5, 1e-3);
    }
}

/* Unwelded, wound both ways, with T-junctions, slivers, doubled triangles and triangles of no area. */
static phy_shape untidy_floor(void) {
    for (int strip = 0; strip < 8; strip++) {
        const int pieces = 1 + strip * 5 % 13;
        const float z = (float)strip;
        for (int k = 0; k < pieces; k++) {
            const float length = 8.0F / (float)pieces;
            soup_add_quad(&triangles, (phy_vec3){(float)k * length, 0, z}, (phy_vec3){length, 0, 0},
                          (phy_vec3){0, 0, 0.9999F});
        }
        soup_add_quad(&triangles, (phy_vec3){0, 0, z + 0.9999F}, (phy_vec3){8, 0, 0}, (phy_vec3){0, 0, 0.0001F});
        soup_add_triangle(&triangles, (phy_vec3){0, 0, z}, (phy_vec3){4, 1e-7F, z}, (phy_vec3){8, 0, z});
        soup_add_triangle(&triangles, (phy_vec3){z, 0, 0}, (phy_vec3){z, 0, 8}, (phy_vec3){z, 0, 8});
    }
    soup_add_quad(&triangles, (phy_vec3){3, 0, 3}, (phy_vec3){1, 0, 0}, (phy_vec3){0, 0, 1});
    return soup_finish(&triangles);
}

/* Closed blocks side by side, whose inner walls come up to the surface. */
static phy_shape floor_of_blocks(void) {
    for (int x = 0; x < 8; x++) {
        for (int z = 0; z < 8; z++) {
            soup_add_box(&triangles, (phy_vec3){(float)x, -0.5F, (float)z}, (phy_vec3){(float)x + 1, 0, (float)z + 1});
        }
    }
    return soup_finish(&triangles);
}

static void nothing_resists_sliding_over_the_internal_edges_of_a_flat_floor(void **state) {
    (void)state;
    sample_seed(3);
    const phy_shape floors[] = {flat_field(1), flat_field(0.1F), untidy_floor(), floor_of_blocks(), flat_field(20)};
    for (int i = 0; i < 50 * ROUNDS * 5 * CONVEX_KINDS; i++) {
        const float size = i % 7 == 0 ? 0.1F : 1;
        const phy_shape body = sample_convex(i % CONVEX_KINDS, size);
        const float clearances[] = {0, -1e-3F, -5e-3F, 1e-4F, 0.02F};
        const float clearance = size * clearances[sample_below(5)];
        const float x = sample_below(3) == 0 ? 4 : sample_between(2, 6);
        const float z = sample_below(3) == 0 ? 4 : sample_between(2, 6);
        const phy_pose floor_pose = {{0, 0, 0}, sample_rotation()};
        const phy_pose pose = phy_pose_multiply(floor_pose, standing(&body, sample_rotation(), x, clearance, z));
        const contacts found = collide(&floors[i / CONVEX_KINDS % 5], floor_pose, &body, pose, 0.15F);
        const float angle = sample_between(0, 6.3F);
        const phy_vec3 step =
            phy_quat_rotate(floor_pose.rotation, (phy_vec3){cosf(angle) * 8 / 60, 0, sinf(angle) * 8 / 60});
        assert_near(resistance(&found, step) * 60, 0, 0.002); /* m/s, at 8 m/s */
        assert_near(nearest_along(&found, phy_quat_rotate(floor_pose.rotation, UP), 0.99999F), clearance, 3e-4);
        phy_mesh_release(body.mesh);
    }
    for (size_t i = 0; i < 5; i++) {
        phy_mesh_release(floors[i].mesh);
    }
}

static void a_mesh_of_a_box_holds_a_body_off_as_the_box_does(void **state) {
    (void)state;
    sample_seed(4);
    const phy_vec3 half = {1, 0.6F, 0.8F};
    const phy_shape solid = phy_shape_box(half);
    soup_add_box(&triangles, phy_vec3_negate(half), half);
    const phy_shape shell = soup_finish(&triangles);
    for (int i = 0; i < 300 * ROUNDS * CONVEX_KINDS; i++) {
        const phy_shape body = sample_convex(i % CONVEX_KINDS, i % 5 ? 0.7F : 3);
        phy_pose pose = {phy_vec3_scale(sample_direction(), 4), {0, 0, 0, 1}};
        pose.rotation = sample_rotation();
        phyi_proximity nearest;
        phyi_shape_distance(&solid, HOME, &body, pose, INFINITY, &nearest);
        pose.position =
            phy_vec3_add_scaled(pose.position, nearest.normal, sample_between(-0.005F, 0.005F) - nearest.separation);
        phyi_shape_distance(&solid, HOME, &body, pose, INFINITY, &nearest);
        const contacts found = collide(&shell, HOME, &body, pose, 0.05F);
        assert_near(nearest_along(&found, nearest.normal, 0), nearest.separation, 3e-3);
        assert_true(nearest_along(&found, UP, -2) > nearest.separation - 5e-3F);
        assert_near(resistance(&found, phy_vec3_scale(nearest.normal, 0.05F)), 0, 1e-4);
        phy_mesh_release(body.mesh);
    }
    phy_mesh_release(shell.mesh);
}

static void a_sunken_box_slides_off_a_cliff_and_is_stopped_by_a_kerb(void **state) {
    (void)state;
    sample_seed(5);
    soup_add_box(&triangles, (phy_vec3){-4, -2, -4}, (phy_vec3){0, 0, 4});
    for (int k = 0; k < 16; k++) {
        soup_add_box(&triangles, (phy_vec3){-4, 0, (float)k / 2 - 4}, (phy_vec3){-3, 0.05F, (float)k / 2 - 3.5F});
    }
    const phy_shape level = soup_finish(&triangles);
    const phy_shape box = phy_shape_box((phy_vec3){0.5F, 0.5F, 0.5F});
    for (int i = 0; i < 400 * ROUNDS; i++) {
        const phy_quat yaw = phy_quat_from_axis_angle(UP, i % 2 ? 0 : sample_between(-0.02F, 0.02F));
        const float z = sample_between(-3, 3);
        const float x = i % 4 ? sample_between(-0.7F, 0.3F) : sample_between(-0.502F, -0.498F);
        contacts found = collide(&level, HOME, &box, standing(&box, yaw, x, -1e-3F, z), 0.15F);
        assert_near(resistance(&found, (phy_vec3){0.13F, 0, 0}), 0, 1e-4);
        assert_near(nearest_along(&found, UP, 0.9999F), -1e-3, 1e-5);

        const float gap = sample_between(-0.01F, 0.02F);
        const float front = (float)support_distance(&box, (phy_pose){{0, 0, 0}, yaw}, (phy_vec3){-1, 0, 0});
        found = collide(&level, HOME, &box, standing(&box, yaw, front + gap - 3, -1e-3F, z), 0.15F);
        assert_near(nearest_along(&found, (phy_vec3){1, 0, 0}, 0.999F), gap, 1e-3);
        assert_near(nearest_along(&found, UP, 0.5F), -1e-3, 1e-5);
    }
    phy_mesh_release(level.mesh);
}

static void a_ramp_gives_speculative_contacts_and_a_groove_holds_from_both_sides(void **state) {
    (void)state;
    const float ramp[] = {0, 0, 1, 0, 0, 1};
    const float groove[] = {1, 0, 1, 1, 0, 1};
    const phy_shape slope = phy_shape_mesh(phy_mesh_create_heightfield(ramp, 3, 2, 3));
    const phy_shape valley = phy_shape_mesh(phy_mesh_create_heightfield(groove, 3, 2, 3));
    const phy_vec3 left_facing = phy_vec3_normalize((phy_vec3){-1, 3, 0});
    const phy_vec3 right_facing = phy_vec3_normalize((phy_vec3){1, 3, 0});
    const phy_shape bodies[] = {phy_shape_sphere(0.1F), phy_shape_box((phy_vec3){0.1F, 0.1F, 0.1F})};
    for (size_t i = 0; i < 2; i++) {
        const phy_pose before = phy_pose_at(2.85F, 0.1F, 1.4F);
        const contacts found = collide(&slope, HOME, &bodies[i], before, 0.15F);
        assert_near(nearest_along(&found, left_facing, 0.9999F),
                    -support_distance(&bodies[i], before, phy_vec3_negate(left_facing)) - 3 * left_facing.x, 1e-5);
    }
    const phy_pose on_edge = standing(&bodies[1], phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, 0.7854F), 3, 0, 1.5F);
    const contacts found = collide(&valley, HOME, &bodies[1], on_edge, 0.01F);
    assert_near(nearest_along(&found, left_facing, 0.9999F), 0, 1e-5);
    assert_near(nearest_along(&found, right_facing, 0.9999F), 0, 1e-5);
    phy_mesh_release(slope.mesh);
    phy_mesh_release(valley.mesh);
}

static void rough_ground_is_never_nearer_or_much_deeper_than_its_contacts_say(void **state) {
    (void)state;
    sample_seed(6);
    float heights[20 * 20];
    for (size_t i = 0; i < sizeof heights / sizeof *heights; i++) {
        heights[i] = sample_between(-0.15F, 0.15F);
    }
    const phy_shape ground = phy_shape_mesh(phy_mesh_create_heightfield(heights, 20, 20, 0.5F));
    for (int i = 0; i < 200 * ROUNDS * CONVEX_KINDS; i++) {
        const phy_shape body = sample_convex(i % CONVEX_KINDS, 1);
        phy_pose pose = {phy_vec3_add(sample_point(2), (phy_vec3){5, 5, 5}), {0, 0, 0, 1}};
        pose.rotation = sample_rotation();
        phyi_cast_hit hit;
        assert_true(phyi_shape_sweep(&ground, HOME, &body, pose, DOWN, 10, &hit));
        pose.position.y -= hit.distance + sample_between(-0.005F, 0.005F);
        phyi_proximity nearest;
        phyi_shape_distance(&ground, HOME, &body, pose, 1, &nearest);
        const contacts found = collide(&ground, HOME, &body, pose, 0.1F);
        assert_near(nearest_along(&found, UP, 0), nearest.separation, 2e-3);
        assert_near(resistance(&found, UP), 0, 0);
        phy_mesh_release(body.mesh);
    }
    phy_mesh_release(ground.mesh);
}

static void a_sunken_or_buried_body_is_pushed_up_out_of_a_heightfield(void **state) {
    (void)state;
    const phy_shape ground = flat_field(0.1F);
    const phy_shape post = phy_shape_box((phy_vec3){0.08F, 0.5F, 0.08F});
    for (int i = 0; i < 20; i++) {
        const float depth = 0.1F * (float)i + 0.05F;
        const contacts found = collide(&post, phy_pose_at(3.03F, 0.5F - depth, 3.01F), &ground, HOME, 0.02F);
        assert_int_equal(found.count, 1);
        assert_near(nearest_along(&found, DOWN, 0.9999F), -depth, 1e-5);
    }
    phy_mesh_release(ground.mesh);
}

static void each_material_and_each_level_gets_its_own_manifold(void **state) {
    (void)state;
    const float heights[6] = {0};
    phy_material materials[2] = {phy_material_default(), phy_material_default()};
    materials[1].surface = 7;
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HEIGHTFIELD);
    def.heights = heights;
    def.columns = 3;
    def.rows = 2;
    def.materials = materials;
    def.material_count = 2;
    def.triangle_materials = (const uint16_t[]){0, 0, 1, 1};
    const phy_shape halves = phy_shape_mesh(phy_mesh_create(&def));
    const phy_shape box = phy_shape_box((phy_vec3){0.25F, 0.25F, 0.25F});
    contacts found = collide(&halves, HOME, &box, phy_pose_at(1, 0.25F, 0.5F), 0.02F);
    assert_int_equal(found.count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(found.manifolds[i].material->surface, found.manifolds[i].points[0].triangle >= 2 ? 7 : 0);
    }

    soup_add_quad(&triangles, (phy_vec3){0.1F, 0, -1}, (phy_vec3){-1, 0, 0}, (phy_vec3){0, 0, 2});
    soup_add_quad(&triangles, (phy_vec3){0.1F, -0.01F, -1}, (phy_vec3){1, 0, 0}, (phy_vec3){0, 0, 2});
    const phy_shape stairs = soup_finish(&triangles);
    found = collide(&stairs, HOME, &box, phy_pose_at(0, 0.25F, 0), 0.1F);
    assert_int_equal(found.count, 2);
    const phy_manifold *touching = &found.manifolds[found.manifolds[0].points[0].separation > 0.005F];
    assert_true(supports(touching, phy_vec3_zero(), 0.09F));
    phy_mesh_release(halves.mesh);
    phy_mesh_release(stairs.mesh);
}

static void a_table_of_hulls_stands_on_the_outer_corners_of_its_legs(void **state) {
    (void)state;
    phy_vec3 points[40];
    for (size_t leg = 0; leg < 4; leg++) {
        box_corners((phy_vec3){leg & 1U ? 1.0F : -1.0F, 0.05F, leg & 2U ? 1.0F : -1.0F},
                    (phy_vec3){0.05F, 0.05F, 0.05F}, points + 8 * leg);
    }
    box_corners((phy_vec3){0, 0.15F, 0}, (phy_vec3){2, 0.05F, 2}, points + 32);
    const phy_shape table = phy_shape_mesh(phy_mesh_create_hull_set(points, (const uint32_t[]){8, 8, 8, 8, 8}, 5));
    const phy_shape plane = phy_shape_plane();
    contacts found;
    assert_int_equal(phyi_collide(&table, HOME, &plane, HOME, 0.2F, found.manifolds, 1), 1);
    assert_true(supports(found.manifolds, phy_vec3_zero(), 1.04F));
    assert_near(found.manifolds[0].points[0].separation, 0, 1e-6);
    phy_mesh_release(table.mesh);
}

static void a_rounded_box_keeps_six_faces_for_contacts(void **state) {
    (void)state;
    sample_seed(5);
    for (int round = 0; round < 50; round++) {
        phy_vec3 corners[8];
        box_corners(phy_vec3_zero(), (phy_vec3){0.5F, 0.3F, 0.4F}, corners);
        for (int i = 0; i < 8; i++) {
            corners[i] = phy_vec3_add(corners[i], sample_point(1e-4F));
        }
        phy_mesh *mesh = phy_mesh_create_hull(corners, 8);
        uint32_t count = 0;
        const phy_hull *hull = phyi_geometry_services.mesh_hulls(mesh, &count);
        assert_true(hull->face_count > 6);
        for (uint32_t f = 0; f < hull->face_count; f++) {
            const phy_hull_face *face = &hull->contact_faces[f];
            const uint32_t *outline = hull->contact_corners + face->first_corner;
            assert_int_equal(face->corner_count, 4);
            const vec area = vec_area(vec_from(hull->vertices[outline[0]]), vec_from(hull->vertices[outline[1]]),
                                      vec_from(hull->vertices[outline[2]]));
            assert_near(vec_dot(vec_unit(area), vec_from(hull->faces[f].normal)), 1, 1e-5);
        }
        phy_mesh_release(mesh);
    }
}

static void thin_discs_in_a_plane_overlap_along_their_line_of_centres(void **state) {
    (void)state;
    sample_seed(6);
    const phy_shape disc = phy_shape_cylinder(0.5F, 0.02F);
    const phy_quat facing = phy_quat_between((phy_vec3){0, 1, 0}, (phy_vec3){0, 0, 1});
    for (int round = 0; round < 50; round++) {
        const float angle = sample_between(-3, 3), apart = sample_between(0.3F, 0.95F);
        const phy_vec3 line = {cosf(angle), sinf(angle), 0};
        phy_manifold found;
        assert_int_equal(phyi_geometry_services.collide_in_plane(&disc, (phy_pose){{0, 0, 0}, facing}, &disc,
                                                                 (phy_pose){phy_vec3_scale(line, apart), facing}, 0,
                                                                 &found, 1),
                         1);
        assert_near(phy_vec3_distance(found.normal, line), 0, 0.01);
        assert_near(found.points[0].separation, apart - 1, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_point_of_a_manifold_joins_the_two_surfaces_and_one_is_the_nearest),
        cmocka_unit_test(a_flat_base_stands_on_four_points_that_keep_their_feature_ids),
        cmocka_unit_test(parallel_round_shapes_touch_at_both_ends),
        cmocka_unit_test(nothing_resists_sliding_over_the_internal_edges_of_a_flat_floor),
        cmocka_unit_test(a_mesh_of_a_box_holds_a_body_off_as_the_box_does),
        cmocka_unit_test(a_sunken_box_slides_off_a_cliff_and_is_stopped_by_a_kerb),
        cmocka_unit_test(a_ramp_gives_speculative_contacts_and_a_groove_holds_from_both_sides),
        cmocka_unit_test(rough_ground_is_never_nearer_or_much_deeper_than_its_contacts_say),
        cmocka_unit_test(a_sunken_or_buried_body_is_pushed_up_out_of_a_heightfield),
        cmocka_unit_test(each_material_and_each_level_gets_its_own_manifold),
        cmocka_unit_test(a_table_of_hulls_stands_on_the_outer_corners_of_its_legs),
        cmocka_unit_test(a_rounded_box_keeps_six_faces_for_contacts),
        cmocka_unit_test(thin_discs_in_a_plane_overlap_along_their_line_of_centres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
