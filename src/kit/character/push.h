/* What a character does to dynamic bodies. Its capsule is kinematic and would move any mass, so it stops short of them
 * and acts through forces. */
#ifndef PHYSICS_KIT_CHARACTER_PUSH_H
#define PHYSICS_KIT_CHARACTER_PUSH_H

#include "kit/character/mover.h"

/* Applies its weight to a dynamic ground, and its push to the dynamic bodies that it walked into. */
void phyi_mover_push(const phyi_mover *mover, phy_world *world, phy_vec3 velocity);

#endif
