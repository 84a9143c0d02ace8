#include "core/store/contact_set.h"

bool phyi_contacts_reserve(phyi_contact_set *contacts, const phy_allocator *allocator, size_t extra) {
    const size_t count = contacts->table.used + extra, pairs = contacts->pair_table.used + extra;
    return phyi_table_reserve(&contacts->table, allocator, extra) && PHYI_RESERVE(allocator, contacts->list, count) &&
           PHYI_RESERVE(allocator, contacts->successors, count) &&
           phyi_graph_reserve(&contacts->graph, allocator, 0, count) &&
           phyi_table_reserve(&contacts->pair_table, allocator, extra) &&
           PHYI_RESERVE(allocator, contacts->pairs, pairs) &&
           phyi_set_reserve(&contacts->dirty_pairs, allocator, (uint32_t)pairs);
}

void phyi_contacts_clear(phyi_contact_set *contacts) {
    phyi_table_clear(&contacts->table);
    phyi_table_clear(&contacts->pair_table);
    phyi_graph_clear(&contacts->graph);
    phyi_set_clear(&contacts->dirty_pairs);
}

void phyi_contacts_free(phyi_contact_set *contacts, const phy_allocator *allocator) {
    phyi_table_free(&contacts->table, allocator);
    phyi_table_free(&contacts->pair_table, allocator);
    phyi_graph_free(&contacts->graph, allocator);
    phyi_set_free(&contacts->dirty_pairs, allocator);
    phyi_free(allocator, contacts->list.items);
    phyi_free(allocator, contacts->successors.items);
    phyi_free(allocator, contacts->pairs.items);
}

uint32_t phyi_body_pair_find_or_add(phyi_contact_set *contacts, uint64_t a, uint64_t b) {
    uint32_t index = phyi_table_find(&contacts->pair_table, a, b);
    if (index == PHY_NO_SLOT) {
        index = phyi_table_add(&contacts->pair_table, a, b);
        contacts->pairs.items[index] = (phyi_body_pair){.strongest_contact = PHY_NO_SLOT, .hit_contact = PHY_NO_SLOT};
    }
    return index;
}
