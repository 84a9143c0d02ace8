#include "parts.h"

#include <math.h>
#include <stdio.h>

void scene_expect(scene_instance *instance, bool succeeded) {
    if (!succeeded && instance->status == PHY_OK) {
        const phy_error error = phy_last_error();
        instance->status = error.status;
        snprintf(instance->error, sizeof instance->error, "%s", error.message);
    }
}

float scene_random(scene_instance *instance, float lower, float upper) {
    instance->random = instance->random * 1664525U + 1013904223U;
    return lower + (upper - lower) * (float)(instance->random >> 8) * 0x1p-24f;
}

phy_quat scene_random_rotation(scene_instance *instance) {
    const float x = scene_random(instance, -1, 1);
    const float y = scene_random(instance, -1, 1);
    const float z = scene_random(instance, -1, 1);
    const float w = scene_random(instance, 0.1f, 1);
    return phy_quat_normalize((phy_quat){x, y, z, w});
}

int scene_grid_side(int count) {
    return (int)ceil(sqrt(count));
}

phy_vec3 scene_grid_cell(int index, int side, float spacing) {
    const int column = index % side;
    const int row = index / side;
    const float middle = (float)(side - 1) / 2;
    return (phy_vec3){((float)column - middle) * spacing, 0, ((float)row - middle) * spacing};
}

phy_shape scene_box(float half_x, float half_y, float half_z) {
    return phy_shape_box((phy_vec3){half_x, half_y, half_z});
}

static phy_collider add_collider(scene_instance *instance, phy_body body, const phy_collider_def *def) {
    const phy_collider collider = phy_collider_create(instance->world, body, def);
    scene_expect(instance, collider.id != 0);
    return collider;
}

phy_collider scene_attach(scene_instance *instance, phy_body body, phy_shape shape, phy_pose pose) {
    phy_collider_def def = phy_collider_def_default(shape);
    def.pose = pose;
    return add_collider(instance, body, &def);
}

phy_body scene_add_defined(scene_instance *instance, const phy_body_def *body, const phy_collider_def *collider) {
    const phy_body created = phy_body_create(instance->world, body);
    scene_expect(instance, created.id != 0);
    add_collider(instance, created, collider);
    return created;
}

static phy_body add_plain(scene_instance *instance, phy_body_def *def, const char *name, phy_shape shape,
                          phy_pose pose) {
    const phy_collider_def collider = phy_collider_def_default(shape);
    def->name = name;
    def->pose = pose;
    return scene_add_defined(instance, def, &collider);
}

phy_body scene_add_dynamic(scene_instance *instance, const char *name, phy_shape shape, phy_pose pose, float mass) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.mass = mass;
    return add_plain(instance, &def, name, shape, pose);
}

phy_body scene_add_static(scene_instance *instance, const char *name, phy_shape shape, phy_pose pose) {
    phy_body_def def = phy_body_def_default(PHY_STATIC);
    return add_plain(instance, &def, name, shape, pose);
}

phy_body scene_add_ground(scene_instance *instance, float half_width) {
    return scene_add_static(instance, "ground", scene_box(half_width, 1, half_width), phy_pose_at(0, -1, 0));
}

phy_joint scene_add_joint(scene_instance *instance, const phy_joint_def *def) {
    const phy_joint joint = phy_joint_create(instance->world, def);
    scene_expect(instance, joint.id != 0);
    return joint;
}

void scene_add_motor(scene_instance *instance, phy_joint joint, float speed, float max_force) {
    /* The whole force is reached when the joint is a twentieth short of its speed. */
    phy_drive_def drive = phy_drive_def_default();
    drive.damping = 20 * max_force / fabsf(speed);
    drive.max_force = max_force;
    const phy_drive_target target = {.velocity = speed};
    scene_expect(instance, phy_joint_set_drive(instance->world, joint, PHY_DOF_MAIN, &drive) == PHY_OK);
    scene_expect(instance, phy_joint_set_target(instance->world, joint, PHY_DOF_MAIN, target) == PHY_OK);
}

/* Points at uneven distances on a spiral round a ball, whose hull looks like a stone. */
static phy_mesh *create_stone(scene_instance *instance) {
    enum {
        CORNERS = 16
    };
    const float golden_angle = 2.39996f;
    phy_vec3 corners[CORNERS];
    for (int index = 0; index < CORNERS; ++index) {
        const float height = 1 - (2 * (float)index + 1) / CORNERS;
        const float ring = sqrtf(1 - height * height);
        const float angle = golden_angle * (float)index;
        const phy_vec3 direction = {ring * cosf(angle), height, ring * sinf(angle)};
        corners[index] = phy_vec3_scale(direction, scene_random(instance, 0.32f, 0.4f));
    }
    phy_mesh *stone = phy_mesh_create_hull(corners, CORNERS);
    scene_expect(instance, stone != NULL);
    return stone;
}

void scene_add_loose(scene_instance *instance, scene_loose_kind kind, scene_place_fn place) {
    static const char *const names[SCENE_LOOSE_KINDS] = {"sphere", "capsule", "hull", "box", "cylinder"};
    phy_mesh *stone = create_stone(instance);
    const phy_shape shapes[SCENE_LOOSE_KINDS] = {
        [SCENE_SPHERE] = phy_shape_sphere(0.3f),
        [SCENE_CAPSULE] = phy_shape_capsule(0.2f, 0.24f),
        [SCENE_HULL] = phy_shape_mesh(stone),
        [SCENE_BOX] = scene_box(0.25f, 0.25f, 0.25f),
        [SCENE_CYLINDER] = phy_shape_cylinder(0.27f, 0.25f),
    };
    for (int index = 0; index < instance->size; ++index) {
        const int choice = kind == SCENE_MIXED ? index % SCENE_LOOSE_KINDS : (int)kind;
        phy_pose pose = {place(instance, index), scene_random_rotation(instance)};
        /* Off their grid a little, or spheres would land on each other's tops and stay there. */
        pose.position.x += scene_random(instance, -0.02f, 0.02f);
        pose.position.z += scene_random(instance, -0.02f, 0.02f);
        scene_add_dynamic(instance, names[choice], shapes[choice], pose, 0);
    }
    phy_mesh_release(stone);
}
