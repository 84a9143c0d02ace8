/* Meshes: validation, hull building, the saved format, scaling and failed allocations. */
#include "base/check.h"
#include "samples.h"

#include <stdlib.h>
#include <string.h>

enum {
    MESH_TYPES = 4
};

static const phy_vec3 SQUARE[4] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}};
static const uint32_t SQUARE_INDICES[6] = {0, 2, 1, 1, 2, 3};

static void check_refusal(const phy_mesh *mesh, phy_status status, const char *words) {
    assert_null(mesh);
    assert_int_equal(phy_last_error().status, status);
    if (!strstr(phy_last_error().message, words)) {
        fail_msg("\"%s\" does not say \"%s\"", phy_last_error().message, words);
    }
}

static void bad_meshes_are_refused_naming_the_element(void **state) {
    (void)state;
    const phy_vec3 broken[4] = {{0, 0, 0}, {1, 0, 0}, {0, NAN, 1}, {1, 1, 1}};
    const float heights[4] = {0, 0, 0, INFINITY};
    const phy_status invalid = PHY_ERROR_INVALID;
    check_refusal(phy_mesh_create_hull(SQUARE, 4), invalid, "in one plane");
    check_refusal(phy_mesh_create_hull(SQUARE, 3), invalid, "3 points");
    check_refusal(phy_mesh_create_hull(broken, 4), invalid, "point 2");
    check_refusal(phy_mesh_create_hull(NULL, 4), invalid, "NULL");
    check_refusal(phy_mesh_create_hull_set(SQUARE, (const uint32_t[]){2, 2}, 2), invalid, "hull 0 has 2 points");
    check_refusal(phy_mesh_create_triangles(SQUARE, 3, SQUARE_INDICES, 2), invalid, "triangle 1 has the index 3");
    check_refusal(phy_mesh_create_triangles(broken, 4, SQUARE_INDICES, 2), invalid, "vertex 2");
    check_refusal(phy_mesh_create_triangles(SQUARE, 4, SQUARE_INDICES, 0), invalid, "0 triangles");
    check_refusal(phy_mesh_create_heightfield(heights, 2, 2, 1), invalid, "column 1 and row 1");
    check_refusal(phy_mesh_create_heightfield(heights, 1, 3, 1), invalid, "1 columns");
    check_refusal(phy_mesh_create_heightfield((const float[4]){0}, 2, 2, -1), invalid, "is -1");
    check_refusal(phy_mesh_create(&(phy_mesh_def){0}), invalid, "phy_mesh_def_default");
    check_refusal(phy_mesh_create(NULL), invalid, "NULL");
}

static void counts_past_a_limit_are_refused_before_any_data_is_read(void **state) {
    (void)state;
    const float height = 0;
    check_refusal(phy_mesh_create_triangles(SQUARE, 4, SQUARE_INDICES, PHY_MAX_MESH_TRIANGLES + 1), PHY_ERROR_LIMIT,
                  "triangles");
    check_refusal(phy_mesh_create_triangles(SQUARE, SIZE_MAX, SQUARE_INDICES, 2), PHY_ERROR_LIMIT, "vertices");
    check_refusal(phy_mesh_create_hull(SQUARE, SIZE_MAX), PHY_ERROR_LIMIT, "points");
    check_refusal(phy_mesh_create_hull_set(SQUARE, SQUARE_INDICES, SIZE_MAX), PHY_ERROR_LIMIT, "hulls");
    check_refusal(phy_mesh_create_heightfield(&height, 70000, 70000, 1), PHY_ERROR_LIMIT, "triangles");
    check_refusal(phy_mesh_create_heightfield(&height, SIZE_MAX / 2 + 2, 2, 1), PHY_ERROR_LIMIT, "columns");
}

static void bad_shapes_and_materials_name_the_field_and_value(void **state) {
    (void)state;
    const phy_shape shapes[] = {phy_shape_sphere(0), phy_shape_box((phy_vec3){1, -2, 1}), phy_shape_capsule(1, NAN),
                                phy_shape_cylinder(2e12F, 1), phy_shape_mesh(NULL)};
    const char *const words[] = {"radius is 0", "half_extents.y is -2", "half_height is nan", "radius is 2e+12",
                                 "NULL"};
    char reason[PHYI_REASON_SIZE];
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        assert_false(phyi_check_shape(&shapes[i]));
        assert_non_null(strstr(phy_last_error().message, words[i]));
    }
    phy_material material = phy_material_default();
    assert_true(phyi_material_check(&material, reason));
    material.restitution = 1.5F;
    assert_false(phyi_material_check(&material, reason));
    assert_non_null(strstr(reason, "restitution is 1.5"));
}

static void a_turned_grid_of_points_has_a_hull_of_six_square_faces(void **state) {
    (void)state;
    sample_seed(1);
    for (int round = 0; round < 60; round++) {
        const float size = round % 3 == 0 ? 0.01F : 100;
        const phy_pose pose = {sample_point(round % 2 ? size : 0),
                               phy_quat_from_axis_angle(sample_direction(), (float)round)};
        phy_vec3 points[54];
        for (int i = 0; i < 54; i++) {
            const int cell[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1};
            points[i] = phy_pose_transform(
                pose, phy_vec3_scale((phy_vec3){(float)cell[0], (float)cell[1], (float)cell[2]}, size));
        }
        phy_mesh *mesh = phy_mesh_create_hull(points, 54);
        uint32_t count = 0;
        const phy_hull *hull = phyi_mesh_hulls(mesh, &count);
        assert_int_equal(hull->face_count, 6);
        assert_int_equal(hull->vertex_count, 8);
        assert_int_equal(phy_mesh_definition(mesh).triangle_count, 12);
        const phy_shape shape = phy_shape_mesh(mesh);
        assert_near(phyi_shape_mass(&shape, phy_pose_identity(), 1).mass / (size * size * size), 8, 1e-4);
        assert_near(phyi_shape_inner_radius(&shape) / size, 1, 1e-5);
        phy_mesh_release(mesh);
    }
}

static phy_mesh *sample_mesh(int type, const phy_allocator *allocator) {
    sample_seed(2);
    phy_vec3 points[40];
    float heights[6];
    for (size_t i = 0; i < 40; i++) {
        points[i] = sample_point(1);
        heights[i % 6] = points[i].y;
    }
    phy_material materials[2] = {phy_material_default(), phy_material_default()};
    materials[1].surface = 9;
    const phy_mesh_def def = {.size = sizeof def,
                              .type = (phy_mesh_type)type,
                              .vertices = points,
                              .vertex_count = 40,
                              .hull_sizes = (const uint32_t[]){25, 15},
                              .hull_count = 2,
                              .indices = SQUARE_INDICES,
                              .triangle_count = 2,
                              .heights = heights,
                              .columns = 3,
                              .rows = 2,
                              .column_spacing = 0.5F,
                              .row_spacing = 2,
                              .materials = materials,
                              .material_count = 2,
                              .triangle_materials = (const uint16_t[]){0, 1, 1, 0},
                              .allocator = allocator};
    return phy_mesh_create(&def);
}

static void a_loaded_mesh_has_the_same_hash_triangles_and_materials(void **state) {
    (void)state;
    phy_buffer image = {0};
    for (int type = 0; type < MESH_TYPES; type++) {
        phy_mesh *mesh = sample_mesh(type, NULL);
        assert_int_equal(phy_mesh_save(mesh, &image), PHY_OK);
        phy_mesh *loaded = phy_mesh_load(image.data, image.size, NULL);
        assert_non_null(loaded);
        assert_true(phyi_mesh_hash(loaded) == phyi_mesh_hash(mesh));
        for (size_t t = 0; t < phy_mesh_definition(mesh).triangle_count; t++) {
            phy_vec3 corners[2][3];
            assert_int_equal(phy_mesh_triangle(mesh, t, corners[0]), PHY_OK);
            assert_int_equal(phy_mesh_triangle(loaded, t, corners[1]), PHY_OK);
            assert_memory_equal(corners[0], corners[1], sizeof corners[0]);
        }
        const phy_material *material = phyi_mesh_material(loaded, 1);
        assert_int_equal(material ? material->surface : 0, type >= PHY_MESH_TRIANGLES ? 9 : 0);
        phy_mesh_release(loaded);
        phy_mesh_release(mesh);
    }
    phy_buffer_free(&image);
}

static void a_saved_mesh_is_laid_out_as_documented(void **state) {
    (void)state;
    phy_mesh *field = phy_mesh_create_heightfield((const float[]){0, 0, 0, -2}, 2, 2, 1);
    phy_buffer image = {0};
    assert_int_equal(phy_mesh_save(field, &image), PHY_OK);
    const char expected[] = "PHYMESH\0"
                            "\1\0\0\0"
                            "\3\0\0\0"
                            "\0\0\0\0"
                            "\0\0\0\0"
                            "\2\0\0\0"
                            "\2\0\0\0"
                            "\2\0\0\0"
                            "\0\0\0\0"
                            "\0\0\x80\x3f"
                            "\0\0\x80\x3f"
                            "\0\0\0\0\0\0\0\0\0\0\0\0"
                            "\0\0\0\xc0";
    assert_int_equal(image.size, sizeof expected - 1 + 8);
    assert_memory_equal(image.data, expected, sizeof expected - 1);
    phy_buffer_free(&image);
    phy_mesh_release(field);
}

static void damage_to_any_byte_is_refused_and_is_safe_even_past_the_checksum(void **state) {
    (void)state;
    phy_buffer image = {0};
    for (int type = 0; type < MESH_TYPES; type++) {
        phy_mesh *mesh = sample_mesh(type, NULL);
        phy_mesh_save(mesh, &image);
        unsigned char *bytes = image.data;
        for (size_t i = 0; i < image.size; i++) {
            check_refusal(phy_mesh_load(bytes, i, NULL), PHY_ERROR_FORMAT, "saved mesh");
            const unsigned char damage = (unsigned char)(1 + sample_below(255));
            bytes[i] ^= damage;
            check_refusal(phy_mesh_load(bytes, image.size, NULL), PHY_ERROR_FORMAT, "saved mesh");
            phy_mesh *decoded = phyi_mesh_decode(bytes + 8, image.size - 16, NULL);
            assert_true(decoded || phy_last_error().status == PHY_ERROR_FORMAT);
            phy_mesh_release(decoded);
            bytes[i] ^= damage;
        }
        bytes[8] = 3;
        check_refusal(phyi_mesh_decode(bytes + 8, image.size - 16, NULL), PHY_ERROR_FORMAT, "version is 3");
        phy_mesh_release(mesh);
    }
    phy_buffer_free(&image);
}

static void a_scaled_copy_has_scaled_bounds_and_its_own_hash(void **state) {
    (void)state;
    const phy_vec3 scale = {2, 0.5F, 3};
    for (int type = 0; type < MESH_TYPES; type++) {
        phy_mesh *mesh = sample_mesh(type, NULL);
        phy_mesh *scaled = phyi_mesh_scaled(mesh, scale);
        assert_near(
            phy_vec3_distance(phy_mesh_bounds(scaled).upper, phy_vec3_multiply(phy_mesh_bounds(mesh).upper, scale)), 0,
            1e-6);
        assert_true(phyi_mesh_hash(scaled) != phyi_mesh_hash(mesh));
        assert_ptr_equal(phyi_mesh_scaled(mesh, (phy_vec3){1, 1, 1}), mesh);
        phy_mesh_release(mesh);
        phy_mesh_release(scaled);
        phy_mesh_release(mesh);
    }
}

typedef struct allocation_budget {
    int left, live;
} allocation_budget;

static void *allocate_budgeted(size_t size, void *context) {
    allocation_budget *memory = context;
    if (memory->left-- == 0) {
        return NULL;
    }
    memory->live++;
    return malloc(size);
}

static void free_budgeted(void *block, void *context) {
    ((allocation_budget *)context)->live--;
    free(block);
}

static void each_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    allocation_budget memory = {0, 0};
    const phy_allocator allocator = {allocate_budgeted, free_budgeted, &memory};
    for (int type = 0; type < MESH_TYPES; type++) {
        phy_mesh *mesh = NULL;
        for (int allowed = 0; !mesh; allowed++) {
            assert_int_equal(memory.live, 0);
            memory.left = allowed;
            mesh = sample_mesh(type, &allocator);
            assert_true(mesh ? memory.left >= 0 : phy_last_error().status == PHY_ERROR_OUT_OF_MEMORY);
        }
        phy_mesh_release(mesh);
    }
    assert_int_equal(memory.live, 0);
}

static bool note_triangle(const phy_triangle *triangle, void *context) {
    *(uint32_t *)context |= 1U << triangle->index;
    return true;
}

static void a_box_finds_a_heightfields_triangles_by_their_documented_numbers(void **state) {
    (void)state;
    phy_mesh *field = phy_mesh_create_heightfield((const float[12]){0}, 4, 3, 1);
    uint32_t found = 0;
    phyi_mesh_triangles(field, (phy_aabb){{1.2F, -1, 1.2F}, {1.8F, 1, 1.8F}}, note_triangle, &found);
    assert_int_equal(found, 3U << (2 * (1 * 3 + 1)));
    phyi_mesh_triangles(field, (phy_aabb){{-1e12F, -1, -1e12F}, {1e12F, 1, 1e12F}}, note_triangle, &found);
    assert_int_equal(found, (1U << 12U) - 1);
    phy_mesh_release(field);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_meshes_are_refused_naming_the_element),
        cmocka_unit_test(counts_past_a_limit_are_refused_before_any_data_is_read),
        cmocka_unit_test(bad_shapes_and_materials_name_the_field_and_value),
        cmocka_unit_test(a_turned_grid_of_points_has_a_hull_of_six_square_faces),
        cmocka_unit_test(a_loaded_mesh_has_the_same_hash_triangles_and_materials),
        cmocka_unit_test(a_saved_mesh_is_laid_out_as_documented),
        cmocka_unit_test(damage_to_any_byte_is_refused_and_is_safe_even_past_the_checksum),
        cmocka_unit_test(a_scaled_copy_has_scaled_bounds_and_its_own_hash),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(a_box_finds_a_heightfields_triangles_by_their_documented_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
