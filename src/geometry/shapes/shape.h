/* What can be asked of one shape or material alone. base/check.h validates shapes. */
#ifndef PHYSICS_GEOMETRY_SHAPES_SHAPE_H
#define PHYSICS_GEOMETRY_SHAPES_SHAPE_H

#include <physics/backend/geometry.h>

enum {
    PHYI_REASON_SIZE = 160
};

/* Whether a material is valid. If not, `reason` gets the bad value and the rule that it breaks; the caller adds the
 * name of the object. */
bool phyi_material_check(const phy_material *material, char reason[PHYI_REASON_SIZE]);

/* Whether a shape is a bounded solid, as those of dynamic bodies and shape casts must be. Planes, triangle meshes
 * and heightfields are not. */
bool phyi_shape_has_volume(const phy_shape *shape);

/* The solid that stands for a circle or a rectangle. Any other shape is returned as it is, since a 2D mesh holds its
 * own. Only this, phyi_shape_mass and phyi_shape_name take a circle or a rectangle. */
phy_shape phyi_shape_extrude(phy_shape shape);
bool phyi_shape_is_chain(const phy_shape *shape);

/* A 2D shape's box as the game knows it, from that of its solid. */
static inline phy_aabb phyi_box_flatten(phy_aabb box) {
    box.lower.z = box.upper.z = 0;
    return box;
}

/* "sphere", "convex hull", "triangle mesh" ... */
const char *phyi_shape_name(const phy_shape *shape);

/* The AABB of everything that a shape contains. Planes and heightfields are solid below, so theirs reach to about
 * 1e12. */
phy_aabb phyi_shape_bounds(const phy_shape *shape, phy_pose pose);
/* The same, but a heightfield's stops at its lowest point. */
phy_aabb phyi_shape_surface_bounds(const phy_shape *shape, phy_pose pose);
/* The radius of a ball that fits in the shape, or in each hull of a set; 0 for a shape with no volume. */
float phyi_shape_inner_radius(const phy_shape *shape);

#endif
