/* Contact manifolds between two shapes. MuJoCo's own collision functions take the pairs of primitives that they
 * handle exactly, and the core's geometry takes the rest. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_SHAPES_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_SHAPES_H

#include "backends/mujoco/engine/primitives.h"

bool pmj_shape_is_concave(const phy_geometry_services *geometry, const phy_shape *shape);

/* Stores the manifolds where two shapes are at most `margin` apart, and returns their count. `origin` is any point
 * near the contact: poses are made relative to it before they are rounded to floats. */
int pmj_collide(const phy_geometry_services *geometry, pmj_geoms *geoms, const phy_shape *const pair[2],
                const pmj_frame frames[2], vec origin, double margin, pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS]);

/* The same for shapes that cannot move along Z. */
int pmj_collide_in_plane(const phy_geometry_services *geometry, const phy_shape *const pair[2],
                         const pmj_frame frames[2], vec origin, double margin,
                         pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS]);

#endif
