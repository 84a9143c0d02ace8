/* Arrays that grow and never shrink, so that a warm step allocates nothing. Growth runs under a guard. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MEMORY_H
#define PHYSICS_BACKENDS_MUJOCO_MEMORY_H

#include <physics/types.h>

#define PMJ_LIST(type)                                                                                                 \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* Returns a larger array that starts with the old items and ends in zeros, or fails the guard. */
void *pmj_grow(const phy_allocator *allocator, void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Returns zeroed memory, or fails the guard. */
void *pmj_allocate(const phy_allocator *allocator, size_t size);

void pmj_release(const phy_allocator *allocator, void *items);

#define PMJ_RESERVE(allocator, list, wanted)                                                                           \
    ((size_t)(wanted) > (list).capacity ? (void)((list).items = pmj_grow(allocator, (list).items, &(list).capacity,    \
                                                                         (size_t)(wanted), sizeof *(list).items))      \
                                        : (void)0)

#define PMJ_RESIZE(allocator, list, wanted)                                                                            \
    (PMJ_RESERVE(allocator, list, wanted), (void)((list).count = (size_t)(wanted)))

/* The address of a new last item. */
#define PMJ_APPEND(allocator, list) (PMJ_RESERVE(allocator, list, (list).count + 1), &(list).items[(list).count++])

#define PMJ_RELEASE(allocator, list) pmj_release(allocator, (list).items)

#endif
