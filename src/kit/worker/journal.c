#include "kit/worker/journal.h"

#include <string.h>

static size_t offset_of(const phyi_journal *journal, uint64_t number) {
    return (size_t)(number - journal->first) * journal->item_size;
}

void phyi_journal_free(phyi_journal *journal, const phy_allocator *allocator) {
    phyi_free(allocator, journal->bytes.items);
}

bool phyi_journal_reserve(phyi_journal *journal, const phy_allocator *allocator, size_t count) {
    return PHYI_RESERVE(allocator, journal->bytes, offset_of(journal, journal->end + count));
}

void phyi_journal_append(phyi_journal *journal, const void *items, size_t count) {
    memcpy(journal->bytes.items + offset_of(journal, journal->end), items, count * journal->item_size);
    journal->end += count;
}

void phyi_journal_trim(phyi_journal *journal, uint64_t first) {
    if (first >= journal->end) {
        journal->end = first;
    } else if (first > journal->first) {
        memmove(journal->bytes.items, phyi_journal_item(journal, first),
                (size_t)(journal->end - first) * journal->item_size);
    }
    journal->first = first;
}

bool phyi_journal_mirror(phyi_journal *copy, const phyi_journal *source, const phy_allocator *allocator) {
    phyi_journal_trim(copy, source->first);
    const size_t missing = (size_t)(source->end - copy->end);
    if (!phyi_journal_reserve(copy, allocator, missing)) {
        return false;
    }
    if (missing > 0) {
        phyi_journal_append(copy, phyi_journal_item(source, copy->end), missing);
    }
    return true;
}

const void *phyi_journal_item(const phyi_journal *journal, uint64_t number) {
    return journal->bytes.items + offset_of(journal, number);
}
