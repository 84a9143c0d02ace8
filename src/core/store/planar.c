#include "core/store/planar.h"

#include "base/check.h"

phy_shape phyi_collider_shape(const phyi_store *store, uint32_t collider) {
    const phy_shape solid = store->scene_colliders.items[collider].shape;
    const phy_shape_type type = store->colliders.items[collider].given_shape.type;
    return type == PHY_CIRCLE      ? phy_shape_circle(solid.radius)
           : type == PHY_RECTANGLE ? phy_shape_rectangle((phy_vec2){solid.half_extents.x, solid.half_extents.y})
                                   : solid;
}

phy_aabb phyi_collider_bounds(const phyi_store *store, uint32_t collider) {
    const phy_scene_collider *record = &store->scene_colliders.items[collider];
    const phy_aabb box = phyi_shape_surface_bounds(&record->shape, phyi_collider_pose(store, record));
    return phyi_collider_is_2d(store, collider) ? phyi_box_flatten(box) : box;
}

uint32_t phyi_collider_triangle(const phyi_store *store, uint32_t collider, uint32_t triangle) {
    return phyi_shape_is_chain(&store->scene_colliders.items[collider].shape) ? triangle / 2 : triangle;
}

phy_contact_report phyi_contact_in_plane(const phyi_store *store, phy_contact_report report) {
    if (phyi_collider_is_2d(store, report.collider_a) || phyi_collider_is_2d(store, report.collider_b)) {
        report.point.z = 0;
        report.triangle = phyi_collider_triangle(store, report.collider_a,
                                                 phyi_collider_triangle(store, report.collider_b, report.triangle));
    }
    return report;
}

bool phyi_check_dimension(const phyi_store *store, const phy_shape *shape) {
    return store->dimension == PHY_2D || !phy_shape_is_2d(*shape) ||
           PHYI_REFUSE("a %s is a 2D shape; it needs a world whose dimension is PHY_2D", phyi_shape_name(shape));
}

bool phyi_check_in_plane(const phy_shape *shape, phy_pose pose) {
    if (!phy_shape_is_2d(*shape)) {
        return true;
    }
    const phy_vec3 axis = phy_quat_rotate(pose.rotation, (phy_vec3){0, 0, 1});
    const float tilt = hypotf(axis.x, axis.y);
    return (fabsf(pose.position.z) <= PHYI_PLANE_SLACK && tilt <= PHYI_PLANE_SLACK) ||
           PHYI_REFUSE("a %s must lie in the plane z = 0, and this one would be at z = %g, tilted by %g rad",
                       phyi_shape_name(shape), (double)pose.position.z, (double)asinf(fminf(tilt, 1)));
}

bool phyi_check_body_in_plane(const phyi_store *store, uint32_t body, phy_pose pose) {
    if (store->dimension != PHY_2D || body == PHY_NO_SLOT) {
        return true;
    }
    PHYI_EACH_COLLIDER (collider, store, body) {
        if (!phyi_check_in_plane(&store->colliders.items[collider].given_shape,
                                 phy_pose_multiply(pose, store->scene_colliders.items[collider].pose))) {
            return false;
        }
    }
    return true;
}
