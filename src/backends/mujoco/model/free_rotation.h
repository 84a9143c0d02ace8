/* The turning of a rigid body that no torque acts on. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MODEL_FREE_ROTATION_H
#define PHYSICS_BACKENDS_MUJOCO_MODEL_FREE_ROTATION_H

#include "backends/mujoco/algebra.h"

/* Returns how the body turns in a time, in its own principal axes, and updates its spin in those axes. Angular momentum
 * is kept exactly. So is energy if two of the moments are equal, at any speed; otherwise its error is bounded. */
pmj_quat pmj_rotate_freely(vec inertia, vec *spin, double time);

#endif
