#include "kit/worker/loop.h"

#include "base/platform/clock.h"

#include <physics/world.h>

#include <math.h>

/* s. The reader never signals the worker, so a blocked worker polls this often. */
static const double POLL_SECONDS = 0.002;

/* What the other threads had asked for when a round began. */
typedef struct requests {
    uint64_t next, end; /* commands */
    bool flush, stop;
} requests;

/* Steps by an update that leaves no remainder. Unlike phy_world_step that sets the blend factor to 0, so the
 * interpolated poses are those of the step's start. */
static phy_status take_step(phy_worker *worker) {
    const double dt = phy_world_definition(worker->world).fixed_dt;
    const double remainder = phy_world_blend_factor(worker->world);
    const double start = phyi_clock_seconds();
    const phy_status status = phy_world_update(worker->world, remainder < 1 ? (1 - remainder) * dt : dt);
    worker->timing.stepped_at = phyi_clock_seconds();
    worker->timing.step_seconds = fmax(dt, worker->timing.stepped_at - start);
    worker->timing.paused |= status != PHY_OK;
    worker->events_pending = status == PHY_OK;
    worker->frame_pending = true;
    return status;
}

static void add_result(phy_worker *worker, const phyi_command *command, phy_status status) {
    const phy_error last = phy_last_error();
    const phy_error error = {status, last.status == PHY_OK ? phy_status_name(status) : last.message};
    phyi_frames_add_result(&worker->frames, &(phy_command_result){command->type, command->tag, command->body, error});
}

static phy_status run_command(phy_worker *worker, phyi_command *command) {
    phy_clear_error();
    switch (command->type) {
    case PHY_COMMAND_PAUSE:
        worker->timing.paused = true;
        return PHY_OK;
    case PHY_COMMAND_RESUME:
        worker->due = worker->timing.paused ? phyi_clock_seconds() : worker->due;
        worker->timing.paused = false;
        return PHY_OK;
    case PHY_COMMAND_STEP:
        worker->timing.paused = true;
        return take_step(worker);
    default:
        return phyi_command_apply(command, worker->world);
    }
}

static bool collect_events(phy_worker *worker) {
    worker->events_pending = worker->events_pending && !phyi_frames_add_events(&worker->frames, worker->world);
    return !worker->events_pending;
}

/* Whether one more command or step can run with nothing lost, or why not. */
static phy_status make_room(phy_worker *worker, bool stopping) {
    if (!collect_events(worker) || !phyi_frames_reserve_result(&worker->frames)) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    return stopping || phyi_frames_unread(&worker->frames) < worker->def.max_unread ? PHY_OK : PHY_ERROR_LIMIT;
}

/* A worker that is stopping cannot wait for memory: it runs the commands even if their results have no room. */
static phy_status run_commands(phy_worker *worker, requests *asked) {
    for (; asked->next < asked->end; asked->next++) {
        const phy_status room = make_room(worker, asked->stop);
        if (room != PHY_OK && !asked->stop) {
            return room;
        }
        phyi_command *command = &worker->queue[asked->next % worker->def.queue_capacity];
        const phy_status status = run_command(worker, command);
        if (room == PHY_OK) {
            add_result(worker, command, status);
        }
        phyi_command_release(command, &worker->def.allocator);
    }
    return PHY_OK;
}

static phy_status step_if_due(phy_worker *worker) {
    const double late = phyi_clock_seconds() - worker->due;
    if (worker->timing.paused || late < 0) {
        return PHY_OK;
    }
    const phy_status room = make_room(worker, false);
    if (room != PHY_OK) {
        return room;
    }
    const phy_world_def settings = phy_world_definition(worker->world);
    const double dropped = fmax(floor(late / settings.fixed_dt) + 1 - settings.max_steps_per_update, 0);
    worker->timing.dropped_steps += (uint64_t)dropped;
    worker->due += (dropped + 1) * settings.fixed_dt;
    phy_clear_error();
    const phy_status status = take_step(worker);
    if (status != PHY_OK) {
        add_result(worker, &(phyi_command){.type = PHY_COMMAND_STEP}, status);
    }
    return PHY_OK;
}

static bool publish(phy_worker *worker) {
    const bool published =
        collect_events(worker) && phyi_frames_publish(&worker->frames, worker->world, worker->timing);
    worker->frame_pending = !published;
    return published;
}

/* Needs the lock. */
static void wait_for_work(phy_worker *worker) {
    if (worker->blocked != PHY_OK) {
        if (!worker->stopping) {
            phyi_condition_wait_until(&worker->work, &worker->lock, phyi_clock_seconds() + POLL_SECONDS);
        }
        return;
    }
    const double due = worker->timing.paused ? HUGE_VAL : worker->due;
    while (worker->posted == worker->done && worker->awaited <= worker->published_commands && !worker->stopping &&
           phyi_clock_seconds() < due) {
        phyi_condition_wait_until(&worker->work, &worker->lock, due);
    }
}

/* Needs the lock, and releases it while it works. A frame costs time for every body, so commands alone cause one only
 * if no step is coming, or a flush is waiting. */
static void run_round(phy_worker *worker) {
    requests asked = {worker->done, worker->posted, worker->awaited > worker->published_commands, worker->stopping};
    const uint64_t published_commands = worker->published_commands;
    phyi_mutex_unlock(&worker->lock);
    phy_status blocked = run_commands(worker, &asked);

    phyi_mutex_lock(&worker->lock);
    worker->done = asked.next; /* frees their places before a step that may be long */
    phyi_mutex_unlock(&worker->lock);

    if (blocked == PHY_OK && !asked.stop) {
        blocked = step_if_due(worker);
    }
    const bool urgent = worker->timing.paused || asked.flush || asked.stop || blocked != PHY_OK;
    const bool wanted = worker->frame_pending || (urgent && asked.next > published_commands);
    const bool published = wanted && publish(worker);

    phyi_mutex_lock(&worker->lock);
    worker->published_commands = published ? asked.next : published_commands;
    worker->blocked = wanted && !published ? PHY_ERROR_OUT_OF_MEMORY : blocked;
    worker->stopped = asked.stop;
    worker->rounds++;
    phyi_condition_broadcast(&worker->progress);
}

void phyi_worker_run(void *context) {
    phy_worker *worker = context;
    phyi_mutex_lock(&worker->lock);
    while (!worker->stopped) {
        wait_for_work(worker);
        run_round(worker);
    }
    phyi_mutex_unlock(&worker->lock);
}
