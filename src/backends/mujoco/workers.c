#include "backends/mujoco/workers.h"

void pmj_reserve_workers(pmj_world *world, uint32_t count) {
    if (!world->workers) {
        world->workers = pmj_allocate(world->allocator, world->host->tasks.thread_count * sizeof(pmj_worker *));
    }
    while (world->worker_count < count) {
        pmj_worker *worker = pmj_allocate(world->allocator, sizeof *worker);
        world->workers[world->worker_count++] = worker;
        pmj_solver_init(&worker->solver, world->allocator, &world->options);
    }
}

void pmj_release_workers(pmj_world *world) {
    for (size_t i = 0; i < world->worker_count; i++) {
        pmj_worker *worker = world->workers[i];
        pmj_solver_release(&worker->solver);
        PMJ_RELEASE(world->allocator, worker->roots);
        PMJ_RELEASE(world->allocator, worker->graph);
        PMJ_RELEASE(world->allocator, worker->neighbours);
        PMJ_RELEASE(world->allocator, worker->candidates);
        phyi_free(world->allocator, worker);
    }
    phyi_free(world->allocator, world->workers);
}

typedef struct job {
    pmj_world *world;
    pmj_batch_work *work;
    const phyi_loop_part *batch;
} job;

static void do_job(void *context) {
    const job *own = context;
    own->work(own->world, own->world->workers[own->batch->worker], own->batch);
}

static void run_batch(const phyi_loop_part *batch, void *context) {
    job own = *(const job *)context;
    own.batch = batch;
    pmj_worker *worker = own.world->workers[batch->worker];
    if (worker->failure.status == PHY_OK) {
        worker->failed_body = PHY_NO_SLOT;
        pmj_guard(do_job, &own, &worker->failure);
    }
}

void pmj_run_batches(pmj_world *world, pmj_batch_work *work, uint32_t first, uint32_t end, uint32_t batch_count) {
    if (batch_count > 1) {
        pmj_reserve_workers(world, world->host->tasks.thread_count);
    }
    phyi_parallel_for(&world->host->tasks, first, end, batch_count, run_batch, &(job){world, work, NULL});
    for (size_t i = 0; i < world->worker_count; i++) {
        const pmj_worker *worker = world->workers[i];
        if (worker->failure.status != PHY_OK) {
            world->failed_body = worker->failed_body;
            pmj_fail(worker->failure.status, worker->failure.message);
        }
    }
}
