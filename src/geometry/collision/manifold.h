/* The contact manifold of two convex pieces: a normal, and the corners of the area where they touch. Unlike
 * phy_manifold, this form is in double precision and has not yet been reduced to four points. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MANIFOLD_H
#define PHYSICS_GEOMETRY_COLLISION_MANIFOLD_H

#include "geometry/collision/closest.h"
#include "geometry/shapes/support_face.h"

/* Fractions of the smaller inner radius. Two edges count as parallel where they are within the first of each other
 * sideways. A clipped point whose separation is within the second of the pieces' distance stands in for their
 * closest point. */
#define PHYI_PARALLEL_EDGE_DISTANCE 0.1
#define PHYI_CLOSEST_POINT_TOLERANCE 2e-4

/* The feature id of a closest point that clipping did not produce. */
#define PHYI_CLOSEST_POINT_FEATURE 0x7FFFFFFFU

typedef struct phyi_manifold_point {
    vec on_a;
    double separation;
    uint32_t feature, triangle;
} phyi_manifold_point;

enum {
    PHYI_MANIFOLD_CAPACITY = 2 * PHYI_FACE_CORNERS + 1 /* the corners of two faces, and the closest point */
};

typedef struct phyi_manifold {
    vec normal;
    uint32_t count;
    phyi_manifold_point points[PHYI_MANIFOLD_CAPACITY];
} phyi_manifold;

/* Clips a support face of b against a's support face along `normal`, and keeps the points that are at most `margin`
 * apart. There may be none. */
void phyi_clip_faces(const phyi_convex *a, const phyi_convex *b, const phyi_support_face *face_b, vec normal,
                     double margin, phyi_manifold *manifold);

/* Adds the pieces' closest point, unless the manifold already has a point that is as close. */
void phyi_manifold_add_closest(const phyi_convex *a, const phyi_convex *b, const phyi_closest *closest,
                               phyi_manifold *manifold);

/* The whole manifold for a pair whose closest points are known: phyi_clip_faces along their normal, then
 * phyi_manifold_add_closest. */
void phyi_build_manifold(const phyi_convex *a, const phyi_convex *b, const phyi_closest *closest, double margin,
                         phyi_manifold *manifold);

/* A feature id identifies a contact point from step to step, for warm starting. A corner's id is its vertex number.
 * That of a point made by clipping is a hash of the two edges that cross there. */
static inline bool phyi_feature_is_corner(uint32_t feature) {
    return feature < PHY_MAX_HULL_POINTS;
}

/* Hashes an ordered pair of ids into one. The multiplier is 2^32 over the golden ratio, which spreads small numbers
 * well. */
static inline uint32_t phyi_feature_pair(uint32_t first, uint32_t second) {
    const uint32_t mixed = (first + 1U) * 0x9E3779B1U;
    return (mixed ^ (mixed >> 15U)) + second;
}

#endif
