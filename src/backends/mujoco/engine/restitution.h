/* Restitution, and the split between the motion of positions and of velocities. A substep's first solve moves the
 * positions: it lands bodies exactly on each other and pushes them out of overlap. A second solve gives the
 * velocities, with the rebound added and most of that push removed. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_RESTITUTION_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_RESTITUTION_H

#include "backends/mujoco/engine/constraint_solver.h"

/* Call it after the first solve. It records each point's separating speed, and solves again only if the velocities
 * must differ. */
void pmj_solve_restitution(pmj_solver *solver);

#endif
