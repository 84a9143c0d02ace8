/* Distance. */
#ifndef PHYSICS_GEOMETRY_COLLISION_CONVEX_DISTANCE_H
#define PHYSICS_GEOMETRY_COLLISION_CONVEX_DISTANCE_H

#include "geometry/shapes/convex.h"

/* The nearest points of two pieces, or in overlap the shortest way to part them. */
typedef struct phyi_closest {
    vec normal; /* from a to b */
    vec point_a;
    double separation; /* b's point is this far along the normal from a's */
} phyi_closest;

/* Turns the gap between two cores into that between their surfaces. */
static inline void phyi_add_convex_radii(const phyi_convex *a, const phyi_convex *b, phyi_closest *closest) {
    closest->point_a = vec_along(closest->point_a, closest->normal, a->radius);
    closest->separation -= a->radius + b->radius;
}

/* Whether the pair has no closed form. */
bool phyi_needs_gjk(const phyi_convex *a, const phyi_convex *b);

/* False if they are more than max_separation apart. */
bool phyi_convex_distance(const phyi_convex *a, const phyi_convex *b, double max_separation, phyi_closest *closest);

/* The same for two pieces of shapes, a little less exactly, from where the last search ended. */
bool phyi_convex_distance_warm(const phyi_convex *a, const phyi_convex *b, double max_separation,
                               phy_contact_hint *hint, phyi_closest *closest);

#endif
