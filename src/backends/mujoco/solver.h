/* Takes the islands of a step through their substeps. */
#ifndef PMJ_SOLVER_H
#define PMJ_SOLVER_H

#include "backends/mujoco/world.h"

/* Moves the simulated bodies, and lists them and their joints for the reports. */
void pmj_solve_islands(pmj_world *world);

#endif
