/* The world's distances, overlaps and ray casts, against mj_geomDistance and mj_ray on the same colliders. */
#include "clutter.h"

#include <mujoco/mujoco.h>

#include <stdio.h>

enum {
    MAX_COLLIDERS = 2 * CLUTTER_BODIES
};

/* The same colliders in MuJoCo, as geoms of the same numbers. */
typedef struct twin_worlds {
    phy_world *world;
    phy_collider colliders[MAX_COLLIDERS];
    int count;
    mjModel *model;
    mjData *data;
} twin_worlds;

static void add_geom(mjSpec *spec, int number, phy_shape shape, phy_pose pose) {
    static const mjtGeom types[] = {mjGEOM_SPHERE,   mjGEOM_BOX,   mjGEOM_CAPSULE,
                                    mjGEOM_CYLINDER, mjGEOM_PLANE, mjGEOM_MESH};
    mjsGeom *geom = mjs_addGeom(mjs_findBody(spec, "world"), NULL);
    geom->type = types[shape.type];
    if (shape.type == PHY_BOX) {
        mju_f2n(geom->size, &shape.half_extents.x, 3);
    } else if (shape.type == PHY_MESH) {
        char name[16];
        snprintf(name, sizeof name, "%d", number);
        const phy_mesh_def def = phy_mesh_definition(shape.mesh);
        mjsMesh *mesh = mjs_addMesh(spec, NULL);
        mjs_setName(mesh->element, name);
        mjs_setFloat(mesh->uservert, &def.vertices->x, 3 * (int)def.vertex_count);
        mjs_setString(geom->meshname, name);
    } else {
        geom->size[0] = shape.radius;
        geom->size[1] = shape.half_height;
        /* MuJoCo's capsules and cylinders run along Z. */
        pose.rotation = phy_quat_multiply(pose.rotation, phy_quat_between((phy_vec3){0, 0, 1}, (phy_vec3){0, 1, 0}));
    }
    mju_f2n(geom->pos, &pose.position.x, 3);
    mju_f2n(geom->quat, (const float[]){pose.rotation.w, pose.rotation.x, pose.rotation.y, pose.rotation.z}, 4);
}

static int build_twins(void **state) {
    static twin_worlds scene;
    sample_seed(1);
    scene.world = clutter_world(NULL);
    for (int i = 0; i < CLUTTER_BODIES; i++) {
        clutter_add_body(scene.world, false);
    }
    scene.count = (int)phy_world_colliders(scene.world, scene.colliders, MAX_COLLIDERS);
    mjSpec *spec = mj_makeSpec();
    spec->option.ccd_tolerance = 1e-8;
    spec->option.ccd_iterations = 200;
    for (int i = 0; i < scene.count; i++) {
        add_geom(spec, i, phy_collider_definition(scene.world, scene.colliders[i]).shape,
                 phy_collider_world_pose(scene.world, scene.colliders[i]));
    }
    scene.model = mj_compile(spec, NULL);
    mj_deleteSpec(spec);
    assert_non_null(scene.model);
    scene.data = mj_makeData(scene.model);
    mj_forward(scene.model, scene.data);
    *state = &scene;
    return 0;
}

static int destroy_twins(void **state) {
    const twin_worlds *scene = *state;
    mj_deleteData(scene->data);
    mj_deleteModel(scene->model);
    phy_world_destroy(scene->world);
    return 0;
}

static bool is_listed(const phy_collider *list, size_t count, phy_collider collider) {
    while (count > 0 && list[count - 1].id != collider.id) {
        count--;
    }
    return count > 0;
}

static void distances_and_overlaps_agree_with_mj_geomDistance(void **state) {
    const twin_worlds *scene = *state;
    const float reach = 2;
    int apart = 0, overlapping = 0;
    for (int a = 0; a < scene->count; a++) {
        const phy_shape shape = phy_collider_definition(scene->world, scene->colliders[a]).shape;
        const phy_pose pose = phy_collider_world_pose(scene->world, scene->colliders[a]);
        phy_collider found[MAX_COLLIDERS];
        const size_t count = phy_query_overlap(scene->world, shape, pose, NULL, found, MAX_COLLIDERS);
        for (int b = 0; b < a; b++) {
            const double theirs = mj_geomDistance(scene->model, scene->data, a, b, reach, NULL);
            if (mjVERSION_HEADER < 3010000 &&
                theirs == 0) { /* MuJoCo 3.9 gives exactly 0 for some pairs that are apart */
                continue;
            }
            phy_hit ours = {.distance = reach};
            phy_collider_distance(scene->world, scene->colliders[b], shape, pose, reach, &ours);
            assert_int_equal(is_listed(found, count, scene->colliders[b]), theirs < 0);
            if (theirs >= 0) {
                assert_near(ours.distance, theirs, 1e-5);
                apart += theirs < reach;
            } else {
                overlapping++;
            }
        }
    }
    assert_true(apart > 300 && overlapping > 30);
}

static void rays_agree_with_mj_ray(void **state) {
    const twin_worlds *scene = *state;
    int hits = 0;
    for (int i = 0; i < 2000; i++) {
        const phy_vec3 from = phy_vec3_scale(sample_direction(), 3 * CLUTTER_REACH);
        const phy_vec3 direction = phy_vec3_normalize(phy_vec3_sub(sample_point(CLUTTER_REACH), from));
        int geom = -1;
        const double distance =
            mj_ray(scene->model, scene->data, (const mjtNum[]){from.x, from.y, from.z},
                   (const mjtNum[]){direction.x, direction.y, direction.z}, NULL, true, -1, &geom, NULL);
        phy_hit hit;
        assert_int_equal(phy_query_ray(scene->world, from, direction, INFINITY, NULL, &hit), geom >= 0);
        if (geom >= 0) {
            assert_true(hit.collider.id == scene->colliders[geom].id);
            assert_near((hit.distance - distance) * phy_vec3_dot(hit.normal, direction), 0, 1e-5);
            hits++;
        }
    }
    assert_true(hits > 800);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_and_overlaps_agree_with_mj_geomDistance),
        cmocka_unit_test(rays_agree_with_mj_ray),
    };
    return cmocka_run_group_tests(tests, build_twins, destroy_twins);
}
