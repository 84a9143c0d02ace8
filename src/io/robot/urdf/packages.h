/* ROS packages: where "package://name/path" leads. A package is a folder whose package.xml gives that name, or a
 * folder of that name that has no package.xml. docs/scene-files.md lists the places that are searched. */
#ifndef PHYSICS_IO_ROBOT_URDF_PACKAGES_H
#define PHYSICS_IO_ROBOT_URDF_PACKAGES_H

#include "io/common/job.h"

typedef struct urdf_packages urdf_packages;

/* Settles where packages are looked for, and adds the one that the job's file lies in to the allowed folders. */
urdf_packages *robot_urdf_open_packages(import_job *job);

/* The real path of the file that a reference of any kind names. Fails if there is none that may be read. */
const char *robot_urdf_find_file(urdf_packages *packages, const char *reference);

#endif
