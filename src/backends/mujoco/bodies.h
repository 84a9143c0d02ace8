/* Keeps the backend's records of bodies in step with the scene. */
#ifndef PHYSICS_BACKENDS_MUJOCO_BODIES_H
#define PHYSICS_BACKENDS_MUJOCO_BODIES_H

#include "backends/mujoco/world.h"

/* Takes one body's edits, except to its colliders and joints. */
void pmj_change_body(pmj_world *world, phy_change change);

/* Takes a body's pose and velocity from the scene. A body that is not dynamic is left still. */
void pmj_read_state(pmj_world *world, uint32_t body);

#endif
