/* A list that lasts for one call. It starts in the caller's own array, and moves to the world's allocator only if it
 * outgrows that, so that a game of ordinary size steps without allocating. */
#ifndef PHYSICS_KIT_SCRATCH_H
#define PHYSICS_KIT_SCRATCH_H

#include <physics/types.h>

typedef struct phyi_scratch {
    void *items;
    size_t item_size, capacity, count;
    bool is_allocated;
} phyi_scratch;

#define PHYI_SCRATCH(array) ((phyi_scratch){array, sizeof(array)[0], sizeof(array) / sizeof(array)[0], 0, false})

/* These record their failure, and keep the contents. */
bool phyi_scratch_reserve(const phy_world *world, phyi_scratch *list, size_t wanted);
void *phyi_scratch_append(const phy_world *world, phyi_scratch *list);

/* Each replaces the contents with handles. */
bool phyi_scratch_list_bodies(const phy_world *world, phyi_scratch *list);
bool phyi_scratch_list_colliders(const phy_world *world, phy_body body, phyi_scratch *list);

void phyi_scratch_free(const phy_world *world, phyi_scratch *list);

#endif
