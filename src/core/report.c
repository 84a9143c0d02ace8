/* Naming the object of a failure, and telling the game. */
#include "base/check.h"
#include "core/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    LABEL_SIZE = 160
};

static _Thread_local const phy_world *reporting;

bool phyi_is_reporting(const phy_world *world) {
    return reporting == world;
}

phy_status phyi_report(const phy_world *world) {
    const phy_error error = phy_last_error();
    if (!world || !world->def.on_error || reporting == world || phyi_error_callbacks_are_suspended()) {
        return error.status;
    }
    /* The callback may itself fail, or clear the record with a query. */
    char message[PHYI_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", error.message);
    const phy_world *outer = reporting;
    reporting = world;
    world->def.on_error((phy_error){error.status, message}, world->def.context);
    reporting = outer;
    return phyi_fail(error.status, "%s", message);
}

phy_status phy_report_error(const phy_world *world, phy_status status, const char *message) {
    if (status == PHY_OK) {
        return PHY_OK;
    }
    phyi_fail(status, "%s", message ? message : "");
    return phyi_report(world);
}

phy_status phyi_report_about(const phy_world *world, const char *kind, const char *name) {
    phyi_error_prefix(kind, name);
    return phyi_report(world);
}

static void label(const phyi_store *store, phyi_kind kind, uint32_t slot, char text[LABEL_SIZE]) {
    if (slot == PHY_NO_SLOT) {
        snprintf(text, LABEL_SIZE, "the world");
        return;
    }
    const char *name = kind == PHYI_NODE ? phyi_node_name(&store->nodes.items[slot]) : phyi_body_name(store, slot);
    if (*name) {
        snprintf(text, LABEL_SIZE, "%s \"%.120s\"", phyi_kind_name(kind), name);
    } else {
        snprintf(text, LABEL_SIZE, "%s %" PRIu64, phyi_kind_name(kind), phyi_store_id(store, kind, slot));
    }
}

phy_status phyi_error_prefix_collider_on(const phyi_store *store, uint32_t body) {
    char text[LABEL_SIZE];
    label(store, PHYI_BODY, body, text);
    return phyi_fail(phyi_last_status(), "collider on %s: %s", text, phy_last_error().message);
}

phy_status phyi_error_prefix_joint_between(const phyi_store *store, uint32_t body_a, uint32_t body_b) {
    if (body_b == PHY_NO_SLOT) { /* a def whose bodies are not known */
        return phyi_fail(phyi_last_status(), "joint: %s", phy_last_error().message);
    }
    char a[LABEL_SIZE], b[LABEL_SIZE];
    label(store, PHYI_BODY, body_a, a);
    label(store, PHYI_BODY, body_b, b);
    return phyi_fail(phyi_last_status(), "joint from %s to %s: %s", a, b, phy_last_error().message);
}

phy_status phyi_error_prefix_object(const phyi_store *store, phyi_kind kind, uint32_t slot) {
    if (kind == PHYI_COLLIDER) {
        return phyi_error_prefix_collider_on(store, store->scene_colliders.items[slot].body);
    }
    if (kind == PHYI_JOINT) {
        const phy_scene_joint *joint = &store->scene_joints.items[slot];
        return phyi_error_prefix_joint_between(store, joint->body_a, joint->body_b);
    }
    char text[LABEL_SIZE];
    label(store, kind, slot, text);
    return phyi_fail(phyi_last_status(), "%s: %s", text, phy_last_error().message);
}

phy_status phyi_report_object(const phy_world *world, phyi_kind kind, uint32_t slot) {
    phyi_error_prefix_object(&world->store, kind, slot);
    return phyi_report(world);
}

bool phyi_world_exists(const phy_world *world) {
    if (!world) {
        phyi_fail(PHY_ERROR_INVALID, "the world is NULL");
    }
    return world != NULL;
}

bool phyi_check_world_list(const phy_world *world, const void *out, size_t capacity) {
    if (!phyi_check_list(out, capacity)) {
        phyi_report(world);
        return false;
    }
    return phyi_world_exists(world);
}

uint32_t phyi_resolve(const phy_world *world, phyi_kind kind, uint64_t id) {
    if (!phyi_world_exists(world)) {
        return PHY_NO_SLOT;
    }
    const uint32_t slot = phyi_store_find(&world->store, kind, id);
    if (slot == PHY_NO_SLOT) {
        phyi_fail(PHY_ERROR_STALE_HANDLE, "%s %" PRIu64 ": %s", phyi_kind_name(kind), id,
                  id == 0 ? "the handle is none" : "it was destroyed, or this world never issued it");
        phyi_report(world);
    }
    return slot;
}
