/* MJCF. MuJoCo parses and compiles it (compile.h), and this reads the bodies, joints and options of the
 * compiled model. */
#ifndef PHYSICS_IO_ROBOT_MJCF_MJCF_H
#define PHYSICS_IO_ROBOT_MJCF_MJCF_H

#include "io/robot/mjcf/values.h"

/* Returns what robot_make_mjcf_forces needs, which lasts as long as the job. */
mjcf_reader robot_read_mjcf(robot_model *model, const mjModel *compiled);

#endif
