/* A built-in scene running on a backend or on a baseline, and the timing of two of them against each other. */
#ifndef BENCH_RUN_H
#define BENCH_RUN_H

#include "baseline.h"
#include "report.h"
#include "scene.h"

typedef struct bench_setup {
    const scene_type *scene;
    int size;
    const char *backend;                /* NULL for none */
    const phy_backend_options *options; /* NULL for the defaults */
    const bench_baseline *baseline;     /* in place of a backend */
    int threads;                        /* 0 is 1 */
    bool allow_sleep;
    int warm_steps; /* taken at the start, untimed */
} bench_setup;

typedef struct bench_run {
    phy_world *world; /* for a baseline, only the scene's description */
    scene_instance instance;
    const bench_baseline *baseline;
    void *copy;
} bench_run;

/* Like everything in the benchmark, these end the program when a call fails. */
bench_run bench_start(const bench_setup *setup);
void bench_step(const bench_run *run);
void bench_stop(const bench_run *run);

/* The world, holding the run's present poses even if a baseline made them. */
const phy_world *bench_world(const bench_run *run);
bool bench_is_standing(const bench_run *run);

/* Something to time, many times over. */
typedef struct bench_task {
    void (*perform)(const void *context);
    const void *context;
} bench_task;

bench_task bench_stepping(const bench_run *run);

/* Times each task `count` times. They take turns, so that whatever else the machine does slows both alike. */
bench_comparison bench_race(bench_task ours, bench_task baseline, int count, bench_clock clock);

/* Races the steps of two runs, and marks the comparison as faulty if ours is not standing at the end. */
bench_comparison bench_race_steps(const bench_run *ours, const bench_run *baseline, int steps, bench_clock clock);

#endif
