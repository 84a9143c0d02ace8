#include "base/containers/sort.h"

static void *item_at(const phyi_ranking *ranking, size_t index) {
    return (unsigned char *)ranking->items + index * ranking->size;
}

/* Until the finish, the kept items are a binary max-heap, so the one to drop is on top. */
void phyi_ranking_add(phyi_ranking *ranking, const void *item) {
    size_t at = ranking->total++;
    if (at < ranking->capacity) {
        for (; at > 0 && ranking->precedes(item_at(ranking, (at - 1) / 2), item); at = (at - 1) / 2) {
            memcpy(item_at(ranking, at), item_at(ranking, (at - 1) / 2), ranking->size);
        }
    } else if (ranking->capacity > 0 && ranking->precedes(item, ranking->items)) {
        at = 0;
        for (size_t child = 1; child < ranking->capacity; child = 2 * at + 1) {
            child += child + 1 < ranking->capacity &&
                     ranking->precedes(item_at(ranking, child), item_at(ranking, child + 1));
            if (!ranking->precedes(item, item_at(ranking, child))) {
                break;
            }
            memcpy(item_at(ranking, at), item_at(ranking, child), ranking->size);
            at = child;
        }
    } else {
        return;
    }
    memcpy(item_at(ranking, at), item, ranking->size);
}

size_t phyi_ranking_finish(phyi_ranking *ranking) {
    const size_t kept = ranking->total < ranking->capacity ? ranking->total : ranking->capacity;
    phyi_sort(ranking->items, kept, ranking->size, ranking->precedes);
    return ranking->total;
}
