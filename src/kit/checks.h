/* The checks that the parts of the kit share. */
#ifndef PHYSICS_KIT_CHECKS_H
#define PHYSICS_KIT_CHECKS_H

#include <physics/error.h>

/* Records the field, the value and the rule, unless the value is in the range. */
bool phyi_kit_check_range(const char *field, float value, float least, float most);

/* Reports a NULL world, or a handle that is not valid. */
phy_status phyi_kit_check_handle(const phy_world *world, const char *kind, uint64_t id, bool valid);

#endif
