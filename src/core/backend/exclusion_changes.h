/* The excluded pairs that a commit must add or remove, found by comparing the store with a copy of what the backend
 * has. Only the pairs of edited bodies are compared, so the cost follows the edits. */
#ifndef PHYSICS_CORE_BACKEND_EXCLUSION_CHANGES_H
#define PHYSICS_CORE_BACKEND_EXCLUSION_CHANGES_H

#include "core/store/store.h"

typedef struct phyi_exclusion_changes {
    phyi_table known; /* the pairs that the backend has, by the bodies' slots, the lower first */
    phyi_graph graph; /* of those */
    PHYI_ARRAY(phy_exclusion_change) list;
} phyi_exclusion_changes;

/* Fills in the exclusions of `changes` from its bodies. False if out of memory. */
bool phyi_exclusion_changes_list(phyi_exclusion_changes *self, const phyi_store *store, const phy_allocator *allocator,
                                 phy_changes *changes);

/* Notes that the backend has taken those changes. */
void phyi_exclusion_changes_accept(phyi_exclusion_changes *self, const phy_changes *changes);

/* For a new instance, which knows of none. */
void phyi_exclusion_changes_clear(phyi_exclusion_changes *self);
void phyi_exclusion_changes_free(phyi_exclusion_changes *self, const phy_allocator *allocator);

#endif
