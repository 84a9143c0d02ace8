/* Checking a backend's tables and options before anything calls it. Both functions record why they fail. */
#ifndef PHYSICS_CORE_BACKEND_CONTRACT_H
#define PHYSICS_CORE_BACKEND_CONTRACT_H

#include "core/backend/capabilities.h"

/* Whether a backend has this version of the contract, and a table for each feature that it declares. */
phy_status phyi_backend_check(const phy_backend *backend);

/* Checks a backend and its options, which may be NULL, and asks for its capabilities under them. */
bool phyi_caps_read(const phy_backend *backend, const phy_backend_options *options, phyi_caps *caps);

#endif
