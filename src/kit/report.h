/* Telling the game of a failure that a check has recorded. */
#ifndef PHYSICS_KIT_REPORT_H
#define PHYSICS_KIT_REPORT_H

#include <physics/error.h>

/* Puts `kind` and the name, if there is one, before the recorded reason, and tells the world's on_error. `world` and
 * `name` may be NULL. Returns the recorded status. */
phy_status phyi_kit_report(const phy_world *world, const char *kind, const char *name);

#endif
