/* What the scenes are built and checked with. A call that fails is recorded in the instance, so builders carry on. */
#ifndef SCENES_PARTS_H
#define SCENES_PARTS_H

#include "scene.h"

extern const scene_type scene_wrecking_ball, scene_pile, scene_stacks, scene_pyramid, scene_sleepers, scene_spheres,
    scene_capsules, scene_hulls, scene_mixed, scene_drum, scene_terrain, scene_ragdolls, scene_powered_ragdolls,
    scene_car, scene_rally, scene_harbour, scene_pulley, scene_gears, scene_flat, scene_character, scene_dancer,
    scene_decomposition, scene_contact_rules, scene_platformer;

/* Records the library's last error unless the call that is reported on succeeded. */
void scene_expect(scene_instance *instance, bool succeeded);

/* Evenly spread between the two, and the same on every platform. */
float scene_random(scene_instance *instance, float lower, float upper);
phy_quat scene_random_rotation(scene_instance *instance);

/* The side of the smallest square grid with at least `count` cells. */
int scene_grid_side(int count);
/* The centre of a cell in such a grid, which is centred on the origin at height 0. */
phy_vec3 scene_grid_cell(int index, int side, float spacing);

phy_shape scene_box(float half_x, float half_y, float half_z);

phy_collider scene_attach(scene_instance *instance, phy_body body, phy_shape shape, phy_pose pose);
/* A body with one collider. */
phy_body scene_add_defined(scene_instance *instance, const phy_body_def *body, const phy_collider_def *collider);
/* The same with default settings. A mass of 0 is that of the default density. */
phy_body scene_add_dynamic(scene_instance *instance, const char *name, phy_shape shape, phy_pose pose, float mass);
phy_body scene_add_static(scene_instance *instance, const char *name, phy_shape shape, phy_pose pose);
/* A square slab whose top is at height 0. */
phy_body scene_add_ground(scene_instance *instance, float half_width);

phy_joint scene_add_joint(scene_instance *instance, const phy_joint_def *def);
/* Turns a joint at `speed`, pushing with up to `max_force`. */
void scene_add_motor(scene_instance *instance, phy_joint joint, float speed, float max_force);

/* Loose things about 0.6 m across, which fit in a ball of SCENE_LOOSE_RADIUS. */
typedef enum scene_loose_kind {
    SCENE_SPHERE,
    SCENE_CAPSULE,
    SCENE_HULL,
    SCENE_BOX,
    SCENE_CYLINDER,
    SCENE_LOOSE_KINDS,
    SCENE_MIXED = SCENE_LOOSE_KINDS /* each of the others in turn */
} scene_loose_kind;
#define SCENE_LOOSE_RADIUS 0.45f

typedef phy_vec3 (*scene_place_fn)(scene_instance *instance, int index);
/* Adds instance->size of them, turned at random. */
void scene_add_loose(scene_instance *instance, scene_loose_kind kind, scene_place_fn place);

/* The dynamic bodies' positions and speeds, summed up. `lowest` is NaN if there was no memory to list them. */
typedef struct scene_survey {
    float lowest, highest, mean_height;
    float farthest; /* from the origin, along X or Z */
    float fastest;
} scene_survey;

scene_survey scene_take_survey(const phy_world *world);

#endif
