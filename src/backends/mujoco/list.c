#include "list.h"

#include "guard.h"

#include <string.h>

void *pmj_grow(const phy_allocator *allocator, void *items, size_t *capacity, size_t wanted, size_t item_size) {
    const size_t least = 16;
    const size_t count = wanted + wanted / 2 + least;
    char *grown = count < SIZE_MAX / item_size ? allocator->allocate(count * item_size, allocator->context) : NULL;
    if (!grown) {
        pmj_fail(PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    const size_t kept = *capacity * item_size;
    if (items) {
        memcpy(grown, items, kept);
        allocator->free(items, allocator->context);
    }
    memset(grown + kept, 0, count * item_size - kept);
    *capacity = count;
    return grown;
}

void pmj_release(const phy_allocator *allocator, void *items) {
    if (items) {
        allocator->free(items, allocator->context);
    }
}
