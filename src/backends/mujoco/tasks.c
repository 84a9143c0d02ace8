#include "backends/mujoco/tasks.h"

/* Enough for a thread that finishes early to take over from the others. */
static const uint32_t batches_per_thread = 8;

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
        PMJ_RELEASE(world->allocator, worker->neighbours);
        PMJ_RELEASE(world->allocator, worker->candidates);
        pmj_release(world->allocator, worker);
    }
    pmj_release(world->allocator, world->workers);
}

uint32_t pmj_batch_count(const pmj_world *world) {
    const uint32_t threads = world->host->tasks.thread_count;
    return threads > 1 ? threads * batches_per_thread : 1;
}

typedef struct job {
    pmj_world *world;
    pmj_batch_work *work;
    uint32_t batch_count;
    pmj_batch batch;
    pmj_worker *worker;
} job;

static void do_job(void *context) {
    const job *own = context;
    own->work(own->world, own->worker, &own->batch);
}

static void run_batch(uint32_t index, uint32_t worker, void *context) {
    job own = *(const job *)context;
    const uint64_t first = own.batch.first, length = own.batch.end - first;
    own.batch = (pmj_batch){index, (uint32_t)(first + length * index / own.batch_count),
                            (uint32_t)(first + length * (index + 1) / own.batch_count)};
    own.worker = own.world->workers[worker];
    if (own.worker->failure.status == PHY_OK) {
        own.worker->failed_body = PHY_NO_SLOT;
        pmj_guard(do_job, &own, &own.worker->failure);
    }
}

void pmj_run_batches(pmj_world *world, pmj_batch_work *work, uint32_t first, uint32_t end, uint32_t batch_count) {
    const phy_task_runner *tasks = &world->host->tasks;
    job whole = {world, work, batch_count, {0, first, end}, NULL};
    if (batch_count > 1) {
        pmj_reserve_workers(world, tasks->thread_count);
        tasks->run(run_batch, batch_count, &whole, tasks->context);
    } else {
        run_batch(0, 0, &whole);
    }
    for (size_t i = 0; i < world->worker_count; i++) {
        const pmj_worker *worker = world->workers[i];
        if (worker->failure.status != PHY_OK) {
            world->failed_body = worker->failed_body;
            pmj_fail(worker->failure.status, worker->failure.message);
        }
    }
}
