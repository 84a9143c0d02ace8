/* Spawning on MuJoCo, whose model is compiled: a game must not wait for that each time it makes a body. */
#include "benchmarks.h"
#include "parts.h"

#include <stdio.h>

enum {
    SPAWNS = 1000,
    RESPAWNS = 20,
    STEPS = 40
};

static bench_timing time_steps(const bench_run *run) {
    double samples[STEPS];
    for (int step = 0; step < STEPS; ++step) {
        const double start = bench_thread_seconds();
        bench_step(run);
        samples[step] = bench_thread_seconds() - start;
    }
    return bench_summarize(samples, STEPS);
}

static void commit(const bench_run *run) {
    bench_require(run->instance.status == PHY_OK, run->instance.error);
    bench_require_ok(phy_world_update(run->world, 0) == PHY_OK);
}

void bench_mujoco_spawn(void) {
    const bench_memory before = bench_read_memory();
    bench_run run =
        bench_start(&(bench_setup){.scene = scene_find("stacks"), .size = 200, .backend = "mujoco", .warm_steps = 10});
    bench_comparison spawns = {.baseline = time_steps(&run)};

    static double samples[SPAWNS];
    for (int index = 0; index < SPAWNS; ++index) {
        const phy_vec3 cell = scene_grid_cell(index, scene_grid_side(SPAWNS), 1.2f);
        const double start = bench_thread_seconds();
        scene_add_dynamic(&run.instance, NULL, scene_box(0.5f, 0.5f, 0.5f), phy_pose_at(cell.x, 10, cell.z), 0);
        commit(&run);
        samples[index] = bench_thread_seconds() - start;
    }
    spawns.ours = bench_summarize(samples, SPAWNS);
    bench_step(&run);

    bench_report_comparison("MuJoCo: spawning a box among 1000", spawns, "a step", 0.1);
    bench_report_memory("MuJoCo: memory of that world", before, 200);
    bench_stop(&run);
}

typedef enum spawn_kind {
    COMPOUND,
    HULL,
    RAGDOLL,
    SPAWN_KINDS
} spawn_kind;

/* Returns how many bodies it made. */
static int spawn(scene_instance *instance, spawn_kind kind, phy_mesh *hull, phy_body bodies[SCENE_RAGDOLL_BODIES]) {
    const phy_pose pose = {{scene_random(instance, -5, 5), 10, 0}, scene_random_rotation(instance)};
    if (kind == RAGDOLL) {
        scene_add_ragdoll(instance, pose, bodies);
        return SCENE_RAGDOLL_BODIES;
    }
    bodies[0] =
        scene_add_dynamic(instance, NULL, kind == HULL ? phy_shape_mesh(hull) : scene_box(0.5f, 0.1f, 0.1f), pose, 0);
    if (kind == COMPOUND) {
        scene_attach(instance, bodies[0], phy_shape_sphere(0.3f), phy_pose_at(0.5f, 0, 0));
        scene_attach(instance, bodies[0], phy_shape_capsule(0.1f, 0.3f), phy_pose_at(-0.5f, 0, 0));
    }
    return 1;
}

/* Returns the time of the two edits, without the steps that follow them. */
static double spawn_and_destroy(bench_run *run, spawn_kind kind, phy_mesh *hull) {
    phy_body bodies[SCENE_RAGDOLL_BODIES];
    double seconds = -bench_thread_seconds();
    const int count = spawn(&run->instance, kind, hull, bodies);
    commit(run);
    seconds += bench_thread_seconds();
    bench_step(run);

    seconds -= bench_thread_seconds();
    for (int index = 0; index < count; ++index) {
        bench_require_ok(phy_body_destroy(run->world, bodies[index]) == PHY_OK);
    }
    commit(run);
    seconds += bench_thread_seconds();
    bench_step(run);
    return seconds;
}

void bench_mujoco_respawn(void) {
    static const char *const names[SPAWN_KINDS] = {"compound", "hull", "ragdoll"};
    static const phy_vec3 wedge[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}};
    phy_mesh *hull = phy_mesh_create_hull(wedge, sizeof wedge / sizeof wedge[0]);
    bench_run run =
        bench_start(&(bench_setup){.scene = scene_find("stacks"), .size = 200, .backend = "mujoco", .warm_steps = 10});
    const bench_timing step = time_steps(&run);

    for (spawn_kind kind = COMPOUND; kind < SPAWN_KINDS; ++kind) {
        spawn_and_destroy(&run, kind, hull); /* the first of a kind may recompile */
        const uint32_t rebuilds = phy_world_stats(run.world).rebuilds;
        double samples[RESPAWNS];
        for (int index = 0; index < RESPAWNS; ++index) {
            samples[index] = spawn_and_destroy(&run, kind, hull);
        }
        const bench_comparison edits = {.ours = bench_summarize(samples, RESPAWNS),
                                        .baseline = step,
                                        .fault = phy_world_stats(run.world).rebuilds == rebuilds ? NULL : "recompiled"};
        char figure[128];
        snprintf(figure, sizeof figure, "MuJoCo: spawning and destroying a %s like an earlier one, among 1000",
                 names[kind]);
        bench_report_comparison(figure, edits, "a step", 1);
    }
    bench_stop(&run);
    phy_mesh_release(hull);
}
