/* The engines as they come, set up from a libphysics world so that both sides of a comparison have the same scene. */
#ifndef BENCH_BASELINE_H
#define BENCH_BASELINE_H

#include <physics/physics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_baseline {
    const char *name;
    /* Copies the world's bodies and joints. Ends the program on anything that it cannot copy. */
    void *(*create)(const phy_world *world);
    void (*destroy)(void *copy);
    void (*step)(void *copy);
    /* Gives the world's dynamic bodies the copy's poses and linear velocities, for the scene's check to judge. */
    void (*write_back)(const void *copy, phy_world *world);
} bench_baseline;

/* The set-up of Bullet's hello-world, with one step of 1/60 s. */
extern const bench_baseline bench_plain_bullet;
/* mj_step with MuJoCo's default options, and a step of 1/60 s. */
extern const bench_baseline bench_plain_mujoco;

/* Whether Bullet's own rayTest hits anything in a copy of bench_plain_bullet's. */
bool bench_plain_bullet_ray(const void *copy, phy_vec3 from, phy_vec3 to);

#ifdef __cplusplus
}
#endif
#endif
