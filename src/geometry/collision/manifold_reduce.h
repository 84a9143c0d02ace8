/* Reduction. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MANIFOLD_REDUCE_H
#define PHYSICS_GEOMETRY_COLLISION_MANIFOLD_REDUCE_H

#include "geometry/collision/manifold.h"

/* The contact must have a point. */
const phyi_manifold_point *phyi_manifold_deepest(const phyi_manifold *manifold);

/* Keeps at most four points: those that span the largest area, unless others bear the load. */
void phyi_manifold_reduce(phyi_manifold *manifold);
void phyi_manifold_prune(phyi_manifold *manifold);

#endif
