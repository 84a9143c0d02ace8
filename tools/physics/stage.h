/* A SCENE argument, loaded into a world of its own: a scene file, a saved world or a built-in scene. */
#ifndef PHYSICS_TOOL_STAGE_H
#define PHYSICS_TOOL_STAGE_H

#include "command.h"
#include "scene.h"

typedef struct stage_options {
    const char *scene;
    text_list search_paths;
    const char *base; /* NULL, "fixed" or "floating" */
    double hollow;    /* the decomposition's tolerance; 0 for the command's own */
    bool floor, strict;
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
    {"strict", NULL, "refuse a file if any of it would be approximated or left out", .flag = &(options).strict}
// clang-format on

typedef struct stage {
    phy_world *world;
    scene_instance built_in; /* its type is NULL for a file */
    char **warnings;         /* what loading approximated or left out */
    size_t warning_count;
} stage;

/* Loads the scene and hands it to the backend. Prints any error, after which there is nothing to close. */
exit_code stage_open(stage *loaded, const stage_options *options, const phy_backend *backend);

/* A zeroed or closed stage is allowed. */
void stage_close(stage *loaded);

/* Sets the targets for the next step, as stage_step does before it takes one. */
void stage_control(const stage *loaded);

phy_status stage_step(const stage *loaded);

/* How many steps come nearest to `seconds`. A negative value asks for a built-in scene's own length, or 5 s. */
uint64_t stage_steps_in(const stage *loaded, double seconds);

/* One line for each, on standard error. */
void stage_print_warnings(const stage *loaded);

#endif
