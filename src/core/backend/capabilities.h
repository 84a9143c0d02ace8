/* Checking objects against the capabilities that a backend declares. Every edit passes through here first, so a backend
 * never sees what it did not declare. A refusal is recorded as PHY_ERROR_UNSUPPORTED. */
#ifndef PHYSICS_CORE_BACKEND_CAPABILITIES_H
#define PHYSICS_CORE_BACKEND_CAPABILITIES_H

#include "core/store/store.h"

/* A backend's capabilities under one set of options. With a NULL backend, everything is allowed. */
typedef struct phyi_caps {
    const phy_backend *backend;
    phy_capabilities declared;
} phyi_caps;

bool phyi_caps_meet(const phyi_caps *caps, phy_capabilities needs);
bool phyi_caps_have(const phyi_caps *caps, uint64_t features);

bool phyi_caps_allow_body(const phyi_caps *caps, const phy_scene_body *body, const phyi_body *own);
bool phyi_caps_allow_collider(const phyi_caps *caps, const phy_scene_collider *collider, bool is_trigger);
bool phyi_caps_allow_joint(const phyi_caps *caps, const phy_scene_joint *joint);

/* Whether the backend can hold the loops that the store's joints form, counting one more joint between these bodies
 * unless body_b is PHY_NO_SLOT. The world and all bodies that are not dynamic count as one body. */
bool phyi_caps_allow_loops(const phyi_caps *caps, const phyi_store *store, const phy_allocator *allocator,
                           uint32_t body_a, uint32_t body_b);

/* Checks the dimension and each body, collider and joint, but not loops. Names the first that is refused. */
bool phyi_caps_allow_objects(const phyi_caps *caps, const phyi_store *store);

#endif
