/* Manifold reduction: chooses the four points of a contact manifold that hold a body most steadily. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MANIFOLD_REDUCE_H
#define PHYSICS_GEOMETRY_COLLISION_MANIFOLD_REDUCE_H

#include "geometry/collision/manifold.h"

/* The point with the least separation. The manifold must not be empty. */
const phyi_manifold_point *phyi_manifold_deepest(const phyi_manifold *manifold);

/* Keeps at most four points: those that span the largest area, or on uneven ground, those that touch. */
void phyi_manifold_reduce(phyi_manifold *manifold);
/* Makes room in a full manifold. It keeps the points that a later reduction is likely to choose: the deepest, the
 * outermost of all, and the outermost of those that touch. */
void phyi_manifold_prune(phyi_manifold *manifold);

#endif
