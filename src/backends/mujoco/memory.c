#include "backends/mujoco/memory.h"

#include "backends/mujoco/guard.h"

#include <string.h>

void *pmj_allocate(const phy_allocator *allocator, size_t size) {
    void *memory = size < SIZE_MAX ? allocator->allocate(size, allocator->context) : NULL;
    if (!memory) {
        pmj_fail(PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    return memset(memory, 0, size);
}

void *pmj_grow(const phy_allocator *allocator, void *items, size_t *capacity, size_t wanted, size_t item_size) {
    const size_t spare_bytes = 8192;
    const size_t count = 2 * wanted + spare_bytes / item_size;
    void *grown = pmj_allocate(allocator, count < SIZE_MAX / item_size ? count * item_size : SIZE_MAX);
    if (items) {
        memcpy(grown, items, *capacity * item_size);
        allocator->free(items, allocator->context);
    }
    *capacity = count;
    return grown;
}

void pmj_release(const phy_allocator *allocator, void *items) {
    if (items) {
        allocator->free(items, allocator->context);
    }
}
