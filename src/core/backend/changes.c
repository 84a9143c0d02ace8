#include "core/backend/changes.h"

bool phyi_changes_reserve(phyi_changes *pending, const phy_allocator *allocator, phyi_kind kind, uint32_t slot_count) {
    phyi_change_list *list = &pending->lists[kind];
    return kind == PHYI_NODE ||
           (PHYI_RESERVE(allocator, list->entries, slot_count) && PHYI_RESERVE(allocator, list->changes, slot_count) &&
            phyi_set_reserve(&list->edited, allocator, slot_count));
}

void phyi_changes_free(phyi_changes *pending, const phy_allocator *allocator) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_free(allocator, pending->lists[kind].entries.items);
        phyi_free(allocator, pending->lists[kind].changes.items);
        phyi_set_free(&pending->lists[kind].edited, allocator);
    }
    phyi_exclusion_changes_free(&pending->exclusions, allocator);
}

void phyi_changes_clear(phyi_changes *pending) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_change_list *list = &pending->lists[kind];
        for (uint32_t slot = 0; slot < list->entries.capacity; slot++) {
            phy_mesh_release(list->entries.items[slot].mesh);
            list->entries.items[slot] = (phyi_change_entry){0};
        }
        phyi_set_clear(&list->edited);
    }
    phyi_exclusion_changes_clear(&pending->exclusions);
}

void phyi_changes_mark_all(phyi_changes *pending, const phyi_store *store) {
    pending->settings_changed = true;
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        for (uint32_t slot = 0; slot < store->slots[kind].count; slot++) {
            phyi_changes_mark(pending, kind, slot, PHYI_REPLACED);
        }
    }
}

static bool is_active(const phyi_store *store, phyi_kind kind, uint32_t slot) {
    return kind == PHYI_BODY       ? store->scene_bodies.items[slot].active
           : kind == PHYI_COLLIDER ? store->scene_colliders.items[slot].active
                                   : store->scene_joints.items[slot].active;
}

/* What the backend must be told of a slot. An object that came and went between two commits is nothing to it. */
static uint32_t net_change(const phyi_change_entry *entry, bool active) {
    if (!(entry->what & PHYI_REPLACED)) {
        return active ? entry->what : 0;
    }
    return (entry->known ? PHY_CHANGE_REMOVED : 0u) | (active ? PHY_CHANGE_ADDED : 0u);
}

bool phyi_changes_keep_objects(const phyi_changes *pending, const phyi_store *store) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        const phyi_change_list *list = &pending->lists[kind];
        for (uint32_t i = 0; i < list->edited.slots.count; i++) {
            const uint32_t slot = list->edited.slots.items[i];
            if (net_change(&list->entries.items[slot], is_active(store, kind, slot)) & PHYI_REPLACED) {
                return false;
            }
        }
    }
    return true;
}

bool phyi_changes_list(phyi_changes *pending, const phyi_store *store, const phy_allocator *allocator,
                       phy_changes *changes) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_change_list *list = &pending->lists[kind];
        phyi_set_sort(&list->edited);
        list->changes.count = 0;
        for (uint32_t i = 0; i < list->edited.slots.count; i++) {
            const uint32_t slot = list->edited.slots.items[i];
            const uint32_t what = net_change(&list->entries.items[slot], is_active(store, kind, slot));
            if (what != 0) {
                list->changes.items[list->changes.count++] = (phy_change){slot, what};
            }
        }
    }
    const phyi_change_list *bodies = &pending->lists[PHYI_BODY], *colliders = &pending->lists[PHYI_COLLIDER],
                           *joints = &pending->lists[PHYI_JOINT];
    *changes = (phy_changes){bodies->changes.items,
                             colliders->changes.items,
                             joints->changes.items,
                             bodies->changes.count,
                             colliders->changes.count,
                             joints->changes.count,
                             pending->settings_changed,
                             NULL,
                             0};
    return phyi_exclusion_changes_list(&pending->exclusions, store, allocator, changes);
}

void phyi_changes_accept(phyi_changes *pending, const phyi_store *store, const phy_changes *changes) {
    phyi_exclusion_changes_accept(&pending->exclusions, changes);
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_change_list *list = &pending->lists[kind];
        for (uint32_t i = 0; i < list->edited.slots.count; i++) {
            const uint32_t slot = list->edited.slots.items[i];
            const bool active = is_active(store, kind, slot);
            phy_mesh *mesh = active && kind == PHYI_COLLIDER ? store->scene_colliders.items[slot].shape.mesh : NULL;
            phy_mesh_release(list->entries.items[slot].mesh);
            list->entries.items[slot] = (phyi_change_entry){.known = active, .mesh = phyi_mesh_share(mesh)};
        }
        phyi_set_clear(&list->edited);
    }
    pending->settings_changed = false;
}
