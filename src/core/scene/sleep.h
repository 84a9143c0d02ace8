/* Waking bodies after an edit, and putting them to sleep on request. When a body falls asleep by itself is up to the
 * backend. */
#ifndef PHYSICS_CORE_SCENE_SLEEP_H
#define PHYSICS_CORE_SCENE_SLEEP_H

#include "core/scene/world.h"

/* Does nothing unless the body is dynamic and enabled. PHY_NO_SLOT is allowed. */
void phyi_body_wake(phy_world *world, uint32_t body);

/* Also wakes the bodies that it touches or is joined to. */
void phyi_body_wake_with_neighbors(phy_world *world, uint32_t body);

void phyi_world_wake_all(phy_world *world);

/* Wakes all the bodies if the backend does not declare sleep. */
void phyi_world_wake_if_sleepless(phy_world *world);

bool phyi_body_may_sleep(const phy_world *world, const phy_scene_body *body);

#endif
