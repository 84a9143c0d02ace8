/* A free list of array slots, and sparse sets of slots. Only phyi_set_reserve allocates. */
#ifndef PHYSICS_BASE_CONTAINERS_SLOTS_H
#define PHYSICS_BASE_CONTAINERS_SLOTS_H

#include "base/memory.h"

#include <physics/backend/scene.h>

/* Hands out the lowest free slot, so that the next one depends only on which are in use, and not on history. */
typedef struct phyi_slots {
    uint32_t count;            /* ever used */
    PHYI_ARRAY(uint32_t) free; /* a min-heap */
} phyi_slots;

static inline uint32_t phyi_slots_in_use(const phyi_slots *slots) {
    return slots->count - slots->free.count;
}

/* The slot that phyi_slots_take will give. */
static inline uint32_t phyi_slots_next(const phyi_slots *slots) {
    return slots->free.count > 0 ? slots->free.items[0] : slots->count;
}

uint32_t phyi_slots_take(phyi_slots *slots);
/* `free` must have room for `count`. */
void phyi_slots_return(phyi_slots *slots, uint32_t slot);

/* A list of slots with a membership flag for each, so that adding is O(1) and clearing costs only the members. */
typedef struct phyi_set {
    PHYI_ARRAY(uint32_t) slots;
    PHYI_ARRAY(uint8_t) member;
} phyi_set;

bool phyi_set_reserve(phyi_set *set, const phy_allocator *allocator, uint32_t slot_count);
void phyi_set_free(phyi_set *set, const phy_allocator *allocator);
void phyi_set_clear(phyi_set *set);
void phyi_set_sort(phyi_set *set);

/* Drops the slots that `keep` does not want, and leaves the rest in order. */
void phyi_set_filter(phyi_set *set, bool (*keep)(const void *context, uint32_t slot), const void *context);

static inline bool phyi_set_has(const phyi_set *set, uint32_t slot) {
    return set->member.items[slot] != 0;
}

static inline void phyi_set_add(phyi_set *set, uint32_t slot) {
    if (!phyi_set_has(set, slot)) {
        set->member.items[slot] = 1;
        set->slots.items[set->slots.count++] = slot;
    }
}

#endif
