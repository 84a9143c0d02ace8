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
    PHY_MUJOCO_SOLVER_AUTOMATIC = 0, /* Newton, or conjugate gradients for piles; see docs/mujoco.md */
    PHY_MUJOCO_SOLVER_NEWTON,        /* the most exact; slow in a large pile */
    PHY_MUJOCO_SOLVER_CONJUGATE_GRADIENT,
    PHY_MUJOCO_SOLVER_GAUSS_SEIDEL
} phy_mujoco_solver;

/* The shape of the set of friction forces that a contact can give. */
typedef enum phy_mujoco_cone {
    PHY_MUJOCO_CONE_ELLIPTIC = 0, /* Coulomb's law: the same friction in every direction */
    PHY_MUJOCO_CONE_PYRAMIDAL     /* MuJoCo's own default; up to 29% less friction between the pyramid's edges */
} phy_mujoco_cone;

/* Pass &options.base as a world's backend options. A value out of range is refused with PHY_ERROR_INVALID when the
 * backend is attached. Only the defaults are measured, so other values declare PHY_ACCURACY_NONE. */
typedef struct phy_mujoco_options {
    phy_backend_options base;
    phy_mujoco_solver solver; /* PHY_MUJOCO_SOLVER_AUTOMATIC */
    int iterations;           /* 50; the most for one solve, from 1 to 10,000 */
    double tolerance;         /* 1e-5; mjOption's, from 0 to 1 */
    int substeps;             /* 1; the fewest in a step, from 1 to 64. Fast joints get more as they need them */
    double impratio;          /* 1; how much stiffer friction is than the normal force, from 0.01 to 1000 */
    int noslip_iterations;    /* 0; passes of MuJoCo's solver against creep, up to 1000 */
    /* False. True gives MuJoCo's own contact model at its default solref and solimp: colliders act only once they
     * overlap, as damped springs. Fast bodies then sink in, and sliding ones hop. */
    bool soft_contacts;
    phy_mujoco_cone cone; /* PHY_MUJOCO_CONE_ELLIPTIC; the pyramidal one refuses an impratio above 1 */
} phy_mujoco_options;

/* The values that the comments above give. */
static inline phy_mujoco_options phy_mujoco_options_default(void) {
    const phy_mujoco_options options = {{(uint32_t)sizeof(phy_mujoco_options), "mujoco"},
                                        PHY_MUJOCO_SOLVER_AUTOMATIC,
                                        50,
                                        1e-5,
                                        1,
                                        1,
                                        0,
                                        false,
                                        PHY_MUJOCO_CONE_ELLIPTIC};
    return options;
}

/* Takes one of MuJoCo's errors or warnings. MuJoCo cannot go on after an error, so the handler must then leave by
 * longjmp. After a warning it must return. */
typedef void phy_mujoco_message_fn(const char *text, bool is_error);

/* Sends the errors and warnings that MuJoCo raises on this thread to `handler`, or with NULL to MuJoCo's process-wide
 * handler again. Returns the thread's earlier handler, to be put back before the thread ends. The backend and the MJCF
 * loader do this around their own calls of MuJoCo. While any thread has a handler, do not change the process-wide one.
 */
PHY_API phy_mujoco_message_fn *phy_mujoco_catch_messages(phy_mujoco_message_fn *handler);

/* The whole world as MuJoCo's own objects, for its Jacobians, inverse dynamics, ray casts, renderer and mj_step.
 * Include <mujoco/mujoco.h> to use them. docs/mujoco-export.md says what each of our objects becomes.
 *
 * They are copies: the world owns them, and writing to them does not affect it. They, the texts and the ids last until
 * the next edit, step or restore. Each call gives NULL or -1, and records an error, if the world does not run on MuJoCo
 * or the object has no counterpart. */

struct mjModel_;
struct mjData_;
struct mjSpec_;

/* The `kind` of phy_world_native. */
typedef enum phy_mujoco_native_kind {
    PHY_MUJOCO_NATIVE_MODEL = 0,
    PHY_MUJOCO_NATIVE_DATA,
    PHY_MUJOCO_NATIVE_BODY, /* these three give the address of an int */
    PHY_MUJOCO_NATIVE_GEOM,
    PHY_MUJOCO_NATIVE_JOINT,
    PHY_MUJOCO_NATIVE_SPEC,
    PHY_MUJOCO_NATIVE_XML,
    PHY_MUJOCO_NATIVE_NOTES
} phy_mujoco_native_kind;

/* It is compiled when it is first asked for, and again after any change but one of motion, gravity or a target. */
static inline struct mjModel_ *phy_mujoco_model(phy_world *world) {
    return (struct mjModel_ *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_MODEL, 0);
}

/* At the present state. Its kinematics, mass matrix, velocities and qfrc_bias have been computed. */
static inline struct mjData_ *phy_mujoco_data(phy_world *world) {
    return (struct mjData_ *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_DATA, 0);
}

/* A compiled spec whose qpos0 is the present pose, and whose keyframe "start" adds the velocities. It has the same ids
 * as the model. Take mj_copySpec of it to keep it, edit it or attach it to another. */
static inline struct mjSpec_ *phy_mujoco_spec(phy_world *world) {
    return (struct mjSpec_ *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_SPEC, 0);
}

/* That spec as MJCF, with its meshes inside it. */
static inline const char *phy_mujoco_xml(phy_world *world) {
    return (const char *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_XML, 0);
}

/* What all of these leave out or approximate, in lines that each end with a newline; "" for nothing. */
static inline const char *phy_mujoco_notes(phy_world *world) {
    return (const char *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_NOTES, 0);
}

static inline int phy_mujoco_body_id(phy_world *world, phy_body body) {
    const int *id = (const int *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_BODY, body.id);
    return id ? *id : -1;
}

/* A hull set has a geom for each hull, from this id on. A triangle mesh is a flex, and has none. */
static inline int phy_mujoco_geom_id(phy_world *world, phy_collider collider) {
    const int *id = (const int *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_GEOM, collider.id);
    return id ? *id : -1;
}

/* The first of the slides, hinges or ball that a joint became. The qpos of a revolute or prismatic joint is its
 * phy_joint_position. Joints that became equalities or tendons, and fixed joints, have none. */
static inline int phy_mujoco_joint_id(phy_world *world, phy_joint joint) {
    const int *id = (const int *)phy_world_native(world, "mujoco", PHY_MUJOCO_NATIVE_JOINT, joint.id);
    return id ? *id : -1;
}

#ifdef __cplusplus
}
#endif
#endif
