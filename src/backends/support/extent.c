#include "backends/support/extent.h"

/* The half extents of a box about the origin that holds a shape. */
static phy_vec3 half_extents(const phy_geometry_services *geometry, const phy_shape *shape, phy_pose pose) {
    const phy_aabb box = geometry->bounds(shape, pose);
    return phy_aabb_union(box, (phy_aabb){phy_vec3_negate(box.upper), phy_vec3_negate(box.lower)}).upper;
}

static float hull_radius(const phy_hull *hull) {
    float squared = 0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        squared = fmaxf(squared, phy_vec3_dot(hull->vertices[i], hull->vertices[i]));
    }
    return sqrtf(squared);
}

phyi_extent phyi_extent_of(const phy_geometry_services *geometry, const phy_scene_collider *collider, phy_vec3 center) {
    const phy_shape *shape = &collider->shape;
    const phy_pose pose = {phy_vec3_sub(collider->pose.position, center), collider->pose.rotation};
    const float inner_radius = geometry->inner_radius(shape);
    phyi_extent extent = {.half = half_extents(geometry, shape, phy_pose_identity()),
                          .inner_radius = inner_radius > 0 ? inner_radius : INFINITY,
                          .round = phy_rolling_radius(shape) < INFINITY,
                          .convex = shape->type != PHY_MESH || geometry->mesh_type(shape->mesh) == PHY_MESH_HULL};
    if (shape->type == PHY_SPHERE || shape->type == PHY_CAPSULE) {
        extent.outer_radius = extent.half.y;
        extent.swing_radius = phy_vec3_length(pose.position) + (shape->type == PHY_CAPSULE ? shape->half_height : 0);
        extent.reach = extent.swing_radius + shape->radius;
        return extent;
    }
    uint32_t hull_count = 0;
    extent.reach = extent.swing_radius = phy_vec3_length(half_extents(geometry, shape, pose));
    extent.outer_radius = shape->type == PHY_CYLINDER ? hypotf(shape->radius, shape->half_height)
                          : shape->type == PHY_MESH && extent.convex
                              ? hull_radius(geometry->mesh_hulls(shape->mesh, &hull_count))
                              : phy_vec3_length(extent.half);
    return extent;
}
