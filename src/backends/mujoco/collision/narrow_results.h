/* The lists of manifolds and points. Threads fill one for each batch, and those are joined in order, so that the result
 * does not depend on how many there were. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_NARROW_RESULTS_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_NARROW_RESULTS_H

#include "backends/mujoco/world.h"

void pmj_clear_results(pmj_narrow_results *results);

/* Gives the world this many empty lists for batches. */
void pmj_begin_batch_results(pmj_world *world, uint32_t count);

/* Appends those to the world's own. */
void pmj_gather_batch_results(pmj_world *world);

void pmj_release_results(pmj_world *world);

#endif
