/* Naming the object that an error is about. Each function puts a label such as `body "crate": ` before the recorded
 * message, and returns the recorded status. */
#ifndef PHYSICS_CORE_STORE_ERROR_PREFIX_H
#define PHYSICS_CORE_STORE_ERROR_PREFIX_H

#include "core/store/store.h"

phy_status phyi_error_prefix_object(const phyi_store *store, phyi_kind kind, uint32_t slot);

/* For a collider or joint that could not be created, and so has no slot. */
phy_status phyi_error_prefix_collider_on(const phyi_store *store, uint32_t body);
phy_status phyi_error_prefix_joint_between(const phyi_store *store, uint32_t body_a, uint32_t body_b);

#endif
