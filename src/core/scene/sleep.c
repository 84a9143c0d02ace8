#include "core/scene/sleep.h"

#include "core/scene/report.h"
#include "core/store/contacts.h"

void phyi_body_wake(phy_world *world, uint32_t body) {
    phy_scene_body *record = body == PHY_NO_SLOT ? NULL : &world->store.scene_bodies.items[body];
    if (record && record->active && record->type == PHY_DYNAMIC) {
        record->awake = true;
        phyi_world_mark_placed(world, body);
        phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_AWAKE);
    }
}

void phyi_body_wake_with_neighbors(phy_world *world, uint32_t body) {
    const phyi_store *store = &world->store;
    phyi_body_wake(world, body);
    PHYI_EACH_END (end, &store->contacts.graph, body) {
        phyi_body_wake(world, phyi_graph_across(&store->contacts.graph, end));
    }
    PHYI_EACH_END (end, &store->joint_graph, body) {
        if (store->scene_joints.items[end / 2].active) {
            phyi_body_wake(world, phyi_graph_across(&store->joint_graph, end));
        }
    }
}

void phyi_world_wake_all(phy_world *world) {
    for (uint32_t body = 0; body < world->store.slots[PHYI_BODY].count; body++) {
        phyi_body_wake(world, body);
    }
}

static bool backend_sleeps(const phy_world *world) {
    return !world->binding || (world->binding->caps.declared.features & PHY_FEATURE_SLEEP);
}

void phyi_world_wake_if_sleepless(phy_world *world) {
    if (!backend_sleeps(world)) {
        phyi_world_wake_all(world);
    }
}

bool phyi_body_may_sleep(const phy_world *world, const phy_scene_body *body) {
    return body->type == PHY_DYNAMIC && body->allow_sleep && world->store.allow_sleep && backend_sleeps(world);
}

bool phy_body_is_awake(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record && record->active &&
           (record->awake || world->store.bodies.items[phyi_id_slot(body.id)].kinematic_mode != PHYI_AT_REST);
}

phy_status phy_body_wake(phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_body_wake(world, slot);
    return PHY_OK;
}

phy_status phy_body_sleep(phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phy_scene_body *record = &world->store.scene_bodies.items[slot];
    if (!phyi_caps_have(phyi_binding_caps(world->binding), PHY_FEATURE_SLEEP)) {
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    if (!phyi_body_may_sleep(world, record)) {
        phyi_fail(PHY_ERROR_INVALID,
                  "only a dynamic body can sleep, and only if both it and its world have allow_sleep");
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    phyi_contacts_remove_separated(&world->store, slot);
    record->awake = false;
    phyi_body_stop(record);
    phyi_world_mark(world, PHYI_BODY, slot, PHY_CHANGE_AWAKE | PHY_CHANGE_VELOCITY | PHY_CHANGE_ASSIGNED);
    return PHY_OK;
}
