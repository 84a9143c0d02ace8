/* The built-in scenes, written once on the public API for the demo, the benchmark, the command and the viewer.
 *
 *     phy_world_def def = phy_world_def_default(backend);
 *     def.dimension = scene->dimension;
 *     phy_world *world = phy_world_create(&def);
 *     scene_instance instance;
 *     scene_build(&instance, scene, world, scene->default_size);
 *     ... before each step: scene_control(&instance);
 */
#ifndef SCENES_SCENE_H
#define SCENES_SCENE_H

#include <physics/physics.h>
#include <physics/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scene_instance scene_instance;

typedef struct scene_camera {
    phy_vec3 eye, target;
} scene_camera;

/* What a player is holding down. */
typedef struct scene_keys {
    float forward; /* 1 for the up arrow, -1 for the down arrow: throttle, and brake or reverse */
    float right;   /* 1 for the right arrow, -1 for the left one: steering */
    phy_vec3 walk; /* the arrows as a level direction, as the camera sees it; along X in 2D. Its length is 0 or 1 */
    bool action;   /* jump, or handbrake */
} scene_keys;

typedef struct scene_type {
    const char *name;
    const char *description;
    phy_dimension dimension;
    int default_size;              /* what it counts is in the description; 0 for a scene of one size */
    double seconds;                /* long enough to see it play out */
    scene_camera camera;           /* frames the default size */
    const char *keys;              /* what the arrows and Enter do, in a scene that has `play` */
    const struct phy_waves *waves; /* of its water, for the viewer to draw; NULL if that is flat */

    /* Call these through the functions below. Only `build` is required. */
    void (*build)(scene_instance *instance);
    void (*control)(const scene_instance *instance);
    void (*play)(const scene_instance *instance, const scene_keys *keys);
    bool (*check)(const scene_instance *instance);
} scene_type;

enum {
    SCENE_MAX_HANDLES = 8,
    SCENE_PLAYER = 0, /* in a scene that has `play`, the index in `bodies` of the one that the camera follows */
    SCENE_RAGDOLL_BODIES = 11,
    SCENE_ERROR_CAPACITY = 512
};

/* A scene in one world. Nothing here changes after the build, so it holds across reset, restore and a swap of
 * backend, and there is nothing to free. */
struct scene_instance {
    const scene_type *type;
    phy_world *world;
    int size;
    phy_body bodies[SCENE_MAX_HANDLES]; /* those that the scene's controller and check need */
    phy_joint joints[SCENE_MAX_HANDLES];
    uint64_t ids[SCENE_MAX_HANDLES];  /* of any other kind of handle */
    uint32_t random;                  /* the state of the build's generator */
    phy_status status;                /* of the first call that failed in the build */
    char error[SCENE_ERROR_CAPACITY]; /* and its message */
};

size_t scene_count(void);
const scene_type *scene_at(size_t index);
/* NULL for an unknown name. */
const scene_type *scene_find(const char *name);

typedef struct scene_text {
    char text[160];
} scene_text;

/* Its description, with its default size in place of the word "size". */
scene_text scene_describe(const scene_type *type);

/* Builds the scene into an empty world of its dimension. The same size always gives the same scene. On failure the
 * reason is in instance->error, and the world holds a part of the scene. */
phy_status scene_build(scene_instance *instance, const scene_type *type, phy_world *world, int size);

/* Sets the scene's motors and targets from the world's present state. Call it before each step, or in before_step. */
void scene_control(const scene_instance *instance);

/* Call it in place of scene_control once a player has taken over, which the scene's script then leaves to them. It is
 * scene_control in a scene that takes no keys. */
void scene_play(const scene_instance *instance, const scene_keys *keys);

/* Whether the scene is as mechanics would leave it once it has run for its `seconds`: nothing has collapsed, exploded,
 * come apart or passed through the ground. */
bool scene_is_standing(const scene_instance *instance);

/* Adds a humanoid of eleven bodies, standing on the origin of `figure`, and stores them. */
void scene_add_ragdoll(scene_instance *instance, phy_pose figure, phy_body bodies[SCENE_RAGDOLL_BODIES]);

/* All of a world's bodies, joints or vehicles, in an array for the caller to free. NULL, and a count of 0, without
 * memory. */
phy_body *scene_list_bodies(const phy_world *world, size_t *count);
phy_joint *scene_list_joints(const phy_world *world, size_t *count);
phy_vehicle *scene_list_vehicles(const phy_world *world, size_t *count);

/* The largest distance, in metres, between the two anchors of a fixed, revolute or spherical joint. */
float scene_worst_joint_gap(const phy_world *world);

#ifdef __cplusplus
}
#endif
#endif
