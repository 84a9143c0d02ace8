/* Parallel loops in which each thread has a worker of its own, and a guard against MuJoCo's errors. */
#ifndef PHYSICS_BACKENDS_MUJOCO_WORKERS_H
#define PHYSICS_BACKENDS_MUJOCO_WORKERS_H

#include "backends/mujoco/world.h"
#include "backends/support/tasks.h"

typedef void pmj_batch_work(pmj_world *world, pmj_worker *worker, const phyi_loop_part *batch);

/* Makes sure that there are this many workers, which is at most the host's threads. */
void pmj_reserve_workers(pmj_world *world, uint32_t count);
void pmj_release_workers(pmj_world *world);

/* Does the work for the items from `first` up to `end`, each batch under a guard of its own. Fails the caller's guard
 * if one of those fails. */
void pmj_run_batches(pmj_world *world, pmj_batch_work *work, uint32_t first, uint32_t end, uint32_t batch_count);

#endif
