/* Figures whose hair and skirts are rigs. They sway, kick and pirouette. */
#include "dancer.h"
#include "parts.h"

#include <math.h>

#define BAR 2.5f     /* s: two kicks and a pirouette */
#define SPACING 3.0f /* m between dancers, so that they never touch */

static void build(scene_instance *instance) {
    scene_add_ground(instance, SPACING * (float)scene_grid_side(instance->size));
    for (int i = 0; i < instance->size; ++i) {
        dancer_figure figure;
        const phy_vec3 spot = scene_grid_cell(i, scene_grid_side(instance->size), SPACING);
        const phy_rig_def def = dancer_describe(instance->world, phy_pose_make(spot, phy_quat_identity()), &figure);
        const phy_rig rig = phy_rig_create(instance->world, &def);
        scene_expect(instance, rig.id != 0 && phy_node_set_user_data(instance->world, figure.bones[DANCER_ROOT].node,
                                                                     rig.id) == PHY_OK);
    }
}

static void turn_bone(phy_world *world, phy_node bone, phy_vec3 axis, float angle) {
    phy_node_set_local_pose(
        world, bone, phy_pose_make(phy_node_local_pose(world, bone).position, phy_quat_from_axis_angle(axis, angle)));
}

/* From 0 to 1 as `beat` goes from `start` to `end`, starting and ending at rest. */
static float ease(float beat, float start, float end) {
    return 0.5f - 0.5f * cosf(PHY_PI * fminf(fmaxf((beat - start) / (end - start), 0), 1));
}

/* The skeleton is posed through its nodes: root, hips, and beneath those the chest and the two legs. */
static void pose(phy_world *world, phy_node root, float time) {
    const float beat = fmodf(time, BAR) / BAR;
    const phy_node hips = phy_node_first_child(world, root), chest = phy_node_first_child(world, hips);
    const phy_node left = phy_node_next_sibling(world, chest), right = phy_node_next_sibling(world, left);
    turn_bone(world, root, (phy_vec3){0, 1, 0}, 4 * PHY_PI * ease(beat, 0.45f, 1));
    turn_bone(world, chest, (phy_vec3){0, 0, 1}, 0.25f * sinf(4 * PHY_PI * beat));
    turn_bone(world, left, (phy_vec3){1, 0, 0}, ease(beat, 0.12f, 0.22f) - ease(beat, 0.04f, 0.12f));
    turn_bone(world, right, (phy_vec3){1, 0, 0}, ease(beat, 0.34f, 0.44f) - ease(beat, 0.26f, 0.34f));
}

static void control(const scene_instance *instance) {
    phy_world *world = instance->world;
    for (phy_node node = phy_node_first_child(world, (phy_node){0}); node.id != 0;
         node = phy_node_next_sibling(world, node)) {
        const phy_rig rig = {phy_node_user_data(world, node)};
        if (phy_rig_is_valid(world, rig)) {
            pose(world, node, (float)phy_world_time(world));
            phy_rig_before_step(world, rig);
        }
    }
}

/* The cloth is between the knees and the crown. */
static bool check(const scene_instance *instance) {
    const scene_survey survey = scene_take_survey(instance->world);
    return survey.lowest > 0.4f && survey.highest < 1.8f;
}

const scene_type scene_dancer = {
    .name = "dancer",
    .description = "Size dancer, with 160 links of hair and a skirt of 72 panels",
    .default_size = 1,
    .seconds = BAR,
    .camera = {{1.4f, 1.6f, 2.4f}, {0, 0.95f, 0}},
    .build = build,
    .control = control,
    .check = check,
};
