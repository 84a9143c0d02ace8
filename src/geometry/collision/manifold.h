/* The area of contact between two convex pieces. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MANIFOLD_H
#define PHYSICS_GEOMETRY_COLLISION_MANIFOLD_H

#include "geometry/collision/convex_distance.h"
#include "geometry/shapes/support_face.h"

/* Shares of the thinner piece. Edges within the first of each other lie side by side. A contact within the second of
 * the gap has found the nearest point. */
#define PHYI_PARALLEL_EDGE_DISTANCE 0.1
#define PHYI_CLOSEST_POINT_TOLERANCE 2e-4

/* The name of a point that is neither a corner nor a cut. */
#define PHYI_CLOSEST_POINT_FEATURE 0x7FFFFFFFU

typedef struct phyi_manifold_point {
    vec on_a;
    double separation;
    uint32_t feature, triangle;
} phyi_manifold_point;

enum {
    PHYI_MANIFOLD_CAPACITY = 2 * PHYI_FACE_CORNERS + 1 /* two sides' corners and the nearest point */
};

typedef struct phyi_manifold {
    vec normal;
    uint32_t count;
    phyi_manifold_point points[PHYI_MANIFOLD_CAPACITY];
} phyi_manifold;

/* The corners of the area where a side of b overlaps the side of a that faces along a normal, as far as they are at
 * most `margin` apart. There may be none. */
void phyi_clip_faces(const phyi_convex *a, const phyi_convex *b, const phyi_support_face *face_b, vec normal,
                     double margin, phyi_manifold *manifold);

/* Adds the gap's own point to a contact that has none as near. */
void phyi_manifold_add_closest(const phyi_convex *a, const phyi_convex *b, const phyi_closest *closest,
                               phyi_manifold *manifold);

/* Both of those, along the gap's normal. */
void phyi_build_manifold(const phyi_convex *a, const phyi_convex *b, const phyi_closest *closest, double margin,
                         phyi_manifold *manifold);

/* A corner is named by its number, and a cut by a hash. */
static inline bool phyi_feature_is_corner(uint32_t feature) {
    return feature < PHY_MAX_HULL_POINTS;
}

/* One name for two, in order. The multiplier is 2^32 over the golden ratio, which spreads small numbers well. */
static inline uint32_t phyi_feature_pair(uint32_t first, uint32_t second) {
    const uint32_t mixed = (first + 1U) * 0x9E3779B1U;
    return (mixed ^ (mixed >> 15U)) + second;
}

#endif
