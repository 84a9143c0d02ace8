/* The differences between two stores, so that a restore can edit the backend's instance instead of building a
 * new one. */
#ifndef PHYSICS_CORE_SNAPSHOT_COMPARE_H
#define PHYSICS_CORE_SNAPSHOT_COMPARE_H

#include "core/backend/changes.h"

/* Whether a backend can go from one to the other without adding or removing an object. */
bool phyi_stores_have_same_objects(const phyi_store *a, const phyi_store *b);

/* Marks the edits that lead from one to the other, except to the motion of dynamic bodies. */
void phyi_mark_differences(phyi_changes *pending, const phyi_store *from, const phyi_store *to);

#endif
