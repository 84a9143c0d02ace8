/* A sliding window on an append-only sequence of items, such as events. An item's number never changes. */
#ifndef PHYSICS_KIT_WORKER_JOURNAL_H
#define PHYSICS_KIT_WORKER_JOURNAL_H

#include "base/memory.h"

typedef struct phyi_journal {
    PHYI_ARRAY(unsigned char) bytes;
    size_t item_size;
    uint64_t first, end; /* it holds the items from first up to end */
} phyi_journal;

void phyi_journal_free(phyi_journal *journal, const phy_allocator *allocator);

/* Makes room for this many more items; false when out of memory. */
bool phyi_journal_reserve(phyi_journal *journal, const phy_allocator *allocator, size_t count);

/* Adds items in reserved room. */
void phyi_journal_append(phyi_journal *journal, const void *items, size_t count);

/* Drops the items before `first`. */
void phyi_journal_trim(phyi_journal *journal, uint64_t first);

/* Makes `copy` hold what `source` does, copying only what it lacks; false when out of memory. */
bool phyi_journal_mirror(phyi_journal *copy, const phyi_journal *source, const phy_allocator *allocator);

const void *phyi_journal_item(const phyi_journal *journal, uint64_t number);

#endif
