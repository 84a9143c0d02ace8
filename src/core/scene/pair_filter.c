#include "core/scene/pair_filter.h"

#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/store/exclusions.h"

void phyi_exclusion_mark(phy_world *world, uint32_t body_a, uint32_t body_b) {
    phyi_world_mark(world, PHYI_BODY, body_a, PHY_CHANGE_FILTER);
    phyi_world_mark(world, PHYI_BODY, body_b, PHY_CHANGE_FILTER);
    phyi_body_wake(world, body_a);
    phyi_body_wake(world, body_b);
}

void phyi_exclusions_remove_all(phy_world *world, uint32_t body) {
    const phyi_graph *graph = &world->store.exclusions.graph;
    PHYI_EACH_END (end, graph, body) {
        phyi_exclusion_request(&world->store, body, phyi_graph_across(graph, end), false);
    }
}

phy_status phy_body_set_pair_excluded(phy_world *world, phy_body a, phy_body b, bool excluded) {
    if (!phyi_body_to_edit(world, a) || !phyi_body_of(world, b)) {
        return phyi_last_status();
    }
    phyi_store *store = &world->store;
    const uint32_t slot_a = phyi_id_slot(a.id), slot_b = phyi_id_slot(b.id);
    if (slot_a == slot_b) {
        phyi_fail(PHY_ERROR_INVALID, "a pair needs two bodies; one never collides with itself");
        return phyi_report_object(world, PHYI_BODY, slot_a);
    }
    /* The store keeps room for one exclusion for each joint, and this must not use it up. */
    if (excluded &&
        !phyi_exclusions_reserve(&store->exclusions, &world->allocator, (size_t)store->slots[PHYI_JOINT].count + 1)) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for the excluded pair");
        return phyi_report_object(world, PHYI_BODY, slot_a);
    }
    if (phyi_exclusion_request(store, slot_a, slot_b, excluded)) {
        phyi_exclusion_mark(world, slot_a, slot_b);
    }
    return PHY_OK;
}

bool phy_body_is_pair_excluded(const phy_world *world, phy_body a, phy_body b) {
    return phyi_body_of(world, a) && phyi_body_of(world, b) &&
           phyi_exclusion_of(&world->store.exclusions, phyi_id_slot(a.id), phyi_id_slot(b.id)).requested;
}
