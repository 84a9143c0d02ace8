#include "kit/scratch.h"

#include "base/fail.h"
#include "base/memory.h"

#include <physics/body.h>
#include <physics/world.h>

#include <string.h>

bool phyi_scratch_reserve(const phy_world *world, phyi_scratch *list, size_t wanted) {
    if (wanted <= list->capacity) {
        return true;
    }
    const phy_allocator allocator = phy_world_definition(world).allocator;
    const size_t capacity = wanted > 2 * list->capacity ? wanted : 2 * list->capacity;
    void *items = phyi_allocate(&allocator, capacity, list->item_size);
    if (!items) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for a list of %zu items", capacity);
        return false;
    }
    memcpy(items, list->items, list->count * list->item_size);
    phyi_scratch_free(world, list);
    *list = (phyi_scratch){items, list->item_size, capacity, list->count, true};
    return true;
}

void *phyi_scratch_append(const phy_world *world, phyi_scratch *list) {
    return phyi_scratch_reserve(world, list, list->count + 1) ? (char *)list->items + list->count++ * list->item_size
                                                              : NULL;
}

bool phyi_scratch_list_bodies(const phy_world *world, phyi_scratch *list) {
    list->count = 0;
    if (!phyi_scratch_reserve(world, list, phy_world_stats(world).bodies)) {
        return false;
    }
    list->count = phy_world_bodies(world, list->items, list->capacity);
    return true;
}

bool phyi_scratch_list_colliders(const phy_world *world, phy_body body, phyi_scratch *list) {
    const size_t count = phy_body_colliders(world, body, list->items, list->capacity);
    list->count = 0;
    if (count > list->capacity) {
        if (!phyi_scratch_reserve(world, list, count)) {
            return false;
        }
        phy_body_colliders(world, body, list->items, count);
    }
    list->count = count;
    return true;
}

void phyi_scratch_free(const phy_world *world, phyi_scratch *list) {
    if (list->is_allocated) {
        const phy_allocator allocator = phy_world_definition(world).allocator;
        phyi_free(&allocator, list->items);
    }
}
