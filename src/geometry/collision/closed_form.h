/* Closed-form contact manifolds for a sphere or capsule against a sphere, a capsule or the face of a box. They have
 * the same points and feature ids as GJK and clipping give, in a fifth of the time. */
#ifndef PHYSICS_GEOMETRY_COLLISION_CLOSED_FORM_H
#define PHYSICS_GEOMETRY_COLLISION_CLOSED_FORM_H

#include <physics/backend/geometry.h>

/* Returns false if the pair needs the general method. Otherwise it fills in the manifold, which has no points if the
 * shapes are more than `margin` apart. */
bool phyi_collide_closed_form(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                              float margin, phy_manifold *manifold);

#endif
