/* Self-collision: which of a robot's own bodies do not collide. They are excluded pair by pair, which leaves the
 * filters to the game. */
#ifndef PHYSICS_IO_ROBOT_CREATE_SELF_COLLISION_H
#define PHYSICS_IO_ROBOT_CREATE_SELF_COLLISION_H

#include "io/robot/model.h"

bool robot_collides_with_parent(const robot_model *model, size_t link);
void robot_exclude_pairs(robot_model *model);

#endif
