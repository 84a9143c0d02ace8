/* Files that the command writes, and the names in them. */
#ifndef PHYSICS_TOOL_OUTPUT_H
#define PHYSICS_TOOL_OUTPUT_H

#include "command.h"

#include <physics/physics.h>

#include <stdio.h>

/* A file is written under another name and moved into place when whole, so a failed run leaves the old one. */
typedef struct output_file {
    FILE *stream; /* NULL if none was asked for */
    const char *path;
    char *target; /* the path, or the file that it links to */
    char *draft;  /* NULL where the path is written directly: a device or a pipe */
} output_file;

/* Refuses a path that leads to the scene's own file. Either may be NULL. Prints any error. */
exit_code output_spare_scene(const char *path, const char *scene);

/* A NULL path opens nothing. Prints any error. */
exit_code output_open(output_file *file, const char *path);

/* Keeps the file if `code`, the outcome so far, is CODE_OK. Returns the outcome, and prints any new error. */
exit_code output_close(output_file *file, exit_code code);

enum {
    LABEL_SIZE = 48
};

/* A body's name for a table or a chart: shortened and printable, or "body N" with its place in the world's list. */
void output_label(const phy_world *world, phy_body body, size_t index, char label[LABEL_SIZE]);

/* "dynamic", "static" or "kinematic". */
const char *output_body_type(const phy_world *world, phy_body body);

#endif
