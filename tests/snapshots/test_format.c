/* Snapshots and meshes that were stored by earlier releases, and forged ones. Usage: test_snapshots_format BACKEND */
#include "sample.h"

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum {
    LARGEST_FILE = 1 << 16
};

static const phy_backend *backend;
static unsigned char file[LARGEST_FILE];

static size_t read_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    const size_t size = fread(file, 1, sizeof file, stream);
    fclose(stream);
    assert_true(size > 0 && size < sizeof file);
    return size;
}

/* With no backend, the world is detached. */
static phy_world *open_world(const phy_backend *chosen, const char *path) {
    phy_world_def def = phy_world_def_default(chosen);
    def.detached = !chosen;
    phy_world *world = phy_world_create(&def);
    assert_int_equal(phy_world_restore(world, file, read_file(path)), PHY_OK);
    return world;
}

static phy_world *open_version_1(void) {
    return open_world(backend, SNAPSHOTS_FOLDER "/version-1.world");
}

static phy_collider_def collider_of(const phy_world *world, const char *name) {
    phy_collider collider;
    assert_int_equal(phy_body_colliders(world, phy_body_find(world, name), &collider, 1), 1);
    return phy_collider_definition(world, collider);
}

static void a_version_1_file_opens_with_all_its_objects(void **state) {
    (void)state;
    phy_world *world = open_version_1();
    const phy_stats stats = phy_world_stats(world);
    assert_true(stats.bodies == 10 && stats.nodes == 11 && stats.colliders == 10 && stats.joints == 4);
    assert_int_equal(phy_world_step_count(world), SAMPLE_STEPS);

    const phy_body crate = phy_body_find(world, "crate"), lift = phy_body_find(world, "lift");
    assert_true(phy_body_mass(world, crate) == 2 && phy_body_user_data(world, crate) == strlen("crate"));
    assert_false(phy_body_is_awake(world, crate));
    assert_true(phy_body_is_pair_excluded(world, crate, lift));
    assert_int_equal(phy_body_contacts(world, crate, NULL, 0), 1);

    const phy_node lamp = phy_node_find(world, phy_body_node(world, lift), "lamp");
    assert_float_equal(phy_node_world_pose(world, lamp).position.y, 2 + 0.5f * 2, 1e-4f); /* 2 s at 0.5 m/s */
    assert_true(phy_node_scale(world, lamp).z == 3);
    assert_string_equal(phy_node_attachment(world, lamp, SAMPLE_TAG, NULL), "lit");

    phy_hit hit;
    assert_true(phy_query_ray(world, (phy_vec3){-8.8f, 5, 0.2f}, (phy_vec3){0, -1, 0}, 10, NULL, &hit));
    assert_string_equal(phy_body_name(world, hit.body), "ramp");

    phy_collider gate;
    phy_body inside;
    assert_int_equal(phy_body_colliders(world, phy_body_find(world, "gate"), &gate, 1), 1);
    assert_int_equal(phy_trigger_bodies(world, gate, &inside, 1), 1);
    assert_true(inside.id == crate.id);
    phy_world_destroy(world);
}

static void a_version_1_file_goes_on_where_it_was_saved(void **state) {
    (void)state;
    phy_world *world = open_version_1();
    phy_joint joints[2];
    phy_world_joints(world, joints, 2);
    const phy_joint_def motor = phy_joint_definition(world, joints[0]);
    assert_true(motor.armature == 0 && motor.term_count == 0); /* which version 1 lacks */
    const phy_world_def settings = phy_world_definition(world), defaults = phy_world_def_default(backend);
    assert_memory_equal(&settings.sleep_thresholds, &defaults.sleep_thresholds, sizeof defaults.sleep_thresholds);
    assert_true(settings.min_bounce_speed == defaults.min_bounce_speed && phy_world_time(world) == 2);
    const phy_collider_def bob = collider_of(world, "bob");
    assert_true(phy_filter_widen(bob.filter, bob.wide_filter).mask == UINT64_MAX && bob.group == 0 &&
                bob.contact_control == 0);
    assert_int_equal(phy_world_step(world), PHY_OK);

    assert_int_equal(phy_world_event_count(world), 1);
    assert_true(phy_world_event(world, 0)->type == PHY_CONTACT_END &&
                phy_world_event(world, 0)->user_data_b == strlen("doomed"));
    const float angle = 5.0f * (SAMPLE_STEPS + 1) / 60; /* at 5 rad/s, with its turns counted */
    assert_float_equal(phy_joint_position(world, joints[0], PHY_DOF_MAIN), angle, 0.05f);
    assert_float_equal(phy_joint_position(world, joints[1], PHY_DOF_MAIN), -angle / 2, 0.05f);

    assert_int_equal(phy_world_reset(world), PHY_OK);
    assert_true(phy_body_pose(world, phy_body_find(world, "lift")).position.y == 0);
    phy_world_destroy(world);
}

static void a_version_1_file_is_saved_again_as_version_2_with_nothing_lost(void **state) {
    (void)state;
    enum {
        VERSION_OFFSET = 8
    };
    phy_world *world = open_version_1();
    const uint64_t checksum = phy_world_checksum(world);
    phy_buffer saved = {0};
    assert_int_equal(phy_world_save(world, &saved), PHY_OK);
    assert_true(file[VERSION_OFFSET] == 1 && ((unsigned char *)saved.data)[VERSION_OFFSET] == 2);
    assert_int_equal(phy_world_step(world), PHY_OK);
    assert_int_equal(phy_world_restore(world, saved.data, saved.size), PHY_OK);
    assert_true(phy_world_checksum(world) == checksum && phy_world_stats(world).joints == 4);
    phy_buffer_free(&saved);
    phy_world_destroy(world);
}

/* It is opened detached, since not every backend has tendons. */
static void a_version_2_file_opens_with_all_that_the_version_added(void **state) {
    (void)state;
    phy_world *world = open_world(NULL, SNAPSHOTS_FOLDER "/version-2.world");
    const phy_world_def settings = phy_world_definition(world);
    assert_memory_equal(&settings.sleep_thresholds, (&(phy_sleep_thresholds){0.125f, 0.25f, 2}), 3 * sizeof(float));
    assert_true(settings.min_bounce_speed == 0.5f && settings.fixed_dt == 1.0 / 128);
    assert_true(phy_world_time(world) == 2 + 1.0 / 128 && phy_world_step_count(world) == SAMPLE_STEPS + 1);

    const phy_collider_def bob = collider_of(world, "bob");
    assert_true(bob.wide_filter.membership == PHY_LAYER(40) && bob.wide_filter.mask == ~PHY_LAYER(41));
    assert_true(bob.group == -3 && bob.contact_control == PHY_CONTROL_CONTACTS);

    phy_joint joints[5];
    assert_int_equal(phy_world_joints(world, joints, 5), 5);
    const phy_joint_def tendon = phy_joint_definition(world, joints[4]);
    assert_true(tendon.type == PHY_TENDON && tendon.armature == 0.25f && tendon.term_count == 1);
    assert_true(tendon.terms[0].joint.id == joints[0].id && tendon.terms[0].coefficient == 0.5f);

    assert_int_equal(phy_joint_destroy(world, joints[4]), PHY_OK);
    assert_int_equal(phy_world_set_backend(world, backend, NULL), PHY_OK);
    assert_int_equal(phy_world_step(world), PHY_OK);
    phy_world_destroy(world);
}

static void a_version_2_file_opens_with_its_2d_shapes(void **state) {
    (void)state;
    phy_world *world = open_world(backend, SNAPSHOTS_FOLDER "/version-2-2d.world");
    const phy_mesh_def chain = phy_mesh_definition(collider_of(world, "chain").shape.mesh),
                       polygon = phy_mesh_definition(collider_of(world, "polygon").shape.mesh);
    assert_true(chain.type == PHY_MESH_CHAIN && chain.closed && chain.point_count == 4 && chain.points[2].y == 9);
    assert_true(polygon.type == PHY_MESH_POLYGON && polygon.point_count == 4 && polygon.points[1].y == 0.5f);
    const phy_shape circle = collider_of(world, "circle").shape, rectangle = collider_of(world, "rectangle").shape;
    assert_true(circle.type == PHY_CIRCLE && circle.radius == 0.5f);
    assert_true(rectangle.type == PHY_RECTANGLE && rectangle.half_extents.y == 0.25f);
    for (int i = 0; i < 30; i++) {
        assert_int_equal(phy_world_step(world), PHY_OK);
    }
    assert_float_equal(phy_body_pose(world, phy_body_find(world, "polygon")).position.y, 0, 0.005f);
    phy_world_destroy(world);
}

/* Each of the four was saved by 0.1, and spans 0 to `width` by 2 by 3 m. */
static phy_mesh *open_version_1_mesh(const char *path, phy_mesh_type type, size_t triangle_count, float width) {
    phy_mesh *mesh = phy_mesh_load(file, read_file(path), NULL);
    assert_non_null(mesh);
    assert_int_equal(phy_mesh_definition(mesh).type, type);
    assert_int_equal(phy_mesh_definition(mesh).triangle_count, triangle_count);
    assert_true(phy_vec3_length(phy_mesh_bounds(mesh).lower) == 0);
    assert_true(phy_vec3_distance(phy_mesh_bounds(mesh).upper, (phy_vec3){width, 2, 3}) == 0);
    return mesh;
}

static void version_1_meshes_of_every_type_open_whole(void **state) {
    (void)state;
    phy_mesh_release(open_version_1_mesh(SNAPSHOTS_FOLDER "/version-1-hull.mesh", PHY_MESH_HULL, 4, 1));

    phy_mesh *mesh = open_version_1_mesh(SNAPSHOTS_FOLDER "/version-1-hull-set.mesh", PHY_MESH_HULL_SET, 8, 6);
    assert_int_equal(phy_mesh_definition(mesh).hull_count, 2);
    phy_mesh_release(mesh);

    mesh = open_version_1_mesh(SNAPSHOTS_FOLDER "/version-1-triangles.mesh", PHY_MESH_TRIANGLES, 2, 1);
    phy_mesh_def def = phy_mesh_definition(mesh);
    assert_memory_equal(def.indices, ((uint32_t[]){0, 1, 3, 0, 2, 3}), 6 * sizeof(uint32_t));
    assert_true(def.material_count == 2 && def.triangle_materials[0] == 1 && def.triangle_materials[1] == 0);
    assert_true(def.materials[0].friction == 0.125f && def.materials[1].restitution == 0.75f);
    phy_mesh_release(mesh);

    mesh = open_version_1_mesh(SNAPSHOTS_FOLDER "/version-1-heightfield.mesh", PHY_MESH_HEIGHTFIELD, 4, 1);
    def = phy_mesh_definition(mesh);
    assert_true(def.columns == 3 && def.rows == 2 && def.column_spacing == 0.5f && def.row_spacing == 3);
    assert_true(def.heights[1] == 0.5f && def.heights[4] == 2 && def.heights[5] == 0.25f);
    phy_mesh_release(mesh);
}

/* Returns whether the snapshot was taken. */
static bool is_taken_or_refused_cleanly(phy_world *world, const phy_buffer *sample, size_t size) {
    const phy_status status = try_forged_snapshot(world, file, size);
    assert_true(status != PHY_ERROR_INVALID && status != PHY_ERROR_OUT_OF_MEMORY);
    if (status == PHY_OK) {
        assert_int_equal(phy_world_restore(world, sample->data, sample->size), PHY_OK);
    }
    return status == PHY_OK;
}

static void forge_snapshots_of(phy_world *world) {
    enum {
        STRIDE = 5
    }; /* prime to every field's size */
    phy_buffer sample = {0};
    assert_int_equal(phy_world_save(world, &sample), PHY_OK);
    assert_true(sample.size < sizeof file);
    size_t taken = 0;
    for (size_t at = 0; at < sample.size; at += STRIDE) {
        memcpy(file, sample.data, sample.size);
        file[at] = at % 2 == 0 ? 0xFF : (unsigned char)(file[at] + 1);
        taken += is_taken_or_refused_cleanly(world, &sample, sample.size);
    }
    assert_true(taken > 0 && taken < sample.size / STRIDE);

    glob_t found; /* inputs that the fuzzer has turned up */
    const bool any = glob(SNAPSHOTS_FOLDER "/forged/*", 0, NULL, &found) == 0;
    for (size_t i = 0; any && i < found.gl_pathc; i++) {
        is_taken_or_refused_cleanly(world, &sample, read_file(found.gl_pathv[i]));
    }
    globfree(&found);
    phy_buffer_free(&sample);
    phy_world_destroy(world);
}

static void a_forged_snapshot_with_a_right_checksum_is_taken_or_refused_cleanly(void **state) {
    (void)state;
    forge_snapshots_of(make_sample(backend));
    forge_snapshots_of(make_2d_sample(backend));
}

int main(int argc, char **argv) {
    backend = phy_backend_load(argc > 1 ? argv[1] : NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_1_file_opens_with_all_its_objects),
        cmocka_unit_test(a_version_1_file_goes_on_where_it_was_saved),
        cmocka_unit_test(a_version_1_file_is_saved_again_as_version_2_with_nothing_lost),
        cmocka_unit_test(a_version_2_file_opens_with_all_that_the_version_added),
        cmocka_unit_test(a_version_2_file_opens_with_its_2d_shapes),
        cmocka_unit_test(version_1_meshes_of_every_type_open_whole),
        cmocka_unit_test(a_forged_snapshot_with_a_right_checksum_is_taken_or_refused_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
