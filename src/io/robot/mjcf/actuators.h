/* The actuators of a compiled MJCF model. */
#ifndef PHYSICS_IO_ROBOT_MJCF_ACTUATORS_H
#define PHYSICS_IO_ROBOT_MJCF_ACTUATORS_H

#include "io/robot/mjcf/values.h"

/* Once the joints and tendons have their axes. */
void robot_read_mjcf_actuators(const mjcf_reader *reader);

#endif
