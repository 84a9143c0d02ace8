/* The difference of two cores, A - B, which holds the origin when they overlap. simplex.c and depth.c search it. */
#ifndef PHYSICS_GEOMETRY_SIMPLEX_H
#define PHYSICS_GEOMETRY_SIMPLEX_H

#include "geometry/convex.h"

typedef struct phyi_difference {
    vec point; /* of A - B */
    vec on_a;
} phyi_difference;

typedef struct phyi_simplex {
    phyi_difference vertices[4];
    double weights[4];
    int count;
} phyi_simplex;

static inline phyi_difference phyi_difference_support(const phyi_convex *a, const phyi_convex *b, vec direction) {
    const vec on_a = phyi_convex_support(a, direction);
    return (phyi_difference){vec_sub(on_a, phyi_convex_support(b, vec_negate(direction))), on_a};
}

/* The point of a triangle nearest to the origin, and the weight of each corner in it. */
vec phyi_triangle_nearest(vec a, vec b, vec c, double weights[3]);

/* Finds the point nearest to the origin, and drops the vertices that have no weight in it. */
vec phyi_simplex_reduce(phyi_simplex *simplex);

static inline vec phyi_simplex_point_on_a(const phyi_simplex *simplex) {
    vec point = {0, 0, 0};
    for (int i = 0; i < simplex->count; i++) {
        point = vec_along(point, simplex->vertices[i].on_a, simplex->weights[i]);
    }
    return point;
}

/* Distances here are between the cores. */
typedef struct phyi_search {
    const phyi_convex *a, *b;
    double max_separation;
    double tolerance; /* below which a distance is settled */
} phyi_search;

/* `max_separation` is between the surfaces. The tolerance is a share of the thinner piece, plus the rounding of the
 * coordinates. */
static inline phyi_search phyi_search_between(const phyi_convex *a, const phyi_convex *b, double max_separation,
                                              double thickness_share) {
    const vec center_a = phyi_convex_center(a);
    const double extent =
        vec_largest(vec_abs(vec_sub(phyi_convex_center(b), center_a))) + vec_largest(vec_abs(center_a));
    return (phyi_search){a, b, max_separation + a->radius + b->radius,
                         thickness_share * lesser(a->thickness, b->thickness) + 1e-12 * (extent + 1e-6)};
}

typedef enum phyi_verdict {
    PHYI_BEYOND, /* the gap has only a normal along which they are farther apart than the limit */
    PHYI_APART,
    PHYI_OVERLAPPING /* or touching; the simplex holds the origin, and the gap means nothing */
} phyi_verdict;

/* Goes on from a simplex of one to three vertices. */
phyi_verdict phyi_simplex_search(const phyi_search *search, phyi_simplex *simplex, phyi_gap *gap);

/* Finds the distance or the depth, and leaves the simplex that it ended on. False if they are beyond the limit. */
bool phyi_search_afresh(const phyi_search *search, phyi_simplex *simplex, phyi_gap *gap);

/* The shortest way to part two cores, given a simplex that holds the origin to within `tolerance`. Where it can, it
 * leaves in the simplex the triangle that lies that way. */
phyi_gap phyi_core_depth(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance);

#endif
