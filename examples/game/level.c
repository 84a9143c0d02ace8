#include "level.h"

#include <math.h>

#define FERRY_START 7.55f
#define FERRY_END 14.45f
#define FERRY_PERIOD 10.0f
#define DOOR_X 27.0f
#define DOOR_TRAVEL 2.6f
#define LIFT_X 35.55f
#define LIFT_DROP 4.0f

static const phy_vec3 up = {0, 1, 0};

/* A body that is one box. A mass of 0 makes it static. */
static phy_body add_box(phy_world *world, level_role role, phy_vec3 centre, phy_vec3 half_size, float mass) {
    phy_body_def def = phy_body_def_default(mass > 0 ? PHY_DYNAMIC : PHY_STATIC);
    def.pose.position = centre;
    def.mass = mass;
    def.user_data = role;
    const phy_body body = phy_body_create(world, &def);
    const phy_collider_def box = phy_collider_def_default(phy_shape_box(half_size));
    phy_collider_create(world, body, &box);
    return body;
}

static phy_collider add_trigger(phy_world *world, level_role role, phy_vec3 centre, phy_shape shape) {
    phy_body_def def = phy_body_def_default(PHY_STATIC);
    def.pose.position = centre;
    def.user_data = role;
    phy_collider_def trigger = phy_collider_def_default(shape);
    trigger.is_trigger = true;
    return phy_collider_create(world, phy_body_create(world, &def), &trigger);
}

static void add_island(phy_world *world, float from, float to, float height) {
    add_box(world, ROLE_GROUND, (phy_vec3){(from + to) / 2, height - 0.5f, 0}, (phy_vec3){(to - from) / 2, 0.5f, 3}, 0);
}

static phy_body add_platform(phy_world *world, phy_vec3 centre, float half_width) {
    const phy_body platform = add_box(world, ROLE_PLATFORM, centre, (phy_vec3){half_width, 0.1f, half_width}, 0);
    phy_body_set_type(world, platform, PHY_KINEMATIC);
    return platform;
}

/* A small tower, in the way. */
static void add_crates(phy_world *world, float x) {
    for (int level = 0; level < 4; ++level) {
        const phy_vec3 centre = {x, 0.25f + 0.5f * (float)level, 0.3f};
        add_box(world, ROLE_CRATE, centre, (phy_vec3){0.25f, 0.25f, 0.25f}, 4);
    }
}

/* A wall with a door in it, which a motor slides down into the ground while the red crate is on the plate. */
static void add_door(phy_world *world, level_layout *level) {
    add_box(world, ROLE_RED_CRATE, (phy_vec3){21, 0.5f, 0}, (phy_vec3){0.5f, 0.5f, 0.5f}, 30);
    level->plate =
        add_trigger(world, ROLE_PLATE, (phy_vec3){24.5f, 0, 0}, phy_shape_box((phy_vec3){0.65f, 0.03f, 0.5f}));
    add_box(world, ROLE_GROUND, (phy_vec3){25.3f, 0.3f, 0}, (phy_vec3){0.1f, 0.3f, 0.7f}, 0);
    for (int side = -1; side <= 1; side += 2) { /* kerbs, which keep the crate on its way */
        add_box(world, ROLE_GROUND, (phy_vec3){22.8f, 0.1f, 0.6f * (float)side}, (phy_vec3){2.4f, 0.1f, 0.05f}, 0);
    }

    add_box(world, ROLE_GROUND, (phy_vec3){DOOR_X, 1.25f, -1.5f}, (phy_vec3){0.2f, 1.25f, 2.5f}, 0);
    const phy_vec3 centre = {DOOR_X, 1.25f, 2.52f};
    const phy_body door = add_box(world, ROLE_DOOR, centre, (phy_vec3){0.1f, 1.25f, 1.5f}, 100);
    const phy_body ground = add_box(world, ROLE_GROUND, (phy_vec3){DOOR_X, -0.5f, 0}, (phy_vec3){1, 0.5f, 3}, 0);
    const phy_joint_def rail =
        phy_joint_def_prismatic(world, ground, door, centre, up); /* joined bodies do not collide */
    level->door = phy_joint_create(world, &rail);

    phy_drive_def motor = phy_drive_def_default();
    motor.stiffness = 100000;
    motor.damping = 5000;
    motor.max_force = 8000;
    motor.max_velocity = 2;
    phy_joint_set_drive(world, level->door, PHY_DOF_MAIN, &motor);
}

static phy_joint add_rail(phy_world *world, phy_body body, phy_range travel) {
    phy_joint_def rail = phy_joint_def_prismatic(world, (phy_body){0}, body, phy_body_pose(world, body).position, up);
    rail.limits[PHY_DOF_MAIN] = travel;
    return phy_joint_create(world, &rail);
}

/* The counterweight outweighs the lift by 40 kg, and the player's 80 kg tip the balance. */
static void add_lift(phy_world *world, level_layout *level) {
    const phy_vec3 lift_hook = {LIFT_X, 0, -1.4f};
    const phy_vec3 weight_hook = {LIFT_X, 0.5f - LIFT_DROP, -3};
    const phy_body lift =
        add_box(world, ROLE_PLATFORM, (phy_vec3){LIFT_X, -0.1f, 0}, (phy_vec3){1.5f, 0.1f, 1.5f}, 100);
    const phy_body weight =
        add_box(world, ROLE_DOOR, (phy_vec3){LIFT_X, -LIFT_DROP, -3}, (phy_vec3){0.4f, 0.5f, 0.4f}, 140);

    phy_drive_def brake = phy_drive_def_default();
    brake.damping = 250; /* so 40 kg move it at 1.6 m/s */
    phy_joint_set_drive(world, add_rail(world, lift, (phy_range){-LIFT_DROP, 0}), PHY_DOF_MAIN, &brake);
    add_rail(world, weight, (phy_range){-INFINITY, INFINITY});

    const phy_joint_def rope =
        phy_joint_def_pulley(world, lift, weight, lift_hook, weight_hook, (phy_vec3){LIFT_X, 3.5f, lift_hook.z},
                             (phy_vec3){LIFT_X, 3.5f, weight_hook.z}, 1);
    level->rope = phy_joint_create(world, &rope);
    add_box(world, ROLE_GROUND, (phy_vec3){LIFT_X, 3.6f, -2.2f}, (phy_vec3){0.15f, 0.1f, 1.1f}, 0);
}

bool level_build(phy_world *world, level_layout *level) {
    /* A failure is remembered until it is cleared, so one look at the end is enough. */
    phy_clear_error();
    const phy_shape gem = phy_shape_sphere(0.25f);

    add_island(world, -3, 6, 0);
    add_crates(world, 2.5f);
    level->ferry = add_platform(world, (phy_vec3){FERRY_START, -0.1f, 0}, 1.5f);
    add_trigger(world, ROLE_GEM, (phy_vec3){11, 2.6f, 0}, gem);

    add_island(world, 16, DOOR_X - 1, 0);
    add_trigger(world, ROLE_CHECKPOINT, (phy_vec3){18, 0, 0}, phy_shape_box((phy_vec3){0.4f, 0.1f, 3}));
    add_door(world, level);
    add_island(world, DOOR_X + 1, 34, 0);
    const phy_body turntable = add_platform(world, (phy_vec3){31, 0.1f, -1.5f}, 0.9f);
    phy_body_set_angular_velocity(world, turntable, (phy_vec3){0, 1, 0});
    add_trigger(world, ROLE_GEM, (phy_vec3){31, 1.2f, -1.5f}, gem);

    add_lift(world, level);
    add_island(world, LIFT_X + 1.55f, 46, -LIFT_DROP);
    add_trigger(world, ROLE_GEM, (phy_vec3){LIFT_X, 1 - LIFT_DROP, 0}, phy_shape_sphere(0.4f));
    add_trigger(world, ROLE_GOAL, (phy_vec3){43, 1.5f - LIFT_DROP, 0}, phy_shape_capsule(0.6f, 0.9f));

    phy_character_def player = phy_character_def_default();
    player.user_data = ROLE_PLAYER;
    level->player = phy_character_create(world, &player);
    return phy_last_error().status == PHY_OK;
}

static bool plate_is_pressed(const phy_world *world, const level_layout *level) {
    phy_body bodies[8];
    const size_t count = phy_trigger_bodies(world, level->plate, bodies, 8);
    for (size_t index = 0; index < count && index < 8; ++index) {
        if (phy_body_user_data(world, bodies[index]) == ROLE_RED_CRATE) {
            return true;
        }
    }
    return false;
}

void level_run_machines(phy_world *world, const level_layout *level, double dt) {
    /* A cosine with its peaks cut off, so that the ferry waits at each shore. */
    const float swing = -1.3f * cosf(2 * PHY_PI * (float)(phy_world_time(world) + dt - 2) / FERRY_PERIOD);
    phy_pose ferry = phy_body_pose(world, level->ferry);
    ferry.position.x = FERRY_START + (FERRY_END - FERRY_START) * (1 + fmaxf(-1, fminf(1, swing))) / 2;
    phy_body_move_to(world, level->ferry, ferry);

    const phy_drive_target door = {.position = plate_is_pressed(world, level) ? -DOOR_TRAVEL : 0};
    phy_joint_set_target(world, level->door, PHY_DOF_MAIN, door);
}
