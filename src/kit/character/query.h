/* What a mover's queries of the world have in common: which colliders they see, and how a hit is judged. */
#ifndef PHYSICS_KIT_CHARACTER_QUERY_H
#define PHYSICS_KIT_CHARACTER_QUERY_H

#include "kit/character/state.h"

/* A surface that closes in by less than this for each metre moved is slid along, not hit. */
#define PHYI_LEAST_CLOSING 1e-4f

enum {
    PHYI_MAX_IGNORED = 32 /* colliders that one cast may go through; any more stop it */
};

/* What the filter callbacks of one query need. */
typedef struct phyi_mover_query {
    const phyi_mover *mover;
    phy_collider only;
    phy_collider load; /* the one that is swept, in place of the character's capsule */
    phy_collider ignored[PHYI_MAX_IGNORED];
    int ignored_count;
    float tolerance;
    phyi_overlap_fn visit;
    void *context;
} phyi_mover_query;

static inline phy_pose phyi_mover_capsule_pose(const phyi_mover *mover) {
    return phy_pose_make(phy_vec3_add_scaled(mover->position, mover->up, mover->settings.height / 2), mover->rotation);
}

static inline bool phyi_mover_is_dynamic(const phyi_mover *mover, phy_body body) {
    return phy_body_type_of(mover->world, body) == PHY_DYNAMIC;
}

static inline bool phyi_mover_is_light(const phyi_mover *mover, phy_body body) {
    return phyi_mover_is_dynamic(mover, body) && phy_body_mass(mover->world, body) <= mover->settings.mass;
}

static inline bool phyi_mover_is_overhead(const phyi_mover *mover, phy_vec3 normal) {
    return phyi_mover_height(mover, normal) < -mover->floor_cosine;
}

static inline void phyi_mover_flatten_normal(const phyi_mover *mover, phy_hit *hit) {
    const phy_vec3 flat = phy_vec3_make(hit->normal.x, hit->normal.y, 0);
    if (mover->planar && phy_vec3_length(flat) > PHYI_LEAST_CLOSING) {
        hit->normal = phy_vec3_normalize(flat);
    }
}

/* The filter callback, whose context is a query, and a filter that has it. */
bool phyi_mover_accepts(const phy_world *world, phy_collider collider, void *context);
phy_query_filter phyi_mover_filter(phyi_mover_query *query);

#endif
