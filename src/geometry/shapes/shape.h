/* Shapes. */
#ifndef PHYSICS_GEOMETRY_SHAPES_SHAPE_H
#define PHYSICS_GEOMETRY_SHAPES_SHAPE_H

#include <physics/backend/geometry.h>

enum {
    PHYI_REASON_SIZE = 160
};

/* Whether a shape is well formed. If not, `reason` gets the value and the rule, for the caller to name the object. */
bool phyi_material_check(const phy_material *material, char reason[PHYI_REASON_SIZE]);

/* Whether a shape is a bounded solid, which a dynamic body or a query can use: not a plane, triangles or heightfield.
 */
bool phyi_shape_has_volume(const phy_shape *shape);

/* "sphere", "convex hull", "triangle mesh" ... */
const char *phyi_shape_name(const phy_shape *shape);

/* The box around all that a shape contains: planes and the undersides of heightfields reach to about 1e12. */
phy_aabb phyi_shape_bounds(const phy_shape *shape, phy_pose pose);
/* The same, but a heightfield's stops at its lowest point. */
phy_aabb phyi_shape_surface_bounds(const phy_shape *shape, phy_pose pose);
float phyi_shape_inner_radius(const phy_shape *shape);

#endif
