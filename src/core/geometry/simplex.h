/* The difference of two cores, A - B, which holds the origin when they overlap. gap.c and depth.c search it. */
#ifndef PHYSICS_CORE_GEOMETRY_SIMPLEX_H
#define PHYSICS_CORE_GEOMETRY_SIMPLEX_H

#include "convex.h"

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

/* The shortest way to part two cores, given a simplex that holds the origin to within `tolerance`. */
phyi_gap phyi_core_depth(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance);

#endif
