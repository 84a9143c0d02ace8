/* Loose shapes poured into a walled bin, which load each kind of collision. */
#include "parts.h"

#define SPACING (2 * SCENE_LOOSE_RADIUS + 0.05f)

enum {
    LAYERS = 10
};

static int bin_side(const scene_instance *instance) {
    return scene_grid_side((instance->size + LAYERS - 1) / LAYERS);
}

static float bin_half_width(const scene_instance *instance) {
    return (float)bin_side(instance) * SPACING / 2 + 0.3f;
}

static phy_vec3 place_in_bin(scene_instance *instance, int index) {
    const int side = bin_side(instance);
    const int layer = index / (side * side);
    const float shift = layer % 2 ? 0.15f : -0.15f;
    const phy_vec3 offset = {shift, SPACING * ((float)layer + 0.6f), shift};
    return phy_vec3_add(scene_grid_cell(index % (side * side), side, SPACING), offset);
}

static void build_bin(scene_instance *instance, scene_loose_kind kind) {
    const float half_height = 2;
    const float half_thickness = 0.25f;
    const float reach = bin_half_width(instance) + half_thickness;
    scene_add_ground(instance, reach + 30);
    for (int wall = 0; wall < 2; ++wall) {
        const float offset = wall ? reach : -reach;
        scene_add_static(instance, "wall", scene_box(half_thickness, half_height, reach + half_thickness),
                         phy_pose_at(offset, half_height, 0));
        scene_add_static(instance, "wall", scene_box(reach - half_thickness, half_height, half_thickness),
                         phy_pose_at(0, half_height, offset));
    }
    scene_add_loose(instance, kind, place_in_bin);
}

/* The thinnest shape's centre rests 0.2 m up. Ten layers settle to a heap 2 to 3 m deep. */
static bool check_bin(const scene_instance *instance) {
    const scene_survey survey = scene_take_survey(instance->world);
    return survey.lowest > 0.15f && survey.mean_height > 0.6f && survey.mean_height < 2;
}

static void build_spheres(scene_instance *instance) {
    build_bin(instance, SCENE_SPHERE);
}

static void build_capsules(scene_instance *instance) {
    build_bin(instance, SCENE_CAPSULE);
}

static void build_hulls(scene_instance *instance) {
    build_bin(instance, SCENE_HULL);
}

static void build_mixed(scene_instance *instance) {
    build_bin(instance, SCENE_MIXED);
}

#define BIN_SCENE(scene_name, things, builder)                                                                         \
    {                                                                                                                  \
        .name = (scene_name), .description = "Size " things " poured into a bin", .default_size = 250, .seconds = 5,   \
        .camera = {{4, 15, 7}, {0, 1.5f, 0}}, .build = (builder), .check = check_bin                                   \
    }

const scene_type scene_spheres = BIN_SCENE("spheres", "spheres", build_spheres);
const scene_type scene_capsules = BIN_SCENE("capsules", "capsules", build_capsules);
const scene_type scene_hulls = BIN_SCENE("hulls", "convex hulls", build_hulls);
const scene_type scene_mixed = BIN_SCENE("mixed", "bodies of every convex shape", build_mixed);
