/* The geoms of a compiled MJCF model, and which of them collide. */
#ifndef PHYSICS_IO_ROBOT_MJCF_SHAPES_H
#define PHYSICS_IO_ROBOT_MJCF_SHAPES_H

#include "io/robot/mjcf/values.h"

void robot_read_mjcf_shapes(robot_model *model, const mjModel *compiled);

#endif
