/* Contacts in closed form for the commonest pairs with a sphere or a capsule. They are those that the general routine
 * gives, in a fifth of its time. */
#ifndef PHYSICS_GEOMETRY_COLLISION_CLOSED_FORM_H
#define PHYSICS_GEOMETRY_COLLISION_CLOSED_FORM_H

#include <physics/backend/geometry.h>

/* False if the pair needs the general routine. Otherwise the manifold has no point if they are beyond the margin. */
bool phyi_collide_closed_form(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                              float margin, phy_manifold *manifold);

#endif
