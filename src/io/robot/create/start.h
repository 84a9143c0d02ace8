/* The velocities that a robot's bodies start with. */
#ifndef PHYSICS_IO_ROBOT_CREATE_START_H
#define PHYSICS_IO_ROBOT_CREATE_START_H

#include "io/robot/model.h"

/* Once the bodies have their masses and joints. */
void robot_set_velocities(const robot_model *model);

#endif
