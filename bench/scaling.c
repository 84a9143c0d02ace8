/* How builtin's cost grows with bodies that are awake and with bodies that are not. */
#include "benchmarks.h"
#include "parts.h"

enum {
    STEPS = 300,
    STEPS_TO_SLEEP = 120
};

void bench_scale_awake(void) {
    const bench_run many =
        bench_start(&(bench_setup){.scene = scene_find("stacks"), .size = 2000, .backend = "builtin"});
    const bench_run few = bench_start(&(bench_setup){.scene = scene_find("stacks"), .size = 200, .backend = "builtin"});
    bench_report_comparison("builtin: 10,000 awake, in stacks",
                            bench_race_steps(&many, &few, STEPS, bench_thread_seconds), "1000 awake", 12);
    bench_stop(&many);
    bench_stop(&few);
}

/* A box above the sleepers, where it touches none. */
static phy_body spawn_box(const bench_run *run) {
    scene_instance instance = run->instance;
    const phy_body box = scene_add_dynamic(&instance, NULL, scene_box(0.5f, 0.5f, 0.5f), phy_pose_at(0, 10, 0), 0);
    bench_require(instance.status == PHY_OK, instance.error);
    return box;
}

static void create_and_destroy(const void *context) {
    const bench_run *run = context;
    const phy_body box = spawn_box(run);
    bench_require_ok(phy_world_update(run->world, 0) == PHY_OK);
    bench_require_ok(phy_body_destroy(run->world, box) == PHY_OK);
    bench_require_ok(phy_world_update(run->world, 0) == PHY_OK);
}

/* The same with steps between, which shows any work that an edit puts off until the next step. */
static void create_and_destroy_stepping(const void *context) {
    const bench_run *run = context;
    const phy_body box = spawn_box(run);
    bench_step(run);
    bench_require_ok(phy_body_destroy(run->world, box) == PHY_OK);
    bench_step(run);
}

static void compare_edits(void (*edit)(const void *), const bench_run *many, const bench_run *few, const char *figure) {
    edit(many);
    edit(few);
    const bench_comparison edits =
        bench_race((bench_task){edit, many}, (bench_task){edit, few}, STEPS, bench_thread_seconds);
    bench_report_comparison(figure, edits, "among 1000", 2);
}

void bench_scale_asleep(void) {
    bench_setup setup = {.scene = scene_find("sleepers"),
                         .size = 1000,
                         .backend = "builtin",
                         .allow_sleep = true,
                         .warm_steps = STEPS_TO_SLEEP};
    const bench_run few = bench_start(&setup);
    const bench_memory before = bench_read_memory();
    setup.size = 100000;
    const bench_run many = bench_start(&setup);

    bench_report_comparison("builtin: 100,000 asleep, 100 awake",
                            bench_race_steps(&many, &few, STEPS, bench_thread_seconds), "1000 asleep", 1.5);
    bench_report_memory("builtin: memory of that world", before, 300);
    compare_edits(create_and_destroy, &many, &few, "builtin: creating and destroying a body among 100,000");
    compare_edits(create_and_destroy_stepping, &many, &few, "builtin: the same, with a step after each");
    bench_stop(&many);
    bench_stop(&few);
}
