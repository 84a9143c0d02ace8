/* The pairs of bodies that do not collide, because a joint connects them or the game asked. */
#ifndef PHYSICS_CORE_STORE_EXCLUSION_SET_H
#define PHYSICS_CORE_STORE_EXCLUSION_SET_H

#include "base/containers/graph.h"
#include "base/containers/table.h"

/* Why two bodies do not collide. */
typedef struct phyi_exclusion {
    uint32_t joints; /* how many enabled joints between them have collide_connected off */
    bool requested;  /* by phy_body_set_pair_excluded */
} phyi_exclusion;

typedef struct phyi_exclusion_set {
    phyi_table table; /* from the bodies' slots, the lower first, to an index in `values` */
    phyi_graph graph;
    PHYI_ARRAY(phyi_exclusion) values;
} phyi_exclusion_set;

/* Makes room for `extra` more pairs. */
static inline bool phyi_exclusions_reserve(phyi_exclusion_set *set, const phy_allocator *allocator, size_t extra) {
    const size_t room = set->table.used + extra;
    return phyi_table_reserve(&set->table, allocator, extra) && PHYI_RESERVE(allocator, set->values, room) &&
           phyi_graph_reserve(&set->graph, allocator, 0, room);
}

/* PHY_NO_SLOT if the two bodies collide. They may come in either order. */
static inline uint32_t phyi_exclusion_index(const phyi_exclusion_set *set, uint32_t a, uint32_t b) {
    return phyi_table_find(&set->table, a < b ? a : b, a < b ? b : a);
}

/* Zeros if the two bodies collide. */
static inline phyi_exclusion phyi_exclusion_of(const phyi_exclusion_set *set, uint32_t a, uint32_t b) {
    const uint32_t index = phyi_exclusion_index(set, a, b);
    return index == PHY_NO_SLOT ? (phyi_exclusion){0} : set->values.items[index];
}

#endif
