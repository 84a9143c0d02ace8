#include "sample.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static phy_body add(phy_world *world, const char *name, phy_body_type type, phy_shape shape, phy_vec3 at) {
    phy_body_def def = phy_body_def_default(type);
    def.name = name;
    def.pose.position = at;
    def.mass = 2;
    def.user_data = strlen(name);
    const phy_body body = phy_body_create(world, &def);
    phy_collider_def collider = phy_collider_def_default(shape);
    collider.is_trigger = strcmp(name, "gate") == 0;
    phy_collider_create(world, body, &collider);
    phy_mesh_release(shape.mesh);
    return body;
}

static void add_level(phy_world *world) {
    static const phy_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    static const uint32_t triangle[] = {0, 1, 3};
    static const float heights[] = {0, 0.1f, 0.2f, 0.3f};
    add(world, "ground", PHY_STATIC, phy_shape_plane(), (phy_vec3){0, 0, 0});
    add(world, "ramp", PHY_STATIC, phy_shape_mesh(phy_mesh_create_triangles(corners, 4, triangle, 1)),
        (phy_vec3){-9, 1, 0});
    add(world, "hill", PHY_STATIC, phy_shape_mesh(phy_mesh_create_heightfield(heights, 2, 2, 1)), (phy_vec3){-6, 0, 0});
    add(world, "rock", PHY_DYNAMIC, phy_shape_mesh(phy_mesh_create_hull(corners, 4)), (phy_vec3){-5.8f, 0.5f, 0.2f});
    add(world, "gate", PHY_STATIC, phy_shape_sphere(1), (phy_vec3){0, 0, 0});
    const phy_body lift = add(world, "lift", PHY_KINEMATIC, phy_shape_cylinder(1, 0.1f), (phy_vec3){0, 0, 9});
    phy_body_set_linear_velocity(world, lift, (phy_vec3){0, 0.5f, 0});
    const phy_body crate =
        add(world, "crate", PHY_DYNAMIC, phy_shape_box((phy_vec3){0.5f, 0.5f, 0.5f}), (phy_vec3){0, 0.5f, 0});
    phy_body_set_pair_excluded(world, lift, crate, true);

    phy_node_def lamp = phy_node_def_default();
    lamp.parent = phy_body_node(world, lift);
    lamp.pose.position.y = 2;
    lamp.scale = (phy_vec3){1, 2, 3};
    lamp.name = "lamp";
    const phy_node node = phy_node_create(world, &lamp);
    if (phy_node_attach(world, node, SAMPLE_TAG, sizeof "lit") == PHY_OK) {
        memcpy(phy_node_attachment(world, node, SAMPLE_TAG, NULL), "lit", sizeof "lit");
    }
}

static void add_machine(phy_world *world) {
    const phy_body none = {0};
    const phy_vec3 hub = {5, 3, 0}, other_hub = {7, 3, 0}, axis = {0, 0, 1};
    const phy_body wheel = add(world, "wheel", PHY_DYNAMIC, phy_shape_sphere(0.5f), hub);
    const phy_body cog = add(world, "cog", PHY_DYNAMIC, phy_shape_capsule(0.2f, 0.3f), other_hub);
    phy_joint_def def = phy_joint_def_revolute(world, none, wheel, hub, axis);
    const phy_joint motor = phy_joint_create(world, &def);
    def = phy_joint_def_revolute(world, none, cog, other_hub, axis);
    def = phy_joint_def_gear(world, motor, phy_joint_create(world, &def), 2);
    phy_joint_create(world, &def);
    phy_drive_def drive = phy_drive_def_default();
    drive.damping = 1e4f;
    phy_joint_set_drive(world, motor, PHY_DOF_MAIN, &drive);
    phy_joint_set_target(world, motor, PHY_DOF_MAIN, (phy_drive_target){.velocity = 5});

    const phy_body bob = add(world, "bob", PHY_DYNAMIC, phy_shape_sphere(0.2f), (phy_vec3){10, 3, 0});
    def = phy_joint_def_spherical(world, none, bob, (phy_vec3){10, 4, 0}, (phy_vec3){0, -1, 0});
    def.swing_limit = 0.5f;
    phy_joint_create(world, &def);

    def = phy_joint_def_tendon(&(phy_tendon_term){motor, 0.5f}, 1); /* where the backend has them */
    def.armature = 0.25f;
    phy_joint_create(world, &def);
}

static void set_what_version_2_added(phy_world *world) {
    const phy_body bob = phy_body_find(world, "bob");
    phy_collider collider = {0};
    phy_body_colliders(world, bob, &collider, 1);
    phy_collider_set_wide_filter(world, collider, (phy_wide_filter){PHY_LAYER(40), ~PHY_LAYER(41)});
    phy_collider_set_group(world, collider, -3);
    phy_collider_set_contact_control(world, collider, PHY_CONTROL_CONTACTS);
    phy_world_set_sleep_thresholds(world, (phy_sleep_thresholds){0.125f, 0.25f, 2});
    phy_world_set_min_bounce_speed(world, 0.5f);
    phy_world_set_fixed_dt(world, 1.0 / 128);
    phy_world_step(world);
    phy_body_apply_support(world, bob, (phy_vec3){0, 1, 0}, (phy_vec3){0, 0, 0});
}

phy_world *make_sample(const phy_backend *backend) {
    const phy_world_def def = phy_world_def_default(backend);
    phy_world *world = phy_world_create(&def);
    if (!world) {
        return NULL;
    }
    add_level(world);
    const phy_body doomed = add(world, "doomed", PHY_DYNAMIC, phy_shape_sphere(0.5f), (phy_vec3){0, 0.5f, 4});
    add_machine(world);
    for (int i = 0; i < SAMPLE_STEPS; i++) {
        phy_world_step(world);
    }
    set_what_version_2_added(world);
    phy_body_destroy(world, doomed); /* leaves free slots, and an end to report */
    return world;
}

phy_world *make_2d_sample(const phy_backend *backend) {
    static const phy_vec2 arrow[] = {{-1, 0}, {0, 0.5f}, {1, 0}, {0, 2}}, box[] = {{-9, 0}, {9, 0}, {9, 9}, {-9, 9}};
    phy_world_def def = phy_world_def_default(backend);
    def.dimension = PHY_2D;
    phy_world *world = phy_world_create(&def);
    if (world) {
        add(world, "chain", PHY_STATIC, phy_shape_mesh(phy_mesh_create_chain(box, 4, true)), (phy_vec3){0, 0, 0});
        add(world, "polygon", PHY_DYNAMIC, phy_shape_mesh(phy_mesh_create_polygon(arrow, 4)), (phy_vec3){0, 0, 0});
        add(world, "circle", PHY_DYNAMIC, phy_shape_circle(0.5f), (phy_vec3){3, 0.5f, 0});
        add(world, "rectangle", PHY_DYNAMIC, phy_shape_rectangle((phy_vec2){1, 0.25f}), (phy_vec3){6, 0.25f, 0});
        phy_world_step(world);
    }
    return world;
}

static void use(phy_world *world) {
    phy_buffer snapshot = {0};
    phy_world_step(world);
    phy_query_ray(world, (phy_vec3){0, 5, 0}, (phy_vec3){0, -1, 0}, INFINITY, NULL, NULL);
    phy_world_save(world, &snapshot);
    phy_buffer_free(&snapshot);
    phy_world_reset(world);
    while (phy_node_first_child(world, (phy_node){0}).id != 0) {
        phy_node_destroy(world, phy_node_first_child(world, (phy_node){0}));
    }
    phy_world_step(world);
}

phy_status try_forged_snapshot(phy_world *world, const void *data, size_t size) {
    enum {
        SIZE_OFFSET = 16,
        LEAST_SIZE = 32
    };
    unsigned char *snapshot = size >= LEAST_SIZE ? malloc(size) : NULL;
    if (!snapshot) {
        return PHY_ERROR_FORMAT;
    }
    const uint64_t stated_size = size, before = phy_world_checksum(world);
    memcpy(snapshot, data, size);
    memcpy(snapshot + SIZE_OFFSET, &stated_size, sizeof stated_size);
    const uint64_t checksum = XXH3_64bits(snapshot, size - sizeof checksum);
    memcpy(snapshot + size - sizeof checksum, &checksum, sizeof checksum);
    const phy_status status = phy_world_restore(world, snapshot, size);
    free(snapshot);
    if (status == PHY_OK) {
        use(world);
    }
    return status == PHY_OK || phy_world_checksum(world) == before ? status : PHY_ERROR_INVALID;
}
