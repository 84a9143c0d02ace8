/* The island builder: union-find over the moving bodies, then a counting sort of bodies and joints by island.
 *
 * An island is a group of bodies that contacts and joints tie together. It is solved apart from the others, and sleeps
 * as one. Islands are built afresh from the order in which the backend gives its bodies, so there is nothing to save.
 * Call begin, then link for each contact, then finish. */
#ifndef PHYSICS_BACKENDS_SUPPORT_ISLANDS_H
#define PHYSICS_BACKENDS_SUPPORT_ISLANDS_H

#include "backends/support/joint_graph.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A stretch of an array. */
typedef struct phyi_run {
    uint32_t first, count;
} phyi_run;

typedef struct phyi_island {
    phyi_run bodies, joints; /* of the lists below */
} phyi_island;

/* It starts as zeros. */
typedef struct phyi_islands {
    PHYI_ARRAY(phyi_island) all;   /* in the order of their first bodies */
    phyi_slot_list bodies, joints; /* island by island; bodies in the order given, and joints by slot */
    phyi_slot_list numbers;        /* by slot: a member's island */
    phyi_slot_list parents;        /* by slot: the union-find forest, as a slot plus 1; 0 outside a build */
    phyi_slot_list members;        /* the bodies, and then the connectors */
    uint32_t body_count;
} phyi_islands;

/* Starts with each member alone. `bodies` are the awake dynamic ones, and hold all that those touch or are joined to.
 * `connectors` are others, such as moving kinematic bodies, that tie islands together without being listed in them.
 * This and phyi_islands_finish return false when out of memory. */
bool phyi_islands_begin(phyi_islands *self, const phy_allocator *allocator, const phy_scene *scene,
                        const uint32_t *bodies, uint32_t body_count, const uint32_t *connectors,
                        uint32_t connector_count);

/* With path halving. */
static inline uint32_t phyi_islands_root(phyi_islands *self, uint32_t member) {
    uint32_t *parents = self->parents.items;
    while (parents[member] != member + 1) {
        parents[member] = parents[parents[member] - 1];
        member = parents[member] - 1;
    }
    return member;
}

/* Ties two members. */
static inline void phyi_islands_link(phyi_islands *self, uint32_t a, uint32_t b) {
    const uint32_t root_a = phyi_islands_root(self, a), root_b = phyi_islands_root(self, b);
    self->parents.items[root_a > root_b ? root_a : root_b] = (root_a > root_b ? root_b : root_a) + 1;
}

/* Ties the members that joints connect, and fills the lists. */
bool phyi_islands_finish(phyi_islands *self, const phy_allocator *allocator, const phy_scene *scene,
                         const phyi_joint_graph *graph);

/* A member's place in `all`; PHY_NO_SLOT for a connector that is tied to no body. */
static inline uint32_t phyi_island_of(const phyi_islands *self, uint32_t member) {
    return self->numbers.items[member];
}

/* The middle pass of a counting sort: starts a run whose items have been counted at `*total`, adds them to that, and
 * empties the run to be filled. */
static inline void phyi_run_lay_out(phyi_run *run, uint32_t *total) {
    run->first = *total;
    *total += run->count;
    run->count = 0;
}

/* Gives the memory back, and leaves it as zeros. */
void phyi_islands_free(phyi_islands *self, const phy_allocator *allocator);

#ifdef __cplusplus
}
#endif
#endif
