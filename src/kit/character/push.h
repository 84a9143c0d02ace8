/* What a character does to dynamic bodies. Its capsule is kinematic and would move any mass, so it stops short of them
 * and acts through forces. */
#ifndef PHYSICS_KIT_CHARACTER_PUSH_H
#define PHYSICS_KIT_CHARACTER_PUSH_H

#include "kit/character/mover.h"

/* Gives a dynamic ground the character's inertia, by an impulse and an inertial force for the coming step.
 * `lead` is the velocity that the ground had after the last move beyond that which it has now, and `force` is the last
 * step's. */
void phyi_mover_grip_ground(phyi_mover *mover, phy_world *world, phy_vec3 lead, phy_vec3 force);

/* A hit's point, made level with its body's centre of mass as far as the character reaches: a push there slides a crate
 * instead of tipping it. */
phy_vec3 phyi_mover_push_point(const phyi_mover *mover, const phy_hit *hit);

/* Applies its weight to a dynamic ground, and its push to the dynamic bodies that it walked into. */
void phyi_mover_push(const phyi_mover *mover, phy_world *world, phy_vec3 velocity);

#endif
