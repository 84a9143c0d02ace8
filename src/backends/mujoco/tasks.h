/* Loops over the host's job system. */
#ifndef PHYSICS_BACKENDS_MUJOCO_TASKS_H
#define PHYSICS_BACKENDS_MUJOCO_TASKS_H

#include "backends/mujoco/world.h"

/* A share of a loop's items. */
typedef struct pmj_batch {
    uint32_t index, first, end;
} pmj_batch;

typedef void pmj_batch_work(pmj_world *world, pmj_worker *worker, const pmj_batch *batch);

/* Makes sure that there are this many workers, which is at most the host's threads. */
void pmj_reserve_workers(pmj_world *world, uint32_t count);
void pmj_release_workers(pmj_world *world);

/* Into how many batches a long loop should be cut; 1 for a world without threads. */
uint32_t pmj_batch_count(const pmj_world *world);

/* Does the work for the items from `first` up to `end`, each batch under a guard of its own. Fails the caller's guard
 * if one of those fails. */
void pmj_run_batches(pmj_world *world, pmj_batch_work *work, uint32_t first, uint32_t end, uint32_t batch_count);

#endif
