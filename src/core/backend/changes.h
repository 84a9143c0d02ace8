/* The edits that a backend has not been told of yet. An edit sets PHY_CHANGE_* bits on its slot, and a commit turns
 * them into the sorted lists of phy_changes. */
#ifndef PHYSICS_CORE_BACKEND_CHANGES_H
#define PHYSICS_CORE_BACKEND_CHANGES_H

#include "core/backend/exclusion_changes.h"

/* An edit that the backend sees as a removal and an addition. Creating, destroying, enabling and disabling use
 * it too. */
#define PHYI_REPLACED ((uint32_t)(PHY_CHANGE_REMOVED | PHY_CHANGE_ADDED))

typedef struct phyi_change_entry {
    uint32_t what;  /* PHY_CHANGE_* bits since the last commit */
    bool known;     /* the backend has an object in this slot */
    phy_mesh *mesh; /* the mesh that the backend was given, retained until it is told of the next */
} phyi_change_entry;

/* The edits to one kind of object. */
typedef struct phyi_change_list {
    PHYI_ARRAY(phyi_change_entry) entries; /* by slot */
    phyi_set edited;
    PHYI_ARRAY(phy_change) changes; /* what phy_changes points to */
} phyi_change_list;

typedef struct phyi_changes {
    phyi_change_list lists[PHYI_KIND_COUNT]; /* that of nodes stays empty, since backends do not see them */
    phyi_exclusion_changes exclusions;
    bool settings_changed;
} phyi_changes;

bool phyi_changes_reserve(phyi_changes *pending, const phy_allocator *allocator, phyi_kind kind, uint32_t slot_count);
void phyi_changes_free(phyi_changes *pending, const phy_allocator *allocator);

/* Forgets the edits and all that the backend was told, after its instance is destroyed. */
void phyi_changes_clear(phyi_changes *pending);

static inline void phyi_changes_mark(phyi_changes *pending, phyi_kind kind, uint32_t slot, uint32_t what) {
    phyi_change_list *list = &pending->lists[kind];
    list->entries.items[slot].what |= what;
    phyi_set_add(&list->edited, slot);
}

/* Marks the whole store, for a new instance. */
void phyi_changes_mark_all(phyi_changes *pending, const phyi_store *store);

/* Whether the edits neither add nor remove an object. */
bool phyi_changes_keep_objects(const phyi_changes *pending, const phyi_store *store);

/* Lists the edits for a commit. They stay pending until they are accepted. False if there is no memory. */
bool phyi_changes_list(phyi_changes *pending, const phyi_store *store, const phy_allocator *allocator,
                       phy_changes *changes);

/* Clears the edits, once the backend has taken that list. */
void phyi_changes_accept(phyi_changes *pending, const phyi_store *store, const phy_changes *changes);

#endif
