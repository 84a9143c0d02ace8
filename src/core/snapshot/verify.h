/* Checking the objects read from a snapshot by the rules that the API applies to a game. */
#ifndef PHYSICS_CORE_SNAPSHOT_VERIFY_H
#define PHYSICS_CORE_SNAPSHOT_VERIFY_H

#include "core/store/store.h"

/* Also derives the fields that a snapshot leaves out. Records PHY_ERROR_FORMAT if it fails. */
bool phyi_snapshot_verify(phyi_store *store);

#endif
