/* The tendons and equalities of a compiled MJCF model. */
#ifndef PHYSICS_IO_ROBOT_MJCF_COUPLINGS_H
#define PHYSICS_IO_ROBOT_MJCF_COUPLINGS_H

#include "io/robot/mjcf/values.h"

/* Fills the reader's tendon_axes. */
void robot_read_mjcf_tendons(const mjcf_reader *reader);
void robot_read_mjcf_equalities(const mjcf_reader *reader);

#endif
