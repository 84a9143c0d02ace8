#include "kit/worker/worker.h"

#include "base/check.h"
#include "base/platform/clock.h"
#include "kit/report.h"
#include "kit/worker/loop.h"

enum {
    MAX_QUEUE_CAPACITY = 1 << 24
};

void phy_worker_def_init(phy_worker_def *def, size_t size) {
    const phy_worker_def full = {.queue_capacity = 4096, .max_unread = 1 << 20};
    phyi_write_def(def, size, &full, sizeof full);
}

static bool check_def(const phy_world *world, const phy_worker_def *def) {
    return (world || PHYI_REFUSE("the world is NULL")) &&
           (phy_world_definition(world).backend ||
            PHYI_REFUSE("the world has no backend; attach one with phy_world_set_backend")) &&
           ((def->queue_capacity >= 1 && def->queue_capacity <= MAX_QUEUE_CAPACITY) ||
            PHYI_REFUSE("queue_capacity is %u; it must be from 1 to %d", def->queue_capacity, MAX_QUEUE_CAPACITY)) &&
           (def->max_unread >= 1 || PHYI_REFUSE("max_unread is 0; it must be at least 1")) &&
           (!def->allocator.allocate == !def->allocator.free ||
            PHYI_REFUSE("the allocator has one of its two functions; give both or neither"));
}

static void free_worker(phy_worker *worker) {
    const phy_allocator allocator = worker->def.allocator;
    phyi_frames_free(&worker->frames);
    phyi_condition_destroy(&worker->progress);
    phyi_condition_destroy(&worker->work);
    phyi_mutex_destroy(&worker->lock);
    phyi_free(&allocator, worker->queue);
    phyi_free(&allocator, worker);
}

/* The first frame is there before the thread is, so that there is always one to take. */
static phy_status start(phy_worker *worker) {
    const double dt = phy_world_definition(worker->world).fixed_dt;
    const double now = phyi_clock_seconds();
    worker->timing = (phyi_frame_timing){.stepped_at = now - dt, .step_seconds = dt, .paused = worker->def.paused};
    worker->due = now + dt;
    worker->queue = phyi_allocate(&worker->def.allocator, worker->def.queue_capacity, sizeof *worker->queue);
    if (!worker->queue || !phyi_frames_publish(&worker->frames, worker->world, worker->timing)) {
        return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for its queue and frames");
    }
    return phyi_thread_start(&worker->thread, phyi_worker_run, worker)
               ? PHY_OK
               : phyi_fail(PHY_ERROR_LIMIT, "the system has no thread to give");
}

phy_worker *phy_worker_create(phy_world *world, const phy_worker_def *given) {
    if (world && phy_world_check_editable(world) != PHY_OK) {
        return NULL;
    }
    phy_worker_def def = phy_worker_def_default();
    if (!phyi_read_def(&def, sizeof def, given, "phy_worker_def_default") || !check_def(world, &def)) {
        phyi_kit_report(world, "worker", NULL);
        return NULL;
    }
    phy_worker *worker = phyi_allocate(&def.allocator, 1, sizeof *worker);
    if (!worker) {
        phy_report_error(world, PHY_ERROR_OUT_OF_MEMORY, "worker: no memory");
        return NULL;
    }
    worker->world = world;
    worker->def = def;
    phyi_mutex_init(&worker->lock);
    phyi_condition_init(&worker->work);
    phyi_condition_init(&worker->progress);
    phyi_frames_init(&worker->frames, def.allocator);
    if (start(worker) != PHY_OK) {
        free_worker(worker);
        phyi_kit_report(world, "worker", NULL);
        return NULL;
    }
    return worker;
}

bool phyi_worker_exists(const phy_worker *worker) {
    return worker || PHYI_REFUSE("the worker is NULL");
}

static phy_status check_may_wait(const phy_worker *worker, const char *call) {
    if (!phyi_worker_exists(worker)) {
        return PHY_ERROR_INVALID;
    }
    return phyi_thread_is_current(&worker->thread)
               ? phyi_fail(PHY_ERROR_BUSY, "worker: %s on the worker's own thread would wait for itself", call)
               : PHY_OK;
}

phy_status phy_worker_stop(phy_worker *worker) {
    const phy_status status = check_may_wait(worker, "stopping it");
    if (status != PHY_OK) {
        return status;
    }
    phyi_mutex_lock(&worker->lock);
    worker->stopping = true;
    phyi_condition_signal(&worker->work);
    while (!worker->stopped) {
        phyi_condition_wait(&worker->progress, &worker->lock);
    }
    phyi_mutex_unlock(&worker->lock);
    return PHY_OK;
}

phy_status phy_worker_destroy(phy_worker *worker) {
    const phy_status status = worker ? phy_worker_stop(worker) : PHY_OK;
    if (worker && status == PHY_OK) {
        phyi_thread_join(&worker->thread);
        free_worker(worker);
    }
    return status;
}

phy_status phyi_worker_post(phy_worker *worker, const phyi_command *command) {
    if (!phyi_worker_exists(worker)) {
        return PHY_ERROR_INVALID;
    }
    const uint32_t capacity = worker->def.queue_capacity;
    phyi_mutex_lock(&worker->lock);
    const bool stopping = worker->stopping;
    const bool full = worker->posted - worker->done == capacity;
    const bool unread = worker->blocked == PHY_ERROR_LIMIT;
    if (!stopping && !full) {
        worker->queue[worker->posted++ % capacity] = *command;
        phyi_condition_signal(&worker->work);
    }
    phyi_mutex_unlock(&worker->lock);
    if (stopping) {
        return phyi_fail(PHY_ERROR_INVALID, "worker: it has stopped, and takes no more commands");
    }
    if (full) {
        return phyi_fail(PHY_ERROR_LIMIT, "worker: its queue is full, with %u commands; %s", capacity,
                         unread ? "it is waiting for phy_worker_take_frame" : "post later, or raise queue_capacity");
    }
    return PHY_OK;
}

phy_status phy_worker_flush(phy_worker *worker) {
    const phy_status status = check_may_wait(worker, "flushing it");
    if (status != PHY_OK) {
        return status;
    }
    phyi_mutex_lock(&worker->lock);
    const uint64_t awaited = worker->awaited = worker->posted;
    const uint64_t fresh_round = worker->rounds + 2; /* the present round may be blocked for a reason that has passed */
    phyi_condition_signal(&worker->work);
    while (worker->published_commands < awaited && !worker->stopped &&
           (worker->blocked == PHY_OK || worker->rounds < fresh_round)) {
        phyi_condition_wait(&worker->progress, &worker->lock);
    }
    const phy_status blocked = worker->published_commands < awaited ? worker->blocked : PHY_OK;
    phyi_mutex_unlock(&worker->lock);
    if (blocked == PHY_ERROR_LIMIT) {
        return phyi_fail(blocked, "worker: %u events and results are unread; it is waiting for phy_worker_take_frame",
                         worker->def.max_unread);
    }
    return blocked == PHY_OK ? PHY_OK : phyi_fail(blocked, "worker: it has no memory for its next frame");
}

const phy_frame *phy_worker_take_frame(phy_worker *worker) {
    return phyi_worker_exists(worker) ? phyi_frames_take(&worker->frames) : NULL;
}
