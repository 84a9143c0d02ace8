#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGE_ARRAY_BYTES = 1 << 20
};

static void *default_allocate(size_t size, void *context) {
    (void)context;
    return malloc(size);
}

static void default_free(void *memory, void *context) {
    (void)context;
    free(memory);
}

phy_allocator phyi_allocator_or_default(const phy_allocator *allocator) {
    return allocator && allocator->allocate ? *allocator : (phy_allocator){default_allocate, default_free, NULL};
}

void *phyi_allocate(const phy_allocator *allocator, size_t count, size_t item_size) {
    if (item_size != 0 && count > SIZE_MAX / item_size) {
        return NULL;
    }
    const size_t size = count * item_size > 0 ? count * item_size : 1;
    if (!allocator || !allocator->allocate || allocator->allocate == default_allocate) {
        return calloc(1, size); /* leaves spare room untouched, so that it takes no memory */
    }
    void *memory = allocator->allocate(size, allocator->context);
    return memory ? memset(memory, 0, size) : NULL;
}

void phyi_free(const phy_allocator *allocator, void *memory) {
    const phy_allocator source = phyi_allocator_or_default(allocator);
    if (memory) {
        source.free(memory, source.context);
    }
}

bool phyi_grow(const phy_allocator *allocator, void *items, uint32_t *capacity, size_t wanted, size_t item_size) {
    if (wanted > UINT32_MAX / 2) {
        return false;
    }
    /* Small arrays grow boldly, so that a warm step rarely needs more; large ones with care for the memory. */
    const size_t room = wanted + (wanted * item_size < LARGE_ARRAY_BYTES ? wanted / 2 : wanted / 8) + 8;
    void *grown = phyi_allocate(allocator, room, item_size);
    if (!grown) {
        return false;
    }
    void *old;
    memcpy(&old, items, sizeof old);
    if (old) {
        memcpy(grown, old, *capacity * item_size);
        phyi_free(allocator, old);
    }
    memcpy(items, &grown, sizeof grown);
    *capacity = (uint32_t)room;
    return true;
}
