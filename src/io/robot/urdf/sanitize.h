/* What Assimp is given of a mesh file. It passes over some valid lines without a word, and some damage makes it loop or
 * recurse without end, so each file is first cut down to its geometry and checked. */
#ifndef PHYSICS_IO_ROBOT_URDF_SANITIZE_H
#define PHYSICS_IO_ROBOT_URDF_SANITIZE_H

#include "io/common/job.h"

/* `name` is for errors. An STL file that says it has no triangles, which Assimp refuses, gives no bytes. */
import_bytes robot_sanitize_stl(import_job *job, import_bytes bytes, const char *name);
import_bytes robot_sanitize_obj(import_job *job, import_bytes bytes, const char *name);
import_bytes robot_sanitize_collada(import_job *job, import_bytes bytes, const char *name);

#endif
