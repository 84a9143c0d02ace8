/* Steps beside the engines' own, at default settings, on one thread. */
#include "benchmarks.h"

#include <physics/bullet.h>

/* A backend, its options, and the baseline that it runs beside. */
#define BUILTIN "builtin", NULL, &bench_plain_bullet
#define BULLET "bullet", NULL, &bench_plain_bullet
#define BULLET_STOCK "bullet", stock_options, &bench_plain_bullet
#define MUJOCO "mujoco", NULL, &bench_plain_mujoco
#define MUJOCO_BESIDE_BULLET "mujoco", NULL, &bench_plain_bullet /* for scenes that plain MuJoCo cannot do */

enum {
    /* Bullet puts a body to sleep after 2 s of rest. */
    STEPS_TO_SLEEP = 150
};

static const phy_backend_options *stock_options(void) {
    static phy_bullet_options options;
    options = phy_bullet_options_default();
    options.stock = true;
    return &options.base;
}

const bench_duel bench_duels[] = {
    {"pile", "builtin: dropped pile, 10 × 10 × 10", BUILTIN, "pile", 10, 300, 0.33, 0},
    {"large-pile", "builtin: dropped pile, 20 × 10 × 20", BUILTIN, "pile", 20, 300, 0.33, 0},
    {"stacks", "builtin: 200 stacks of 5", BUILTIN, "stacks", 200, 300, 0.33, 0},
    {"pyramid", "builtin: pyramid, 40 at the base", BUILTIN, "pyramid", 40, 600, 0.33, 0},
    {"sleepers", "builtin: 10,000 asleep, 100 awake", BUILTIN, "sleepers", 10000, 300, 0.1, STEPS_TO_SLEEP},
    {"spheres", "builtin: 1000 spheres in a bin", BUILTIN, "spheres", 1000, 300, 0.5, 0},
    {"capsules", "builtin: 1000 capsules in a bin", BUILTIN, "capsules", 1000, 300, 0.5, 0},
    {"hulls", "builtin: 1000 hulls in a bin", BUILTIN, "hulls", 1000, 300, 0.5, 0},
    {"drum", "builtin: 500 mixed bodies in a turning drum", BUILTIN, "drum", 500, 600, 0.5, 0},
    {"ragdolls", "builtin: 100 falling ragdolls", BUILTIN, "ragdolls", 100, 180, 0.5, 0},
    {"terrain", "builtin: 1000 mixed bodies on 500,000 triangles", BUILTIN, "terrain", 1000, 300, 0.6, 0},
    {"bullet-pile", "Bullet: dropped pile, 10 × 10 × 10", BULLET, "pile", 10, 300, 4.5, 0},
    {"bullet-stacks", "Bullet: 200 stacks of 5", BULLET, "stacks", 200, 300, BENCH_NO_TARGET, 0},
    {"bullet-pyramid", "Bullet: pyramid, 40 at the base", BULLET, "pyramid", 40, 600, BENCH_NO_TARGET, 0},
    {"bullet-sleepers", "Bullet: 10,000 asleep, 100 awake", BULLET, "sleepers", 10000, 300, BENCH_NO_TARGET,
     STEPS_TO_SLEEP},
    {"bullet-ragdolls", "Bullet: 100 falling ragdolls", BULLET, "ragdolls", 100, 180, BENCH_NO_TARGET, 0},
    {"bullet-terrain", "Bullet: 1000 mixed bodies on 500,000 triangles", BULLET, "terrain", 1000, 300, BENCH_NO_TARGET,
     0},
    {"bullet-stock-pile", "Bullet, stock: dropped pile, 10 × 10 × 10", BULLET_STOCK, "pile", 10, 300, 1.1, 0},
    {"mujoco-stacks", "MuJoCo: 200 stacks of 5", MUJOCO, "stacks", 200, 300, 1.0, 0},
    {"mujoco-humanoids", "MuJoCo: 22 humanoids", MUJOCO, "ragdolls", 22, 300, 1.2, 0},
    {"mujoco-pile", "MuJoCo: dropped pile, 10 × 10 × 10", MUJOCO_BESIDE_BULLET, "pile", 10, 300, 10, 0},
    {"mujoco-terrain", "MuJoCo: 1000 mixed bodies on 500,000 triangles", MUJOCO_BESIDE_BULLET, "terrain", 1000, 300,
     BENCH_NO_TARGET, 0},
    {0},
};

void bench_run_duel(const bench_duel *duel) {
    bench_setup setup = {.scene = scene_find(duel->scene),
                         .size = duel->size,
                         .backend = duel->backend,
                         .options = duel->options ? duel->options() : NULL,
                         .allow_sleep = duel->steps_to_sleep > 0,
                         .warm_steps = duel->steps_to_sleep};
    const bench_run ours = bench_start(&setup);
    setup.backend = NULL;
    setup.options = NULL;
    setup.baseline = duel->baseline;
    const bench_run theirs = bench_start(&setup);

    const bench_comparison steps = bench_race_steps(&ours, &theirs, duel->steps, bench_thread_seconds);
    bench_report_comparison(duel->figure, steps, duel->baseline->name, duel->target);
    bench_stop(&ours);
    bench_stop(&theirs);
}

/* In mm, at any step of the fall. */
static double worst_ragdoll_gap(const char *backend, const bench_baseline *baseline) {
    const bench_run run = bench_start(
        &(bench_setup){.scene = scene_find("ragdolls"), .size = 100, .backend = backend, .baseline = baseline});
    float worst = 0;
    for (int step = 0; step < 180; ++step) {
        bench_step(&run);
        worst = fmaxf(worst, scene_worst_joint_gap(bench_world(&run)));
    }
    bench_stop(&run);
    return 1e3 * worst;
}

void bench_joint_gap(void) {
    static const char *const figures[][2] = {{"builtin", "builtin: worst joint gap of 100 falling ragdolls"},
                                             {"bullet", "Bullet: worst joint gap of 100 falling ragdolls"}};
    const double plain_gap = worst_ragdoll_gap(NULL, &bench_plain_bullet);
    for (size_t index = 0; index < sizeof figures / sizeof figures[0]; ++index) {
        bench_report_amount((bench_amount){.figure = figures[index][1],
                                           .value = worst_ragdoll_gap(figures[index][0], NULL),
                                           .unit = "mm",
                                           .target = plain_gap,
                                           .target_name = bench_plain_bullet.name});
    }
}
