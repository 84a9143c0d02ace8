/* A robot's bodies, nodes and colliders. The bodies are all children of the root, since dynamic ones would not follow a
 * parent. */
#ifndef PHYSICS_IO_ROBOT_CREATE_BODIES_H
#define PHYSICS_IO_ROBOT_CREATE_BODIES_H

#include "io/robot/model.h"

void robot_create_bodies(robot_model *model);

#endif
