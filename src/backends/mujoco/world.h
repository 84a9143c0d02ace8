/* The backend's state for one world.
 *
 * Between steps, each body has a frame and a velocity. Joint coordinates, trees and MuJoCo's model are derived from
 * those in every step, so an edit never has anything to rebuild. */
#ifndef PHYSICS_BACKENDS_MUJOCO_WORLD_H
#define PHYSICS_BACKENDS_MUJOCO_WORLD_H

#include "backends/mujoco/collision/shapes.h"
#include "backends/mujoco/guard.h"
#include "backends/mujoco/solver/constraint_solver.h"

#include <physics/backend.h>

enum {
    PMJ_JOINT_ENDS = 4,   /* a gear's; other joints have two */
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
    double rest_time;       /* how long it has been slow enough to sleep */
    double correction_time; /* how much longer gaps in its joints are put down to an edit; s */
    pmj_energy_error energy_error;
    double radius;      /* of a ball about the centre of mass that holds its colliders */
    phy_aabb box;       /* around its colliders' boxes */
    uint32_t first_end; /* its list of joint ends, each joint * PMJ_JOINT_ENDS + end, in rising order */

    /* Within a step. */
    pmj_frame start;
    pmj_spatial applied;   /* force and torque, with the difference that its gravity scale makes */
    pmj_spatial predicted; /* the velocity that it will have if nothing touches it */
    uint32_t order;        /* its place among the simulated bodies, or PHY_NO_SLOT */
    uint32_t set_parent;   /* towards the body that stands for its island, and later its tree */
    uint32_t island;
    uint32_t manifold_count;
    int link; /* in its island's model */

    pmj_force_cache cache; /* last, since few bodies use it */
} pmj_body;

typedef struct pmj_collider {
    bool active;
    uint32_t leaf;
    pmj_frame frame;        /* in the world */
    phy_aabb box;           /* holds it throughout the step */
    double radius;          /* of a ball about its origin that holds it */
    double turn_radius;     /* how far its surface can advance when its body turns by a radian */
    uint32_t deep_overlaps; /* in this step, how many dynamic colliders are deep inside it */
} pmj_collider;

typedef struct pmj_joint {
    bool active;
    uint32_t bodies[PMJ_JOINT_ENDS]; /* each moving body once; the rest are PHY_NO_SLOT */
    uint32_t next_end[PMJ_JOINT_ENDS];
    pmj_frame frames[2]; /* a and b, each in its body's principal frame */

    /* Within a step. */
    pmj_frame relative; /* frame b in frame a, at the start, if it locks anything */
    bool in_tree;
    uint32_t tree_locks; /* 1u << phy_dof for each locked coordinate that its tree has no freedom for */
    double angles[2];    /* with whole turns: a revolute joint's own, or those of a gear's joints */
    pmj_spatial impulse;
    double drive_impulses[PHY_DOF_COUNT];
} pmj_joint;

/* Points where two colliders touch or soon may. */
typedef struct pmj_manifold {
    uint32_t colliders[2], bodies[2];
    uint32_t first_point, point_count;
    uint32_t triangle;
    double gap; /* the least, at the start of the step */
} pmj_manifold;

/* What was decided when a one-way collider met another. */
typedef struct pmj_one_way_state {
    uint64_t colliders[2]; /* ids */
    uint64_t passes;       /* 0 or 1 */
} pmj_one_way_state;

/* A run of one of the lists that are sorted by island. */
typedef struct pmj_range {
    uint32_t first, count;
} pmj_range;

typedef struct pmj_island {
    pmj_range bodies, joints, manifolds;
    uint32_t point_count;
} pmj_island;

typedef PMJ_LIST(uint32_t) pmj_slots;
typedef PMJ_LIST(pmj_one_way_state) pmj_one_way_states;

/* What a search for contacts has found. */
typedef struct pmj_narrow_results {
    PMJ_LIST(pmj_manifold) manifolds;
    PMJ_LIST(pmj_contact_point) points;
    pmj_one_way_states one_way_states;
    uint32_t pair_count; /* how many it tested */
    bool abandoned;
} pmj_narrow_results;

/* What one thread needs to find contacts and to solve islands. */
typedef struct pmj_worker {
    pmj_geoms geoms;
    pmj_slots neighbours, candidates; /* colliders; see broad_phase.h */
    pmj_solver solver;
    pmj_slots roots;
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
    bool populated; /* it has had a commit */

    PMJ_LIST(pmj_body) bodies;
    PMJ_LIST(pmj_collider) colliders;
    PMJ_LIST(pmj_joint) joints;
    PMJ_LIST(uint64_t) awake;          /* a bit for each body */
    pmj_one_way_states one_way_states; /* sorted */
    phy_tree *tree;                    /* of colliders */
    pmj_worker **workers;              /* the first serves whatever is not done in batches */
    uint32_t worker_count;

    /* The model that callers can ask for. */
    struct pmj_native_model *native;
    bool native_is_current;
    uint64_t revision; /* counts the commits that changed objects, and not just their state */
    uint32_t compilations;

    /* Within a step. */
    pmj_slots simulated;
    pmj_narrow_results results;
    PMJ_LIST(pmj_narrow_results) batch_results;
    PMJ_LIST(pmj_island) islands;
    pmj_slots island_bodies, island_joints, island_manifolds;
    PMJ_LIST(phy_moved_body) moved_bodies;
    PMJ_LIST(phy_contact_report) contact_reports;
    PMJ_LIST(phy_joint_report) joint_reports;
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

/* Follows and shortens a body's chain of leaders. One that ends in PHY_NO_SLOT gives that. */
static inline uint32_t pmj_find_set(pmj_body *bodies, uint32_t body) {
    while (body != PHY_NO_SLOT && bodies[body].set_parent != body) {
        const uint32_t next = bodies[body].set_parent;
        bodies[body].set_parent = next == PHY_NO_SLOT ? next : bodies[next].set_parent;
        body = next;
    }
    return body;
}

static inline uint32_t pmj_next_end(const pmj_world *world, uint32_t end) {
    return world->joints.items[end / PMJ_JOINT_ENDS].next_end[end % PMJ_JOINT_ENDS];
}

/* The first active collider from this one on in a body's list. */
static inline uint32_t pmj_active_collider(const phy_scene *scene, uint32_t collider) {
    while (collider != PHY_NO_SLOT && !phy_scene_collider_at(scene, collider)->active) {
        collider = phy_scene_collider_at(scene, collider)->next;
    }
    return collider;
}

#define PMJ_EACH_COLLIDER(slot, scene, body)                                                                           \
    uint32_t slot = pmj_active_collider(scene, phy_scene_body_at(scene, body)->first_collider);                        \
    (slot) != PHY_NO_SLOT;                                                                                             \
    (slot) = pmj_active_collider(scene, phy_scene_collider_at(scene, slot)->next)

#endif
