/* What a backend declares, against what a world asks of it. The checks record their reason with phyi_fail. */
#ifndef PHYSICS_CORE_CONTRACT_H
#define PHYSICS_CORE_CONTRACT_H

#include "core/store.h"

#include <physics/backend.h>

/* Whether a backend keeps this version of the contract, with tables that match its declaration. */
phy_status phyi_backend_check(const phy_backend *backend);

/* A backend, with its capabilities under a world's options. With a NULL backend, it allows everything. */
typedef struct phyi_offer {
    const phy_backend *backend;
    phy_capabilities capabilities;
} phyi_offer;

bool phyi_offer_make(const phy_backend *backend, const phy_backend_options *options, phyi_offer *offer);
bool phyi_offer_meets(const phyi_offer *offer, phy_capabilities needs);
bool phyi_offer_has(const phyi_offer *offer, uint64_t features);

bool phyi_offer_allows_body(const phyi_offer *offer, const phy_scene_body *body, const phyi_body *own);
bool phyi_offer_allows_collider(const phyi_offer *offer, const phy_scene_collider *collider, bool is_trigger);
bool phyi_offer_allows_joint(const phyi_offer *offer, const phy_scene_joint *joint);

/* Whether the store's joints, with one more between two bodies unless body_b is PHY_NO_SLOT, close no loop that the
 * backend cannot hold. The world and all that is not dynamic count as one body. */
bool phyi_offer_allows_loops(const phyi_offer *offer, const phyi_store *store, const phy_allocator *allocator,
                             uint32_t body_a, uint32_t body_b);

/* The dimension, and each body, collider and joint by itself, naming the first that is refused. */
bool phyi_offer_allows_objects(const phyi_offer *offer, const phyi_store *store);

#endif
