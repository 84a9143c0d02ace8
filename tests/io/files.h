/* Files for a trial, in a temporary folder that is the working folder until the trial ends. */
#ifndef IO_FILES_H
#define IO_FILES_H

#include "cases.h"

#include <physics/import.h>

/* Makes the folder, with an empty "scene" folder in it, and moves there. */
void enter_temporary_folder(void);

/* These make the folders on the way, and return the path. */
const char *write_bytes(const char *path, const void *data, size_t size);
const char *write_text(const char *path, const char *text);

/* Text that lasts for the trial. `quoted` also turns ' into ", so that JSON is readable in C. */
char *format_text(const char *format, ...) PRINTF_LIKE(1, 2);
char *quoted(char *text);
char *read_text(const char *path);

/* How many places the report's notes with this text apply to. */
size_t count_notes(phy_import_report report, const char *text);

phy_body body_named(const phy_world *world, const char *name);

/* Calls load(world) with each allocation of the world failing in turn, until it succeeds. Each failure must be
 * reported as such, and leave no object and no memory behind. */
void fail_each_allocation(bool (*load)(phy_world *world));

#endif
