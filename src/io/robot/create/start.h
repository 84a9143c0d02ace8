/* How a robot's bodies start: moving, or asleep. */
#ifndef PHYSICS_IO_ROBOT_CREATE_START_H
#define PHYSICS_IO_ROBOT_CREATE_START_H

#include "io/robot/model.h"

/* Once the bodies have their masses and joints. */
void robot_set_velocities(const robot_model *model);

/* Comes last, since any edit wakes a body. It does nothing in a world that has no sleep. */
void robot_put_to_sleep(const robot_model *model);

#endif
