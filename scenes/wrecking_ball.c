/* A crane swings a wrecking ball through a brick wall. */
#include "parts.h"

#define ARM_HEIGHT 7.0f
#define ARM_REACH 6.0f
#define BALL_HEIGHT 0.9f
#define WALL_DISTANCE 8.8f /* beyond the arm, because the ball swings outward as it circles */
#define BRICK_HALF_LENGTH 0.4f
#define BRICK_HALF_HEIGHT 0.2f

enum {
    WALL_ROWS = 8,
    WALL_COLUMNS = 7
};

enum {
    BALL
};

/* In running bond, along X, across the ball's circle. */
static void add_wall(scene_instance *instance) {
    const phy_shape brick = scene_box(BRICK_HALF_LENGTH, BRICK_HALF_HEIGHT, 0.2f);
    for (int row = 0; row < WALL_ROWS; ++row) {
        const int columns = WALL_COLUMNS - row % 2;
        for (int column = 0; column < columns; ++column) {
            const float x = WALL_DISTANCE + scene_grid_cell(column, columns, 2 * BRICK_HALF_LENGTH + 0.01f).x;
            const float y = BRICK_HALF_HEIGHT * (float)(2 * row + 1);
            scene_add_dynamic(instance, "brick", brick, phy_pose_at(x, y, 0), 0);
        }
    }
}

/* The arm starts a quarter turn from the wall. */
static void add_crane(scene_instance *instance) {
    const phy_world *world = instance->world;
    const phy_vec3 up = {0, 1, 0};
    const phy_body tower = scene_add_static(instance, "tower", phy_shape_cylinder(0.4f, ARM_HEIGHT / 2 - 0.1f),
                                            phy_pose_at(0, ARM_HEIGHT / 2 - 0.1f, 0));
    const phy_body arm = scene_add_dynamic(instance, "arm", scene_box(0.2f, 0.2f, ARM_REACH / 2 + 0.6f),
                                           phy_pose_at(0, ARM_HEIGHT, ARM_REACH / 2 - 0.4f), 800);
    const phy_body ball =
        scene_add_dynamic(instance, "ball", phy_shape_sphere(0.7f), phy_pose_at(0, BALL_HEIGHT, ARM_REACH), 2000);
    instance->bodies[BALL] = ball;

    const phy_joint_def slew = phy_joint_def_revolute(world, tower, arm, (phy_vec3){0, ARM_HEIGHT, 0}, up);
    scene_add_motor(instance, scene_add_joint(instance, &slew), 0.6f, 40000);

    phy_joint_def cable = phy_joint_def_distance(world, arm, ball, (phy_vec3){0, ARM_HEIGHT, ARM_REACH},
                                                 (phy_vec3){0, BALL_HEIGHT + 0.7f, ARM_REACH});
    cable.limits[PHY_DOF_MAIN].lower = 0;
    scene_add_joint(instance, &cable);
}

static void build(scene_instance *instance) {
    scene_add_ground(instance, 30);
    add_wall(instance);
    add_crane(instance);
}

/* The ball still hangs, and has gone on past the wall, which stands on the X axis. Enough bricks have fallen to bring
 * the mean height a tenth below that of the wall, and none has sunk. */
static bool check(const scene_instance *instance) {
    const float wall_height = 2 * BRICK_HALF_HEIGHT * WALL_ROWS;
    const phy_vec3 ball = phy_body_pose(instance->world, instance->bodies[BALL]).position;
    const scene_survey survey = scene_take_survey(instance->world);
    return ball.y > BALL_HEIGHT - 0.05f && ball.y < ARM_HEIGHT && ball.z < 0 &&
           survey.lowest > 0.9f * BRICK_HALF_HEIGHT && survey.mean_height < 0.9f * wall_height / 2;
}

const scene_type scene_wrecking_ball = {
    .name = "wrecking-ball",
    .description = "A ball on a motorised arm knocks down a wall",
    .seconds = 8,
    .camera = {{11, 8, 17}, {4, 2.5f, 0}},
    .build = build,
    .check = check,
};
