/* What a backend is told in a commit. A spy keeps a copy of the scene from the lists of changes alone. */
#include "cases.h"

#include <physics/backend.h>

enum {
    BODIES = 6,
    EDITS = 400
};

typedef struct spy_copy {
    bool excluded[BODIES][BODIES];
    float break_force; /* of the last joint that was added or changed */
    phy_mesh_def mesh; /* of the last mesh that was added */
} spy_copy;

static struct {
    phy_backend backend;
    phy_backend_world_table world;
    phy_backend_snapshot_table snapshots;
    const phy_geometry_services *geometry;
    spy_copy copy;
    unsigned listed, mistakes;
} spy;

static void copy_exclusions(const phy_scene *scene, const phy_changes *changes) {
    for (uint32_t i = 0; i < changes->body_count; i++) {
        for (uint32_t other = 0; other < BODIES && (changes->bodies[i].what & PHY_CHANGE_REMOVED); other++) {
            spy.copy.excluded[changes->bodies[i].slot][other] = spy.copy.excluded[other][changes->bodies[i].slot] =
                false;
        }
    }
    for (uint32_t i = 0, last_key = 0; i < changes->exclusion_count; i++) {
        const phy_exclusion_change pair = changes->exclusions[i];
        const uint32_t key = pair.body_a * BODIES + pair.body_b;
        spy.mistakes += pair.body_a >= pair.body_b || key <= last_key ||
                        spy.copy.excluded[pair.body_a][pair.body_b] == pair.excluded;
        spy.copy.excluded[pair.body_a][pair.body_b] = pair.excluded;
        spy.listed++;
        last_key = key;
    }
    for (uint32_t b = 0; b < scene->body_slots; b++) {
        for (uint32_t a = 0; a < b; a++) {
            const bool active = phy_scene_body_at(scene, a)->active && phy_scene_body_at(scene, b)->active;
            spy.mistakes += spy.copy.excluded[a][b] != (active && scene->excluded(scene, a, b));
        }
    }
}

static void copy_changes(const phy_scene *scene, const phy_changes *changes) {
    copy_exclusions(scene, changes);
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        if (changes->joints[i].what & (PHY_CHANGE_ADDED | PHY_CHANGE_BREAK_THRESHOLDS)) {
            spy.copy.break_force = phy_scene_joint_at(scene, changes->joints[i].slot)->break_force;
        }
    }
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        const phy_shape *shape = &phy_scene_collider_at(scene, changes->colliders[i].slot)->shape;
        if ((changes->colliders[i].what & PHY_CHANGE_ADDED) && shape->type == PHY_MESH) {
            spy.copy.mesh = *spy.geometry->mesh_definition(shape->mesh);
        }
    }
}

static phy_status create(const phy_backend_setup *setup, phy_backend_instance **instance) {
    spy.geometry = setup->host->geometry;
    spy.copy = (spy_copy){0};
    return subject().backend->world->create(setup, instance);
}

static phy_status commit(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes) {
    copy_changes(scene, changes);
    return subject().backend->world->commit(instance, scene, changes);
}

static phy_status restore(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes,
                          const void *bytes, size_t size) {
    copy_changes(scene, changes);
    return subject().backend->snapshots->restore(instance, scene, changes, bytes, size);
}

static phy_world *make_watched_world(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS | PHY_FEATURE_JOINT_LOOPS | PHY_FEATURE_JOINT_REACTIONS);
    spy.backend = *subject().backend;
    spy.world = *spy.backend.world;
    spy.snapshots = *spy.backend.snapshots;
    spy.world.create = create;
    spy.world.commit = commit;
    spy.snapshots.restore = restore;
    spy.backend.world = &spy.world;
    spy.backend.snapshots = &spy.snapshots;
    spy.listed = spy.mistakes = 0;
    phy_world_def def = world_def();
    def.backend = &spy.backend;
    def.gravity = phy_vec3_zero();
    return make_world_from(&def);
}

static phy_body add_somewhere(phy_world *world) {
    return ADD(world, .at = phy_vec3_scale(random_direction(), 50));
}

static void edit_at_random(phy_world *world, phy_buffer *image) {
    phy_body bodies[BODIES];
    expect_equal(phy_world_bodies(world, bodies, BODIES), BODIES);
    const unsigned first = (unsigned)random_between(0, BODIES);
    const phy_body a = bodies[first], b = bodies[(first + (unsigned)random_between(1, BODIES)) % BODIES];
    phy_joint joint;
    switch ((int)random_between(0, 9)) {
    case 0:
    case 1:
        expect_ok(phy_body_set_pair_excluded(world, a, b, !phy_body_is_pair_excluded(world, a, b)));
        break;
    case 2:
        add_joint(world, joint_between(world, PHY_DISTANCE, a, b));
        break;
    case 3:
        if (phy_world_joints(world, &joint, 1) > 0) {
            expect_ok(phy_joint_destroy(world, joint));
        }
        break;
    case 4:
        expect_ok(phy_body_set_enabled(world, a, random_between(0, 3) > 1));
        break;
    case 5:
        expect_ok(phy_body_destroy(world, a));
        add_somewhere(world);
        break;
    case 6:
        expect_ok(image->size > 0 && first % 2 ? phy_world_restore(world, image->data, image->size)
                                               : phy_world_save(world, image));
        break;
    default:
        step(world, 1);
    }
}

static void the_listed_exclusions_keep_a_copy_equal_to_the_scene(void) {
    phy_world *world = make_watched_world();
    phy_buffer *image = make_buffer();
    const int edits = (int)vary("edits", EDITS, EDITS, 2 * EDITS);
    for (int i = 0; i < BODIES; i++) {
        add_somewhere(world);
    }
    for (int i = 0; i < edits; i++) {
        edit_at_random(world, image);
    }
    expect_equal(spy.mistakes, 0);
    expect_above(spy.listed, 20);
}

static void a_backend_hears_of_break_thresholds_as_they_are_set_and_restored(void) {
    phy_world *world = make_watched_world();
    phy_buffer *image = make_buffer();
    phy_joint_def def = joint_between(world, PHY_DISTANCE, NO_BODY, add_somewhere(world));
    def.break_force = 30;
    const phy_joint joint = add_joint(world, def);
    expect_ok(phy_world_save(world, image));
    expect_near(spy.copy.break_force, 30, 0);
    expect_ok(phy_joint_set_break_thresholds(world, joint, 70, INFINITY));
    step(world, 1);
    expect_near(spy.copy.break_force, 70, 0);
    expect_ok(phy_world_restore(world, image->data, image->size));
    expect_near(spy.copy.break_force, 30, 0);
}

static void a_backend_can_read_the_heights_of_a_heightfield(void) {
    phy_world *world = make_watched_world();
    const float heights[] = {1, 2, 3, 4, 5, 6};
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create_heightfield(heights, 3, 2, 0.5f)));
    step(world, 1);
    const phy_mesh_def *seen = &spy.copy.mesh;
    expect(seen->type == PHY_MESH_HEIGHTFIELD && seen->columns == 3 && seen->rows == 2 && seen->row_spacing == 0.5f);
    for (size_t i = 0; i < COUNT(heights); i++) {
        expect_near(seen->heights[i], heights[i], 0);
    }
}

MAIN(CASE(the_listed_exclusions_keep_a_copy_equal_to_the_scene),
     CASE(a_backend_hears_of_break_thresholds_as_they_are_set_and_restored),
     CASE(a_backend_can_read_the_heights_of_a_heightfield))
