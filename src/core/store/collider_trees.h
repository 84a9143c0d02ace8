/* The core's own broad phase, for queries and triggers: dynamic AABB trees of fattened collider boxes, one for solids
 * and one for triggers. A tree is built on first use and updated lazily, so a game that uses neither pays nothing. */
#ifndef PHYSICS_CORE_STORE_COLLIDER_TREES_H
#define PHYSICS_CORE_STORE_COLLIDER_TREES_H

#include "base/platform/thread.h"
#include "core/store/store.h"
#include "geometry/tree/dynamic_tree.h"

#include <stdatomic.h>

typedef enum phyi_layer {
    PHYI_SOLIDS = 0,
    PHYI_TRIGGERS,
    PHYI_LAYER_COUNT
} phyi_layer;

typedef struct phyi_collider_tree {
    phy_tree *tree; /* its tags are colliders' slots */
    bool built;
    atomic_bool current;
    phyi_set stale; /* bodies whose leaves may be out of date */
} phyi_collider_tree;

typedef struct phyi_collider_trees {
    phyi_mutex lock; /* queries may run on several threads, and the first one updates the tree */
    phyi_collider_tree layers[PHYI_LAYER_COUNT];
    PHYI_ARRAY(uint32_t) leaves; /* by collider: its leaf plus 1, or 0 */
} phyi_collider_trees;

phyi_collider_trees *phyi_collider_trees_create(const phy_allocator *allocator);
void phyi_collider_trees_destroy(phyi_collider_trees *trees, const phy_allocator *allocator);
bool phyi_collider_trees_reserve(phyi_collider_trees *trees, const phy_allocator *allocator, phyi_kind kind,
                                 uint32_t slot_count);

/* Marks both trees for a rebuild, after a restore or a reset. */
void phyi_collider_trees_clear(phyi_collider_trees *trees);
void phyi_collider_trees_remove(phyi_collider_trees *trees, uint32_t collider, bool is_trigger);

/* A layer's tree, up to date; NULL if there is no memory. */
const phy_tree *phyi_collider_trees_update(phyi_collider_trees *trees, const phy_allocator *allocator,
                                           const phyi_store *store, phyi_layer layer);

/* Marks a body whose colliders have moved or changed. */
static inline void phyi_collider_trees_mark(phyi_collider_trees *trees, uint32_t body) {
    for (int i = 0; i < PHYI_LAYER_COUNT; i++) {
        if (trees->layers[i].built) {
            phyi_set_add(&trees->layers[i].stale, body);
            atomic_store_explicit(&trees->layers[i].current, false, memory_order_relaxed);
        }
    }
}

#endif
