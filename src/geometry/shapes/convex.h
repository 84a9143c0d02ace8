/* Convex pieces, and the distance and contact between two of them. Every shape is made of such pieces. */
#ifndef PHYSICS_GEOMETRY_SHAPES_CONVEX_H
#define PHYSICS_GEOMETRY_SHAPES_CONVEX_H

#include "base/frame.h"
#include "geometry/shapes/shape.h"

typedef enum phyi_convex_kind {
    PHYI_POINT,
    PHYI_SEGMENT,
    PHYI_BOX,
    PHYI_CYLINDER,
    PHYI_HULL,
    PHYI_TRIANGLE,
    PHYI_HALF_SPACE /* only ever the first of a pair */
} phyi_convex_kind;

/* All points within `radius` of a core: a sphere is a point with a radius, and a capsule a segment. */
typedef struct phyi_convex {
    phyi_convex_kind kind;
    double radius;
    double inner_radius; /* the radius of a ball that fits inside; infinite for a triangle or half-space, which set no
                         scale */
    vec half;            /* the core's half extents */
    const phy_hull *hull;
    const vec *corners; /* a triangle's, already placed */
    rigid_frame frame;  /* a triangle or half-space has its normal in y, and a point of its plane in origin */
} phyi_convex;

/* How many pieces a shape has that is not a triangle mesh or heightfield, and one of them. */
uint32_t phyi_convex_count(const phy_shape *shape);
phyi_convex phyi_convex_piece(const phy_shape *shape, uint32_t index, const rigid_frame *frame);

/* The corners must outlive the result. */
static inline phyi_convex phyi_convex_triangle(const vec corners[3], vec normal) {
    return (phyi_convex){
        PHYI_TRIANGLE, 0, INFINITY, {0, 0, 0}, NULL, corners, {{1, 0, 0}, normal, {0, 0, 1}, corners[0]}};
}

static inline phyi_convex phyi_convex_half_space(vec point, vec normal) {
    return (phyi_convex){.kind = PHYI_HALF_SPACE, .inner_radius = INFINITY, .frame = {.y = normal, .origin = point}};
}

/* A point inside. */
vec phyi_convex_center(const phyi_convex *convex);
region phyi_convex_bounds(const phyi_convex *convex);

uint32_t phyi_hull_support(const phy_hull *hull, vec direction);

/* The point of the core that lies farthest in a direction. */
static inline vec phyi_convex_support(const phyi_convex *convex, vec direction) {
    const rigid_frame *frame = &convex->frame;
    switch (convex->kind) {
    case PHYI_SEGMENT:
        return vec_along(frame->origin, frame->y, copysign(convex->half.y, vec_dot(direction, frame->y)));
    case PHYI_BOX: {
        const vec d = frame_local_direction(frame, direction);
        const vec half = convex->half;
        return frame_point(frame, (vec){copysign(half.x, d.x), copysign(half.y, d.y), copysign(half.z, d.z)});
    }
    case PHYI_CYLINDER: {
        const vec d = frame_local_direction(frame, direction);
        const double across = d.x * d.x + d.z * d.z;
        const double reach = across > 1e-200 ? convex->half.x / sqrt(across) : 0;
        return frame_point(frame, (vec){d.x * reach, copysign(convex->half.y, d.y), d.z * reach});
    }
    case PHYI_HULL: {
        const uint32_t vertex = phyi_hull_support(convex->hull, frame_local_direction(frame, direction));
        return frame_point(frame, vec_from(convex->hull->vertices[vertex]));
    }
    case PHYI_TRIANGLE: {
        const double first = vec_dot(convex->corners[0], direction);
        const double second = vec_dot(convex->corners[1], direction);
        const double third = vec_dot(convex->corners[2], direction);
        const int of_two = second > first;
        return convex->corners[third > greater(first, second) ? 2 : of_two];
    }
    default:
        return frame->origin;
    }
}

/* How far b lies beyond a along a unit normal. For a half-space, the normal must be its own. */
static inline double phyi_convex_separation(const phyi_convex *a, const phyi_convex *b, vec normal) {
    return vec_height(phyi_convex_support(b, vec_negate(normal)), phyi_convex_support(a, normal), normal) - a->radius -
           b->radius;
}

#endif
