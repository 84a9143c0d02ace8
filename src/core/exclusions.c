#include "core/exclusions.h"

#include "core/bodies.h"

bool phyi_exclusions_reserve(phyi_store *store, const phy_allocator *allocator, size_t extra) {
    phyi_exclusions *all = &store->exclusions;
    const size_t room = all->table.used + extra;
    return phyi_table_reserve(&all->table, allocator, extra) && PHYI_RESERVE(allocator, all->values, room) &&
           phyi_graph_reserve(&all->graph, allocator, 0, room);
}

static uint32_t index_of(const phyi_store *store, uint32_t a, uint32_t b) {
    return phyi_table_find(&store->exclusions.table, a < b ? a : b, a < b ? b : a);
}

const phyi_exclusion *phyi_exclusion_find(const phyi_store *store, uint32_t body_a, uint32_t body_b) {
    const uint32_t index = index_of(store, body_a, body_b);
    return index == PHY_NO_SLOT ? NULL : &store->exclusions.values.items[index];
}

static phyi_exclusion value_of(const phyi_store *store, uint32_t a, uint32_t b) {
    const phyi_exclusion *found = phyi_exclusion_find(store, a, b);
    return found ? *found : (phyi_exclusion){0};
}

static bool assign(phyi_store *store, uint32_t a, uint32_t b, phyi_exclusion value) {
    phyi_exclusions *all = &store->exclusions;
    phy_scene_body *bodies = store->scene_bodies.items;
    uint32_t index = index_of(store, a, b);
    const bool was = index != PHY_NO_SLOT, is = value.joints > 0 || value.requested;
    if (is && !was) {
        index = phyi_table_add(&all->table, a < b ? a : b, a < b ? b : a);
        phyi_graph_link(&all->graph, index, a, b);
        bodies[a].excluded_count++;
        bodies[b].excluded_count++;
    } else if (was && !is) {
        phyi_table_remove(&all->table, index);
        phyi_graph_unlink(&all->graph, index);
        bodies[a].excluded_count--;
        bodies[b].excluded_count--;
    }
    if (is) {
        all->values.items[index] = value;
    }
    return is != was;
}

bool phyi_exclusion_count_joints(phyi_store *store, uint32_t body_a, uint32_t body_b, int joints) {
    phyi_exclusion value = value_of(store, body_a, body_b);
    value.joints += (uint32_t)joints;
    return assign(store, body_a, body_b, value);
}

bool phyi_exclusion_request(phyi_store *store, uint32_t body_a, uint32_t body_b, bool requested) {
    phyi_exclusion value = value_of(store, body_a, body_b);
    value.requested = requested;
    return assign(store, body_a, body_b, value);
}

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
    if (!phyi_body_of(world, a) || !phyi_body_of(world, b)) {
        return phyi_last_status();
    }
    phyi_store *store = &world->store;
    const uint32_t slot_a = phyi_id_slot(a.id), slot_b = phyi_id_slot(b.id);
    if (slot_a == slot_b) {
        phyi_fail(PHY_ERROR_INVALID, "a pair needs two bodies; one never collides with itself");
        return phyi_report_object(world, PHYI_BODY, slot_a);
    }
    /* The room that is kept for each joint must stay free. */
    if (excluded && !phyi_exclusions_reserve(store, &world->allocator, (size_t)store->slots[PHYI_JOINT].count + 1)) {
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
           value_of(&world->store, phyi_id_slot(a.id), phyi_id_slot(b.id)).requested;
}
