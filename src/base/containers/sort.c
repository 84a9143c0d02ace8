#include "base/containers/sort.h"

static void *item_at(const phyi_ranking *ranking, size_t index) {
    return (unsigned char *)ranking->items + index * ranking->size;
}

/* Puts an item in the part of a max-heap that has a hole at its top. */
static void sift_down(phyi_ranking *ranking, size_t at, const void *item) {
    for (size_t child = 2 * at + 1; child < ranking->capacity; child = 2 * at + 1) {
        child +=
            child + 1 < ranking->capacity && ranking->precedes(item_at(ranking, child), item_at(ranking, child + 1));
        if (!ranking->precedes(item, item_at(ranking, child))) {
            break;
        }
        memcpy(item_at(ranking, at), item_at(ranking, child), ranking->size);
        at = child;
    }
    memcpy(item_at(ranking, at), item, ranking->size);
}

/* Items are kept as they come until they overflow. From then they are a binary max-heap, with the one to drop on top.
 */
void phyi_ranking_add(phyi_ranking *ranking, const void *item) {
    const size_t at = ranking->total++;
    if (at < ranking->capacity) {
        memcpy(item_at(ranking, at), item, ranking->size);
        return;
    }
    for (size_t parent = at == ranking->capacity ? at / 2 : 0; parent-- > 0;) {
        _Alignas(max_align_t) unsigned char held[PHYI_LARGEST_SORTED_ITEM];
        sift_down(ranking, parent, memcpy(held, item_at(ranking, parent), ranking->size));
    }
    if (ranking->capacity > 0 && ranking->precedes(item, ranking->items)) {
        sift_down(ranking, 0, item);
    }
}

size_t phyi_ranking_finish(phyi_ranking *ranking) {
    const size_t kept = ranking->total < ranking->capacity ? ranking->total : ranking->capacity;
    phyi_sort(ranking->items, kept, ranking->size, ranking->precedes);
    return ranking->total;
}
