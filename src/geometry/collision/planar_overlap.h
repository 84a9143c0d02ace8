/* The way out of an overlap for pieces that can move only within a plane. */
#ifndef PHYSICS_GEOMETRY_COLLISION_PLANAR_OVERLAP_H
#define PHYSICS_GEOMETRY_COLLISION_PLANAR_OVERLAP_H

#include "geometry/collision/manifold.h"

/* The manifold of two overlapping pieces along the shortest translation, across `axis`, that parts their outlines as
 * seen along it. Piece a is no half-space. */
void phyi_build_planar_manifold(const phyi_convex *a, const phyi_convex *b, vec axis, double margin,
                                phyi_manifold *manifold);

#endif
