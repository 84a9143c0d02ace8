/* Starting an MJCF model from one of its keyframes. */
#ifndef PHYSICS_IO_ROBOT_MJCF_KEYFRAME_H
#define PHYSICS_IO_ROBOT_MJCF_KEYFRAME_H

#include "io/robot/mjcf/values.h"

/* The index of the keyframe that the game asked for, or -1 if it asked for none. Fails if there is no such keyframe. */
int robot_find_mjcf_keyframe(const robot_model *model, const mjModel *compiled);

/* Gives the links and axes their starting positions and velocities. */
void robot_read_mjcf_keyframe(const mjcf_reader *reader);

#endif
