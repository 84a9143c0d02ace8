/* The broad phase: a proxy for each collider, in one dynamic tree for static bodies and one for the rest.
 *
 * A proxy's `bounds` hold its collider throughout a step. Its leaf in the tree is a larger, "fat" box, so that it is
 * seldom moved. Fat boxes and the order of a query depend on history. Bounds follow from the present state alone, so a
 * backend that decides by bounds and sorts what it finds need not save the trees. */
#ifndef PHYSICS_BACKENDS_SUPPORT_BROAD_PHASE_H
#define PHYSICS_BACKENDS_SUPPORT_BROAD_PHASE_H

#include "backends/support/scene.h"
#include "backends/support/surroundings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most pairs that one search may find: this many, and this many more for each collider. About 2000 bodies at one
 * point reach it. */
enum {
    PHYI_MAX_PAIRS = 1 << 21,
    PHYI_MAX_PAIRS_PER_COLLIDER = 32
};

typedef struct phyi_proxy {
    phy_aabb bounds; /* around the shape, its motion in this step and half the contact margin */
    phy_aabb fat;    /* its leaf's box */
    float slack;     /* m: half the contact margin, and the most that turning advances its surface in this step */
    uint32_t body;
    phyi_extent extent;
    bool present;
    bool escaped; /* its bounds have left its leaf */

    /* The rest is the broad phase's own. */
    bool is_static, is_kinematic;
    bool queued;      /* in the move buffer */
    bool knows_pairs; /* it has only been refitted since its last search, so the pairs that it found still stand */
    uint32_t leaf;
    phy_aabb searched; /* its fat box at that search */
} phyi_proxy;

typedef struct phyi_collider_pair {
    uint32_t a, b;
} phyi_collider_pair;

typedef struct phyi_broad_phase {
    const phy_backend_host *host;
    float margin;                   /* m: colliders this near have overlapping bounds */
    PHYI_ARRAY(phyi_proxy) proxies; /* by collider slot */
    phy_tree *trees[2];             /* by is_static */
    uint32_t leaf_counts[2], kinematic_count;
    phyi_slot_list move_buffer; /* the proxies that wait to look for pairs */
    PHYI_ARRAY(phyi_collider_pair) new_pairs;
} phyi_broad_phase;

/* The functions that return a bool give false when they run out of memory. Free it even if this one does. */
bool phyi_broad_phase_init(phyi_broad_phase *self, const phy_backend_host *host, float margin);
void phyi_broad_phase_free(phyi_broad_phase *self);

/* Makes room for the scene's colliders. Call it at the start of a commit. */
bool phyi_broad_phase_reserve(phyi_broad_phase *self, const phy_scene *scene);

/* Adds a collider that stands still at a pose in the world, or takes its shape and pose anew. `center` is its body's
 * centre of mass, in the body's frame. */
bool phyi_broad_phase_set(phyi_broad_phase *self, const phy_scene *scene, uint32_t slot, phy_vec3 center,
                          phy_pose pose);
void phyi_broad_phase_remove(phyi_broad_phase *self, uint32_t slot);

/* Sets a proxy's bounds from its pose in the world and its body's motion in the step: the travel of the centre of mass,
 * and a rotation vector. Safe for several proxies at once. Those that have escaped must be refitted before a query. */
void phyi_broad_phase_place(phyi_broad_phase *self, const phy_scene *scene, uint32_t slot, phy_pose pose,
                            phy_vec3 travel, phy_vec3 turn);

/* Gives a proxy that has escaped a new leaf, stretched along its travel. Does nothing to any other. */
void phyi_broad_phase_refit(phyi_broad_phase *self, uint32_t slot, phy_vec3 travel);

/* Visits the colliders whose bounds meet a box, until `visit` returns false. Queries may run together. */
void phyi_broad_phase_query(const phyi_broad_phase *self, phy_aabb box, bool with_static, phy_tree_fn visit,
                            void *context);

/* For the shared sweeps and the test for seams. Bounds must be those of this step. */
phyi_surroundings phyi_broad_phase_surroundings(const phyi_broad_phase *self, const phy_scene *scene);

/* The rest is for a backend that keeps a list of pairs between steps, and drops a pair when its fat boxes part or
 * neither body moves. */

/* Has a proxy look for all its pairs in the next search, as when its body wakes. */
void phyi_broad_phase_requeue(phyi_broad_phase *self, uint32_t slot);

/* Whether a body is dynamic and awake, or kinematic with a move in this step. */
typedef bool (*phyi_moves_fn)(uint32_t body, const void *context);

/* Fills `new_pairs` with the pairs that have come to overlap in their fat boxes, may collide and have a body that
 * moves. Some may be known already. Fails, through the host, past the limit or when out of memory. */
phy_status phyi_broad_phase_find_pairs(phyi_broad_phase *self, const phy_scene *scene, phyi_moves_fn moves,
                                       const void *context);

/* With one branch in place of six, since the answer is hard to predict. */
static inline bool phyi_boxes_overlap(const phy_aabb *a, const phy_aabb *b) {
    const phy_vec3 first = phy_vec3_sub(a->lower, b->upper), second = phy_vec3_sub(b->lower, a->upper);
    const float x = first.x > second.x ? first.x : second.x, y = first.y > second.y ? first.y : second.y,
                z = first.z > second.z ? first.z : second.z, level = x > z ? x : z;
    return (level > y ? level : y) <= 0;
}

/* A box together with where a translation takes it. */
static inline phy_aabb phyi_swept_box(phy_aabb box, phy_vec3 travel) {
    const phy_aabb moved = {phy_vec3_add(box.lower, travel), phy_vec3_add(box.upper, travel)};
    return phy_aabb_union(box, moved);
}

#ifdef __cplusplus
}
#endif
#endif
