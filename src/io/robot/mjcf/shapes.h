/* The geoms of a compiled MJCF model. */
#ifndef PHYSICS_IO_ROBOT_MJCF_SHAPES_H
#define PHYSICS_IO_ROBOT_MJCF_SHAPES_H

#include "io/robot/mjcf/values.h"

void robot_read_mjcf_shapes(const mjcf_reader *reader);

#endif
