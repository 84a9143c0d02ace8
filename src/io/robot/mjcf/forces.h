/* The forces of an MJCF model that no joint of the library can apply: those of its medium, of muscles and other general
 * actuators, of tendons that wrap or branch, and of free joints. MuJoCo works them out before each step, on any
 * backend. */
#ifndef PHYSICS_IO_ROBOT_MJCF_FORCES_H
#define PHYSICS_IO_ROBOT_MJCF_FORCES_H

#include "io/robot/mjcf/values.h"

/* Once the robot is in the world. If the reader left it any force, this takes over the compiled model, leaves NULL in
 * its place, and sets the model's `forces`, for the caller to release even if the job then fails. */
void robot_make_mjcf_forces(const mjcf_reader *reader, mjModel **compiled);

#endif
