/* The rotation of a rigid body under no torque, which solves Euler's equations over a substep. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_FREE_ROTATION_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_FREE_ROTATION_H

#include "backends/mujoco/algebra.h"

/* Returns the body's rotation over `time`, and updates its angular velocity `spin`. Both are in its principal axes.
 * Angular momentum is conserved exactly. So is energy if two of the moments are equal, at any speed; otherwise its
 * error is bounded. */
pmj_quat pmj_rotate_freely(vec inertia, vec *spin, double time);

#endif
