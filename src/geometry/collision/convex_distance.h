/* The signed distance between two convex pieces, with its normal and closest points. Manifolds, shape casts and the
 * time of impact are all built on it. */
#ifndef PHYSICS_GEOMETRY_COLLISION_CONVEX_DISTANCE_H
#define PHYSICS_GEOMETRY_COLLISION_CONVEX_DISTANCE_H

#include "geometry/collision/closest.h"

/* Whether the pair has no closed form, and needs GJK. */
bool phyi_needs_gjk(const phyi_convex *a, const phyi_convex *b);

/* False if they are more than max_separation apart. */
bool phyi_convex_distance(const phyi_convex *a, const phyi_convex *b, double max_separation, phyi_closest *closest);

/* The same, warm-started from a hint, which it updates. Its tolerance is looser, and neither piece may be a
 * triangle. gjk_warm_start.c has the method. */
bool phyi_convex_distance_warm(const phyi_convex *a, const phyi_convex *b, double max_separation,
                               phy_contact_hint *hint, phyi_closest *closest);

#endif
