/* The wet part of a box or a round shape that only the surface cuts, which is the usual case. It is several times
 * quicker than clipping, and needs no facets. */
#ifndef PHYSICS_KIT_WATER_PRIMITIVES_H
#define PHYSICS_KIT_WATER_PRIMITIVES_H

#include "kit/water/moments.h"

/* Adds the moments of the points with up . p <= level, which may be infinite. The piece is not a mesh. */
void phyi_add_primitive(const phyi_piece *piece, vec up, double level, phyi_moments *total);

#endif
