/* The Bullet backend: its entry point, its options and Bullet's own objects. Link physics::bullet, or load it with
 * phy_backend_load("bullet"); everything here but phy_backend_bullet works either way. */
#ifndef PHYSICS_BULLET_H
#define PHYSICS_BULLET_H

#include <physics/capabilities.h>
#include <physics/world.h>

/* Bullet's classes, which only C++ can look into. */
#ifdef __cplusplus
class btCollisionShape;
class btCollisionWorld;
class btRigidBody;
extern "C" {
#else
typedef struct btCollisionShape btCollisionShape;
typedef struct btCollisionWorld btCollisionWorld;
typedef struct btRigidBody btRigidBody;
#endif

/* The backend, which lasts for the life of the process. Never NULL. */
PHY_API const phy_backend *phy_backend_bullet(void);

typedef enum phy_bullet_solver {
    PHY_BULLET_SOLVER_WIDE = 0,          /* soft contacts in substeps, several contacts to an instruction */
    PHY_BULLET_SOLVER_SEQUENTIAL_IMPULSE /* Bullet's btSequentialImpulseConstraintSolver, on one thread */
} phy_bullet_solver;

/* The wide solver's instructions. Results are the same, bit for bit. */
typedef enum phy_bullet_simd {
    PHY_BULLET_SIMD_BEST = 0, /* AVX-512 or AVX2 where the processor has them, otherwise the portable path */
    PHY_BULLET_SIMD_PORTABLE  /* four lanes, as every 64-bit processor has */
} phy_bullet_simd;

enum {
    PHY_BULLET_MAX_SUBSTEPS = 64,
    PHY_BULLET_MAX_ITERATIONS = 1000
};

/* Pass `&options.base` as a world def's backend_options. A value out of range is refused with PHY_ERROR_INVALID when
 * the backend is attached. */
typedef struct phy_bullet_options {
    phy_backend_options base;
    phy_bullet_solver solver; /* PHY_BULLET_SOLVER_WIDE */
    phy_bullet_simd simd;     /* PHY_BULLET_SIMD_BEST */
    /* Into how many parts a step is cut; more make contacts and joints stiffer, and cost in proportion. 0, the
     * default, is 4, or more where a part would be longer than 1/240 s, and more again for tall stacks of small bodies
     * and for light ones under heavy ones. */
    uint32_t substeps;
    uint32_t iterations; /* 10; of the sequential impulse solver, in each substep; at least 1 */
} phy_bullet_options;

static inline phy_bullet_options phy_bullet_options_default(void) {
    const phy_bullet_options options = {
        {(uint32_t)sizeof(phy_bullet_options), "bullet"}, PHY_BULLET_SOLVER_WIDE, PHY_BULLET_SIMD_BEST, 0, 10};
    return options;
}

/* Bullet's objects, for its queries, its debug drawing and code that is written against it.
 *
 * They belong to the world and are for reading: the simulation takes no notice of changes to them. Each call brings
 * what it returns up to date, and the pointer lasts until the next step or edit. A call fails, with NULL, for a stale
 * handle, a disabled body or a trigger, or if the world runs on another backend. */

typedef enum phy_bullet_native_kind {
    PHY_BULLET_NATIVE_WORLD = 0,
    PHY_BULLET_NATIVE_BODY,
    PHY_BULLET_NATIVE_SHAPE
} phy_bullet_native_kind;

/* Holds the rigid body of every enabled body. It takes time in proportion to their number. */
static inline btCollisionWorld *phy_bullet_world(phy_world *world) {
    return (btCollisionWorld *)phy_world_native(world, "bullet", PHY_BULLET_NATIVE_WORLD, 0);
}

/* As in Bullet, its transform is that of the centre of mass and the principal axes. Its shape is a compound of the
 * body's colliders, and its user indices 2 and 3 are the low and the high half of the body's id. */
static inline btRigidBody *phy_bullet_body(phy_world *world, phy_body body) {
    return (btRigidBody *)phy_world_native(world, "bullet", PHY_BULLET_NATIVE_BODY, body.id);
}

/* In the collider's own frame. A triangle mesh or heightfield is a btBvhTriangleMeshShape. */
static inline btCollisionShape *phy_bullet_shape(phy_world *world, phy_collider collider) {
    return (btCollisionShape *)phy_world_native(world, "bullet", PHY_BULLET_NATIVE_SHAPE, collider.id);
}

#ifdef __cplusplus
}
#endif
#endif
