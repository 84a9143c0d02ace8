#include "core/scene/report.h"

#include "base/check.h"
#include "core/store/error_prefix.h"

#include <inttypes.h>
#include <stdio.h>

/* The world whose on_error this thread is in. */
static _Thread_local const phy_world *reporting;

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

bool phyi_world_is_editable(const phy_world *world) {
    if (world && world->locked) {
        phyi_fail(PHY_ERROR_BUSY, "a contact callback may only read the world; make the change in after_step");
        return false;
    }
    return phyi_world_exists(world);
}

phy_status phy_world_check_editable(const phy_world *world) {
    return phyi_world_is_editable(world) ? PHY_OK : phyi_report(world);
}

phy_status phyi_world_check_idle(const phy_world *world, const char *call) {
    if (!phyi_world_exists(world)) {
        return PHY_ERROR_INVALID;
    }
    if (world->stepping || reporting == world) {
        phyi_fail(PHY_ERROR_BUSY, "world: %s cannot be called from one of its callbacks; call it after that returns",
                  call);
        return phyi_report(world);
    }
    return PHY_OK;
}
