/* Running MuJoCo's parser and compiler, with the job's files as the only ones that they can reach. */
#ifndef PHYSICS_IO_ROBOT_MJCF_COMPILE_H
#define PHYSICS_IO_ROBOT_MJCF_COMPILE_H

#include "io/robot/mjcf/values.h"

/* Stores a model that the caller deletes, even if the job then fails. */
void robot_compile_mjcf(import_job *job, const xml_element *root, bool with_keyframes, mjModel **compiled);

#endif
