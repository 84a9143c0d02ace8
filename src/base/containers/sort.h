/* Ordering without allocation: glibc's qsort allocates, which a step or a query may not. The functions are inline so
 * that each use is compiled for its own item size and order. */
#ifndef PHYSICS_BASE_CONTAINERS_SORT_H
#define PHYSICS_BASE_CONTAINERS_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    PHYI_LARGEST_SORTED_ITEM = 128
};

typedef bool (*phyi_precedes_fn)(const void *a, const void *b);

/* For handles, and any struct that starts with one. */
static inline bool phyi_id_precedes(const void *a, const void *b) {
    return *(const uint64_t *)a < *(const uint64_t *)b;
}

/* Shell's sort, with gaps that shrink by about 2.25. Items that are in order already take one pass. */
static inline void phyi_sort(void *items, size_t count, size_t size, phyi_precedes_fn precedes) {
    unsigned char *bytes = items;
    _Alignas(max_align_t) unsigned char held[PHYI_LARGEST_SORTED_ITEM];
    size_t ordered = 1;
    while (ordered < count && !precedes(bytes + ordered * size, bytes + (ordered - 1) * size)) {
        ordered++;
    }
    for (size_t gap = ordered < count ? count : 1; gap > 1;) {
        gap = (gap * 4 / 9) | 1;
        for (size_t i = gap; i < count; i++) {
            memcpy(held, bytes + i * size, size);
            size_t at = i;
            for (; at >= gap && precedes(held, bytes + (at - gap) * size); at -= gap) {
                memcpy(bytes + at * size, bytes + (at - gap) * size, size);
            }
            memcpy(bytes + at * size, held, size);
        }
    }
}

/* Top-k selection: keeps the first `capacity` in order of any number of items, in a caller's array. */
typedef struct phyi_ranking {
    void *items;
    size_t capacity, size;
    phyi_precedes_fn precedes;
    size_t total;
} phyi_ranking;

void phyi_ranking_add(phyi_ranking *ranking, const void *item);

/* Puts the kept items in order, and returns how many were added. */
size_t phyi_ranking_finish(phyi_ranking *ranking);

#endif
