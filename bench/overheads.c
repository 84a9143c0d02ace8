/* What the library adds to a step: allocation, the core's own work, and contact callbacks. */
#include "benchmarks.h"

#include <stdio.h>
#include <stdlib.h>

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

static void leave_contact(const phy_world *world, phy_pending_contact *contact, void *context) {
    (void)world;
    (void)contact;
    (void)context;
}

static void race_empty_callback(const char *backend, int size, const char *figure) {
    const bench_setup pile = {.scene = scene_find("pile"), .size = size, .backend = backend};
    const bench_run ours = bench_start(&pile), plain = bench_start(&pile);
    const size_t count = phy_world_colliders(ours.world, NULL, 0);
    phy_collider *colliders = bench_allocate(count, sizeof *colliders);
    phy_world_colliders(ours.world, colliders, count);
    for (size_t index = 0; index < count; ++index) {
        bench_require_ok(phy_collider_set_contact_control(ours.world, colliders[index], PHY_CONTROL_CONTACTS) ==
                         PHY_OK);
    }
    free(colliders);
    phy_world_set_contact_callbacks(ours.world, (phy_contact_callbacks){.modify_contact = leave_contact});
    bench_report_comparison(figure, bench_race_steps(&ours, &plain, 300, bench_thread_seconds), "no callback", 1.15);
    bench_stop(&ours);
    bench_stop(&plain);
}

void bench_contact_callbacks(void) {
    race_empty_callback("builtin", 10, "builtin: the pile of 1000, with an empty contact callback on every collider");
    race_empty_callback("bullet", 6, "Bullet: the pile of 216, with an empty contact callback on every collider");
    race_empty_callback("mujoco", 6, "MuJoCo: the pile of 216, with an empty contact callback on every collider");
}
