/* The difference of two cores, A - B, which holds the origin when they overlap. gjk.c and epa.c search it. */
#ifndef PHYSICS_GEOMETRY_COLLISION_GJK_H
#define PHYSICS_GEOMETRY_COLLISION_GJK_H

#include "geometry/collision/convex_distance.h"

typedef struct phyi_simplex_vertex {
    vec point; /* of A - B */
    vec on_a;
} phyi_simplex_vertex;

typedef struct phyi_simplex {
    phyi_simplex_vertex vertices[4];
    double weights[4];
    int count;
} phyi_simplex;

static inline phyi_simplex_vertex phyi_minkowski_support(const phyi_convex *a, const phyi_convex *b, vec direction) {
    const vec on_a = phyi_convex_support(a, direction);
    return (phyi_simplex_vertex){vec_sub(on_a, phyi_convex_support(b, vec_negate(direction))), on_a};
}

/* The point of a triangle nearest to the origin, and the weight of each corner in it. */
vec phyi_closest_on_triangle(vec a, vec b, vec c, double weights[3]);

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
typedef struct phyi_gjk_input {
    const phyi_convex *a, *b;
    double max_separation;
    double tolerance; /* below which a distance is settled */
} phyi_gjk_input;

/* `max_separation` is between the surfaces. The tolerance is a share of the thinner piece, plus the rounding of the
 * coordinates. */
static inline phyi_gjk_input phyi_gjk_input_of(const phyi_convex *a, const phyi_convex *b, double max_separation,
                                               double relative_tolerance) {
    const vec center_a = phyi_convex_center(a);
    const double extent =
        vec_largest(vec_abs(vec_sub(phyi_convex_center(b), center_a))) + vec_largest(vec_abs(center_a));
    return (phyi_gjk_input){a, b, max_separation + a->radius + b->radius,
                            relative_tolerance * lesser(a->inner_radius, b->inner_radius) + 1e-12 * (extent + 1e-6)};
}

typedef enum phyi_gjk_status {
    PHYI_GJK_TOO_FAR, /* the gap has only a normal along which they are farther apart than the limit */
    PHYI_GJK_SEPARATED,
    PHYI_GJK_OVERLAPPING /* or touching; the simplex holds the origin, and the gap means nothing */
} phyi_gjk_status;

/* Goes on from a simplex of one to three vertices. */
phyi_gjk_status phyi_gjk(const phyi_gjk_input *input, phyi_simplex *simplex, phyi_closest *closest);

/* Finds the distance or the depth, and leaves the simplex that it ended on. False if they are beyond the limit. */
bool phyi_gjk_epa(const phyi_gjk_input *input, phyi_simplex *simplex, phyi_closest *closest);

/* The shortest way to part two cores, given a simplex that holds the origin to within `tolerance`. Where it can, it
 * leaves in the simplex the triangle that lies that way. */
phyi_closest phyi_epa(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance);

#endif
