/* A body's mass, centre of mass and inertia: summed over its colliders, or given by the game. */
#ifndef PHYSICS_CORE_SCENE_MASS_H
#define PHYSICS_CORE_SCENE_MASS_H

#include "core/scene/world.h"

/* `added` is a collider that has just been appended, or PHY_NO_SLOT after any other edit. */
void phyi_body_update_mass(phy_world *world, uint32_t body, uint32_t added);

#endif
