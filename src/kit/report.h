/* How the kit passes a failure to the game: through phy_report_error, as any code built on the API would. */
#ifndef PHYSICS_KIT_REPORT_H
#define PHYSICS_KIT_REPORT_H

#include "base/fail.h"

/* Puts `kind` and the name before the recorded message, and calls the world's on_error. `world` and `name` may be NULL.
 * Returns the recorded status. */
phy_status phyi_kit_report(const phy_world *world, const char *kind, const char *name);

/* Reports a NULL world, or a character's or rig's handle that is not valid. */
phy_status phyi_kit_check_handle(const phy_world *world, const char *kind, uint64_t id, bool valid);

#endif
