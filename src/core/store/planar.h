/* Colliders with 2D shapes. Their records hold the solids of geometry/shapes/extrusion.c, and these functions keep the
 * depth of those from the game. */
#ifndef PHYSICS_CORE_STORE_PLANAR_H
#define PHYSICS_CORE_STORE_PLANAR_H

#include "core/store/store.h"

/* How far a 2D shape or a ray may be from the plane z = 0, in metres and radians, and count as in it. */
#define PHYI_PLANE_SLACK 1e-3f

static inline bool phyi_collider_is_2d(const phyi_store *store, uint32_t collider) {
    return store->dimension == PHY_2D && phy_shape_is_2d(store->colliders.items[collider].given_shape);
}

/* A collider's scaled shape, as the game knows it. */
phy_shape phyi_collider_shape(const phyi_store *store, uint32_t collider);

/* The box around a collider's surface. */
phy_aabb phyi_collider_bounds(const phyi_store *store, uint32_t collider);

/* The index that the game knows a collider's triangle by: on a chain, that of its segment. */
uint32_t phyi_collider_triangle(const phyi_store *store, uint32_t collider, uint32_t triangle);

/* A contact as the game is told it: in the plane if a collider is 2D, and with the index of a chain's segment. */
phy_contact_report phyi_contact_in_plane(const phyi_store *store, phy_contact_report report);

/* These record why a 2D shape cannot be in a world, or at a world pose. The last checks a body's colliders. */
bool phyi_check_dimension(const phyi_store *store, const phy_shape *shape);
bool phyi_check_in_plane(const phy_shape *shape, phy_pose pose);
bool phyi_check_body_in_plane(const phyi_store *store, uint32_t body, phy_pose pose);

#endif
