/* Collide and slide: sweep, move up to the hit, clip what is left against the planes hit so far, and repeat. It serves
 * being carried, flying, falling and snapping to the ground. */
#ifndef PHYSICS_KIT_CHARACTER_SLIDE_H
#define PHYSICS_KIT_CHARACTER_SLIDE_H

#include "kit/character/mover.h"

/* Moves it freely, sliding along what it hits. */
void phyi_mover_slide(phyi_mover *mover, phy_vec3 displacement);

/* The same over the time of the step, among neighbors that move meanwhile, and each hit also clips its velocity. If it
 * lands, it is put on that spot of the ground as that is now. If not, it is a step ahead of the neighbors, and keeps
 * them so that later queries leave them out. Returns the seconds that it spent in the air. */
float phyi_mover_fall(phyi_mover *mover, phy_vec3 displacement, const phyi_neighbors *neighbors);

/* Lands it on ground that it is coming down on. That ends a jump or a launch, and a shove goes on as a skid. */
bool phyi_mover_land(phyi_mover *mover, const phy_hit *ground);

/* Lowers it by at most `depth` onto ground, or leaves it where it is. `heading` is the way that it walks. */
bool phyi_mover_snap_to_ground(phyi_mover *mover, float depth, phy_vec3 heading);

#endif
