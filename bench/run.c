#include "run.h"

#include <stdlib.h>

enum {
    /* Enough repeats in a turn that few of them start with the other side's data in the cache. */
    TURN_LENGTH = 20
};

bench_run bench_start(const bench_setup *setup) {
    const phy_backend *backend = setup->backend ? phy_backend_load(setup->backend) : NULL;
    bench_require_ok(backend || !setup->backend);
    phy_world_def def = phy_world_def_default(backend);
    def.backend_options = setup->options;
    def.detached = !backend;
    def.dimension = setup->scene->dimension;
    def.threads = setup->threads > 0 ? setup->threads : 1;
    def.allow_sleep = setup->allow_sleep;

    bench_run run = {.world = phy_world_create(&def), .baseline = setup->baseline};
    bench_require_ok(run.world != NULL);
    bench_require(scene_build(&run.instance, setup->scene, run.world, setup->size) == PHY_OK, run.instance.error);
    if (run.baseline) {
        run.copy = run.baseline->create(run.world);
    } else if (backend) {
        bench_require_ok(phy_world_update(run.world, 0) == PHY_OK);
    }
    for (int step = 0; step < setup->warm_steps; ++step) {
        bench_step(&run);
    }
    return run;
}

void bench_step(const bench_run *run) {
    if (run->baseline) {
        run->baseline->step(run->copy);
    } else {
        scene_control(&run->instance);
        bench_require_ok(phy_world_step(run->world) == PHY_OK);
    }
}

void bench_stop(const bench_run *run) {
    if (run->baseline) {
        run->baseline->destroy(run->copy);
    }
    phy_world_destroy(run->world);
}

const phy_world *bench_world(const bench_run *run) {
    if (run->baseline) {
        run->baseline->write_back(run->copy, run->world);
    }
    return run->world;
}

bool bench_is_standing(const bench_run *run) {
    bench_world(run);
    return scene_is_standing(&run->instance);
}

static void perform_step(const void *run) {
    bench_step(run);
}

bench_task bench_stepping(const bench_run *run) {
    return (bench_task){perform_step, run};
}

static void take_turn(bench_task task, double *samples, int count, bench_clock clock) {
    for (int index = 0; index < count; ++index) {
        const double start = clock();
        task.perform(task.context);
        samples[index] = clock() - start;
    }
}

bench_comparison bench_race(bench_task ours, bench_task baseline, int count, bench_clock clock) {
    double *our_samples = bench_allocate((size_t)count, sizeof(double));
    double *baseline_samples = bench_allocate((size_t)count, sizeof(double));
    for (int done = 0; done < count; done += TURN_LENGTH) {
        const int length = count - done < TURN_LENGTH ? count - done : TURN_LENGTH;
        take_turn(ours, our_samples + done, length, clock);
        take_turn(baseline, baseline_samples + done, length, clock);
    }
    const bench_comparison comparison = {.ours = bench_summarize(our_samples, (size_t)count),
                                         .baseline = bench_summarize(baseline_samples, (size_t)count)};
    free(our_samples);
    free(baseline_samples);
    return comparison;
}

bench_comparison bench_race_steps(const bench_run *ours, const bench_run *baseline, int steps, bench_clock clock) {
    bench_comparison comparison = bench_race(bench_stepping(ours), bench_stepping(baseline), steps, clock);
    comparison.baseline_fell = !bench_is_standing(baseline);
    comparison.fault = bench_is_standing(ours) ? NULL : "not standing";
    return comparison;
}
