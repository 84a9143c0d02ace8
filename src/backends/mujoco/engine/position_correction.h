/* Position correction: removes the joint errors that an edit has made, such as teleporting one body of a chain, by
 * moving the bodies and leaving their velocities alone. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_POSITION_CORRECTION_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_POSITION_CORRECTION_H

#include "backends/mujoco/engine/constraint_solver.h"

/* Changes qpos by the rows' corrections, without pushing any contact deeper. `max_error` is the largest error of a
 * length, in metres. */
void pmj_correct_positions(pmj_solver *solver, double max_error);

#endif
