/* Walking, with slopes and step-up. A move is cut into short horizontal strides. Ground only lifts the mover and walls
 * only deflect it, so it keeps its speed and heading on a slope, and gains no height from a leaning wall. */
#ifndef PHYSICS_KIT_CHARACTER_WALK_H
#define PHYSICS_KIT_CHARACTER_WALK_H

#include "kit/character/mover.h"

/* Takes a level displacement over slopes and steps and along walls. In the air, only walls matter. */
void phyi_mover_walk(phyi_mover *mover, phy_vec3 displacement);

#endif
