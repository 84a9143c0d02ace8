/* The equalities, tendons and actuators of a compiled MJCF model. */
#ifndef PHYSICS_IO_ROBOT_MJCF_COUPLINGS_H
#define PHYSICS_IO_ROBOT_MJCF_COUPLINGS_H

#include "io/robot/mjcf/values.h"

/* `axes` has the index of each joint's axis, or IMPORT_NONE. */
void robot_read_mjcf_couplings(robot_model *model, const mjModel *compiled, const size_t *axes, int key);

#endif
