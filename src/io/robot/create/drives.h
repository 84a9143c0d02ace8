/* A coordinate's spring, damping and actuators, as one drive. */
#ifndef PHYSICS_IO_ROBOT_CREATE_DRIVES_H
#define PHYSICS_IO_ROBOT_CREATE_DRIVES_H

#include "io/robot/model.h"

/* Sums each axis's actuators into its servo and its max_force. Once the bodies have their masses. */
void robot_sum_actuators(robot_model *model);

/* Whether a drive cannot hold the axis's spring exactly, so that it is better as a joint of its own. */
bool robot_spring_needs_joint(const robot_axis *axis);

bool robot_has_drive(const robot_axis *axis);
phy_drive_def robot_drive_of(const robot_axis *axis);

/* What an actuator adds to its axis's effort, apart from its feedback. */
float robot_effort_of(const robot_actuator *actuator, float control);

/* The target for the sum of those efforts. */
phy_drive_target robot_target_of(const robot_axis *axis, float effort);

#endif
