#include "base/memory.h"
#include "base/platform/clock.h"
#include "base/platform/pool.h"
#include "base/platform/thread.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include <cmocka.h>

enum {
    THREADS = 4,
    MOST_TASKS = 67
};

static int create_pool(void **state) {
    const phy_allocator allocator = phyi_allocator_or_default(NULL);
    *state = phyi_pool_create(&allocator, THREADS);
    return *state ? 0 : -1;
}

static int destroy_pool(void **state) {
    phyi_pool_destroy(*state);
    return 0;
}

/* Plain memory, so that TSan reports a loop that ends early or a worker number that two tasks share. */
typedef struct tally {
    int runs[MOST_TASKS];
    int by_worker[THREADS];
} tally;

static void count_run(uint32_t index, uint32_t worker, void *data) {
    tally *counts = data;
    ++counts->runs[index];
    ++counts->by_worker[worker];
}

static void every_task_runs_once_whether_the_workers_spin_or_sleep(void **state) {
    const phy_task_runner runner = phyi_pool_runner(*state);
    assert_true(runner.thread_count >= 1 && runner.thread_count <= THREADS);
    for (uint32_t loop = 0; loop < 20000; ++loop) {
        const uint32_t count = loop % (MOST_TASKS + 1);
        tally counts = {{0}, {0}};
        runner.run(count_run, count, &counts, runner.context);

        int total = 0;
        for (uint32_t worker = 0; worker < runner.thread_count; ++worker) {
            total += counts.by_worker[worker];
        }
        assert_int_equal(total, count);
        for (uint32_t index = 0; index < MOST_TASKS; ++index) {
            assert_int_equal(counts.runs[index], index < count);
        }
        if (loop % 1000 == 0) {
            phyi_sleep(0.001);
        }
    }
}

static void count_slow_run(uint32_t index, uint32_t worker, void *data) {
    phyi_sleep(worker == 0 ? 0.002 : 0.02);
    count_run(index, worker, data);
}

static void a_sleeping_worker_joins_a_long_loop_and_the_caller_waits_for_it(void **state) {
    const phy_task_runner runner = phyi_pool_runner(*state);
    phyi_sleep(0.01);
    tally counts = {{0}, {0}};
    runner.run(count_slow_run, MOST_TASKS, &counts, runner.context);
    for (int index = 0; index < MOST_TASKS; ++index) {
        assert_int_equal(counts.runs[index], 1);
    }
    assert_int_equal(counts.by_worker[0]<MOST_TASKS, phyi_processor_count()> 1);
}

static void an_idle_pool_uses_no_processor_time(void **state) {
    (void)state;
    const clock_t start = clock();
    phyi_sleep(0.1);
    assert_true(clock() - start < CLOCKS_PER_SEC / 50);
}

static void *allocate_while_allowed(size_t size, void *context) {
    int *allowed = context;
    return (*allowed)-- > 0 ? malloc(size) : NULL;
}

static void free_block(void *memory, void *context) {
    (void)context;
    free(memory);
}

static void a_pool_without_memory_is_null_and_runs_serially(void **state) {
    (void)state;
    for (int blocks = 0; blocks < 2; ++blocks) {
        int allowed = blocks;
        const phy_allocator allocator = {allocate_while_allowed, free_block, &allowed};
        assert_null(phyi_pool_create(&allocator, THREADS));
    }
    const phy_task_runner runner = phyi_pool_runner(NULL);
    tally counts = {{0}, {0}};
    runner.run(count_run, MOST_TASKS, &counts, runner.context);
    assert_int_equal(counts.by_worker[0], MOST_TASKS);
}

static void a_timed_wait_ends_at_its_deadline(void **state) {
    (void)state;
    phyi_mutex mutex;
    phyi_condition never;
    phyi_mutex_init(&mutex);
    phyi_condition_init(&never);
    const double deadline = phyi_clock_seconds() + 0.02;
    int waits = 0;
    phyi_mutex_lock(&mutex);
    for (; phyi_clock_seconds() < deadline; ++waits) {
        phyi_condition_wait_until(&never, &mutex, deadline);
    }
    phyi_mutex_unlock(&mutex);
    phyi_condition_destroy(&never);
    phyi_mutex_destroy(&mutex);
    assert_true(waits <= 3); /* a wait may end early now and then, but not at once every time */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_once_whether_the_workers_spin_or_sleep),
        cmocka_unit_test(a_sleeping_worker_joins_a_long_loop_and_the_caller_waits_for_it),
        cmocka_unit_test(an_idle_pool_uses_no_processor_time),
        cmocka_unit_test(a_pool_without_memory_is_null_and_runs_serially),
        cmocka_unit_test(a_timed_wait_ends_at_its_deadline),
    };
    return cmocka_run_group_tests(tests, create_pool, destroy_pool);
}
