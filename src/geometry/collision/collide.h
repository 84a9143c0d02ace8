/* The narrow phase: contact manifolds and time of impact between any two shapes. <physics/backend/geometry.h>
 * describes these functions as `collide`, `collide_again` and `time_of_impact`. */
#ifndef PHYSICS_GEOMETRY_COLLISION_COLLIDE_H
#define PHYSICS_GEOMETRY_COLLISION_COLLIDE_H

#include <physics/backend/geometry.h>

uint32_t phyi_collide(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                      phy_manifold *manifolds, uint32_t capacity);
uint32_t phyi_collide_again(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                            float margin, phy_contact_hint *hint, phy_manifold *manifolds, uint32_t capacity);
uint32_t phyi_collide_in_plane(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                               phy_manifold *manifolds, uint32_t capacity);
bool phyi_time_of_impact(const phy_shape *a, const phy_motion *motion_a, const phy_shape *b, const phy_motion *motion_b,
                         float graze, phy_impact *impact);

#endif
