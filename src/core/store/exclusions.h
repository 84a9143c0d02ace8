/* Editing the store's excluded pairs, in reserved room. Both functions return whether the edit changed if the two
 * bodies collide. */
#ifndef PHYSICS_CORE_STORE_EXCLUSIONS_H
#define PHYSICS_CORE_STORE_EXCLUSIONS_H

#include "core/store/store.h"

/* Adds `joints`, which may be negative, to the pair's count of joints. */
bool phyi_exclusion_count_joints(phyi_store *store, uint32_t body_a, uint32_t body_b, int joints);

bool phyi_exclusion_request(phyi_store *store, uint32_t body_a, uint32_t body_b, bool requested);

#endif
