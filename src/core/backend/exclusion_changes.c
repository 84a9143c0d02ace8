#include "core/backend/exclusion_changes.h"

#include "base/containers/sort.h"

#include <stdlib.h>

static int compare_slots(const void *first, const void *second) {
    const phy_change *p = first, *q = second;
    return (p->slot > q->slot) - (p->slot < q->slot);
}

/* The PHY_CHANGE_* bits of a body. */
static uint32_t change_of(const phy_changes *changes, uint32_t body) {
    const phy_change key = {body, 0};
    const phy_change *found = bsearch(&key, changes->bodies, changes->body_count, sizeof key, compare_slots);
    return found ? found->what : 0;
}

static bool has_pair(const phyi_table *table, uint32_t a, uint32_t b) {
    return phyi_table_find(table, a < b ? a : b, a < b ? b : a) != PHY_NO_SLOT;
}

static bool append(phyi_exclusion_changes *self, const phy_allocator *allocator, uint32_t a, uint32_t b,
                   bool excluded) {
    if (!PHYI_RESERVE(allocator, self->list, (size_t)self->list.count + 1)) {
        return false;
    }
    self->list.items[self->list.count++] = (phy_exclusion_change){a < b ? a : b, a < b ? b : a, excluded};
    return true;
}

/* A pair whose bodies have both changed is listed from the one with the lower slot. */
static bool list_for_body(phyi_exclusion_changes *self, const phyi_store *store, const phy_allocator *allocator,
                          const phy_changes *changes, phy_change body) {
    bool good = true;
    PHYI_EACH_END (end, &store->exclusions.graph, body.slot) {
        const uint32_t other = phyi_graph_across(&store->exclusions.graph, end), of_other = change_of(changes, other);
        const bool is_ours = body.slot < other || !(of_other & (PHY_CHANGE_ADDED | PHY_CHANGE_FILTER));
        const bool is_new = ((body.what | of_other) & PHY_CHANGE_ADDED) || !has_pair(&self->known, body.slot, other);
        if (store->scene_bodies.items[other].active && is_ours && is_new) {
            good = good && append(self, allocator, body.slot, other, true);
        }
    }
    PHYI_EACH_END (end, &self->graph, body.slot) {
        const uint32_t other = phyi_graph_across(&self->graph, end);
        if (body.slot < other && !((body.what | change_of(changes, other)) & PHY_CHANGE_REMOVED) &&
            !has_pair(&store->exclusions.table, body.slot, other)) {
            good = good && append(self, allocator, body.slot, other, false);
        }
    }
    return good;
}

static bool pair_precedes(const void *first, const void *second) {
    const phy_exclusion_change *p = first, *q = second;
    return p->body_a != q->body_a ? p->body_a < q->body_a : p->body_b < q->body_b;
}

bool phyi_exclusion_changes_list(phyi_exclusion_changes *self, const phyi_store *store, const phy_allocator *allocator,
                                 phy_changes *changes) {
    self->list.count = 0;
    if (store->exclusions.table.used == 0 && self->known.used == 0) {
        return true;
    }
    bool good = phyi_graph_reserve(&self->graph, allocator, store->slots[PHYI_BODY].count, 0);
    for (uint32_t i = 0; good && i < changes->body_count; i++) {
        if (changes->bodies[i].what & (PHY_CHANGE_ADDED | PHY_CHANGE_FILTER)) {
            good = list_for_body(self, store, allocator, changes, changes->bodies[i]);
        }
    }
    phyi_sort(self->list.items, self->list.count, sizeof *self->list.items, pair_precedes);
    changes->exclusions = self->list.items;
    changes->exclusion_count = self->list.count;
    return good && phyi_table_reserve(&self->known, allocator, self->list.count) &&
           phyi_graph_reserve(&self->graph, allocator, 0, (size_t)self->known.used + self->list.count);
}

static void forget(phyi_exclusion_changes *self, uint32_t index) {
    phyi_table_remove(&self->known, index);
    phyi_graph_unlink(&self->graph, index);
}

void phyi_exclusion_changes_accept(phyi_exclusion_changes *self, const phy_changes *changes) {
    for (uint32_t i = 0; self->known.used > 0 && i < changes->body_count; i++) {
        if (changes->bodies[i].what & PHY_CHANGE_REMOVED) {
            PHYI_EACH_END (end, &self->graph, changes->bodies[i].slot) {
                forget(self, end / 2);
            }
        }
    }
    for (uint32_t i = 0; i < changes->exclusion_count; i++) {
        const phy_exclusion_change pair = changes->exclusions[i];
        if (pair.excluded) {
            phyi_graph_link(&self->graph, phyi_table_add(&self->known, pair.body_a, pair.body_b), pair.body_a,
                            pair.body_b);
        } else {
            forget(self, phyi_table_find(&self->known, pair.body_a, pair.body_b));
        }
    }
}

void phyi_exclusion_changes_clear(phyi_exclusion_changes *self) {
    phyi_table_clear(&self->known);
    phyi_graph_clear(&self->graph);
}

void phyi_exclusion_changes_free(phyi_exclusion_changes *self, const phy_allocator *allocator) {
    phyi_table_free(&self->known, allocator);
    phyi_graph_free(&self->graph, allocator);
    phyi_free(allocator, self->list.items);
}
