/* The dancer's rig: a whole frame of it, animation included. */
#include "benchmarks.h"
#include "plain_rig.h"

#include <stdlib.h>

enum {
    STEPS = 300 /* two bars of the dance */
};

static bench_run start_dancers(const char *backend, int count) {
    return bench_start(&(bench_setup){.scene = scene_find("dancer"), .size = count, .backend = backend});
}

/* Plain Bullet's limbs follow a recording of ours. */
typedef struct replay {
    bench_plain_rig *rig;
    phy_pose *poses;
    size_t body_count;
    size_t *step;
} replay;

static replay record_dance(void) {
    const bench_run pilot = start_dancers("builtin", 1);
    size_t body_count = 0, joint_count = 0;
    phy_body *bodies = scene_list_bodies(pilot.world, &body_count);
    phy_joint *joints = scene_list_joints(pilot.world, &joint_count);
    const replay dance = {bench_plain_rig_create(pilot.world, bodies, body_count, joints, joint_count),
                          bench_allocate(STEPS * body_count, sizeof(phy_pose)), body_count,
                          bench_allocate(1, sizeof(size_t))};
    for (size_t i = 0; i < STEPS * body_count; ++i) {
        if (i % body_count == 0) {
            bench_step(&pilot);
        }
        dance.poses[i] = phy_body_pose(pilot.world, bodies[i % body_count]);
    }
    free(joints);
    free(bodies);
    bench_stop(&pilot);
    return dance;
}

static void step_replay(const void *context) {
    const replay *dance = context;
    bench_plain_rig_step(dance->rig, dance->poses + dance->body_count * (*dance->step)++);
}

static void race_plain_bullet(const char *backend, const char *figure, double target) {
    const replay dance = record_dance();
    const bench_run ours = start_dancers(backend, 1);
    bench_comparison steps =
        bench_race(bench_stepping(&ours), (bench_task){step_replay, &dance}, STEPS, bench_thread_seconds);
    steps.fault = bench_is_standing(&ours) ? NULL : "not standing";
    bench_report_comparison(figure, steps, "plain Bullet, 4 substeps", target);
    bench_stop(&ours);
    bench_plain_rig_destroy(dance.rig);
    free(dance.step);
    free(dance.poses);
}

void bench_dancer(void) {
    race_plain_bullet("builtin", "builtin: a dancer", 1);
    const bench_run ten = start_dancers("builtin", 10), one = start_dancers("builtin", 1);
    bench_report_comparison("builtin: ten dancers", bench_race_steps(&ten, &one, STEPS, bench_thread_seconds), "one",
                            12);
    bench_stop(&ten);
    bench_stop(&one);
}

void bench_mujoco_dancer(void) {
    race_plain_bullet("mujoco", "MuJoCo: a dancer", BENCH_NO_TARGET);
}
