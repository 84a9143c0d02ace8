/* The public constructors of shapes and materials, the validation of materials, and the bounds of each type of
 * shape. */
#include "geometry/shapes/shape.h"
#include "geometry/shapes/convex.h"
#include "geometry/shapes/mesh_data.h"

#include "base/check.h"

#include <stdio.h>

phy_shape phy_shape_sphere(float radius) {
    return (phy_shape){.type = PHY_SPHERE, .radius = radius};
}

phy_shape phy_shape_box(phy_vec3 half_extents) {
    return (phy_shape){.type = PHY_BOX, .half_extents = half_extents};
}

phy_shape phy_shape_capsule(float radius, float half_height) {
    return (phy_shape){.type = PHY_CAPSULE, .radius = radius, .half_height = half_height};
}

phy_shape phy_shape_cylinder(float radius, float half_height) {
    return (phy_shape){.type = PHY_CYLINDER, .radius = radius, .half_height = half_height};
}

phy_shape phy_shape_plane(void) {
    return (phy_shape){.type = PHY_PLANE};
}

phy_shape phy_shape_mesh(phy_mesh *mesh) {
    return (phy_shape){.type = PHY_MESH, .mesh = mesh};
}

phy_material phy_material_default(void) {
    return (phy_material){.friction = 0.5F, .density = 1000};
}

static bool check_range(const char *field, float value, float lower, float upper, char *reason) {
    if (value >= lower && value <= upper) {
        return true;
    }
    snprintf(reason, PHYI_REASON_SIZE, "the material's %s is %g; it must be from %g to %g", field, value, lower, upper);
    return false;
}

static bool check_combine(const char *field, phy_combine rule, char *reason) {
    if ((unsigned)rule <= PHY_COMBINE_PRODUCT) {
        return true;
    }
    snprintf(reason, PHYI_REASON_SIZE, "the material's %s is %d; it must be a phy_combine", field, (int)rule);
    return false;
}

bool phyi_material_check(const phy_material *material, char reason[PHYI_REASON_SIZE]) {
    const float most = PHYI_LARGEST;
    return check_range("friction", material->friction, 0, most, reason) &&
           check_range("restitution", material->restitution, 0, 1, reason) &&
           check_range("density", material->density, 0, most, reason) &&
           check_combine("friction_combine", material->friction_combine, reason) &&
           check_combine("restitution_combine", material->restitution_combine, reason) &&
           check_range("rolling_resistance", material->rolling_resistance, 0, most, reason) &&
           check_range("surface_velocity.x", material->surface_velocity.x, -most, most, reason) &&
           check_range("surface_velocity.y", material->surface_velocity.y, -most, most, reason) &&
           check_range("surface_velocity.z", material->surface_velocity.z, -most, most, reason);
}

bool phyi_shape_has_volume(const phy_shape *shape) {
    return shape->type != PHY_PLANE && !phyi_shape_is_concave(shape);
}

const char *phyi_shape_name(const phy_shape *shape) {
    static const char *const meshes[] = {"convex hull", "set of hulls", "triangle mesh",
                                         "heightfield", "polygon",      "chain"};
    if (shape->type == PHY_MESH && shape->mesh) {
        return meshes[phyi_mesh_given_def(shape->mesh)->type];
    }
    const char *name = phy_shape_type_name(shape->type);
    return name ? name : "unknown shape";
}

/* Extends a box to PHYI_LARGEST on each side that a direction points to. */
static phy_aabb extended(phy_aabb box, vec direction) {
    const float end = PHYI_LARGEST;
    return (phy_aabb){{direction.x < 0 ? -end : box.lower.x, direction.y < 0 ? -end : box.lower.y,
                       direction.z < 0 ? -end : box.lower.z},
                      {direction.x > 0 ? end : box.upper.x, direction.y > 0 ? end : box.upper.y,
                       direction.z > 0 ? end : box.upper.z}};
}

phy_aabb phyi_shape_surface_bounds(const phy_shape *shape, phy_pose pose) {
    if (shape->type == PHY_SPHERE) {
        return region_rounded((region){vec_from(pose.position), vec_splat(shape->radius)});
    }
    const rigid_frame frame = frame_from(pose);
    if (shape->type == PHY_BOX) {
        return region_rounded(
            (region){frame.origin, region_placed(&frame, (region){{0, 0, 0}, vec_from(shape->half_extents)}).half});
    }
    if (shape->type == PHY_CAPSULE) {
        return region_rounded(
            (region){frame.origin, vec_along(vec_splat(shape->radius), vec_abs(frame.y), shape->half_height)});
    }
    if (shape->type == PHY_PLANE) {
        const vec within = vec_add(vec_abs(frame.x), vec_abs(frame.z));
        const phy_aabb sheet = extended(extended((phy_aabb){pose.position, pose.position}, within), vec_negate(within));
        return extended(sheet, vec_negate(frame.y));
    }
    if (phyi_convex_count(shape) != 1) {
        return region_rounded(region_placed(&frame, region_from(shape->mesh->bounds)));
    }
    const phyi_convex convex = phyi_convex_piece(shape, 0, &frame);
    return region_rounded(phyi_convex_bounds(&convex));
}

phy_aabb phyi_shape_bounds(const phy_shape *shape, phy_pose pose) {
    const phy_aabb box = phyi_shape_surface_bounds(shape, pose);
    return phyi_shape_is_mesh_of(shape, PHY_MESH_HEIGHTFIELD) ? extended(box, vec_negate(frame_from(pose).y)) : box;
}

float phyi_shape_inner_radius(const phy_shape *shape) {
    if (!phyi_shape_has_volume(shape)) {
        return 0;
    }
    const rigid_frame identity = frame_at(vec_splat(0));
    double radius = INFINITY;
    for (uint32_t i = 0; i < phyi_convex_count(shape); i++) {
        radius = lesser(phyi_convex_piece(shape, i, &identity).inner_radius, radius);
    }
    return (float)radius;
}
