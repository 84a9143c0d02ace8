#include "kit/character/query.h"

#include "kit/pairs.h"

static bool is_obstacle(const phyi_mover *mover, phy_body body) {
    const phy_body_type type = phy_body_type_of(mover->world, body);
    switch (mover->obstacles) {
    case PHYI_STATIC_BODIES:
        return type == PHY_STATIC;
    case PHYI_STILL_BODIES:
        return body.id != mover->ground.body.id && type != PHY_DYNAMIC && !phy_body_is_awake(mover->world, body);
    case PHYI_LIGHT_BODIES:
        return phyi_mover_is_light(mover, body);
    case PHYI_ALL_BODIES:
    case PHYI_FIRM_BODIES:
        break;
    }
    return true;
}

static bool is_neighbor(const phyi_mover *mover, phy_collider collider) {
    for (uint32_t i = 0; mover->neighbors && i < mover->neighbors->count; i++) {
        if (mover->neighbors->items[i].nearest.collider.id == collider.id) {
            return true;
        }
    }
    return false;
}

bool phyi_mover_accepts(const phy_world *world, phy_collider collider, void *context) {
    const phyi_mover_query *query = context;
    for (int i = 0; i < query->ignored_count; i++) {
        if (query->ignored[i].id == collider.id) {
            return false;
        }
    }
    const phy_body body = phy_collider_body(world, collider);
    const phyi_mover *mover = query->mover;
    const bool is_load = query->load.id != 0;
    const phy_body own = is_load ? phy_collider_body(world, query->load) : mover->body;
    return (query->only.id != 0 ? query->only.id == collider.id : !is_neighbor(mover, collider)) && body.id != own.id &&
           is_obstacle(mover, body) && !phy_body_is_pair_excluded(world, own, body) &&
           !phyi_pair_is_vetoed(world, &mover->contact_callbacks, is_load ? query->load : mover->capsule, collider);
}

phy_query_filter phyi_mover_filter(phyi_mover_query *query) {
    phy_query_filter filter = phy_query_filter_default();
    filter.filter = query->mover->settings.filter;
    filter.wide_filter = query->mover->wide_filter;
    filter.group = query->mover->group;
    filter.exclude = query->mover->body;
    filter.accept = phyi_mover_accepts;
    filter.context = query;
    return filter;
}
