/* Gathers the bodies that take part in a step, and sorts them into islands that can be solved apart. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ISLANDS_H
#define PHYSICS_BACKENDS_MUJOCO_ISLANDS_H

#include "backends/mujoco/world.h"

/* Adds a dynamic body to the simulated ones unless it is there, waking it if it sleeps. */
void pmj_simulate_body(pmj_world *world, uint32_t body);

/* Enlists every dynamic body that shares a joint with this one. */
void pmj_simulate_jointed(pmj_world *world, uint32_t body);

/* Enlists body b, and puts it in one island with the enlisted body a if both are dynamic. */
void pmj_merge_islands(pmj_world *world, uint32_t a, uint32_t b);

/* Lists the islands, each with its bodies, joints and manifolds. */
void pmj_find_islands(pmj_world *world);

#endif
