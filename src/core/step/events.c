#include "core/step/events.h"

#include "core/scene/report.h"

static void take_user_data(const phyi_store *store, phy_body body, uint64_t *user_data) {
    const uint32_t slot = phyi_store_find(store, PHYI_BODY, body.id);
    if (slot != PHY_NO_SLOT) {
        *user_data = store->bodies.items[slot].user_data;
    }
}

void phyi_event_emit(phy_world *world, phy_event event) {
    take_user_data(&world->store, event.body_a, &event.user_data_a);
    take_user_data(&world->store, event.body_b, &event.user_data_b);
    world->events.items[world->events.count++] = event;
}

size_t phy_world_event_count(const phy_world *world) {
    return phyi_world_exists(world) ? world->events.count : 0;
}

const phy_event *phy_world_event(const phy_world *world, size_t index) {
    if (!phyi_world_exists(world)) {
        return NULL;
    }
    if (index >= world->events.count) {
        phyi_fail(PHY_ERROR_INVALID, "event %zu: there are only %u", index, world->events.count);
        phyi_report(world);
        return NULL;
    }
    return &world->events.items[index];
}
