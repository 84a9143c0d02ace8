/* Standing on edges. A capsule meets the edge of a stair with a normal as steep as a cliff's, so the normal cannot tell
 * the two apart. A ray cast down just past the edge can. */
#ifndef PHYSICS_KIT_CHARACTER_EDGE_H
#define PHYSICS_KIT_CHARACTER_EDGE_H

#include "kit/character/mover.h"

/* Gives a hit on an edge the normal and material of the top beside it, if that can be stood on. */
bool phyi_mover_find_top(const phyi_mover *mover, phy_hit *hit);

/* Whether a hit too steep to stand on is the edge of a step or of a low obstacle, which a walker rolls over. If so, it
 * becomes the mover's ground. */
bool phyi_mover_stand_on_edge(phyi_mover *mover, const phy_hit *hit, phy_vec3 heading);

#endif
