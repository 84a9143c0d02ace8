/* The convex pieces that collision detection works on, and their support functions. A primitive or a hull is one
 * piece, a hull set has one for each hull, and a triangle mesh or heightfield one for each triangle. */
#ifndef PHYSICS_GEOMETRY_SHAPES_CONVEX_H
#define PHYSICS_GEOMETRY_SHAPES_CONVEX_H

#include "base/frame.h"

#include <physics/backend/geometry.h>

typedef enum phyi_convex_kind {
    PHYI_POINT,
    PHYI_SEGMENT,
    PHYI_BOX,
    PHYI_CYLINDER,
    PHYI_HULL,
    PHYI_TRIANGLE,
    PHYI_HALF_SPACE /* only ever the first of a pair */
} phyi_convex_kind;

/* A core shape inflated by a convex radius. A sphere is a point with a radius, and a capsule is a segment with one;
 * other pieces have none. GJK and EPA run on the cores, and the radii are added afterwards. */
typedef struct phyi_convex {
    phyi_convex_kind kind;
    double radius;
    double
        inner_radius; /* scales the tolerances; infinite for a triangle or half-space, so the other piece's is used */
    vec half;         /* the core's half extents */
    const phy_hull *hull;
    const vec *corners; /* a triangle's; `frame` does not transform them */
    rigid_frame frame;  /* for a triangle or half-space, y is the normal and origin a point of the plane */
} phyi_convex;

/* The number of pieces in a shape, and one of them. A triangle mesh or heightfield counts 0: its triangles are found
 * through mesh_data.h. */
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

/* Calls `test` with the outward normal of each face of a box, hull or cylinder whose plane passes within `distance` of
 * a point, until it returns true, and returns whether it did. */
typedef bool (*phyi_face_test)(vec normal, void *context);
bool phyi_convex_any_face_near(const phyi_convex *convex, vec point, double distance, phyi_face_test test,
                               void *context);

/* The index of the vertex that lies farthest in a direction. */
uint32_t phyi_hull_support(const phy_hull *hull, vec direction);

/* The support function: the point of the core that lies farthest in a direction, which need not have unit length. */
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

/* The separating axis test for one unit axis: the signed distance from a to b along it, which is positive if it
 * separates them. If a is a half-space, the axis must be its normal. */
static inline double phyi_convex_separation(const phyi_convex *a, const phyi_convex *b, vec normal) {
    return vec_height(phyi_convex_support(b, vec_negate(normal)), phyi_convex_support(a, normal), normal) - a->radius -
           b->radius;
}

#endif
