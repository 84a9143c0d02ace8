#include "core/step/triggers.h"

#include "base/containers/sort.h"
#include "core/scene/overlap_user_data.h"
#include "core/step/events.h"
#include "core/step/trigger_crossings.h"
#include "core/step/trigger_rules.h"

#include <stdlib.h>

typedef struct overlap_search {
    phy_world *world;
    uint32_t collider; /* the one that has changed */
    bool out_of_memory;
} overlap_search;

static bool same_key(const phyi_overlap *a, const phyi_overlap *b) {
    return a->trigger.id == b->trigger.id && a->body.id == b->body.id;
}

static bool visit(uint32_t other, void *context) {
    overlap_search *s = context;
    phy_world *world = s->world;
    const phyi_store *store = &world->store;
    const bool from_trigger = store->colliders.items[s->collider].is_trigger;
    const phy_scene_collider *trigger = &store->scene_colliders.items[from_trigger ? s->collider : other];
    const phy_scene_collider *solid = &store->scene_colliders.items[from_trigger ? other : s->collider];
    const bool seen_from_trigger = !from_trigger && phyi_set_has(&world->lists[PHYI_TRIGGER_CANDIDATES], trigger->body);
    if (seen_from_trigger || !phyi_trigger_senses(store, trigger, solid) ||
        !phyi_shape_overlap(&trigger->shape, phyi_collider_pose(store, trigger), &solid->shape,
                            phyi_collider_pose(store, solid))) {
        return true;
    }
    s->out_of_memory = !phyi_overlaps_append(world, &world->found_overlaps, trigger, solid);
    return !s->out_of_memory;
}

static bool find_overlaps_of(phy_world *world, uint32_t body) {
    const phyi_store *store = &world->store;
    PHYI_EACH_COLLIDER (collider, store, body) {
        const phy_scene_collider *record = &store->scene_colliders.items[collider];
        const phyi_layer others = store->colliders.items[collider].is_trigger ? PHYI_SOLIDS : PHYI_TRIGGERS;
        const phy_tree *tree = phyi_collider_trees_update(world->trees, &world->allocator, store, others);
        overlap_search s = {world, collider, tree == NULL};
        if (tree) {
            phyi_tree_query(tree, phyi_shape_bounds(&record->shape, phyi_collider_pose(store, record)), visit, &s);
        }
        if (s.out_of_memory) {
            return false;
        }
    }
    return true;
}

bool phyi_triggers_find_overlaps(phy_world *world, size_t *event_room) {
    const phyi_set *changed = &world->lists[PHYI_TRIGGER_CANDIDATES];
    phyi_overlaps *found = &world->found_overlaps;
    found->count = 0;
    for (uint32_t i = 0; i < changed->slots.count && world->trigger_count > 0; i++) {
        if (world->store.scene_bodies.items[changed->slots.items[i]].active &&
            !find_overlaps_of(world, changed->slots.items[i])) {
            return false;
        }
    }
    phyi_sort(found->items, found->count, sizeof *found->items, phyi_overlap_precedes);
    if (!phyi_triggers_find_crossings(world)) {
        return false;
    }
    const size_t most = (size_t)world->store.overlaps.count + found->count;
    *event_room += most + 2 * (size_t)world->crossings.count;
    return PHYI_RESERVE(&world->allocator, world->next_overlaps, most);
}

static void emit(phy_world *world, phy_event_type type, const phyi_overlap *overlap) {
    phyi_event_emit(world, (phy_event){.type = type,
                                       .body_a = overlap->owner,
                                       .body_b = overlap->body,
                                       .collider_a = overlap->trigger,
                                       .collider_b = overlap->collider,
                                       .user_data_a = overlap->owner_data,
                                       .user_data_b = overlap->body_data});
}

/* An overlap that was not found again has ended if it was tested in this step, or if either side is gone. */
static bool has_ended(const phy_world *world, const phyi_overlap *overlap) {
    const phyi_store *store = &world->store;
    const phyi_set *changed = &world->lists[PHYI_TRIGGER_CANDIDATES];
    return phyi_store_find(store, PHYI_COLLIDER, overlap->trigger.id) == PHY_NO_SLOT ||
           phyi_store_find(store, PHYI_BODY, overlap->body.id) == PHY_NO_SLOT ||
           phyi_set_has(changed, phyi_id_slot(overlap->body.id)) ||
           phyi_set_has(changed, store->scene_colliders.items[phyi_id_slot(overlap->trigger.id)].body);
}

static int compare_keys(const void *a, const void *b) {
    return same_key(a, b) ? 0 : phyi_overlap_precedes(a, b) ? -1 : 1;
}

static bool has_key(const phyi_overlaps *list, const phyi_overlap *key) {
    return list->count > 0 && bsearch(key, list->items, list->count, sizeof *key, compare_keys);
}

/* A body that was inside at either end of the step has its events from that. */
static void emit_crossings(phy_world *world, const phyi_overlaps *before, const phyi_overlaps *after) {
    for (uint32_t i = 0; i < world->crossings.count; i++) {
        const phyi_overlap *crossing = &world->crossings.items[i];
        if ((i == 0 || !same_key(crossing - 1, crossing)) && !has_key(before, crossing) && !has_key(after, crossing)) {
            emit(world, PHY_TRIGGER_ENTER, crossing);
            emit(world, PHY_TRIGGER_EXIT, crossing);
        }
    }
}

/* Merges two sorted lists, the old overlaps and the found ones. The second has an entry for each collider of a body. */
void phyi_triggers_update(phy_world *world) {
    phyi_overlaps_flush_user_data(world);
    const phyi_overlaps old = world->store.overlaps, found = world->found_overlaps;
    phyi_overlaps next = world->next_overlaps;
    next.count = 0;
    for (uint32_t i = 0, j = 0; i < old.count || j < found.count;) {
        const bool both = i < old.count && j < found.count && same_key(&old.items[i], &found.items[j]);
        const bool is_old =
            both || j == found.count || (i < old.count && phyi_overlap_precedes(&old.items[i], &found.items[j]));
        const phyi_overlap *overlap = is_old ? &old.items[i++] : &found.items[j];
        if (is_old && !both && has_ended(world, overlap)) {
            emit(world, PHY_TRIGGER_EXIT, overlap);
            continue;
        }
        if (!is_old) {
            emit(world, PHY_TRIGGER_ENTER, overlap);
        }
        next.items[next.count++] = *overlap;
        while (j < found.count && same_key(overlap, &found.items[j])) {
            j++;
        }
    }
    emit_crossings(world, &old, &next);
    world->store.overlaps = next;
    world->next_overlaps = old;
    phyi_set_clear(&world->lists[PHYI_TRIGGER_CANDIDATES]);
}
