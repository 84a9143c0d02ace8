#include "base/containers/slots.h"

#include "base/containers/sort.h"

uint32_t phyi_slots_take(phyi_slots *slots) {
    if (slots->free.count == 0) {
        return slots->count++;
    }
    uint32_t *heap = slots->free.items;
    const uint32_t lowest = heap[0], count = --slots->free.count, sinking = heap[count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (sinking <= heap[child]) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sinking;
    return lowest;
}

void phyi_slots_return(phyi_slots *slots, uint32_t slot) {
    uint32_t *heap = slots->free.items;
    uint32_t at = slots->free.count++;
    for (; at > 0 && heap[(at - 1) / 2] > slot; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = slot;
}

bool phyi_set_reserve(phyi_set *set, const phy_allocator *allocator, uint32_t slot_count) {
    return PHYI_RESERVE(allocator, set->slots, slot_count) && PHYI_RESERVE(allocator, set->member, slot_count);
}

void phyi_set_free(phyi_set *set, const phy_allocator *allocator) {
    phyi_free(allocator, set->slots.items);
    phyi_free(allocator, set->member.items);
}

void phyi_set_clear(phyi_set *set) {
    for (uint32_t i = 0; i < set->slots.count; i++) {
        set->member.items[set->slots.items[i]] = 0;
    }
    set->slots.count = 0;
}

static bool slot_precedes(const void *a, const void *b) {
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

void phyi_set_sort(phyi_set *set) {
    phyi_sort(set->slots.items, set->slots.count, sizeof(uint32_t), slot_precedes);
}

void phyi_set_filter(phyi_set *set, bool (*keep)(const void *context, uint32_t slot), const void *context) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->slots.count; i++) {
        const uint32_t slot = set->slots.items[i];
        if (keep(context, slot)) {
            set->slots.items[kept++] = slot;
        } else {
            set->member.items[slot] = 0;
        }
    }
    set->slots.count = kept;
}
