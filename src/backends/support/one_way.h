/* The rule for one-way colliders. The backend keeps a state for each pair that has one, and judges the pair's
 * manifolds in each step: begin, then blocks for each manifold, then end. */
#ifndef PHYSICS_BACKENDS_SUPPORT_ONE_WAY_H
#define PHYSICS_BACKENDS_SUPPORT_ONE_WAY_H

#include <physics/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phyi_one_way_state {
    PHYI_ONE_WAY_APART = 0, /* a newcomer, which phy_one_way_stops judges */
    PHYI_ONE_WAY_BLOCKED,   /* it came from the solid side, and stays blocked however deep it is pressed */
    PHYI_ONE_WAY_PASSING    /* they overlapped unblocked, and pass through each other until they are apart */
} phyi_one_way_state;

typedef struct phyi_one_way {
    phy_vec3 side_a, side_b; /* in world axes; zero for a collider that is solid all round */
    phyi_one_way_state state;
    bool blocked;
    float separation; /* the least so far */
} phyi_one_way;

static inline bool phyi_is_one_way(const phy_scene_collider *a, const phy_scene_collider *b) {
    return phy_vec3_dot(a->one_way, a->one_way) + phy_vec3_dot(b->one_way, b->one_way) > 0;
}

/* The rotations are the colliders' own, in the world. */
phyi_one_way phyi_one_way_begin(const phy_scene_collider *a, phy_quat rotation_a, const phy_scene_collider *b,
                                phy_quat rotation_b, phyi_one_way_state state);

/* Whether to keep a manifold, by its normal from a to b and its least separation. */
bool phyi_one_way_blocks(phyi_one_way *self, phy_vec3 normal, float separation);

/* The state for the next step. */
phyi_one_way_state phyi_one_way_end(const phyi_one_way *self);

#ifdef __cplusplus
}
#endif
#endif
