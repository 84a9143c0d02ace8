/* Polygons and chains as meshes: cutting, refusal and saving. */
#include "geometry/geometry.h"
#include "samples.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define POINTS(...) (const phy_vec2[]){__VA_ARGS__}, sizeof((const phy_vec2[]){__VA_ARGS__}) / sizeof(phy_vec2)

static float some_share(void) {
    return (float)sample_below(10000) / 10000;
}

/* By the parity of the edges that a ray along X crosses. */
static bool is_inside(const phy_vec2 *points, size_t count, phy_vec3 point) {
    bool inside = false;
    for (size_t i = 0; i < count; i++) {
        const phy_vec2 a = points[i], b = points[(i + 1) % count];
        inside ^= (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) * (b.x - a.x) / (b.y - a.y);
    }
    return inside;
}

static void expect_to_cover_its_outline(const phy_vec2 *points, size_t count) {
    phy_mesh *mesh = phy_mesh_create_polygon(points, count);
    if (!mesh) {
        fail_msg("%s", phy_last_error().message);
    }
    double area = 0, drawn = 0;
    for (size_t i = 0; i < count; i++) {
        const phy_vec2 a = points[i], b = points[(i + 1) % count];
        area += ((double)a.x * b.y - (double)a.y * b.x) / 2;
    }
    for (size_t i = 0; i < phy_mesh_definition(mesh).triangle_count; i++) {
        phy_vec3 corners[3];
        phy_mesh_triangle(mesh, i, corners);
        drawn += phy_vec3_cross(phy_vec3_sub(corners[1], corners[0]), phy_vec3_sub(corners[2], corners[0])).z / 2;
    }
    const phy_shape shape = phy_shape_mesh(mesh);
    assert_true(fabs(phyi_shape_mass(&shape, phy_pose_identity(), 1).mass / fabs(area) - 1) < 1e-5);
    assert_true(fabs(drawn / fabs(area) - 1) < 1e-5);
    const phy_aabb box = phy_mesh_bounds(mesh);
    assert_true(box.lower.z == 0 && box.upper.z == 0);
    for (int i = 0; i < 50; i++) {
        const phy_vec3 share = {some_share() + 3e-5f, some_share() + 7e-5f, 0};
        const phy_vec3 point = phy_vec3_add(box.lower, phy_vec3_multiply(phy_vec3_sub(box.upper, box.lower), share));
        assert_int_equal(phyi_shape_contains(&shape, phy_pose_identity(), point), is_inside(points, count, point));
    }
    phy_mesh_release(mesh);
}

static void the_pieces_of_a_star_cover_it_exactly_in_either_winding(void **state) {
    (void)state;
    for (int trial = 0; trial < 40; trial++) {
        phy_vec2 points[PHY_MAX_POLYGON_POINTS];
        const size_t count = trial == 0 ? PHY_MAX_POLYGON_POINTS : 3 + sample_below(30);
        const float size = powf(10, 4 * some_share() - 2), sense = trial % 2 ? 1 : -1;
        for (size_t i = 0; i < count; i++) {
            const float angle = sense * 2 * PHY_PI * (float)i / (float)count, radius = size * (0.2f + some_share());
            points[i] = (phy_vec2){radius * cosf(angle), radius * sinf(angle)};
        }
        expect_to_cover_its_outline(points, count);
    }
}

static void the_pieces_of_a_skyline_and_a_spiral_cover_them_exactly(void **state) {
    (void)state;
    phy_vec2 points[82];
    for (int trial = 0; trial < 20; trial++) { /* on a grid, so that many points are in line or repeat */
        for (int i = 0; i < 20; i++) {
            const float height = 1 + (float)sample_below(4);
            points[2 * i] = (phy_vec2){(float)i, height};
            points[2 * i + 1] = (phy_vec2){(float)i + 1, height};
        }
        points[40] = (phy_vec2){20, 0};
        points[41] = (phy_vec2){0, 0};
        expect_to_cover_its_outline(points, 42);
    }
    for (int i = 0; i <= 40; i++) {
        const float angle = 0.45f * (float)i, radius = 1 + 0.2f * angle;
        points[i] = (phy_vec2){radius * cosf(angle), radius * sinf(angle)};
        points[81 - i] = (phy_vec2){(radius - 0.5f) * cosf(angle), (radius - 0.5f) * sinf(angle)};
    }
    expect_to_cover_its_outline(points, 82);
}

static void expect_refused(const phy_mesh *mesh, phy_status status, const char *reason) {
    assert_null(mesh);
    assert_int_equal(phy_last_error().status, status);
    assert_non_null(strstr(phy_last_error().message, reason));
}

static void a_bad_outline_is_refused_by_name(void **state) {
    (void)state;
    const phy_status invalid = PHY_ERROR_INVALID;
    expect_refused(phy_mesh_create_polygon(POINTS({0, 0}, {1, 1}, {1, 0}, {0, 1})), invalid, "points 0 and 2 cross");
    expect_refused(phy_mesh_create_polygon(POINTS({0, 0}, {2, 0}, {2, 2}, {1, 0}, {0, 2})), invalid, "cross or touch");
    expect_refused(phy_mesh_create_polygon(POINTS({0, 0}, {1, 1}, {2, 2})), invalid, "no area");
    expect_refused(phy_mesh_create_polygon(POINTS({1, 1}, {1, 1}, {1, 1})), invalid, "no area");
    expect_refused(phy_mesh_create_polygon(POINTS({0, 0}, {1, 0}, {0.5f, 1e-9f})), invalid, "too thin");
    expect_refused(phy_mesh_create_polygon(POINTS({0, 0}, {1, NAN}, {0, 1})), invalid, "point 1");
    expect_refused(phy_mesh_create_polygon(NULL, PHY_MAX_POLYGON_POINTS + 1), PHY_ERROR_LIMIT, "256");
    expect_refused(phy_mesh_create_chain(POINTS({0, 0}, {1, 0}), true), invalid, "at least 3");
    expect_refused(phy_mesh_create_chain(POINTS({1, 1}, {1, 1}), false), invalid, "no length");
    expect_refused(phy_mesh_create_chain(NULL, 2, false), invalid, "points is NULL");
}

static void an_outline_is_saved_and_read_back_as_it_was_given(void **state) {
    (void)state;
    const phy_vec2 points[] = {{0, 0}, {0, 2}, {1, 1}, {2, 2}, {2, 0}};
    phy_mesh *const meshes[] = {phy_mesh_create_polygon(points, 5), phy_mesh_create_chain(points, 5, false),
                                phy_mesh_create_chain(points, 5, true)};
    for (size_t i = 0; i < 3; i++) {
        phy_buffer saved = {0};
        assert_int_equal(phy_mesh_save(meshes[i], &saved), PHY_OK);
        phy_mesh *loaded = phy_mesh_load(saved.data, saved.size, NULL);
        const phy_mesh_def def = phy_mesh_definition(loaded);
        assert_true(def.type == (i == 0 ? PHY_MESH_POLYGON : PHY_MESH_CHAIN) && def.closed == (i == 2));
        assert_true(def.point_count == 5 && def.triangle_count == 3 + i);
        assert_memory_equal(def.points, points, sizeof points);
        phy_mesh *again = phy_mesh_create(&def);
        assert_true(phyi_mesh_hash(again) == phyi_mesh_hash(meshes[i]));
        assert_true(phyi_mesh_hash(again) != phyi_mesh_hash(meshes[(i + 1) % 3]));
        phy_mesh_release(again);
        phy_mesh_release(loaded);
        phy_buffer_free(&saved);
    }
    for (size_t i = 0; i < 3; i++) {
        phy_mesh_release(meshes[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pieces_of_a_star_cover_it_exactly_in_either_winding),
        cmocka_unit_test(the_pieces_of_a_skyline_and_a_spiral_cover_them_exactly),
        cmocka_unit_test(a_bad_outline_is_refused_by_name),
        cmocka_unit_test(an_outline_is_saved_and_read_back_as_it_was_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
