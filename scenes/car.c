/* A car made of joints, which drives itself round a bumpy circle. It faces +X when built. */
#include "parts.h"

#include <math.h>

#define TRACK_RADIUS 12.0f
#define WHEEL_RADIUS 0.4f
#define HALF_WHEELBASE 1.3f
#define STEERING_LOCK 0.6f /* rad */
#define MOTOR_TORQUE 400.0f
#define BRAKE_TORQUE 1200.0f
#define MOTOR_SPEED 16.0f /* rad/s, rated; 6.4 m/s at the rim */

enum {
    CHASSIS = SCENE_PLAYER
};

enum {
    FRONT_LEFT_STRUT,
    FRONT_RIGHT_STRUT,
    FIRST_AXLE,
    WHEELS = 4,
    BUMPS = 5
};

static void set_drive(scene_instance *instance, phy_joint joint, phy_dof dof, const phy_drive_def *drive) {
    scene_expect(instance, phy_joint_set_drive(instance->world, joint, dof, drive) == PHY_OK);
}

/* The hub slides up and down its strut on a spring, and at the front also turns about it. */
static phy_joint add_strut(scene_instance *instance, phy_body hub, phy_vec3 centre, bool steers) {
    const phy_pose upright = {centre, phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, PHY_PI / 2)};
    phy_joint_def def = phy_joint_def_generic(instance->world, instance->bodies[CHASSIS], hub, upright);
    def.limits[PHY_DOF_X] = (phy_range){-0.15f, 0.25f};
    if (steers) {
        def.limits[PHY_DOF_RX] = (phy_range){-STEERING_LOCK, STEERING_LOCK};
    }
    const phy_joint strut = scene_add_joint(instance, &def);

    phy_drive_def drive = phy_drive_def_default();
    drive.stiffness = 25000;
    drive.damping = 2500;
    set_drive(instance, strut, PHY_DOF_X, &drive);
    if (steers) {
        set_drive(instance, strut, PHY_DOF_RX, &drive);
    }
    return strut;
}

static phy_joint add_corner(scene_instance *instance, int corner, phy_vec3 centre, bool steers) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.name = "hub";
    def.pose.position = centre;
    def.mass = 20;
    phy_collider_def collider = phy_collider_def_default(phy_shape_sphere(0.2f));
    collider.filter.mask = 0;
    const phy_body hub = scene_add_defined(instance, &def, &collider);

    def.name = "wheel";
    collider = phy_collider_def_default(phy_shape_cylinder(WHEEL_RADIUS, 0.12f));
    collider.pose.rotation = phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, PHY_PI / 2);
    collider.material.friction = 2; /* 1 against the default ground */
    const phy_body wheel = scene_add_defined(instance, &def, &collider);

    const phy_joint strut = add_strut(instance, hub, centre, steers);
    const phy_joint_def bearing = phy_joint_def_revolute(instance->world, hub, wheel, centre, (phy_vec3){0, 0, -1});
    const phy_joint axle = scene_add_joint(instance, &bearing);
    phy_drive_def motor = phy_drive_def_default();
    motor.max_force = MOTOR_TORQUE;
    motor.max_velocity = MOTOR_SPEED;
    set_drive(instance, axle, PHY_DOF_MAIN, &motor);
    instance->joints[FIRST_AXLE + corner] = axle;
    return strut;
}

static void build(scene_instance *instance) {
    scene_add_ground(instance, 30);
    for (int bump = 1; bump <= BUMPS; ++bump) {
        const phy_quat heading = phy_quat_from_axis_angle((phy_vec3){0, 1, 0}, 2 * PHY_PI * (float)bump / (BUMPS + 1));
        const phy_pose pose = {phy_quat_rotate(heading, (phy_vec3){0, -0.38f, TRACK_RADIUS}),
                               phy_quat_multiply(heading, phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, PHY_PI / 2))};
        scene_add_static(instance, "bump", phy_shape_capsule(0.5f, 2.5f), pose);
    }

    const phy_body chassis =
        scene_add_dynamic(instance, "chassis", scene_box(1.9f, 0.2f, 0.6f), phy_pose_at(0, 0.7f, TRACK_RADIUS), 800);
    scene_attach(instance, chassis, scene_box(0.8f, 0.2f, 0.55f), phy_pose_at(-0.3f, 0.4f, 0));
    instance->bodies[CHASSIS] = chassis;
    for (int side = FRONT_LEFT_STRUT; side <= FRONT_RIGHT_STRUT; ++side) {
        const float z = TRACK_RADIUS + (side == FRONT_LEFT_STRUT ? -1.0f : 1.0f);
        instance->joints[side] = add_corner(instance, 2 * side, (phy_vec3){HALF_WHEELBASE, WHEEL_RADIUS, z}, true);
        add_corner(instance, 2 * side + 1, (phy_vec3){-HALF_WHEELBASE, WHEEL_RADIUS, z}, false);
    }
}

static void play(const scene_instance *instance, const scene_keys *keys) {
    const phy_drive_target steering = {.position = -STEERING_LOCK * keys->right};
    const phy_drive_target throttle = {.effort = MOTOR_TORQUE * keys->forward};
    phy_joint_set_target(instance->world, instance->joints[FRONT_LEFT_STRUT], PHY_DOF_RX, steering);
    phy_joint_set_target(instance->world, instance->joints[FRONT_RIGHT_STRUT], PHY_DOF_RX, steering);
    for (int corner = 0; corner < WHEELS; ++corner) {
        const phy_joint axle = instance->joints[FIRST_AXLE + corner];
        const float brake = keys->action ? BRAKE_TORQUE : 0;
        phy_joint_set_target(instance->world, axle, PHY_DOF_MAIN, throttle);
        if (phy_joint_definition(instance->world, axle).friction[PHY_DOF_MAIN] != brake) {
            phy_joint_set_friction(instance->world, axle, PHY_DOF_MAIN, brake);
        }
    }
}

/* Steers along the arc that passes through a point further round the circle. */
static void control(const scene_instance *instance) {
    const phy_pose car = phy_body_pose(instance->world, instance->bodies[CHASSIS]);
    const float bearing = atan2f(car.position.x, car.position.z) + 0.45f;
    const phy_vec3 goal = {TRACK_RADIUS * sinf(bearing), car.position.y, TRACK_RADIUS * cosf(bearing)};
    const phy_vec3 ahead = phy_pose_untransform(car, goal);
    const float curvature = -2 * ahead.z / phy_vec3_dot(ahead, ahead);
    play(instance, &(scene_keys){.forward = 1, .right = -atanf(2 * HALF_WHEELBASE * curvature) / STEERING_LOCK});
}

/* Upright, on its circle and under way, no faster than its motors and a bump can make it. */
static bool check(const scene_instance *instance) {
    const phy_pose car = phy_body_pose(instance->world, instance->bodies[CHASSIS]);
    const float speed = phy_vec3_length(phy_body_linear_velocity(instance->world, instance->bodies[CHASSIS]));
    return phy_quat_rotate(car.rotation, (phy_vec3){0, 1, 0}).y > 0.9f && speed > 3 &&
           speed < 1.1f * MOTOR_SPEED * WHEEL_RADIUS &&
           fabsf(hypotf(car.position.x, car.position.z) - TRACK_RADIUS) < 1.5f;
}

const scene_type scene_car = {
    .name = "car",
    .description = "A car with suspension, steering and motors drives round a bumpy circle",
    .seconds = 12,
    .camera = {{10, 14, 28}, {0, 0, 2}},
    .keys = "Arrows drive and steer, Enter brakes",
    .build = build,
    .control = control,
    .play = play,
    .check = check,
};
