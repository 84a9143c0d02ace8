/* Colliders: creating, editing, reading and destroying them. */
#ifndef PHYSICS_CORE_SCENE_COLLIDER_H
#define PHYSICS_CORE_SCENE_COLLIDER_H

#include "core/scene/world.h"

/* Removes all of a body's colliders, without updating its mass. */
void phyi_colliders_remove_all(phy_world *world, uint32_t body);

#endif
