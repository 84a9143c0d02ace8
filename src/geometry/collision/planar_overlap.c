/* The expanding polytope algorithm (EPA) in two dimensions. The Minkowski difference of the cores, seen along the axis,
 * is a convex outline. A polygon inside it is grown at its edge nearest to the origin until that edge is on the
 * outline. */
#include "geometry/collision/planar_overlap.h"
#include "geometry/collision/convex_distance.h"

#include <string.h>

enum {
    MAX_CORNERS = 48
};

/* As a fraction of the smaller inner radius. */
static const double TOLERANCE = 1e-4;

/* The point of the outline that lies farthest along a unit direction in the plane. */
static vec outline_support(const phyi_convex *a, const phyi_convex *b, vec axis, vec direction) {
    const vec cores = vec_sub(phyi_convex_support(a, direction), phyi_convex_support(b, vec_negate(direction)));
    return vec_along(vec_along(cores, axis, -vec_dot(cores, axis)), direction, a->radius + b->radius);
}

/* The direction in which b has least far to go. */
static vec shortest_way_out(const phyi_convex *a, const phyi_convex *b, vec axis, double tolerance) {
    const vec first = vec_unit(vec_cross(axis, fabs(axis.x) < 0.5 ? (vec){1, 0, 0} : (vec){0, 1, 0}));
    const vec second = vec_cross(axis, first);
    vec corners[MAX_CORNERS] = {outline_support(a, b, axis, first), outline_support(a, b, axis, second),
                                outline_support(a, b, axis, vec_negate(first)),
                                outline_support(a, b, axis, vec_negate(second))};
    vec best = first;
    double least_depth = INFINITY;
    for (uint32_t count = 4; count < MAX_CORNERS; count++) {
        uint32_t nearest = 0;
        vec normal = first;
        double distance = INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            const vec edge = vec_sub(corners[(i + 1) % count], corners[i]);
            const vec outward = vec_unit_or(vec_cross(edge, axis), first);
            if (vec_square(edge) > tolerance * tolerance && vec_dot(outward, corners[i]) < distance) {
                nearest = i;
                normal = outward;
                distance = vec_dot(outward, corners[i]);
            }
        }
        const vec corner = outline_support(a, b, axis, normal);
        const double depth = vec_dot(corner, normal);
        best = depth < least_depth ? normal : best;
        least_depth = lesser(depth, least_depth);
        if (least_depth - distance < tolerance) {
            break;
        }
        memmove(&corners[nearest + 2], &corners[nearest + 1], (count - nearest - 1) * sizeof *corners);
        corners[nearest + 1] = corner;
    }
    return best;
}

/* The points are found where b has come out, and are then taken back with it. */
void phyi_build_planar_manifold(const phyi_convex *a, const phyi_convex *b, vec axis, double margin,
                                phyi_manifold *manifold) {
    const double tolerance = TOLERANCE * lesser(a->inner_radius, b->inner_radius);
    const vec normal = shortest_way_out(a, b, axis, tolerance);
    const double shift = tolerance - phyi_convex_separation(a, b, normal);
    phyi_convex moved = *b;
    moved.frame.origin = vec_along(b->frame.origin, normal, shift);
    phyi_closest closest;
    phyi_convex_distance(a, &moved, INFINITY, &closest);
    closest.normal = normal;
    closest.separation = tolerance;
    phyi_build_manifold(a, &moved, &closest, margin + shift, manifold);
    for (uint32_t i = 0; i < manifold->count; i++) {
        manifold->points[i].separation -= shift;
    }
}
