/* The arrays of base/memory.h under a guard: running out of memory abandons the work, so callers need not check. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MEMORY_H
#define PHYSICS_BACKENDS_MUJOCO_MEMORY_H

#include "backends/mujoco/guard.h"
#include "base/memory.h"

/* Room that an array gets beyond what is asked, in bytes, so that a warm step allocates nothing. */
enum {
    PMJ_SPARE_BYTES = 8192
};

/* For the functions that return false when they run out of memory. */
static inline void pmj_check_memory(bool allocated) {
    if (!allocated) {
        pmj_fail(PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
}

/* Zeroed. */
static inline void *pmj_allocate(const phy_allocator *allocator, size_t size) {
    void *memory = phyi_allocate(allocator, 1, size);
    pmj_check_memory(memory != NULL);
    return memory;
}

#define PMJ_RESERVE(allocator, list, wanted)                                                                           \
    pmj_check_memory((size_t)(wanted) <= (list).capacity ||                                                            \
                     PHYI_RESERVE(allocator, list, (size_t)(wanted)*4 / 3 + PMJ_SPARE_BYTES / sizeof *(list).items))

#define PMJ_RESIZE(allocator, list, wanted)                                                                            \
    (PMJ_RESERVE(allocator, list, wanted), (void)((list).count = (uint32_t)(wanted)))

/* The address of a new last item. */
#define PMJ_APPEND(allocator, list) (PMJ_RESERVE(allocator, list, (list).count + 1), &(list).items[(list).count++])

#define PMJ_RELEASE(allocator, list) phyi_free(allocator, (list).items)

#endif
