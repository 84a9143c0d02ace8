/* The hook for contact control. Each function takes the manifolds from `first` on, which end the results, and drops
 * those that the game has turned off. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTROL_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTROL_H

#include "backends/mujoco/world.h"

/* Asks the game about the world's results, on the thread that steps. */
void pmj_control_contacts(pmj_world *world, uint32_t first);

/* For a task, which cannot ask. It also drops a pair that has no verdict yet, and so leaves it to the sweeps. */
void pmj_recall_verdicts(const pmj_world *world, pmj_narrow_results *results, uint32_t first);

#endif
