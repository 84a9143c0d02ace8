/* The sizes of a collider that bound its motion, measured once when it is added or changed. Lengths are in metres. */
#ifndef PHYSICS_BACKENDS_SUPPORT_EXTENT_H
#define PHYSICS_BACKENDS_SUPPORT_EXTENT_H

#include <physics/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phyi_extent {
    phy_vec3 half;      /* of a box around the shape, in the shape's frame and about its origin */
    float outer_radius; /* of a ball around the shape, about its origin */
    float inner_radius; /* of a ball inside it; infinite for a plane or a concave mesh */
    float reach;        /* from its body's centre of mass to its farthest point */
    float swing_radius; /* the most that its surface advances when its body turns by a radian; 0 for a centred ball */
    bool round;         /* a sphere, capsule or cylinder, whose contact points move as it rolls */
    bool convex;        /* or a plane: it meets another such in one manifold at most */
} phyi_extent;

/* `center` is the body's centre of mass, in the body's frame. */
phyi_extent phyi_extent_of(const phy_geometry_services *geometry, const phy_scene_collider *collider, phy_vec3 center);

/* The most that the surface advances in a turn by a rotation vector. No turn moves a point by more than a diameter. */
static inline float phyi_extent_swing(const phyi_extent *extent, phy_vec3 turn) {
    const float angle = phy_vec3_length(turn);
    return (angle < 2 ? angle : 2) * extent->swing_radius;
}

#ifdef __cplusplus
}
#endif
#endif
