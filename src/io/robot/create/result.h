/* What a load returns, with the drives and controls of its joints. */
#ifndef PHYSICS_IO_ROBOT_CREATE_RESULT_H
#define PHYSICS_IO_ROBOT_CREATE_RESULT_H

#include "io/robot/model.h"

/* Gives each joint its drive, and builds the result in the job's kept memory, which it takes over. */
phy_robot *robot_finish(robot_model *model);

#endif
