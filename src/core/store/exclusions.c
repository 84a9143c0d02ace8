#include "core/store/exclusions.h"

static bool assign(phyi_store *store, uint32_t a, uint32_t b, phyi_exclusion value) {
    phyi_exclusion_set *all = &store->exclusions;
    phy_scene_body *bodies = store->scene_bodies.items;
    uint32_t index = phyi_exclusion_index(all, a, b);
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
    phyi_exclusion value = phyi_exclusion_of(&store->exclusions, body_a, body_b);
    value.joints += (uint32_t)joints;
    return assign(store, body_a, body_b, value);
}

bool phyi_exclusion_request(phyi_store *store, uint32_t body_a, uint32_t body_b, bool requested) {
    phyi_exclusion value = phyi_exclusion_of(&store->exclusions, body_a, body_b);
    value.requested = requested;
    return assign(store, body_a, body_b, value);
}
