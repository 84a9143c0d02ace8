/* Listing a world's objects of a kind that the kit keeps on nodes. */
#ifndef PHYSICS_KIT_LIST_H
#define PHYSICS_KIT_LIST_H

#include "base/check.h"
#include "kit/report.h"

#include <physics/node.h>

/* The id of the object that a node holds, or 0. */
typedef uint64_t (*phyi_kit_id_fn)(const phy_world *world, phy_node node);

/* Returns how many there are, and stores the first `capacity` handles, depth first. */
static inline size_t phyi_kit_list(const phy_world *world, const char *kind, phyi_kit_id_fn id_of, void *out,
                                   size_t capacity) {
    if (!(world || PHYI_REFUSE("the world is NULL")) || !phyi_check_list(out, capacity)) {
        phyi_kit_report(world, kind, NULL);
        return 0;
    }
    size_t count = 0;
    for (phy_node node = phy_node_first_child(world, (phy_node){0}); node.id != 0;) {
        const uint64_t id = id_of(world, node);
        if (id != 0 && count++ < capacity) {
            memcpy((char *)out + (count - 1) * sizeof id, &id, sizeof id);
        }
        phy_node next = phy_node_first_child(world, node);
        for (; next.id == 0 && node.id != 0; node = phy_node_parent(world, node)) {
            next = phy_node_next_sibling(world, node);
        }
        node = next;
    }
    return count;
}

#endif
