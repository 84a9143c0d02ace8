/* Ray casts, shape casts, distance, overlap and containment, each against one shape. The world's queries call these
 * for the colliders that its tree finds. Results are in the frame of the poses. */
#ifndef PHYSICS_GEOMETRY_QUERIES_QUERIES_H
#define PHYSICS_GEOMETRY_QUERIES_QUERIES_H

#include <physics/backend/geometry.h>

typedef struct phyi_cast_hit {
    phy_vec3 point, normal; /* on the target; the normal faces what was cast */
    float distance;
    uint32_t triangle;
} phyi_cast_hit;

/* The first hit within max_distance, which may be infinite. A ray that starts inside a solid misses it. */
bool phyi_shape_ray(const phy_shape *target, phy_pose pose, phy_vec3 origin, phy_vec3 direction, float max_distance,
                    phyi_cast_hit *hit);

/* A shape cast: the first hit of a shape with volume that moves in a straight line. Overlap at the start is a hit at
 * distance 0, whose normal is the direction that separates the shapes. Exact touch at the start is a hit only if the
 * shape moves inward. max_distance may be infinite. */
bool phyi_shape_sweep(const phy_shape *target, phy_pose pose, const phy_shape *moving, phy_pose start,
                      phy_vec3 direction, float max_distance, phyi_cast_hit *hit);

typedef struct phyi_proximity {
    phy_vec3 point_a, point_b;
    phy_vec3 normal;  /* from a to b */
    float separation; /* negative in overlap: the depth in the deepest triangle or hull */
    uint32_t triangle;
} phyi_proximity;

/* The closest points of two shapes, if they are at most max_distance apart, which is not negative and may be
 * infinite. One of the shapes must have volume. */
bool phyi_shape_distance(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float max_distance,
                         phyi_proximity *nearest);

/* Whether two shapes overlap or touch. One of them must have volume. */
bool phyi_shape_overlap(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b);

bool phyi_shape_contains(const phy_shape *shape, phy_pose pose, phy_vec3 point);

/* The point of the shape nearest to `point`: itself, if the shape contains it. */
phy_vec3 phyi_shape_closest_point(const phy_shape *shape, phy_pose pose, phy_vec3 point);

#endif
