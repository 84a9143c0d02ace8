/* Trees of the colliders' boxes, for queries and triggers. A tree is built when it is first needed and catches up when
 * it is needed again, so a game that uses neither pays nothing. */
#ifndef PHYSICS_CORE_BOUNDS_H
#define PHYSICS_CORE_BOUNDS_H

#include "base/platform/thread.h"
#include "core/store.h"
#include "geometry/tree.h"

#include <stdatomic.h>

typedef enum phyi_layer {
    PHYI_SOLIDS = 0,
    PHYI_TRIGGERS,
    PHYI_LAYER_COUNT
} phyi_layer;

typedef struct phyi_bounds_layer {
    phy_tree *tree; /* its tags are colliders' slots */
    bool built;
    atomic_bool current;
    phyi_set stale; /* bodies */
} phyi_bounds_layer;

typedef struct phyi_bounds {
    phyi_mutex lock; /* queries may run together, and any of them may be the one that catches up */
    phyi_bounds_layer layers[PHYI_LAYER_COUNT];
    PHYI_ARRAY(uint32_t) leaves; /* by collider: its leaf plus 1, or 0 */
} phyi_bounds;

phyi_bounds *phyi_bounds_create(const phy_allocator *allocator);
void phyi_bounds_destroy(phyi_bounds *bounds, const phy_allocator *allocator);
bool phyi_bounds_reserve(phyi_bounds *bounds, const phy_allocator *allocator, phyi_kind kind, uint32_t slot_count);

/* Forgets everything, after the store was changed wholesale. */
void phyi_bounds_clear(phyi_bounds *bounds);
void phyi_bounds_remove(phyi_bounds *bounds, uint32_t collider, bool is_trigger);

/* A layer's tree, up to date; NULL if there is no memory. */
const phy_tree *phyi_bounds_tree(phyi_bounds *bounds, const phy_allocator *allocator, const phyi_store *store,
                                 phyi_layer layer);

static inline void phyi_bounds_touch(phyi_bounds *bounds, uint32_t body) {
    for (int i = 0; i < PHYI_LAYER_COUNT; i++) {
        if (bounds->layers[i].built) {
            phyi_set_add(&bounds->layers[i].stale, body);
            atomic_store_explicit(&bounds->layers[i].current, false, memory_order_relaxed);
        }
    }
}

#endif
