/* Joints that couple two motions: a pulley, and a train of gears that drives a rack. */
#include "parts.h"

#include <math.h>

#define WHEEL_HEIGHT 6.0f
#define WEIGHT_HEIGHT 2.6f
#define WEIGHT_HALF_SIZE 0.3f

enum {
    HEAVY,
    LIGHT
};

static void build_pulley(scene_instance *instance) {
    const phy_shape weight = scene_box(WEIGHT_HALF_SIZE, WEIGHT_HALF_SIZE, WEIGHT_HALF_SIZE);
    const float hook = WEIGHT_HEIGHT + WEIGHT_HALF_SIZE;
    scene_add_ground(instance, 10);
    scene_add_static(instance, "beam", scene_box(1.4f, 0.1f, 0.15f), phy_pose_at(0, WHEEL_HEIGHT + 0.1f, 0));
    instance->bodies[HEAVY] = scene_add_dynamic(instance, "heavy", weight, phy_pose_at(-1, WEIGHT_HEIGHT, 0), 12);
    instance->bodies[LIGHT] = scene_add_dynamic(instance, "light", weight, phy_pose_at(1, WEIGHT_HEIGHT, 0), 10);
    const phy_joint_def rope = phy_joint_def_pulley(instance->world, instance->bodies[HEAVY], instance->bodies[LIGHT],
                                                    (phy_vec3){-1, hook, 0}, (phy_vec3){1, hook, 0},
                                                    (phy_vec3){-1, WHEEL_HEIGHT, 0}, (phy_vec3){1, WHEEL_HEIGHT, 0}, 1);
    scene_add_joint(instance, &rope);
}

/* The heavy weight is on the ground, and the light one has risen as far as that fell. */
static bool check_pulley(const scene_instance *instance) {
    const float heavy = phy_body_pose(instance->world, instance->bodies[HEAVY]).position.y;
    const float light = phy_body_pose(instance->world, instance->bodies[LIGHT]).position.y;
    return fabsf(heavy - WEIGHT_HALF_SIZE) < 0.02f && fabsf(heavy + light - 2 * WEIGHT_HEIGHT) < 0.02f;
}

const scene_type scene_pulley = {
    .name = "pulley",
    .description = "Weights of 12 kg and 10 kg on one rope",
    .seconds = 6,
    .camera = {{3, 4, 10}, {0, 3, 0}},
    .build = build_pulley,
    .check = check_pulley,
};

#define AXLE_HEIGHT 2.5f
#define TOOTH_PITCH 0.314159f /* m along the rim: 20 teeth for each metre of radius */

enum {
    GEAR_COUNT = 3,
    RACK = GEAR_COUNT
};

static const float gear_radii[GEAR_COUNT] = {0.5f, 1.2f, 0.7f};

/* The teeth are for the eye: the gear joints carry the load, so these parts pass through each other. */
static phy_collider_def gear_part(phy_shape shape, phy_pose pose) {
    phy_collider_def def = phy_collider_def_default(shape);
    def.pose = pose;
    def.filter = (phy_filter){.membership = 2, .mask = ~2U};
    return def;
}

static phy_joint add_gear(scene_instance *instance, phy_vec3 centre, float radius, float first_tooth) {
    const phy_vec3 axis = {0, 0, 1};
    const phy_pose facing_z = {{0, 0, 0}, phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, PHY_PI / 2)};
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.name = "gear";
    def.pose.position = centre;
    const phy_collider_def disc = gear_part(phy_shape_cylinder(radius - 0.07f, 0.1f), facing_z);
    const phy_body gear = scene_add_defined(instance, &def, &disc);

    const int teeth = (int)lroundf(2 * PHY_PI * radius / TOOTH_PITCH);
    for (int index = 0; index < teeth; ++index) {
        const phy_quat turn = phy_quat_from_axis_angle(axis, ((float)index + first_tooth) * TOOTH_PITCH / radius);
        const phy_pose pose = {phy_quat_rotate(turn, (phy_vec3){radius - 0.02f, 0, 0}), turn};
        const phy_collider_def tooth = gear_part(scene_box(0.07f, 0.055f, 0.1f), pose);
        scene_expect(instance, phy_collider_create(instance->world, gear, &tooth).id != 0);
    }
    const phy_joint_def axle = phy_joint_def_revolute(instance->world, (phy_body){0}, gear, centre, axis);
    return scene_add_joint(instance, &axle);
}

static phy_joint add_rack(scene_instance *instance, phy_vec3 centre) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.name = "rack";
    def.pose.position = centre;
    const phy_collider_def bar = gear_part(scene_box(2, 0.08f, 0.1f), phy_pose_identity());
    const phy_body rack = scene_add_defined(instance, &def, &bar);
    const phy_joint_def rail =
        phy_joint_def_prismatic(instance->world, (phy_body){0}, rack, centre, (phy_vec3){1, 0, 0});
    return scene_add_joint(instance, &rail);
}

static void build_gears(scene_instance *instance) {
    phy_joint *joints = instance->joints;
    scene_add_ground(instance, 10);
    float x = -2.4f;
    for (int index = 0; index < GEAR_COUNT; ++index) {
        x += gear_radii[index] + (index ? gear_radii[index - 1] : 0);
        joints[index] = add_gear(instance, (phy_vec3){x, AXLE_HEIGHT, 0}, gear_radii[index], index % 2 ? 0.5f : 0);
        if (index > 0) {
            const float ratio = gear_radii[index] / gear_radii[index - 1];
            const phy_joint_def mesh = phy_joint_def_gear(instance->world, joints[index - 1], joints[index], ratio);
            scene_add_joint(instance, &mesh);
        }
    }

    /* Under the last gear and in front of the others, moving with that gear's lowest point. */
    const float radius = gear_radii[GEAR_COUNT - 1];
    joints[RACK] = add_rack(instance, (phy_vec3){x, AXLE_HEIGHT - radius - 0.1f, 0.12f});
    const phy_joint_def pinion = phy_joint_def_gear(instance->world, joints[RACK], joints[GEAR_COUNT - 1], -radius);
    scene_add_joint(instance, &pinion);
    scene_add_motor(instance, joints[0], 3, 2000);
}

/* Back and forth, which keeps the rack under its pinion. */
static void control_gears(const scene_instance *instance) {
    const phy_drive_target target = {.velocity = 3 * (float)cos(phy_world_time(instance->world))};
    phy_joint_set_target(instance->world, instance->joints[0], PHY_DOF_MAIN, target);
}

/* The motor has turned by 3 sin t, less the I w^2 / 2 torque that it lost in starting a train of 195 kg m^2. Every rim
 * has travelled as far as the first, and so has the rack. */
static bool check_gears(const scene_instance *instance) {
    const float rim = gear_radii[0] * phy_joint_position(instance->world, instance->joints[0], PHY_DOF_MAIN);
    const float rack = phy_joint_position(instance->world, instance->joints[RACK], PHY_DOF_MAIN);
    const float expected = gear_radii[0] * (3 * (float)sin(phy_world_time(instance->world)) - 195 * 9 / 4000.0f);
    return fabsf(rim) > 0.5f && fabsf(rim - expected) < 0.05f * 3 * gear_radii[0] && fabsf(rack - rim) < 0.02f;
}

const scene_type scene_gears = {
    .name = "gears",
    .description = "A motor turns three gears and drives a rack",
    .seconds = 8,
    .camera = {{2, 3.5f, 8}, {0.5f, 2.3f, 0}},
    .build = build_gears,
    .control = control_gears,
    .check = check_gears,
};
