/* A 2D world: discs and squares rattle down through pegs onto a paddle wheel. */
#include "parts.h"

#define HALF_WIDTH 6.0f
#define HALF_DEPTH 0.3f
#define WHEEL_SPEED 1.5f /* rad/s */

enum {
    AXLE
};

enum {
    PEG_ROWS = 3,
    BODIES_IN_A_ROW = 12
};

static void add_board(scene_instance *instance) {
    const phy_quat facing_z = phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, PHY_PI / 2);
    scene_add_static(instance, "ground", scene_box(HALF_WIDTH + 1, 0.5f, 1), phy_pose_at(0, -0.5f, 0));
    scene_add_static(instance, "wall", scene_box(0.5f, 6, HALF_DEPTH), phy_pose_at(-HALF_WIDTH - 0.5f, 6, 0));
    scene_add_static(instance, "wall", scene_box(0.5f, 6, HALF_DEPTH), phy_pose_at(HALF_WIDTH + 0.5f, 6, 0));
    for (int row = 0; row < PEG_ROWS; ++row) {
        const int pegs = 6 - row % 2;
        for (int peg = 0; peg < pegs; ++peg) {
            const phy_pose pose = {{scene_grid_cell(peg, pegs, 1.8f).x, 6 + 1.4f * (float)row, 0}, facing_z};
            scene_add_static(instance, "peg", phy_shape_capsule(0.15f, HALF_DEPTH), pose);
        }
    }
}

/* Its paddles clear the heap that the default number of bodies make, which would stall the motor. */
static void add_paddle_wheel(scene_instance *instance) {
    const phy_pose pose = phy_pose_at(0, 3.7f, 0);
    const phy_body wheel = scene_add_dynamic(instance, "paddle wheel", scene_box(1.3f, 0.12f, HALF_DEPTH), pose, 0);
    scene_attach(instance, wheel, scene_box(0.12f, 1.3f, HALF_DEPTH), phy_pose_identity());
    const phy_joint_def axle =
        phy_joint_def_revolute(instance->world, (phy_body){0}, wheel, pose.position, (phy_vec3){0, 0, 1});
    instance->joints[AXLE] = scene_add_joint(instance, &axle);
    scene_add_motor(instance, instance->joints[AXLE], WHEEL_SPEED, 20000);
}

static void build(scene_instance *instance) {
    add_board(instance);
    add_paddle_wheel(instance);
    for (int index = 0; index < instance->size; ++index) {
        const int row = index / BODIES_IN_A_ROW;
        const float x = scene_grid_cell(index, BODIES_IN_A_ROW, 0.9f).x + scene_random(instance, -0.1f, 0.1f);
        const phy_pose pose = phy_pose_at(x, 10 + 0.8f * (float)row, 0);
        if ((index + row) % 2) {
            scene_add_dynamic(instance, "disc", phy_shape_sphere(0.3f), pose, 0);
        } else {
            scene_add_dynamic(instance, "square", scene_box(0.25f, 0.25f, HALF_DEPTH), pose, 0);
        }
    }
}

/* Nothing has left the board or sunk into it, and most have come down through the pegs. The wheel has kept
 * turning, and never faster than its motor. A larger heap can jam it, after the 2 s that the first take to reach it. */
static bool check(const scene_instance *instance) {
    const scene_survey survey = scene_take_survey(instance->world);
    const float seconds_turned =
        phy_joint_position(instance->world, instance->joints[AXLE], PHY_DOF_MAIN) / WHEEL_SPEED;
    const double least = instance->size <= instance->type->default_size ? 0.8 * phy_world_time(instance->world) : 2;
    return survey.farthest < HALF_WIDTH && survey.lowest > 0.2f && survey.mean_height < 4 && seconds_turned > least &&
           seconds_turned < 1.05 * phy_world_time(instance->world);
}

const scene_type scene_flat = {
    .name = "2d",
    .description = "Size discs and squares fall through pegs onto a paddle wheel, in a 2D world",
    .dimension = PHY_2D,
    .default_size = 60,
    .seconds = 8,
    .camera = {{0, 6.5f, 20}, {0, 6, 0}},
    .build = build,
    .check = check,
};
