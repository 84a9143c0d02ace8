/* The velocities with which bodies end a substep, where those are not the ones that took them there. The path lands
 * bodies on each other and eases them out of overlap; they leave with their rebound, and without most of that push. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_RESTITUTION_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_RESTITUTION_H

#include "backends/mujoco/solver/constraint_solver.h"

/* Given the solution for the path, notes the points' parting speeds on it, and solves again if they must leave at
 * others. */
void pmj_solve_restitution(pmj_solver *solver);

#endif
