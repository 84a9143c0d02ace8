#include "base/containers/table.h"

#include <string.h>

static void link_entry(phyi_table *table, uint32_t index) {
    phyi_table_entry *entry = &table->entries.items[index];
    uint32_t *bucket = phyi_table_bucket(table, entry->a, entry->b);
    entry->next = *bucket;
    *bucket = index + 1;
}

bool phyi_table_reserve(phyi_table *table, const phy_allocator *allocator, size_t extra) {
    const size_t wanted = table->used + extra;
    if (!PHYI_RESERVE(allocator, table->entries, wanted)) {
        return false;
    }
    if (wanted <= table->bucket_count) {
        return true;
    }
    size_t bucket_count = 16;
    while (bucket_count < table->entries.capacity) {
        bucket_count *= 2;
    }
    uint32_t *buckets = bucket_count <= UINT32_MAX ? phyi_allocate(allocator, bucket_count, sizeof *buckets) : NULL;
    if (!buckets) {
        return false;
    }
    phyi_free(allocator, table->buckets);
    table->buckets = buckets;
    table->bucket_count = (uint32_t)bucket_count;
    for (uint32_t i = 0; i < table->entries.count; i++) {
        if (table->entries.items[i].used) {
            link_entry(table, i);
        }
    }
    return true;
}

void phyi_table_free(phyi_table *table, const phy_allocator *allocator) {
    phyi_free(allocator, table->entries.items);
    phyi_free(allocator, table->buckets);
}

void phyi_table_clear(phyi_table *table) {
    if (table->used > 0) {
        memset(table->buckets, 0, table->bucket_count * sizeof *table->buckets);
    }
    table->entries.count = table->first_free = table->used = 0;
}

uint32_t phyi_table_add(phyi_table *table, uint64_t a, uint64_t b) {
    uint32_t index = table->first_free - 1;
    if (table->first_free != 0) {
        table->first_free = table->entries.items[index].next;
    } else {
        index = table->entries.count++;
    }
    table->entries.items[index] = (phyi_table_entry){.a = a, .b = b, .used = true};
    table->used++;
    link_entry(table, index);
    return index;
}

void phyi_table_remove(phyi_table *table, uint32_t index) {
    phyi_table_entry *entry = &table->entries.items[index];
    uint32_t *link = phyi_table_bucket(table, entry->a, entry->b);
    while (*link != index + 1) {
        link = &table->entries.items[*link - 1].next;
    }
    *link = entry->next;
    *entry = (phyi_table_entry){.next = table->first_free};
    table->first_free = index + 1;
    table->used--;
}
