/* The joints of the tree, the gears for coupled (mimic) joints, and the joints that close loops. */
#ifndef PHYSICS_IO_ROBOT_CREATE_JOINTS_H
#define PHYSICS_IO_ROBOT_CREATE_JOINTS_H

#include "io/robot/model.h"

void robot_apply_couplings(robot_model *model);
void robot_create_joints(robot_model *model);

#endif
