/* The area of contact between two convex pieces. */
#ifndef PHYSICS_GEOMETRY_CONTACT_H
#define PHYSICS_GEOMETRY_CONTACT_H

#include "geometry/side.h"

/* Shares of the thinner piece. Edges within the first of each other lie side by side. A contact within the second of
 * the gap has found the nearest point. */
#define PHYI_SIDE_BY_SIDE 0.1
#define PHYI_NEAR_ENOUGH 2e-4

/* The name of a point that is neither a corner nor a cut. */
#define PHYI_NEAREST_POINT_FEATURE 0x7FFFFFFFU

typedef struct phyi_contact_point {
    vec on_a;
    double separation;
    uint32_t feature, triangle;
} phyi_contact_point;

enum {
    PHYI_CONTACT_POINTS = 2 * PHYI_FACE_CORNERS + 1 /* two sides' corners and the nearest point */
};

typedef struct phyi_contact {
    vec normal;
    uint32_t count;
    phyi_contact_point points[PHYI_CONTACT_POINTS];
} phyi_contact;

/* The corners of the area where a side of b overlaps the side of a that faces along a normal, as far as they are at
 * most `margin` apart. There may be none. */
void phyi_contact_with_side(const phyi_convex *a, const phyi_convex *b, const phyi_side *side_b, vec normal,
                            double margin, phyi_contact *contact);

/* Adds the gap's own point to a contact that has none as near. */
void phyi_contact_include_gap(const phyi_convex *a, const phyi_convex *b, const phyi_gap *gap, phyi_contact *contact);

/* Both of those, along the gap's normal. */
void phyi_contact_across(const phyi_convex *a, const phyi_convex *b, const phyi_gap *gap, double margin,
                         phyi_contact *contact);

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
