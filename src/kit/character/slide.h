/* Collide and slide: sweep, move up to the hit, clip what is left against the planes hit so far, and repeat. It serves
 * being carried, flying, falling and snapping to the ground. */
#ifndef PHYSICS_KIT_CHARACTER_SLIDE_H
#define PHYSICS_KIT_CHARACTER_SLIDE_H

#include "kit/character/mover.h"

/* Moves it freely, sliding along what it hits. */
void phyi_mover_slide(phyi_mover *mover, phy_vec3 displacement);

/* The same, and each hit also clips its velocity, until it lands. Returns the fraction of the displacement that it
 * covered. */
float phyi_mover_fall(phyi_mover *mover, phy_vec3 displacement);

/* Lands it on ground that it is coming down on. */
bool phyi_mover_land(phyi_mover *mover, const phy_hit *ground);

/* Lowers it by at most `depth` onto ground, or leaves it where it is. `heading` is the way that it walks. */
bool phyi_mover_snap_to_ground(phyi_mover *mover, float depth, phy_vec3 heading);

#endif
