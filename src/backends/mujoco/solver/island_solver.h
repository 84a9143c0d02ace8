/* The solve stage of a step: takes each island through its substeps. Islands run in parallel. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_ISLAND_SOLVER_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_ISLAND_SOLVER_H

#include "backends/mujoco/world.h"

/* Moves the simulated bodies, and lists them and their joints for the reports. */
void pmj_solve_islands(pmj_world *world);

#endif
