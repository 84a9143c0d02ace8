/* A SCENE argument, loaded into a world of its own: a scene file, a saved world or a built-in scene. */
#ifndef PHYSICS_TOOL_STAGE_H
#define PHYSICS_TOOL_STAGE_H

#include "command.h"
#include "scene.h"

#include <physics/robot.h>

/* The user data of a joint that is the viewer's, and no part of the scene. */
#define STAGE_OWN_JOINT UINT64_MAX

typedef struct stage_options {
    const char *scene;
    text_list search_paths;
    const char *base; /* NULL, "fixed" or "floating" */
    double hollow;    /* the decomposition's tolerance; 0 for the command's own */
    bool floor, strict;
    const char *keyframe;
    double step;                         /* 0 for the scene's own */
    const char *gravity, *sleep;         /* as they were typed; NULL for the scene's own */
    text_list targets, speeds, controls; /* of NAME=VALUE */
} stage_options;

/* The rows of a command_option table that fill a stage_options. */
// clang-format off
#define STAGE_OPTIONS(options) \
    {"search", "FOLDER", "let the scene refer to files in this folder too; may be repeated", \
     .list = &(options).search_paths}, \
    {"base", "fixed|floating", "hold a robot's base, or free it (default: as the file says)", \
     .text = &(options).base}, \
    {"hollow", "SHARE", "the deepest hollow that decomposing a mesh may fill, by its size (default: 0.1)", \
     .number = &(options).hollow, .least = 0.005, .most = 0.5}, \
    {"floor", NULL, "put a floor under the scene's lowest point", .flag = &(options).floor}, \
    {"strict", NULL, "refuse a file if any of it would be approximated or left out", .flag = &(options).strict}, \
    {"keyframe", "NAME", "start an MJCF model from this keyframe", .text = &(options).keyframe}, \
    {"step", "SECONDS", "the fixed step (default: 1/60)", .number = &(options).step, .least = 1e-6, .most = 1}, \
    {"gravity", "X,Y,Z", "in m/s^2, with Y up; one number is the pull downward", .text = &(options).gravity}, \
    {"sleep", "on|off", "whether bodies at rest may sleep (default: on)", .text = &(options).sleep}, \
    {"target", "JOINT=Q", "drive a joint to this position, in m or rad; may be repeated", \
     .list = &(options).targets}, \
    {"speed", "JOINT=V", "drive a joint at this speed; may be repeated", .list = &(options).speeds}, \
    {"control", "ACTUATOR=U", "set the control of an MJCF actuator; may be repeated", .list = &(options).controls}
// clang-format on

typedef struct coordinate {
    phy_joint joint;
    phy_dof dof;
} coordinate;

typedef struct held_target {
    coordinate axis;
    phy_drive_target target;
} held_target;

typedef struct stage {
    phy_world *world;
    scene_instance built_in; /* its type is NULL for a file */
    char **warnings;         /* what loading approximated or left out */
    size_t warning_count;
    bool has_vehicles_or_water;

    phy_robot *robot;  /* NULL for any other scene */
    float *controls;   /* one for each of its actuators */
    held_target *held; /* the user's targets */
    size_t held_count;

    phy_rig rig;     /* an avatar's spring bones, or none */
    phy_node avatar; /* their root */
    phy_pose avatar_rest;
    bool sways; /* the avatar turns and sways, to show them */

    bool is_played; /* `keys` stand in for a built-in scene's script */
    scene_keys keys;
} stage;

/* Loads the scene and hands it to the backend. Prints any error, after which there is nothing to close. */
exit_code stage_open(stage *loaded, const stage_options *options, const phy_backend *backend);

/* A zeroed or closed stage is allowed. */
void stage_close(stage *loaded);

/* Whether a file of this name is read as glTF, URDF or MJCF, and not as a snapshot. */
bool stage_is_scene_file(const char *path);

/* Does what a game would before a step: runs a built-in scene's script or its player's keys, and moves an avatar. */
void stage_control(const stage *loaded);

/* Calls that, and takes one fixed step. */
phy_status stage_step(const stage *loaded);

/* Says so, and returns true, if the scene has forces that are not part of its world. */
bool stage_warn_of_unsaved_forces(const stage *loaded);

/* How many steps come nearest to `seconds`. A negative value asks for a built-in scene's own length, or 5 s. */
uint64_t stage_steps_in(const stage *loaded, double seconds);

/* One line for each, on standard error. */
void stage_print_warnings(const stage *loaded);

#endif
