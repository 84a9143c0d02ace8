/* A boat and loose things on a swell, over a sea bed. The boat faces +Z when built. */
#include "parts.h"

#include <math.h>
#include <stdlib.h>

#define SEA_LEVEL 3.0f
#define HALF_WIDTH 40.0f
#define BOAT_MASS 1200.0f
#define THRUST 3000.0f /* N */

enum {
    BOAT = SCENE_PLAYER
};

/* Two deep-water waves, whose frequency is sqrt(g k). */
static float swell(phy_water water, phy_vec3 point, double time, void *context) {
    (void)water, (void)context;
    return (float)(0.2 * sin(0.4 * point.x - 1.98 * time) + 0.1 * sin(0.36 * point.x + 0.48 * point.z - 2.43 * time));
}

static const phy_waves waves = {swell, NULL};

static phy_vec3 place_above_water(scene_instance *instance, int index) {
    const phy_vec3 cell = scene_grid_cell(index, scene_grid_side(instance->size), 1.5f);
    return (phy_vec3){cell.x, SEA_LEVEL + 1.5f, cell.z};
}

/* A hull with a cabin, which is too light to matter, and a lead skeg that keeps it upright and on its course. */
static phy_body add_boat(scene_instance *instance) {
    const phy_vec3 points[] = {{-1.1f, 0.5f, -2.5f}, {1.1f, 0.5f, -2.5f},   {-1.1f, 0.5f, 1},     {1.1f, 0.5f, 1},
                               {0, 0.6f, 3},         {-0.8f, -0.3f, -2.4f}, {0.8f, -0.3f, -2.4f}, {-0.8f, -0.3f, 0.8f},
                               {0.8f, -0.3f, 0.8f},  {0, -0.4f, 2}};
    phy_mesh *hull = phy_mesh_create_hull(points, sizeof points / sizeof points[0]);
    scene_expect(instance, hull != NULL);
    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    body.name = "boat";
    body.pose.position = (phy_vec3){-9, SEA_LEVEL + 0.3f, -3};
    body.mass = BOAT_MASS;
    phy_collider_def part = phy_collider_def_default(phy_shape_mesh(hull));
    part.material.density = 100;
    const phy_body boat = scene_add_defined(instance, &body, &part);
    phy_mesh_release(hull);

    part.shape = scene_box(0.6f, 0.35f, 0.7f);
    part.pose.position = (phy_vec3){0, 0.87f, -0.3f};
    part.material.density = 30;
    scene_expect(instance, phy_collider_create(instance->world, boat, &part).id != 0);
    part.shape = scene_box(0.015f, 0.25f, 1.2f);
    part.pose.position = (phy_vec3){0, -0.6f, -0.9f};
    part.material.density = 11340;
    scene_expect(instance, phy_collider_create(instance->world, boat, &part).id != 0);
    return boat;
}

static void build(scene_instance *instance) {
    scene_add_loose(instance, SCENE_MIXED, place_above_water);
    size_t count;
    phy_body *loose = scene_list_bodies(instance->world, &count);
    for (size_t index = 0; index < count; ++index) {
        const float mass = scene_random(instance, 0.2f, 0.7f) * phy_body_mass(instance->world, loose[index]);
        scene_expect(instance, phy_body_set_mass(instance->world, loose[index], mass) == PHY_OK);
    }
    free(loose);

    const float half_width = HALF_WIDTH + (float)scene_grid_side(instance->size);
    scene_add_ground(instance, half_width);
    instance->bodies[BOAT] = add_boat(instance);
    phy_water_def sea = phy_water_def_default();
    sea.name = "sea";
    sea.settings.bounds = (phy_aabb){{-half_width, 0, -half_width}, {half_width, SEA_LEVEL, half_width}};
    scene_expect(instance, phy_water_create(instance->world, &sea).id != 0);
}

/* An outboard motor, which swivels. */
static void play(const scene_instance *instance, const scene_keys *keys) {
    const phy_pose boat = phy_body_pose(instance->world, instance->bodies[BOAT]);
    const phy_vec3 thrust = phy_vec3_scale((phy_vec3){0.4f * keys->right, 0, 1}, THRUST * keys->forward);
    phy_body_apply_force_at(instance->world, instance->bodies[BOAT], phy_quat_rotate(boat.rotation, thrust),
                            phy_pose_transform(boat, (phy_vec3){0, -0.3f, -2.5f}));
    phy_water_before_step(instance->world, &waves);
}

static void control(const scene_instance *instance) {
    play(instance, &(scene_keys){.forward = 0.6f, .right = -0.5f});
}

/* All are afloat, and the boat is upright and under way. */
static bool check(const scene_instance *instance) {
    const scene_survey survey = scene_take_survey(instance->world);
    const phy_pose boat = phy_body_pose(instance->world, instance->bodies[BOAT]);
    return survey.lowest > SEA_LEVEL - 0.8f && survey.highest < SEA_LEVEL + 0.8f &&
           phy_quat_rotate(boat.rotation, (phy_vec3){0, 1, 0}).y > 0.9f &&
           phy_vec3_length(phy_body_linear_velocity(instance->world, instance->bodies[BOAT])) > 0.5f;
}

const scene_type scene_harbour = {
    .name = "harbour",
    .description = "A boat and size loose things float on a swell",
    .default_size = 36,
    .seconds = 8,
    .camera = {{-14, 10, 15}, {-3, 3, 0}},
    .keys = "Arrows drive and steer the boat",
    .waves = &waves,
    .build = build,
    .control = control,
    .play = play,
    .check = check,
};
