/* What the library adds to a step: allocation, and the core's own work. */
#include "benchmarks.h"

#include <stdio.h>

enum {
    COUNTED_STEPS = 120
};

static size_t count_allocations(const char *backend, const char *scene, int size) {
    const scene_type *type = scene_find(scene);
    const bench_run run = bench_start(
        &(bench_setup){.scene = type, .size = size, .backend = backend, .warm_steps = (int)(60 * type->seconds)});
    const size_t before = bench_allocation_count();
    for (int step = 0; step < COUNTED_STEPS; ++step) {
        bench_step(&run);
    }
    const size_t count = bench_allocation_count() - before;
    bench_stop(&run);
    return count;
}

static void report_allocations(const char *backend, const char *title) {
    static const struct {
        const char *scene;
        int size;
    } cases[] = {{"pile", 4}, {"stacks", 20}, {"drum", 64}, {"terrain", 50}, {"ragdolls", 9}, {"dancer", 1}};
    for (size_t index = 0; index < sizeof cases / sizeof cases[0]; ++index) {
        char figure[128];
        snprintf(figure, sizeof figure, "%s: allocations in %d warm steps of `%s`", title, COUNTED_STEPS,
                 cases[index].scene);
        const size_t count = count_allocations(backend, cases[index].scene, cases[index].size);
        bench_report_amount((bench_amount){.figure = figure, .value = (double)count, .unit = "calls", .target = 0});
    }
}

void bench_allocations(void) {
    report_allocations("builtin", "builtin");
}

void bench_mujoco_allocations(void) {
    report_allocations("mujoco", "MuJoCo");
}

/* By the library's own stage times. The median of each step's share, since those are times on the wall. */
void bench_core_share(void) {
    const bench_run run = bench_start(&(bench_setup){.scene = scene_find("pile"), .size = 10, .backend = "builtin"});
    double shares[300];
    const size_t steps = sizeof shares / sizeof shares[0];
    for (size_t step = 0; step < steps; ++step) {
        bench_step(&run);
        const phy_stats stats = phy_world_stats(run.world);
        shares[step] = 100 * stats.core_seconds / stats.step_seconds;
    }
    bench_report_amount((bench_amount){.figure = "builtin: the core's share of a step of the pile of 1000",
                                       .value = bench_summarize(shares, steps).median,
                                       .unit = "%",
                                       .target = 5});
    bench_stop(&run);
}
