/* The Bullet backend: its entry point, its options and Bullet's own objects. Link physics::bullet, or load it with
 * phy_backend_load("bullet"); everything here but phy_backend_bullet works either way. */
#ifndef PHYSICS_BULLET_H
#define PHYSICS_BULLET_H

#include <physics/capabilities.h>
#include <physics/world.h>

/* Bullet's classes, which only C++ can look into. */
#ifdef __cplusplus
class btCollisionShape;
class btDiscreteDynamicsWorld;
class btRigidBody;
class btTypedConstraint;
extern "C" {
#else
typedef struct btCollisionShape btCollisionShape;
typedef struct btDiscreteDynamicsWorld btDiscreteDynamicsWorld;
typedef struct btRigidBody btRigidBody;
typedef struct btTypedConstraint btTypedConstraint;
#endif

/* The backend, which lasts for the life of the process. Never NULL. */
PHY_API const phy_backend *phy_backend_bullet(void);

enum {
    PHY_BULLET_MAX_SUBSTEPS = 64,
    PHY_BULLET_MAX_ITERATIONS = 1000
};

/* Pass `&options.base` as a world def's backend_options. A value out of range is refused with PHY_ERROR_INVALID when
 * the backend is attached. Any change from the defaults, but for more iterations, declares PHY_ACCURACY_NONE. */
typedef struct phy_bullet_options {
    phy_backend_options base;
    /* false. True leaves Bullet as it comes, for porting a Bullet game: its own contacts, margins, constraint classes
     * and sleep. It has fewer joints and features. */
    bool stock;
    /* Into how many parts a step is cut. 0, the default, is as many as each island needs, or in stock mode 1. */
    uint32_t substeps;
    /* 10; the solver's sweeps in a substep, at least 1. Outside stock mode a small island may take up to 200. */
    uint32_t iterations;
    /* Settings of Bullet's solver, each from 0 to 1. The default of 0 stands for the value in brackets, which is
     * followed by stock mode's. */
    float residual;      /* m/s: it stops once a sweep changes less (0.0001; never) */
    float warm_starting; /* the share of the last impulses that it starts from (1; 0.85) */
    float joint_erp;     /* the share of a joint's error that a substep removes (0.5; 0.2) */
    float contact_erp;   /* and of an overlap (0.4; 0.2) */
} phy_bullet_options;

static inline phy_bullet_options phy_bullet_options_default(void) {
    const phy_bullet_options options = {{(uint32_t)sizeof(phy_bullet_options), "bullet"}, false, 0, 10, 0, 0, 0, 0};
    return options;
}

/* The objects that Bullet simulates. The game may push them, and add actions, constraints and bodies of its own; it
 * must not remove or delete these, or step the world itself.
 *
 * They all last until the world is destroyed, reset or given another backend, a step fails, or a restore brings other
 * objects. Each also goes when what it stands for is destroyed, disabled or given another type or shape. A call fails,
 * with NULL, for a stale handle, a disabled object or a trigger, or if the world runs on another backend. */

typedef enum phy_bullet_native_kind {
    PHY_BULLET_NATIVE_WORLD = 0,
    PHY_BULLET_NATIVE_BODY,
    PHY_BULLET_NATIVE_SHAPE,
    PHY_BULLET_NATIVE_CONSTRAINT
} phy_bullet_native_kind;

/* Holds a rigid body for every enabled body, and a constraint for every enabled joint. */
static inline btDiscreteDynamicsWorld *phy_bullet_world(phy_world *world) {
    return (btDiscreteDynamicsWorld *)phy_world_native(world, "bullet", PHY_BULLET_NATIVE_WORLD, 0);
}

/* As in Bullet, its transform is that of the centre of mass and the principal axes; a static body's is its origin's.
 * Its shape is a compound of the body's colliders, or in stock mode a lone centred collider's own. Its user indices 2
 * and 3 are the low and the high half of the body's id. */
static inline btRigidBody *phy_bullet_body(phy_world *world, phy_body body) {
    return (btRigidBody *)phy_world_native(world, "bullet", PHY_BULLET_NATIVE_BODY, body.id);
}

/* In the collider's own frame, but for a btHeightfieldTerrainShape, which Bullet centres on its bounds. */
static inline btCollisionShape *phy_bullet_shape(phy_world *world, phy_collider collider) {
    return (btCollisionShape *)phy_world_native(world, "bullet", PHY_BULLET_NATIVE_SHAPE, collider.id);
}

/* In stock mode it is one of Bullet's own classes, which a change of its limits or of a body's mass makes anew. */
static inline btTypedConstraint *phy_bullet_constraint(phy_world *world, phy_joint joint) {
    return (btTypedConstraint *)phy_world_native(world, "bullet", PHY_BULLET_NATIVE_CONSTRAINT, joint.id);
}

#ifdef __cplusplus
}
#endif
#endif
