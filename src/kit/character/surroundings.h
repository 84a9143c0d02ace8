/* What a move needs to know beforehand about the bodies around a character: those that move, and those on its head. */
#ifndef PHYSICS_KIT_CHARACTER_SURROUNDINGS_H
#define PHYSICS_KIT_CHARACTER_SURROUNDINGS_H

#include "kit/character/mover.h"

/* Finds its neighbors for a move at a velocity, to which gravity may add. */
void phyi_mover_find_neighbors(const phyi_mover *mover, phy_vec3 velocity, phyi_neighbors *found);

/* Sets its headroom, where it stands. */
void phyi_mover_measure_headroom(phyi_mover *mover);

#endif
