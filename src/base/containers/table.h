/* A chained hash table that gives each pair of numbers a stable index, into an array of values that its owner keeps.
 * The indices depend on history, so no result may depend on their order. Only phyi_table_reserve allocates. */
#ifndef PHYSICS_BASE_CONTAINERS_TABLE_H
#define PHYSICS_BASE_CONTAINERS_TABLE_H

#include "base/memory.h"

#include <physics/backend/scene.h>

typedef struct phyi_table_entry {
    uint64_t a, b;
    uint32_t next; /* in its bucket, or in the list of free entries: an index plus 1, or 0 */
    bool used;
} phyi_table_entry;

typedef struct phyi_table {
    PHYI_ARRAY(phyi_table_entry) entries; /* every index is below its count */
    uint32_t *buckets;
    uint32_t bucket_count; /* a power of two */
    uint32_t first_free, used;
} phyi_table;

/* Makes room for `extra` more pairs. Their indices will be below the count of entries or `used + extra`. */
bool phyi_table_reserve(phyi_table *table, const phy_allocator *allocator, size_t extra);
void phyi_table_free(phyi_table *table, const phy_allocator *allocator);
void phyi_table_clear(phyi_table *table);

/* The pair must not be there yet. */
uint32_t phyi_table_add(phyi_table *table, uint64_t a, uint64_t b);
void phyi_table_remove(phyi_table *table, uint32_t index);

/* Multiplicative hashing, which is all that slots and ids need: a step does this once for each contact. */
static inline uint32_t *phyi_table_bucket(const phyi_table *table, uint64_t a, uint64_t b) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15u;
    const uint64_t mixed = a * golden_ratio + b;
    return &table->buckets[(((mixed ^ (mixed >> 32)) * golden_ratio) >> 32) & (table->bucket_count - 1)];
}

/* PHY_NO_SLOT if the pair is not there. */
static inline uint32_t phyi_table_find(const phyi_table *table, uint64_t a, uint64_t b) {
    uint32_t link = table->used > 0 ? *phyi_table_bucket(table, a, b) : 0;
    while (link != 0 && (table->entries.items[link - 1].a != a || table->entries.items[link - 1].b != b)) {
        link = table->entries.items[link - 1].next;
    }
    return link - 1;
}

#endif
