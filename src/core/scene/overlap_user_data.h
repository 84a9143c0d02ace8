/* Keeping the copies of bodies' user data in trigger overlaps current. Overlaps are not indexed by body, so edits are
 * queued and applied in one pass, before the overlaps are next updated or saved. */
#ifndef PHYSICS_CORE_SCENE_OVERLAP_USER_DATA_H
#define PHYSICS_CORE_SCENE_OVERLAP_USER_DATA_H

#include "core/scene/world.h"

void phyi_overlaps_defer_user_data(phy_world *world, phy_body body, uint64_t user_data);
void phyi_overlaps_flush_user_data(phy_world *world);

#endif
