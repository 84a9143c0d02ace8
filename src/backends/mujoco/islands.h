/* Gathers the bodies that take part in a step, and sorts their manifolds into the shared builder's islands. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ISLANDS_H
#define PHYSICS_BACKENDS_MUJOCO_ISLANDS_H

#include "backends/mujoco/world.h"

/* Adds a dynamic body to the simulated ones unless it is there, waking it if it sleeps. */
void pmj_simulate_body(pmj_world *world, uint32_t body);

/* Does that for every dynamic body that shares a joint with this one. */
void pmj_simulate_jointed(pmj_world *world, uint32_t body);

/* Lists the islands, each with its bodies, joints and manifolds. */
void pmj_find_islands(pmj_world *world);

#endif
