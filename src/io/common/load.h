/* The start and the end of a load, the same for every format. */
#ifndef PHYSICS_IO_COMMON_LOAD_H
#define PHYSICS_IO_COMMON_LOAD_H

#include "io/common/job.h"

/* Fills `def`, which holds the defaults, from a caller's, which may be NULL or older. False once it has reported that
 * the def did not come from its default function. */
bool import_copy_def(const phy_world *world, void *def, size_t size, const void *given, const char *name);

/* False once it has reported a bad argument. `source` is the path or the bytes, and `path` NULL for bytes. */
bool import_begin(import_job *job, phy_world *world, const void *source, const char *path,
                  const phy_import_options *options);

/* Frees the job. If it has failed, this undoes its changes to the world, reports the error and returns false. */
bool import_end(import_job *job);

/* Creates the root node, as the options place it. */
void import_create_root(import_job *job, const char *name);

#endif
