/* The result of a distance query between two convex pieces, whether from a closed form, GJK or EPA. */
#ifndef PHYSICS_GEOMETRY_COLLISION_CLOSEST_H
#define PHYSICS_GEOMETRY_COLLISION_CLOSEST_H

#include "geometry/shapes/convex.h"

/* The closest points of two pieces. In overlap they are the deepest points, and the normal and the negative
 * separation give the minimum translation that separates the pieces. */
typedef struct phyi_closest {
    vec normal; /* from a to b */
    vec point_a;
    double separation; /* b's point is this far along the normal from a's */
} phyi_closest;

/* Converts a result for the two cores into one for the surfaces, by adding the convex radii. */
static inline void phyi_add_convex_radii(const phyi_convex *a, const phyi_convex *b, phyi_closest *closest) {
    closest->point_a = vec_along(closest->point_a, closest->normal, a->radius);
    closest->separation -= a->radius + b->radius;
}

#endif
