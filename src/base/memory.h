/* Memory through a caller's allocator. Nothing here records an error, so backends use it too. */
#ifndef PHYSICS_BASE_MEMORY_H
#define PHYSICS_BASE_MEMORY_H

#include <physics/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The allocator itself, or the C library's if it is NULL or empty. */
phy_allocator phyi_allocator_or_default(const phy_allocator *allocator);

/* Zeroed room for `count` items, or NULL if there is none. A count of 0 still gives a block. */
void *phyi_allocate(const phy_allocator *allocator, size_t count, size_t item_size);
void phyi_free(const phy_allocator *allocator, void *memory);

/* A growing array. It never grows unasked, so that a change can reserve first and then not fail. */
#define PHYI_ARRAY(type)                                                                                               \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

/* `items` is the address of the array's pointer. Keeps the contents; the new room is zeroed. */
bool phyi_grow(const phy_allocator *allocator, void *items, uint32_t *capacity, size_t wanted, size_t item_size);

#define PHYI_RESERVE(allocator, array, wanted)                                                                         \
    ((size_t)(wanted) <= (array).capacity ||                                                                           \
     phyi_grow(allocator, &(array).items, &(array).capacity, wanted, sizeof *(array).items))

#ifdef __cplusplus
}
#endif
#endif
