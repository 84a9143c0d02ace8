/* What a second thread gains. */
#include "benchmarks.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    STEPS = 300,
    MOST_ROUND_TRIPS = 20000
};

/* Bounds the wait where the two threads must share a processor. */
#define MOST_RALLY_SECONDS 0.2

/* Odd while it is the other thread's turn, and negative to stop it. */
static void *return_serves(void *context) {
    atomic_int *ball = context;
    for (int seen; (seen = atomic_load(ball)) >= 0;) {
        if (seen % 2 == 1) {
            atomic_store(ball, seen + 1);
        }
    }
    return NULL;
}

/* Threads share a step's data through their caches, which takes several times as long between cores on two chiplets. */
static void report_round_trip(void) {
    atomic_int ball = 0;
    pthread_t other;
    bench_require(pthread_create(&other, NULL, return_serves, &ball) == 0, "cannot start a thread");
    static double seconds[MOST_ROUND_TRIPS];
    size_t count = 0;
    const double start = bench_wall_seconds();
    for (double last = start; count < MOST_ROUND_TRIPS && last - start < MOST_RALLY_SECONDS; ++count) {
        const int served = atomic_fetch_add(&ball, 1) + 1;
        while (atomic_load(&ball) == served) {
        }
        const double now = bench_wall_seconds();
        seconds[count] = now - last;
        last = now;
    }
    atomic_store(&ball, -1);
    pthread_join(other, NULL);
    bench_report_amount((bench_amount){"A cache line's round trip between two threads",
                                       1e9 * bench_summarize(seconds, count).median, "ns", BENCH_NO_TARGET, NULL});
}

static void compare_threads(const char *backend, const char *scene, int size, int steps, const char *figure,
                            double target) {
    bench_setup setup = {.scene = scene_find(scene), .size = size, .backend = backend, .threads = 2};
    const bench_run two = bench_start(&setup);
    setup.threads = 1;
    const bench_run one = bench_start(&setup);

    bench_comparison comparison = bench_race_steps(&two, &one, steps, bench_wall_seconds);
    if (phy_world_checksum(two.world) != phy_world_checksum(one.world)) {
        comparison.fault = "the checksums differ";
    }
    bench_report_comparison(figure, comparison, "one thread", target);
    bench_stop(&two);
    bench_stop(&one);
}

void bench_threads(void) {
    compare_threads("builtin", "pile", 20, STEPS, "builtin, two threads: pile of 4000", 0.62);
    report_round_trip();
    compare_threads("builtin", "stacks", 200, STEPS, "builtin, two threads: 200 stacks of 5", 0.62);
    compare_threads("builtin", "stacks", 2, 10 * STEPS, "builtin, two threads: ten bodies", 1.1);
}

void bench_mujoco_threads(void) {
    compare_threads("mujoco", "stacks", 200, STEPS, "MuJoCo, two threads: 200 stacks of 5", BENCH_NO_TARGET);
    compare_threads("mujoco", "stacks", 2, 10 * STEPS, "MuJoCo, two threads: ten bodies", 1.1);
}
