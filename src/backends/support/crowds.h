/* A cap on the contacts of bodies that are heaped into one another, as when hundreds are spawned at one point. They
 * would otherwise have a contact for each pair. With a few each they still push apart, and the rest take their turn in
 * later steps. */
#ifndef PHYSICS_BACKENDS_SUPPORT_CROWDS_H
#define PHYSICS_BACKENDS_SUPPORT_CROWDS_H

#include <physics/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* Solids that do not overlap have fewer contacts each than this, on average. */
    PHYI_USUAL_CONTACTS = 8,
    /* In a crowd, a contact is left out if both its bodies have this many neighbours already. A raft under a thousand
     * crates keeps them all, since each crate has few. */
    PHYI_MAX_NEIGHBOURS = 20,
    /* Or if it is deep, and either has this many. */
    PHYI_MAX_DEEP_NEIGHBOURS = 10
};

#define PHYI_DEEP_OVERLAP 0.02f /* m */

/* A dynamic body's contacts so far in a step. It starts as zeros. */
typedef struct phyi_crowding {
    uint32_t neighbours;
    uint32_t last; /* the latest one's slot plus 1, so that the many contacts of two compounds count once */
} phyi_crowding;

/* Whether a step's contacts need thinning. */
static inline bool phyi_is_crowd(size_t touching_pairs, size_t bodies) {
    return touching_pairs > PHYI_USUAL_CONTACTS * bodies;
}

/* Whether two bodies can take no contact at all, so that the narrow phase need not look for one. */
static inline bool phyi_crowd_is_full(const phyi_crowding *a, const phyi_crowding *b) {
    return a->neighbours >= PHYI_MAX_NEIGHBOURS && b->neighbours >= PHYI_MAX_NEIGHBOURS;
}

/* Whether to keep a contact of two dynamic bodies, which is then counted. Pass contacts in an order that follows from
 * the scene. */
static inline bool phyi_crowd_admits(phyi_crowding *a, uint32_t body_a, phyi_crowding *b, uint32_t body_b,
                                     float separation) {
    const bool has_enough = a->neighbours >= PHYI_MAX_DEEP_NEIGHBOURS || b->neighbours >= PHYI_MAX_DEEP_NEIGHBOURS;
    if (phyi_crowd_is_full(a, b) || (has_enough && separation < -PHYI_DEEP_OVERLAP)) {
        return false;
    }
    a->neighbours += a->last != body_b + 1 ? 1u : 0u;
    b->neighbours += b->last != body_a + 1 ? 1u : 0u;
    a->last = body_b + 1;
    b->last = body_a + 1;
    return true;
}

#ifdef __cplusplus
}
#endif
#endif
