/* Finding backends. */
#ifndef PHYSICS_TOOL_BACKENDS_H
#define PHYSICS_TOOL_BACKENDS_H

#include "command.h"

#include <physics/capabilities.h>

typedef struct backend_list {
    const phy_backend *items[MAX_REPEATS];
    size_t count;
} backend_list;

/* Loads one by name or path, or with NULL the default, builtin. Prints any error. */
exit_code backend_open(const char *name, const phy_backend **backend);

/* Loads those named, or with none named, all that the command was built with. Prints any error. */
exit_code backends_open(const text_list *names, backend_list *backends);

/* Loads those named, then the others that the command was built with, then any in PHYSICS_BACKEND_PATH. Only those
 * named have to load, or with none named, builtin. Prints any error. */
exit_code backends_open_all(const text_list *names, backend_list *backends);

#endif
