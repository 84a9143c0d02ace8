/* The signed distance between two convex pieces, with its normal and closest points. Manifolds, shape casts and the
 * time of impact are all built on it. */
#ifndef PHYSICS_GEOMETRY_COLLISION_CONVEX_DISTANCE_H
#define PHYSICS_GEOMETRY_COLLISION_CONVEX_DISTANCE_H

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

/* Whether the pair has no closed form, and needs GJK. */
bool phyi_needs_gjk(const phyi_convex *a, const phyi_convex *b);

/* False if they are more than max_separation apart. */
bool phyi_convex_distance(const phyi_convex *a, const phyi_convex *b, double max_separation, phyi_closest *closest);

/* The same, warm-started from a hint, which it updates. Its tolerance is looser, and neither piece may be a
 * triangle. gjk_warm_start.c has the method. */
bool phyi_convex_distance_warm(const phyi_convex *a, const phyi_convex *b, double max_separation,
                               phy_contact_hint *hint, phyi_closest *closest);

#endif
