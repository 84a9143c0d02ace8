/* The commit, which sends the pending edits to the backend. A step starts with one, and so do a save and
 * phy_world_native. */
#ifndef PHYSICS_CORE_STEP_COMMIT_H
#define PHYSICS_CORE_STEP_COMMIT_H

#include "core/scene/world.h"

/* Records why it fails. A detached world has nothing to send, but its new objects still get their initial state. */
phy_status phyi_world_commit(phy_world *world);

#endif
