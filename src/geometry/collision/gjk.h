/* GJK and EPA, which find the distance and the penetration depth of two convex cores A and B. Both work on the
 * Minkowski difference A - B, the set of all a - b. It contains the origin exactly when the cores overlap, and the
 * distance from the origin to its surface is their distance or their depth. */
#ifndef PHYSICS_GEOMETRY_COLLISION_GJK_H
#define PHYSICS_GEOMETRY_COLLISION_GJK_H

#include "geometry/collision/closest.h"

/* A point of A - B, and the point of A that it came from. */
typedef struct phyi_simplex_vertex {
    vec point; /* of A - B */
    vec on_a;
} phyi_simplex_vertex;

/* Up to four vertices, with the barycentric weights of the simplex's closest point to the origin. */
typedef struct phyi_simplex {
    phyi_simplex_vertex vertices[4];
    double weights[4];
    int count;
} phyi_simplex;

/* The support function of A - B: support_A(d) - support_B(-d). */
static inline phyi_simplex_vertex phyi_minkowski_support(const phyi_convex *a, const phyi_convex *b, vec direction) {
    const vec on_a = phyi_convex_support(a, direction);
    return (phyi_simplex_vertex){vec_sub(on_a, phyi_convex_support(b, vec_negate(direction))), on_a};
}

/* The point of a triangle that is closest to the origin, and its barycentric weights. */
vec phyi_closest_on_triangle(vec a, vec b, vec c, double weights[3]);

/* Returns the point of the simplex that is closest to the origin, and drops the vertices that have no weight in it. */
vec phyi_simplex_reduce(phyi_simplex *simplex);

/* The witness point on A: the point of A that corresponds to the simplex's closest point. */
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
    double tolerance; /* GJK stops when its bounds on the distance are this close */
} phyi_gjk_input;

/* Here `max_separation` is between the surfaces. The tolerance is `relative_tolerance` times the smaller inner
 * radius, plus the rounding error of the coordinates. */
static inline phyi_gjk_input phyi_gjk_input_of(const phyi_convex *a, const phyi_convex *b, double max_separation,
                                               double relative_tolerance) {
    const vec center_a = phyi_convex_center(a);
    const double extent =
        vec_largest(vec_abs(vec_sub(phyi_convex_center(b), center_a))) + vec_largest(vec_abs(center_a));
    return (phyi_gjk_input){a, b, max_separation + a->radius + b->radius,
                            relative_tolerance * lesser(a->inner_radius, b->inner_radius) + 1e-12 * (extent + 1e-6)};
}

typedef enum phyi_gjk_status {
    PHYI_GJK_TOO_FAR, /* the result has only an axis that separates them by more than max_separation */
    PHYI_GJK_SEPARATED,
    PHYI_GJK_OVERLAPPING /* or touching; the simplex contains the origin, and the result is not valid */
} phyi_gjk_status;

/* GJK, starting from a simplex of one to three vertices. */
phyi_gjk_status phyi_gjk(const phyi_gjk_input *input, phyi_simplex *simplex, phyi_closest *closest);

/* GJK from a cold start, then EPA if the cores overlap. Leaves the final simplex for a warm start. Returns false if
 * they are more than max_separation apart. */
bool phyi_gjk_epa(const phyi_gjk_input *input, phyi_simplex *simplex, phyi_closest *closest);

/* EPA: the penetration depth and normal of two cores, given a simplex that contains the origin to within
 * `tolerance`. If it gets as far as a polytope, it leaves the face that is closest to the origin in the simplex. */
phyi_closest phyi_epa(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance);

#endif
