/* The benchmarks, by topic. */
#ifndef BENCH_BENCHMARKS_H
#define BENCH_BENCHMARKS_H

#include "run.h"

/* A scene's step on a backend, beside the same scene on a baseline. */
typedef struct bench_duel {
    const char *name;
    const char *figure;
    const char *backend;
    const phy_backend_options *(*options)(void); /* NULL for the defaults */
    const bench_baseline *baseline;
    const char *scene;
    int size;
    int steps;
    double target;
    int steps_to_sleep; /* taken first, untimed; 0 turns sleep off */
} bench_duel;

/* duels.c. The list ends with an entry that has no name. */
extern const bench_duel bench_duels[];
void bench_run_duel(const bench_duel *duel);
void bench_joint_gap(void);

/* dancer.c */
void bench_dancer(void);
void bench_mujoco_dancer(void);

/* queries.c */
void bench_rays(void);
void bench_mesh_build(void);

/* vehicles.c */
void bench_vehicles(void);
void bench_water(void);

/* overheads.c */
void bench_allocations(void);
void bench_core_share(void);
void bench_contact_callbacks(void);
void bench_mujoco_allocations(void);

/* saving.c */
void bench_save(void);
void bench_mujoco_save(void);

/* scaling.c */
void bench_scale_awake(void);
void bench_scale_asleep(void);

/* threads.c */
void bench_threads(void);
void bench_mujoco_threads(void);

/* spawning.c */
void bench_mujoco_spawn(void);
void bench_mujoco_respawn(void);

#endif
