/* A work-stealing parallel-for. A step runs dozens of loops of a few microseconds each, so idle threads spin before
 * they sleep.
 *
 * Each loop is cut into one share per thread. A thread works through its own share, which keeps the same tasks in the
 * same cache from loop to loop, and then steals from the others. The caller waits only for tasks that have begun, so a
 * worker that is asleep or has lost its processor delays nothing. */
#include "base/platform/pool.h"

#include "base/memory.h"
#include "base/platform/clock.h"
#include "base/platform/thread.h"

#include <stdatomic.h>

/* Longer than the serial work between two loops of a step, and a hundredth of a frame. */
#define SPIN_SECONDS 200e-6

enum {
    /* About a microsecond. Between bursts a spinning thread yields, in case what it waits for needs its processor. */
    SPINS_PER_BURST = 32,
    CACHE_LINE = 64
};

typedef struct pool_worker {
    char padding[CACHE_LINE]; /* against false sharing of `unclaimed` */
    atomic_uint unclaimed;    /* tasks left in this thread's share */
    uint32_t index;
    phyi_pool *pool;
    phyi_thread thread;
} pool_worker;

struct phyi_pool {
    phy_allocator allocator;
    pool_worker *workers; /* the first is the caller, and has no thread */
    uint32_t thread_count;

    /* The present loop. A worker reads these only after claiming a task, which keeps the loop from ending. */
    phy_task_fn task;
    void *data;
    uint32_t count;
    atomic_uint unfinished;

    atomic_bool stopping;
    atomic_uint sleepers;
    phyi_mutex mutex;
    phyi_condition changed;
};

static void relax_processor(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

typedef bool (*pool_condition)(pool_worker *worker);

static bool spin_until(pool_worker *worker, pool_condition is_met) {
    double deadline = 0;
    for (;;) {
        for (int spin = 0; spin < SPINS_PER_BURST; ++spin) {
            if (is_met(worker)) {
                return true;
            }
            relax_processor();
        }
        const double now = phyi_clock_seconds();
        if (deadline == 0) {
            deadline = now + SPIN_SECONDS;
        } else if (now > deadline) {
            return false;
        }
        phyi_thread_yield();
    }
}

/* No wake-up is lost: a sleeper counts itself and then tests the condition, while a waker makes the condition true and
 * then reads the count. All four accesses are sequentially consistent, so one of the two sees the other. */
static void wait_until(pool_worker *worker, pool_condition is_met) {
    if (spin_until(worker, is_met)) {
        return;
    }
    phyi_pool *pool = worker->pool;
    phyi_mutex_lock(&pool->mutex);
    atomic_fetch_add(&pool->sleepers, 1);
    while (!is_met(worker)) {
        phyi_condition_wait(&pool->changed, &pool->mutex);
    }
    atomic_fetch_sub(&pool->sleepers, 1);
    phyi_mutex_unlock(&pool->mutex);
}

static void wake_sleepers(phyi_pool *pool) {
    if (atomic_load(&pool->sleepers) > 0) {
        phyi_mutex_lock(&pool->mutex);
        phyi_mutex_unlock(&pool->mutex);
        phyi_condition_broadcast(&pool->changed);
    }
}

/* Rounded up, so that the caller's share is never the empty one. */
static uint32_t share_start(const phyi_pool *pool, uint32_t share) {
    return (uint32_t)(((uint64_t)pool->count * share + pool->thread_count - 1) / pool->thread_count);
}

/* Returns how many tasks were left in the share, counting the one now claimed; 0 for none. */
static uint32_t claim_task(pool_worker *owner) {
    unsigned left = atomic_load_explicit(&owner->unclaimed, memory_order_relaxed);
    while (left > 0 && !atomic_compare_exchange_weak(&owner->unclaimed, &left, left - 1)) {
    }
    return left;
}

/* Returns whether this thread was the one to finish the loop. */
static bool run_unclaimed_tasks(const pool_worker *worker) {
    phyi_pool *pool = worker->pool;
    uint32_t done = 0;
    for (uint32_t offset = 0; offset < pool->thread_count; ++offset) {
        const uint32_t share = (worker->index + offset) % pool->thread_count;
        for (uint32_t left; (left = claim_task(&pool->workers[share])) > 0; ++done) {
            pool->task(share_start(pool, share + 1) - left, worker->index, pool->data);
        }
    }
    return done > 0 && atomic_fetch_sub(&pool->unfinished, done) == done;
}

static bool has_work_or_must_stop(pool_worker *worker) {
    return atomic_load(&worker->unclaimed) > 0 || atomic_load(&worker->pool->stopping);
}

static bool loop_is_finished(pool_worker *worker) {
    return atomic_load(&worker->pool->unfinished) == 0;
}

static void serve(void *context) {
    pool_worker *worker = context;
    for (;;) {
        wait_until(worker, has_work_or_must_stop);
        if (atomic_load(&worker->pool->stopping)) {
            return;
        }
        if (run_unclaimed_tasks(worker)) {
            wake_sleepers(worker->pool);
        }
    }
}

static void run_serially(phy_task_fn task, uint32_t count, void *data, void *context) {
    (void)context;
    for (uint32_t index = 0; index < count; ++index) {
        task(index, 0, data);
    }
}

static void run_in_parallel(phy_task_fn task, uint32_t count, void *data, void *context) {
    phyi_pool *pool = context;
    if (count <= 1) {
        run_serially(task, count, data, NULL);
        return;
    }
    pool->task = task;
    pool->data = data;
    pool->count = count;
    atomic_store_explicit(&pool->unfinished, count, memory_order_relaxed);
    for (uint32_t share = pool->thread_count; share-- > 0;) {
        atomic_store(&pool->workers[share].unclaimed, share_start(pool, share + 1) - share_start(pool, share));
    }
    wake_sleepers(pool);

    if (!run_unclaimed_tasks(&pool->workers[0])) {
        wait_until(&pool->workers[0], loop_is_finished);
    }
}

phyi_pool *phyi_pool_create(const phy_allocator *allocator, int threads) {
    const int processors = phyi_processor_count();
    const uint32_t wanted = threads < 1 ? 1 : (uint32_t)(threads < processors ? threads : processors);
    phyi_pool *pool = phyi_allocate(allocator, 1, sizeof *pool);
    pool_worker *workers = phyi_allocate(allocator, wanted, sizeof *workers);
    if (!pool || !workers) {
        phyi_free(allocator, pool);
        phyi_free(allocator, workers);
        return NULL;
    }

    pool->allocator = *allocator;
    pool->workers = workers;
    phyi_mutex_init(&pool->mutex);
    phyi_condition_init(&pool->changed);
    for (; pool->thread_count < wanted; ++pool->thread_count) {
        pool_worker *worker = &workers[pool->thread_count];
        worker->index = pool->thread_count;
        worker->pool = pool;
        if (worker->index > 0 && !phyi_thread_start(&worker->thread, serve, worker)) {
            break;
        }
    }
    return pool;
}

void phyi_pool_destroy(phyi_pool *pool) {
    if (!pool) {
        return;
    }
    atomic_store(&pool->stopping, true);
    wake_sleepers(pool);
    for (uint32_t index = 1; index < pool->thread_count; ++index) {
        phyi_thread_join(&pool->workers[index].thread);
    }
    phyi_condition_destroy(&pool->changed);
    phyi_mutex_destroy(&pool->mutex);

    const phy_allocator allocator = pool->allocator;
    phyi_free(&allocator, pool->workers);
    phyi_free(&allocator, pool);
}

phy_task_runner phyi_pool_runner(phyi_pool *pool) {
    if (!pool || pool->thread_count == 1) {
        return (phy_task_runner){.run = run_serially, .thread_count = 1};
    }
    return (phy_task_runner){.run = run_in_parallel, .thread_count = pool->thread_count, .context = pool};
}
