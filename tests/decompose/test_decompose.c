#include <physics/decompose.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct model {
    phy_vec3 vertices[200];
    uint32_t indices[200];
    uint32_t count;
} model;

/* Unwelded, and with its two triangles wound against each other. */
static void add_quad(model *mesh, phy_vec3 a, phy_vec3 b, phy_vec3 c, phy_vec3 d) {
    const phy_vec3 corners[6] = {a, b, c, a, d, c};
    for (size_t i = 0; i < 6; i++, mesh->count++) {
        mesh->vertices[mesh->count] = corners[i];
        mesh->indices[mesh->count] = mesh->count;
    }
}

static phy_vec3 ring_corner(int corner, phy_vec3 half) {
    return (phy_vec3){corner % 4 < 2 ? half.x : -half.x, half.y, (corner + 1) % 4 < 2 ? half.z : -half.z};
}

/* Joins two level rectangles, each given by its half extents and height. */
static void add_band(model *mesh, phy_vec3 center, phy_vec3 from, phy_vec3 to) {
    for (int i = 0; i < 4; i++) {
        add_quad(mesh, phy_vec3_add(center, ring_corner(i, from)), phy_vec3_add(center, ring_corner(i + 1, from)),
                 phy_vec3_add(center, ring_corner(i + 1, to)), phy_vec3_add(center, ring_corner(i, to)));
    }
}

static void add_lid(model *mesh, phy_vec3 center, phy_vec3 half) {
    add_quad(mesh, phy_vec3_add(center, ring_corner(0, half)), phy_vec3_add(center, ring_corner(1, half)),
             phy_vec3_add(center, ring_corner(2, half)), phy_vec3_add(center, ring_corner(3, half)));
}

static phy_mesh *finish(const model *mesh) {
    return phy_mesh_create_triangles(mesh->vertices, mesh->count, mesh->indices, mesh->count / 3);
}

/* 2 m wide and 0.2 m thick, with an opening of 1.4 m. */
static phy_mesh *picture_frame(void) {
    const phy_vec3 profile[4] = {{1, 0.1F, 1}, {0.7F, 0.1F, 0.7F}, {0.7F, -0.1F, 0.7F}, {1, -0.1F, 1}};
    model mesh = {0};
    for (int i = 0; i < 4; i++) {
        add_band(&mesh, phy_vec3_zero(), profile[i], profile[(i + 1) % 4]);
    }
    return finish(&mesh);
}

static phy_mesh *frame_of_overlapping_bars(void) {
    model mesh = {0};
    for (int i = 0; i < 4; i++) {
        const float offset = i % 2 ? 0.85F : -0.85F;
        const phy_vec3 center = {i < 2 ? offset : 0, 0, i < 2 ? 0 : offset};
        const phy_vec3 top = {i < 2 ? 0.15F : 0.95F, 0.1F, i < 2 ? 1 : 0.15F};
        const phy_vec3 bottom = {top.x, -0.1F, top.z};
        add_band(&mesh, center, top, bottom);
        add_lid(&mesh, center, top);
        add_lid(&mesh, center, bottom);
    }
    return finish(&mesh);
}

/* A point is inside if, in some hull, it is behind every triangle. */
static bool contains(const phy_mesh *set, phy_vec3 point) {
    const phy_mesh_def def = phy_mesh_definition(set);
    size_t t = 0;
    uint32_t end = 0;
    for (size_t h = 0; h < def.hull_count; h++) {
        bool inside = true;
        for (end += def.hull_sizes[h]; t < def.triangle_count && def.indices[3 * t] < end; t++) {
            phy_vec3 c[3];
            phy_mesh_triangle(set, t, c);
            const phy_vec3 normal = phy_vec3_cross(phy_vec3_sub(c[1], c[0]), phy_vec3_sub(c[2], c[0]));
            inside = inside && phy_vec3_dot(normal, phy_vec3_sub(point, c[0])) <= 1e-6F;
        }
        if (inside) {
            return true;
        }
    }
    return false;
}

static void check_frame(const phy_mesh *set) {
    assert_non_null(set);
    assert_true(phy_mesh_definition(set).hull_count >= 4 && phy_mesh_definition(set).hull_count <= 8);
    for (int i = 0; i < 19 * 19; i++) {
        const int column = i % 19 - 9;
        const int row = i / 19 - 9;
        const phy_vec3 point = {0.1F * (float)column, 0.03F, 0.1F * (float)row};
        const float out = fmaxf(fabsf(point.x), fabsf(point.z));
        if (fabsf(out - 0.7F) > 0.05F) { /* the default tolerance of 2 m */
            assert_int_equal(contains(set, point), out > 0.7F);
        }
    }
}

static void an_untidy_picture_frame_keeps_its_opening_and_gives_the_same_bytes_each_time(void **state) {
    (void)state;
    phy_mesh *frame = picture_frame();
    phy_buffer images[2] = {{0}, {0}};
    for (size_t i = 0; i < 2; i++) {
        phy_mesh *set = phy_mesh_decompose(frame, NULL);
        assert_int_equal(phy_mesh_save(set, &images[i]), PHY_OK);
        phy_mesh_release(set);
    }
    assert_int_equal(images[0].size, images[1].size);
    assert_memory_equal(images[0].data, images[1].data, images[0].size);
    phy_mesh *loaded = phy_mesh_load(images[0].data, images[0].size, NULL);
    check_frame(loaded);
    phy_mesh_release(loaded);
    phy_mesh_release(frame);
    phy_buffer_free(&images[0]);
    phy_buffer_free(&images[1]);
}

static void overlapping_convex_parts_are_kept_as_they_are_or_joined_to_a_limit(void **state) {
    (void)state;
    phy_mesh *frame = frame_of_overlapping_bars();
    phy_decompose_def def = phy_decompose_def_default();
    phy_mesh *four = phy_mesh_decompose(frame, &def);
    check_frame(four);
    assert_int_equal(phy_mesh_definition(four).vertex_count, 4 * 8);
    def.max_hulls = 1;
    phy_mesh *one = phy_mesh_decompose(frame, &def);
    assert_int_equal(phy_mesh_definition(one).hull_count, 1);
    assert_true(contains(one, phy_vec3_zero()));
    phy_mesh_release(one);
    phy_mesh_release(four);
    phy_mesh_release(frame);
}

static void check_refusal(const phy_mesh *mesh, const phy_decompose_def *def, const char *words) {
    assert_null(phy_mesh_decompose(mesh, def));
    assert_int_equal(phy_last_error().status, PHY_ERROR_INVALID);
    assert_non_null(strstr(phy_last_error().message, words));
}

static void bad_input_is_refused_by_name(void **state) {
    (void)state;
    phy_mesh *frame = picture_frame();
    phy_mesh *field = phy_mesh_create_heightfield((const float[]){0, 0, 0, 0}, 2, 2, 1);
    phy_mesh *line =
        phy_mesh_create_triangles((const phy_vec3[]){{0, 0, 0}, {1, 0, 0}}, 2, (const uint32_t[]){0, 1, 1}, 1);
    phy_decompose_def def = {0};
    check_refusal(frame, &def, "phy_decompose_def_default");
    def = phy_decompose_def_default();
    def.tolerance = NAN;
    check_refusal(frame, &def, "tolerance is nan");
    def = phy_decompose_def_default();
    def.max_hulls = 0;
    check_refusal(frame, &def, "max_hulls is 0");
    check_refusal(NULL, NULL, "NULL");
    check_refusal(field, NULL, "not of triangles");
    check_refusal(line, NULL, "no volume");
    phy_mesh_release(line);
    phy_mesh_release(field);
    phy_mesh_release(frame);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untidy_picture_frame_keeps_its_opening_and_gives_the_same_bytes_each_time),
        cmocka_unit_test(overlapping_convex_parts_are_kept_as_they_are_or_joined_to_a_limit),
        cmocka_unit_test(bad_input_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
