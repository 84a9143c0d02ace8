/* The limit on bodies spawned at one point, PHY_MAX_BODIES_AT_ONE_POINT. n such bodies make n^2 / 2 contacts, for the
 * many steps that they take to separate, so the step refuses them. */
#ifndef PHYSICS_CORE_STEP_SPAWN_OVERLAP_H
#define PHYSICS_CORE_STEP_SPAWN_OVERLAP_H

#include "core/scene/world.h"

/* Records PHY_ERROR_LIMIT if too many of the PHYI_PLACED_BODIES overlap at one point. It sorts them by a spatial hash
 * of their centres, and tests shapes only in the cells that hold more than the limit. */
phy_status phyi_check_spawn_overlap(phy_world *world);

#endif
