/* The checks that the parts of the kit share, and telling the game of a failure. */
#ifndef PHYSICS_KIT_REPORT_H
#define PHYSICS_KIT_REPORT_H

#include <physics/error.h>

/* Puts `kind` and the name, if there is one, before the recorded reason, and tells the world's on_error. `world` and
 * `name` may be NULL. Returns the recorded status. */
phy_status phyi_kit_report(const phy_world *world, const char *kind, const char *name);

/* Records the field, the value and the rule, unless the value is in the range. */
bool phyi_kit_check_range(const char *field, float value, float least, float most);

/* Reports a NULL world, or a handle that is not valid. */
phy_status phyi_kit_check_handle(const phy_world *world, const char *kind, uint64_t id, bool valid);

#endif
