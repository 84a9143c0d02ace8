/* The backend's state for one world.
 *
 * Between steps, each body has a frame and a velocity. Joint coordinates, trees and MuJoCo's model are derived from
 * those in every step, so an edit never has anything to rebuild. */
#ifndef PHYSICS_BACKENDS_MUJOCO_WORLD_H
#define PHYSICS_BACKENDS_MUJOCO_WORLD_H

#include "backends/mujoco/collision/shapes.h"
#include "backends/mujoco/engine/constraint_solver.h"
#include "backends/mujoco/guard.h"
#include "backends/support/crowds.h"
#include "backends/support/islands.h"
#include "backends/support/sleep.h"

#include <physics/backend.h>

enum {
    PMJ_WELD_LOCKS = (1 << PHY_DOF_COUNT) - (1 << PHY_DOF_X),
    PMJ_CACHED_FORCES = 8 /* enough for a foot's four corners and its ankle */
};

/* No sound position, velocity or force has a greater squared length. */
#define PMJ_LARGEST_SQUARE 1e24

typedef struct pmj_cached_force {
    uint32_t key;
    phy_vec3 force;
} pmj_cached_force;

/* See warm_start.h. */
typedef struct pmj_force_cache {
    uint32_t count;
    pmj_cached_force forces[PMJ_CACHED_FORCES];
} pmj_force_cache;

typedef struct pmj_body {
    bool active, dynamic;
    bool kinematic_moves; /* in this step */
    pmj_frame principal;  /* the centre of mass and the principal axes, in the body's frame */
    pmj_frame frame;      /* the same in the world */
    pmj_spatial velocity;
    pmj_spatial
        kick; /* the part of that which impulses have added since the last step, and armature has yet to resist */
    phyi_rest rest;
    double correction_time; /* how much longer gaps in its joints are put down to an edit; s */
    pmj_energy_error energy_error;
    float reach;  /* from the centre of mass to its farthest point */
    phy_aabb box; /* around its colliders' boxes */

    /* Within a step. */
    pmj_frame start;
    pmj_spatial load;      /* the game's force and torque, during a step */
    pmj_spatial applied;   /* that, with the difference that its gravity scale makes */
    pmj_spatial predicted; /* the velocity that it will have if nothing touches it */
    uint32_t order;        /* its place among the simulated bodies, or PHY_NO_SLOT */
    uint32_t tree_parent;  /* towards the body that stands for its kinematic tree */
    uint32_t root_index;   /* its place in the worker's roots; see elimination_order.c */
    int loop_joint_count;  /* see loops.c */
    phyi_crowding crowding;
    float depth; /* m: how far it is sunk into what is not dynamic */
    uint32_t manifold_count;
    int link; /* in its island's model */

    pmj_force_cache cache; /* last, since few bodies use it */
} pmj_body;

typedef struct pmj_joint {
    pmj_frame frames[2]; /* a and b, each in its body's principal frame */

    /* Within a step. */
    pmj_frame relative; /* frame b in frame a, at the start, if it locks anything */
    bool in_tree;
    bool on_loop;                        /* see loops.c */
    uint32_t tree_locks;                 /* 1u << phy_dof for each locked coordinate that its tree has no freedom for */
    double angles[PHY_MAX_TENDON_TERMS]; /* with whole turns: a revolute joint's own, or those of its terms */
    double swing_stiffness;              /* of a distance joint: its tension over its length; N/m */
    double swing_damping;                /* see geometric_stiffness.h; N s/m */
    pmj_spatial impulse;
    double drive_impulses[PHY_DOF_COUNT];
    bool yields, broken;          /* see breaking.h */
    pmj_spatial overload;         /* its impulse while it held, if that was too much */
    pmj_spatial direction;        /* unit vectors along the force and torque that it yields to, or zero */
    pmj_spatial breaking_impulse; /* what it reports if it is broken */
} pmj_joint;

/* Points where two colliders touch or soon may. */
typedef struct pmj_manifold {
    uint32_t colliders[2], bodies[2];
    uint32_t first_point, point_count;
    uint32_t triangle;
    double gap;           /* the least, at the start of the step */
    vec surface_velocity; /* from the materials: of the second collider's surface, less the first's */
} pmj_manifold;

/* A pair with a one-way collider that is not apart. */
typedef struct pmj_one_way_state {
    uint64_t colliders[2]; /* ids */
    uint64_t state;        /* a phyi_one_way_state */
} pmj_one_way_state;

/* Runs of the lists that are sorted by island. */
typedef struct pmj_island {
    phyi_run bodies, joints, manifolds;
    uint32_t point_count;
} pmj_island;

typedef PHYI_ARRAY(pmj_one_way_state) pmj_one_way_states;

/* What a search for contacts has found. */
typedef struct pmj_narrow_results {
    PHYI_ARRAY(pmj_manifold) manifolds;
    PHYI_ARRAY(pmj_contact_point) points;
    pmj_one_way_states one_way_states;
    uint32_t pair_count;         /* how many it tested */
    uint32_t dynamic_pair_count; /* how many of those touch, and have two dynamic bodies */
} pmj_narrow_results;

/* What one thread needs to find contacts and to solve islands. */
typedef struct pmj_worker {
    pmj_geoms geoms;
    phyi_slot_list neighbours, candidates; /* colliders; see colliders.h */
    pmj_solver solver;
    phyi_slot_list roots;
    PHYI_ARRAY(uint32_t) graph; /* scratch for elimination_order.c */
    pmj_failure failure;
    uint32_t failed_body;
} pmj_worker;

typedef struct pmj_world {
    const phy_backend_host *host;
    const phy_allocator *allocator;
    const phy_scene *scene; /* that of the present call */
    phy_mujoco_options options;
    double dt;
    bool planar;

    PHYI_ARRAY(pmj_body) bodies;
    PHYI_ARRAY(pmj_frame) collider_frames; /* in the world */
    PHYI_ARRAY(pmj_joint) joints;
    PHYI_ARRAY(uint64_t) awake;        /* a bit for each body */
    pmj_one_way_states one_way_states; /* sorted */
    phyi_broad_phase broad_phase;
    phyi_joint_graph joint_graph;
    pmj_worker **workers; /* the first serves whatever is not done in batches */
    uint32_t worker_count;

    /* The model that callers can ask for. */
    struct pmj_native_model *native;
    bool native_is_current;
    uint64_t revision; /* counts the commits that changed objects, and not just their state */
    uint32_t compilations;

    /* Within a step. */
    phyi_slot_list simulated;
    pmj_narrow_results results;
    PHYI_ARRAY(pmj_narrow_results) batch_results;
    phyi_islands groups;
    PHYI_ARRAY(pmj_island) islands; /* those groups, with their manifolds */
    phyi_slot_list island_manifolds;
    PHYI_ARRAY(phy_moved_body) moved_bodies;
    PHYI_ARRAY(phy_contact_report) contact_reports;
    PHYI_ARRAY(phy_joint_report) joint_reports;
    uint32_t failed_body;
} pmj_world;

static inline bool pmj_is_awake(const pmj_world *world, uint32_t body) {
    return (world->awake.items[body / 64] >> (body % 64) & 1) != 0;
}

static inline void pmj_set_awake(pmj_world *world, uint32_t body, bool awake) {
    const uint64_t bit = UINT64_C(1) << (body % 64);
    uint64_t *word = &world->awake.items[body / 64];
    *word = awake ? *word | bit : *word & ~bit;
}

/* The pose of a body's origin when its centre of mass and principal axes are at `frame`. */
static inline pmj_frame pmj_body_origin(const pmj_body *body, pmj_frame frame) {
    return frame_multiply(frame, frame_inverse(body->principal));
}

/* The same for one of its colliders. */
static inline pmj_frame pmj_collider_frame(const pmj_world *world, uint32_t collider, pmj_frame frame) {
    const phy_scene_collider *record = phy_scene_collider_at(world->scene, collider);
    return frame_multiply(pmj_body_origin(&world->bodies.items[record->body], frame), frame_from(record->pose));
}

/* A frame on a body, restated in the body's principal frame. */
static inline pmj_frame pmj_principal_local(pmj_frame principal, phy_pose pose) {
    return frame_multiply(frame_inverse(principal), frame_from(pose));
}

static inline const phyi_proxy *pmj_proxy(const pmj_world *world, uint32_t collider) {
    return &world->broad_phase.proxies.items[collider];
}

#endif
