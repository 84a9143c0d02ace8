/* The MuJoCo backend: link physics::mujoco. docs/mujoco.md describes it. */
#ifndef PHYSICS_MUJOCO_H
#define PHYSICS_MUJOCO_H

#include <physics/capabilities.h>
#include <physics/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The backend, which lasts for the life of the process. Never NULL. */
PHY_API const phy_backend *phy_backend_mujoco(void);

/* Which of MuJoCo's constraint solvers an island of touching or jointed bodies gets. */
typedef enum phy_mujoco_solver {
    PHY_MUJOCO_AUTOMATIC = 0, /* Newton for mechanisms, stacks and small heaps; conjugate gradients for piles */
    PHY_MUJOCO_NEWTON,        /* the most exact; slow in a large pile */
    PHY_MUJOCO_CONJUGATE_GRADIENT,
    PHY_MUJOCO_GAUSS_SEIDEL
} phy_mujoco_solver;

/* Pass &options.base as a world's backend options. A value out of range is refused with PHY_ERROR_INVALID when the
 * backend is attached. The mechanics in the docs are those of the defaults. */
typedef struct phy_mujoco_options {
    phy_backend_options base;
    phy_mujoco_solver solver; /* PHY_MUJOCO_AUTOMATIC */
    int iterations;           /* 50; the most for one solve, from 1 to 10,000 */
    double tolerance;         /* 1e-5; mjOption's, from 0 to 1 */
    int substeps;             /* 1; the fewest in a step, from 1 to 64. Fast joints get more as they need them */
    double impratio;          /* 1; how much stiffer friction is than the normal force, from 0.01 to 1000 */
    int noslip_iterations;    /* 0; passes of MuJoCo's solver against creep, up to 1000 */
    /* False. True gives MuJoCo's own contact model at its default solref and solimp: colliders act only once they
     * overlap, as damped springs. Fast bodies then sink in, and sliding ones hop. */
    bool soft_contacts;
} phy_mujoco_options;

/* The values that the comments above give. */
static inline phy_mujoco_options phy_mujoco_options_default(void) {
    const phy_mujoco_options options = {
        {(uint32_t)sizeof(phy_mujoco_options), "mujoco"}, PHY_MUJOCO_AUTOMATIC, 50, 1e-5, 1, 1, 0, false};
    return options;
}

#ifdef __cplusplus
}
#endif
#endif
