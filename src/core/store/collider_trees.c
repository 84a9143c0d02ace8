#include "core/store/collider_trees.h"

/* Metres around a moving body's box, so that one that creeps or jitters rarely moves its leaf. */
#define MOVING_PADDING 0.05f
/* Metres around every box, so that rounding never hides a contact. */
#define STILL_PADDING 0.001f

/* When more than one collider in this many has left its box, building anew is cheaper than moving each. */
enum {
    REBUILD_SHARE = 4
};

phyi_collider_trees *phyi_collider_trees_create(const phy_allocator *allocator) {
    phyi_collider_trees *trees = phyi_allocate(allocator, 1, sizeof *trees);
    if (trees) {
        phyi_mutex_init(&trees->lock);
    }
    return trees;
}

void phyi_collider_trees_destroy(phyi_collider_trees *trees, const phy_allocator *allocator) {
    if (!trees) {
        return;
    }
    for (int i = 0; i < PHYI_LAYER_COUNT; i++) {
        phyi_tree_destroy(trees->layers[i].tree);
        phyi_set_free(&trees->layers[i].stale, allocator);
    }
    phyi_mutex_destroy(&trees->lock);
    phyi_free(allocator, trees->leaves.items);
    phyi_free(allocator, trees);
}

bool phyi_collider_trees_reserve(phyi_collider_trees *trees, const phy_allocator *allocator, phyi_kind kind,
                                 uint32_t slot_count) {
    if (kind == PHYI_BODY) {
        return phyi_set_reserve(&trees->layers[PHYI_SOLIDS].stale, allocator, slot_count) &&
               phyi_set_reserve(&trees->layers[PHYI_TRIGGERS].stale, allocator, slot_count);
    }
    return kind != PHYI_COLLIDER || PHYI_RESERVE(allocator, trees->leaves, slot_count);
}

void phyi_collider_trees_clear(phyi_collider_trees *trees) {
    for (int i = 0; i < PHYI_LAYER_COUNT; i++) {
        phyi_collider_tree *layer = &trees->layers[i];
        layer->built = false;
        atomic_store(&layer->current, false);
        phyi_set_clear(&layer->stale);
    }
}

void phyi_collider_trees_remove(phyi_collider_trees *trees, uint32_t collider, bool is_trigger) {
    const phyi_collider_tree *layer = &trees->layers[is_trigger ? PHYI_TRIGGERS : PHYI_SOLIDS];
    if (layer->built && trees->leaves.items[collider] != 0) {
        phyi_tree_remove(layer->tree, trees->leaves.items[collider] - 1);
    }
    trees->leaves.items[collider] = 0;
}

static bool make_room(phyi_collider_trees *trees, const phy_allocator *allocator, const phyi_store *store,
                      phyi_layer layer) {
    phy_tree **tree = &trees->layers[layer].tree;
    if (!*tree) {
        *tree = phyi_tree_create(allocator);
    }
    return *tree && phyi_tree_reserve(*tree, store->slots[PHYI_COLLIDER].count);
}

static bool is_in_layer(const phyi_store *store, uint32_t collider, phyi_layer layer) {
    return store->colliders.items[collider].is_trigger == (layer == PHYI_TRIGGERS);
}

static phy_aabb box_of(const phyi_store *store, uint32_t collider) {
    const phy_scene_collider *record = &store->scene_colliders.items[collider];
    return phy_aabb_expand(phyi_shape_bounds(&record->shape, phyi_collider_pose(store, record)), STILL_PADDING);
}

static phy_aabb padded(const phyi_store *store, uint32_t collider, phy_aabb box) {
    const phy_scene_body *body = &store->scene_bodies.items[store->scene_colliders.items[collider].body];
    return body->type == PHY_STATIC ? box : phy_aabb_expand(box, MOVING_PADDING);
}

static bool contains(phy_aabb outer, phy_aabb inner) {
    return outer.lower.x <= inner.lower.x && outer.lower.y <= inner.lower.y && outer.lower.z <= inner.lower.z &&
           outer.upper.x >= inner.upper.x && outer.upper.y >= inner.upper.y && outer.upper.z >= inner.upper.z;
}

/* Disabled bodies get leaves too; queries and triggers skip them. */
static void build(phyi_collider_trees *trees, const phyi_store *store, phyi_layer layer) {
    phy_tree *tree = trees->layers[layer].tree;
    phyi_tree_clear(tree);
    for (uint32_t collider = 0; collider < trees->leaves.capacity; collider++) {
        if (phyi_store_id(store, PHYI_COLLIDER, collider) == 0) {
            trees->leaves.items[collider] = 0;
        } else if (is_in_layer(store, collider, layer)) {
            trees->leaves.items[collider] =
                phyi_tree_add(tree, padded(store, collider, box_of(store, collider)), collider) + 1;
        }
    }
    phyi_tree_rebuild(tree);
}

/* Returns false, leaving the rest undone, once so many leaves have moved that a rebuild is cheaper. */
static bool move_stale_leaves(phyi_collider_trees *trees, const phyi_store *store, phyi_layer layer) {
    phy_tree *tree = trees->layers[layer].tree;
    const phyi_set *stale = &trees->layers[layer].stale;
    uint32_t allowance = store->slots[PHYI_COLLIDER].count / REBUILD_SHARE;
    for (uint32_t i = 0; i < stale->slots.count; i++) {
        if (store->scene_bodies.items[stale->slots.items[i]].id == 0) {
            continue;
        }
        PHYI_EACH_COLLIDER (collider, store, stale->slots.items[i]) {
            if (!is_in_layer(store, collider, layer)) {
                continue;
            }
            uint32_t *leaf = &trees->leaves.items[collider];
            const phy_aabb box = box_of(store, collider);
            if (*leaf != 0 && contains(phyi_tree_box(tree, *leaf - 1), box)) {
                continue;
            }
            if (allowance-- == 0) {
                return false;
            }
            if (*leaf == 0) {
                *leaf = phyi_tree_insert(tree, padded(store, collider, box), collider) + 1;
            } else {
                phyi_tree_move(tree, *leaf - 1, padded(store, collider, box));
            }
        }
    }
    return true;
}

/* Double-checked locking: a tree that is current costs one atomic load. */
const phy_tree *phyi_collider_trees_update(phyi_collider_trees *trees, const phy_allocator *allocator,
                                           const phyi_store *store, phyi_layer layer) {
    phyi_collider_tree *state = &trees->layers[layer];
    bool current = atomic_load_explicit(&state->current, memory_order_acquire);
    if (!current) {
        phyi_mutex_lock(&trees->lock);
        current = atomic_load_explicit(&state->current, memory_order_relaxed);
        if (!current && make_room(trees, allocator, store, layer)) {
            if (!state->built || !move_stale_leaves(trees, store, layer)) {
                build(trees, store, layer);
            }
            phyi_set_clear(&state->stale);
            state->built = current = true;
            atomic_store_explicit(&state->current, true, memory_order_release);
        }
        phyi_mutex_unlock(&trees->lock);
    }
    return current ? state->tree : NULL;
}
