#include "backend_argument.h"

#include <physics/physics.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    MAX_LINES = 200,
    MAX_SHAPES = 8
};

static const phy_backend *backend;

typedef struct canvas {
    phy_drawn_shape shapes[MAX_SHAPES];
    phy_vec3 ends[2 * MAX_LINES];
    size_t shape_count, end_count;
    uint32_t layers;
} canvas;

static void keep_shape(const phy_drawn_shape *drawn, void *context) {
    canvas *picture = context;
    picture->shapes[picture->shape_count++ % MAX_SHAPES] = *drawn;
}

static void keep_line(phy_vec3 from, phy_vec3 to, phy_draw_layer layer, void *context) {
    canvas *picture = context;
    assert_true(picture->end_count < 2 * MAX_LINES);
    picture->ends[picture->end_count++] = from;
    picture->ends[picture->end_count++] = to;
    picture->layers |= layer;
}

/* Markers are 1 m long. */
static canvas draw(const phy_world *world, uint32_t layers) {
    canvas picture = {0};
    phy_debug_draw_def def = phy_debug_draw_def_default();
    def.layers = layers;
    def.marker_size = 1;
    def.shape = keep_shape;
    def.line = keep_line;
    def.context = &picture;
    assert_int_equal(phy_world_debug_draw(world, &def), PHY_OK);
    assert_int_equal(picture.layers & ~layers, 0);
    return picture;
}

static bool reaches(const canvas *picture, float x, float y, float z) {
    for (size_t i = 0; i < picture->end_count; i++) {
        if (phy_vec3_distance(picture->ends[i], (phy_vec3){x, y, z}) < 1e-4F) {
            return true;
        }
    }
    return false;
}

static phy_world *create_world(void) {
    const phy_world_def def = phy_world_def_default(backend);
    return phy_world_create(&def);
}

static phy_body add(phy_world *world, phy_body_type type, phy_shape shape, phy_pose pose) {
    phy_body_def def = phy_body_def_default(type);
    def.pose = pose;
    const phy_body body = phy_body_create(world, &def);
    const phy_collider_def collider = phy_collider_def_default(shape);
    assert_true(phy_collider_create(world, body, &collider).id != 0);
    return body;
}

static void a_resting_ball_is_drawn_asleep_with_its_contact_and_bounds_and_not_when_disabled(void **state) {
    (void)state;
    phy_world *world = create_world();
    add(world, PHY_STATIC, phy_shape_plane(), phy_pose_identity());
    const phy_body ball = add(world, PHY_DYNAMIC, phy_shape_sphere(0.5F), phy_pose_at(2, 0.5F, 0));
    assert_false(draw(world, PHY_DRAW_SHAPES).shapes[1].is_asleep);
    canvas picture = draw(world, PHY_DRAW_BOUNDS);
    assert_true(picture.end_count == 2 * 12 && picture.shape_count == 0 && reaches(&picture, 2.5F, 1, -0.5F));
    for (int step = 0; step < 120; step++) {
        assert_int_equal(phy_world_step(world), PHY_OK);
    }
    picture = draw(world, PHY_DRAW_SHAPES | PHY_DRAW_CONTACTS);
    assert_true(picture.shape_count == 2 && picture.end_count == 2);
    assert_true(picture.shapes[1].body.id == ball.id && picture.shapes[1].is_asleep && !picture.shapes[0].is_asleep);
    assert_float_equal(phy_vec3_distance(picture.ends[1], (phy_vec3){2, 1, 0}), 0, 2e-3F);
    phy_body_set_enabled(world, ball, false);
    assert_int_equal(draw(world, PHY_DRAW_SHAPES).shape_count, 1);
    phy_world_destroy(world);
}

static void only_what_meets_the_bounds_is_drawn(void **state) {
    (void)state;
    phy_world *world = create_world();
    add(world, PHY_STATIC, phy_shape_plane(), phy_pose_identity());
    phy_body balls[3];
    for (int i = 0; i < 3; i++) {
        balls[i] = add(world, PHY_DYNAMIC, phy_shape_sphere(0.5F), phy_pose_at(10 * (float)i, 0.5F, 0));
        const phy_joint_def rope = phy_joint_def_distance(
            world, (phy_body){0}, balls[i], (phy_vec3){10 * (float)i, 5, 0}, (phy_vec3){10 * (float)i, 0.5F, 0});
        assert_true(phy_joint_create(world, &rope).id != 0);
    }
    assert_int_equal(phy_world_step(world), PHY_OK);
    canvas picture = {0};
    phy_debug_draw_def def = phy_debug_draw_def_default();
    def.layers |= PHY_DRAW_CONTACTS;
    def.shape = keep_shape;
    def.line = keep_line;
    def.context = &picture;
    def.bounds = (phy_aabb){{5, -1, -1}, {15, 2, 1}};
    assert_int_equal(phy_world_debug_draw(world, &def), PHY_OK);
    assert_true(picture.shape_count == 2 && picture.shapes[1].body.id == balls[1].id);
    assert_true(picture.end_count == 4 && reaches(&picture, 10, 5, 0));
    def.bounds.lower.x = NAN;
    assert_int_equal(phy_world_debug_draw(world, &def), PHY_ERROR_INVALID);
    phy_world_destroy(world);
}

static void shapes_in_2d_are_drawn_flat_and_a_chain_as_lines(void **state) {
    (void)state;
    phy_world_def def = phy_world_def_default(backend);
    def.dimension = PHY_2D;
    phy_world *world = phy_world_create(&def);
    const phy_vec2 points[] = {{0, 0}, {0, 2}, {1, 1}, {2, 2}, {2, 0}};
    const phy_shape shapes[] = {phy_shape_circle(1), phy_shape_rectangle((phy_vec2){1, 2}),
                                phy_shape_mesh(phy_mesh_create_polygon(points, 5)),
                                phy_shape_mesh(phy_mesh_create_chain(points, 5, true))};
    const float areas[] = {2, 8, 3, 0}; /* a circle of four sides is a square */
    for (size_t i = 0; i < 4; i++) {
        add(world, PHY_STATIC, shapes[i], phy_pose_at(10, 0, 0));
        phy_mesh_release(shapes[i].mesh);
    }
    const canvas picture = draw(world, PHY_DRAW_SHAPES);
    assert_true(picture.shape_count == 4 && picture.end_count == 2 * 5 && reaches(&picture, 11, 1, 0));
    for (size_t i = 0; i < 4; i++) {
        phy_drawn_triangle triangles[5];
        float area = 0;
        for (size_t k = phy_shape_triangulate(picture.shapes[i].shape, 4, triangles, 5); k-- > 0;) {
            const phy_vec3 *corners = triangles[k].corners;
            assert_true(corners[0].z == 0 && corners[1].z == 0 && corners[2].z == 0);
            area += phy_vec3_cross(phy_vec3_sub(corners[1], corners[0]), phy_vec3_sub(corners[2], corners[0])).z / 2;
        }
        assert_float_equal(area, areas[i], 1e-5F);
    }
    phy_world_destroy(world);
}

static void a_shape_is_drawn_at_its_interpolated_pose(void **state) {
    (void)state;
    phy_world *world = create_world();
    const phy_body mover = add(world, PHY_KINEMATIC, phy_shape_sphere(0.5F), phy_pose_identity());
    phy_body_set_linear_velocity(world, mover, (phy_vec3){60, 0, 0}); /* 1 m a step */
    assert_int_equal(phy_world_update(world, 1.25 / 60), PHY_OK);
    assert_float_equal(draw(world, PHY_DRAW_SHAPES).shapes[0].pose.position.x, 0.25F, 1e-4F);
    phy_world_destroy(world);
}

static void limits_and_ropes_end_where_their_joints_do(void **state) {
    (void)state;
    phy_world *world = create_world();
    const phy_body none = {0};
    const phy_body body = add(world, PHY_DYNAMIC, phy_shape_sphere(0.5F), phy_pose_identity());
    const phy_vec3 origin = {0, 0, 0};
    phy_joint_def defs[] = {phy_joint_def_default(PHY_REVOLUTE), phy_joint_def_default(PHY_PRISMATIC),
                            phy_joint_def_default(PHY_SPHERICAL),
                            phy_joint_def_distance(world, none, body, (phy_vec3){0, 3, 0}, origin)};
    defs[0].limits[PHY_DOF_MAIN] = (phy_range){-0.5F, PHY_PI / 2};
    defs[1].limits[PHY_DOF_MAIN] = (phy_range){-2, INFINITY};
    defs[2].swing_limit = PHY_PI / 3;
    const phy_vec3 expected[] = {{0, 0, 1}, {-2, 0, 0}, {0.5F, sinf(PHY_PI / 3), 0}, {0, 3, 0}};
    for (size_t i = 0; i < 4; i++) {
        defs[i].body_b = body;
        const phy_joint joint = phy_joint_create(world, &defs[i]);
        const canvas picture = draw(world, PHY_DRAW_LIMITS | PHY_DRAW_ROPES);
        assert_true(reaches(&picture, expected[i].x, expected[i].y, expected[i].z));
        for (size_t k = 0; k < picture.end_count; k++) {
            assert_true(phy_vec3_length(picture.ends[k]) <= 3);
        }
        phy_joint_set_enabled(world, joint, false);
        assert_int_equal(draw(world, PHY_DRAW_LIMITS | PHY_DRAW_ROPES | PHY_DRAW_JOINTS).end_count, 0);
    }
    phy_world_destroy(world);
}

static void triangles_enclose_each_shapes_volume_and_face_outward(void **state) {
    (void)state;
    phy_mesh *corner = phy_mesh_create_hull((const phy_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 4);
    const phy_shape shapes[] = {phy_shape_sphere(2), phy_shape_box((phy_vec3){1, 2, 3}), phy_shape_capsule(1, 2),
                                phy_shape_cylinder(1, 2), phy_shape_mesh(corner)};
    const float volumes[] = {32 * PHY_PI / 3, 48, 4 * PHY_PI + 4 * PHY_PI / 3, 4 * PHY_PI, 1.0F / 6};
    for (size_t i = 0; i < 5; i++) {
        const size_t count = phy_shape_triangulate(shapes[i], 64, NULL, 0);
        phy_drawn_triangle *triangles = calloc(count, sizeof *triangles);
        assert_int_equal(phy_shape_triangulate(shapes[i], 64, triangles, count), count);
        float volume = 0;
        for (size_t t = 0; t < count; t++) {
            const phy_vec3 *c = triangles[t].corners;
            const phy_vec3 area = phy_vec3_cross(phy_vec3_sub(c[1], c[0]), phy_vec3_sub(c[2], c[0]));
            volume += phy_vec3_dot(c[0], area) / 6;
            assert_true(phy_vec3_dot(phy_vec3_normalize(area), triangles[t].normals[t % 3]) > 0.99F);
        }
        assert_float_equal(volume / volumes[i], 1, 0.005F); /* a 64-gon is 0.16% short of its circle */
        free(triangles);
    }
    phy_mesh_release(corner);
}

static void bad_requests_are_refused_by_name(void **state) {
    (void)state;
    phy_world *world = create_world();
    phy_debug_draw_def def = phy_debug_draw_def_default();
    assert_int_equal(phy_world_debug_draw(world, &def), PHY_OK);
    assert_int_equal(phy_world_debug_draw(NULL, &def), PHY_ERROR_INVALID);
    assert_int_equal(phy_world_debug_draw(world, &(phy_debug_draw_def){0}), PHY_ERROR_INVALID);
    def.marker_size = NAN;
    assert_int_equal(phy_world_debug_draw(world, &def), PHY_ERROR_INVALID);
    assert_non_null(strstr(phy_last_error().message, "marker_size"));
    assert_int_equal(phy_shape_triangulate(phy_shape_sphere(1), 6, NULL, 0), 0);
    assert_non_null(strstr(phy_last_error().message, "segments is 6"));
    assert_int_equal(phy_shape_triangulate(phy_shape_sphere(-1), 8, NULL, 0), 0);
    assert_non_null(strstr(phy_last_error().message, "radius is -1"));
    phy_world_destroy(world);
}

int main(int argc, char **argv) {
    backend = backend_from_arguments(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resting_ball_is_drawn_asleep_with_its_contact_and_bounds_and_not_when_disabled),
        cmocka_unit_test(only_what_meets_the_bounds_is_drawn),
        cmocka_unit_test(shapes_in_2d_are_drawn_flat_and_a_chain_as_lines),
        cmocka_unit_test(a_shape_is_drawn_at_its_interpolated_pose),
        cmocka_unit_test(limits_and_ropes_end_where_their_joints_do),
        cmocka_unit_test(triangles_enclose_each_shapes_volume_and_face_outward),
        cmocka_unit_test(bad_requests_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
