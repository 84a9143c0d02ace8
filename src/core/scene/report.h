/* Passing failures to the game, and the checks that every public function starts with.
 *
 * To record an error is to store it for phy_last_error (base/fail.h). To report it is to call the world's on_error too.
 * Inner checks only record; the public function reports once, as it returns. */
#ifndef PHYSICS_CORE_SCENE_REPORT_H
#define PHYSICS_CORE_SCENE_REPORT_H

#include "base/fail.h"
#include "core/scene/world.h"

/* These three report the recorded error, and return its status. The last two first put the object's name before the
 * message. `world` may be NULL in the first two, and so may `name`. */
phy_status phyi_report(const phy_world *world);
phy_status phyi_report_about(const phy_world *world, const char *kind, const char *name);
phy_status phyi_report_object(const phy_world *world, phyi_kind kind, uint32_t slot);

/* Records an error for a NULL world. */
bool phyi_world_exists(const phy_world *world);

/* Also records one from within a contact callback. Every call that changes a world starts with this, or with one of the
 * functions below that use it. */
bool phyi_world_is_editable(const phy_world *world);

/* Reports a NULL world, or a call from within one of the world's callbacks. */
phy_status phyi_world_check_idle(const phy_world *world, const char *call);

/* Reports a NULL world, or a NULL output list with a capacity. */
bool phyi_check_world_list(const phy_world *world, const void *out, size_t capacity);

/* The slot of a handle. For a NULL world or a stale handle, it reports the failure and returns PHY_NO_SLOT. */
uint32_t phyi_resolve(const phy_world *world, phyi_kind kind, uint64_t id);

/* The same for a call that changes the world, which a contact callback may not make. */
static inline uint32_t phyi_resolve_to_edit(const phy_world *world, phyi_kind kind, uint64_t id) {
    return phy_world_check_editable(world) == PHY_OK ? phyi_resolve(world, kind, id) : PHY_NO_SLOT;
}

/* NULL, with the failure reported, if there is no such body. */
static inline const phy_scene_body *phyi_body_of(const phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    return slot == PHY_NO_SLOT ? NULL : &world->store.scene_bodies.items[slot];
}

/* The same for a call that changes the world. */
static inline const phy_scene_body *phyi_body_to_edit(const phy_world *world, phy_body body) {
    return phy_world_check_editable(world) == PHY_OK ? phyi_body_of(world, body) : NULL;
}

/* NULL, with the failure reported, if there is no such collider. */
static inline const phy_scene_collider *phyi_collider_of(const phy_world *world, phy_collider collider) {
    const uint32_t slot = phyi_resolve(world, PHYI_COLLIDER, collider.id);
    return slot == PHY_NO_SLOT ? NULL : &world->store.scene_colliders.items[slot];
}

#endif
