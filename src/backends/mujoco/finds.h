/* The lists of patches and points. Threads fill one for each batch, and those are joined in order, so that the result
 * does not depend on how many there were. */
#ifndef PMJ_FINDS_H
#define PMJ_FINDS_H

#include "backends/mujoco/world.h"

void pmj_clear_finds(pmj_finds *finds);

/* Gives the world this many empty lists for batches. */
void pmj_begin_batch_finds(pmj_world *world, uint32_t count);

/* Appends those to the world's own. */
void pmj_gather_batch_finds(pmj_world *world);

void pmj_release_finds(pmj_world *world);

#endif
