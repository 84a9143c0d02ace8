/* What rollback costs a game that saves every frame. */
#include "benchmarks.h"

enum {
    SETTLING_STEPS = 120
};

typedef struct rewind_state {
    phy_world *world;
    phy_buffer *snapshot;
} rewind_state;

static void save_and_restore(const void *context) {
    const rewind_state *state = context;
    bench_require_ok(phy_world_save_light(state->world, state->snapshot) == PHY_OK);
    bench_require_ok(phy_world_restore(state->world, state->snapshot->data, state->snapshot->size) == PHY_OK);
}

static void report_save(const char *backend, const char *scene, int size, const char *figure) {
    const bench_run run = bench_start(
        &(bench_setup){.scene = scene_find(scene), .size = size, .backend = backend, .warm_steps = SETTLING_STEPS});
    phy_buffer snapshot = {0};
    const rewind_state state = {run.world, &snapshot};
    save_and_restore(&state);
    bench_comparison saves =
        bench_race((bench_task){save_and_restore, &state}, bench_stepping(&run), 100, bench_thread_seconds);
    saves.fault = bench_is_standing(&run) ? NULL : "not standing";
    bench_report_comparison(figure, saves, "a step", 0.5);
    phy_buffer_free(&snapshot);
    bench_stop(&run);
}

void bench_save(void) {
    report_save("builtin", "pile", 10, "builtin: light save and restore, pile of 1000");
    report_save("builtin", "stacks", 200, "builtin: light save and restore, 200 stacks of 5");
}

void bench_mujoco_save(void) {
    report_save("mujoco", "stacks", 200, "MuJoCo: light save and restore, 200 stacks of 5");
}
