/* A turning drum, tilted like a cement mixer's, in which nothing ever rests. */
#include "parts.h"

#include <math.h>

#define TILT 0.6f       /* rad; steep enough to hold the load with the mouth open */
#define TURN_SPEED 0.6f /* rad/s; slow enough that the load tumbles instead of clinging to the wall */
#define SPACING (2 * SCENE_LOOSE_RADIUS + 0.05f)
#define HALF_THICKNESS 0.25f

enum {
    STAVES = 12
};

/* The load starts as a cube of bodies against the drum's floor. */
static int load_side(const scene_instance *instance) {
    return (int)ceil(cbrt(instance->size) - 1e-9);
}

static float drum_radius(const scene_instance *instance) {
    return (float)load_side(instance) * SPACING * 0.71f + 0.6f;
}

/* The drum's axis is its Z, from the middle of its floor toward its mouth. */
static phy_pose drum_pose(const scene_instance *instance) {
    return (phy_pose){{0, drum_radius(instance) + 1, 0}, phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, -TILT)};
}

static phy_vec3 place_in_drum(scene_instance *instance, int index) {
    const int side = load_side(instance);
    const int layer = index / (side * side);
    const phy_vec3 cell = scene_grid_cell(index % (side * side), side, SPACING);
    const phy_vec3 inside = {cell.x, cell.z, SPACING * ((float)layer + 0.6f)};
    return phy_pose_transform(drum_pose(instance), inside);
}

static void build(scene_instance *instance) {
    const float radius = drum_radius(instance);
    const float half_length = 1.1f * radius;
    const phy_vec3 axis = {0, 0, 1};

    phy_body_def def = phy_body_def_default(PHY_KINEMATIC);
    def.name = "drum";
    def.pose = drum_pose(instance);
    def.angular_velocity = phy_quat_rotate(def.pose.rotation, phy_vec3_scale(axis, TURN_SPEED));
    phy_collider_def floor = phy_collider_def_default(scene_box(1.05f * radius, 1.05f * radius, HALF_THICKNESS));
    floor.pose.position.z = -HALF_THICKNESS;
    const phy_body drum = scene_add_defined(instance, &def, &floor);

    const float half_width = (radius + 2 * HALF_THICKNESS) * tanf(PHY_PI / STAVES);
    for (int stave = 0; stave < STAVES; ++stave) {
        const phy_quat turn = phy_quat_from_axis_angle(axis, 2 * PHY_PI * (float)stave / STAVES);
        const phy_vec3 centre = phy_quat_rotate(turn, (phy_vec3){radius + HALF_THICKNESS, 0, half_length});
        scene_attach(instance, drum, scene_box(HALF_THICKNESS, half_width, half_length), (phy_pose){centre, turn});
        if (stave % 3 == 0) {
            const phy_vec3 paddle = phy_quat_rotate(turn, (phy_vec3){radius - 0.3f, 0, half_length});
            scene_attach(instance, drum, scene_box(0.3f, 0.15f, half_length), (phy_pose){paddle, turn});
        }
    }
    scene_add_loose(instance, SCENE_MIXED, place_in_drum);
}

/* There is no ground, so a body that got out fails the common check; the rest must still be moving. */
static bool check(const scene_instance *instance) {
    return scene_take_survey(instance->world).fastest > TURN_SPEED * drum_radius(instance) / 2;
}

const scene_type scene_drum = {
    .name = "drum",
    .description = "Size bodies of every convex shape, tumbling in a turning drum",
    .default_size = 200,
    .seconds = 10,
    .camera = {{4, 21, 22}, {0, 7, 2}},
    .build = build,
    .check = check,
};
