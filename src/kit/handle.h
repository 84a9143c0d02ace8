/* Refusing a character's or a rig's handle. */
#ifndef PHYSICS_KIT_HANDLE_H
#define PHYSICS_KIT_HANDLE_H

#include <physics/error.h>

/* Reports a NULL world, or a handle that is not valid. */
phy_status phyi_kit_check_handle(const phy_world *world, const char *kind, uint64_t id, bool valid);

#endif
