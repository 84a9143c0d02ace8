/* The distance, overlap, containment and closest point queries between whole shapes. All but containment come down
 * to phyi_pair_distance. */
#include "geometry/collision/shape_pair.h"
#include "geometry/queries/queries.h"

bool phyi_shape_distance(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float max_distance,
                         phyi_proximity *nearest) {
    phyi_pair pair;
    phyi_closest closest;
    uint32_t triangle = 0;
    if (!phyi_pair_init(&pair, a, pose_a, b, pose_b) ||
        !phyi_pair_distance(&pair, max_distance, false, &closest, &triangle)) {
        return false;
    }
    const vec normal = frame_direction(&pair.base, closest.normal);
    const vec first = frame_point(&pair.base, closest.point_a);
    const vec second = vec_along(first, normal, closest.separation);
    *nearest =
        (phyi_proximity){vec_rounded(pair.swapped ? second : first), vec_rounded(pair.swapped ? first : second),
                         vec_rounded(pair.swapped ? vec_negate(normal) : normal), (float)closest.separation, triangle};
    return true;
}

bool phyi_shape_overlap(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b) {
    phyi_pair pair;
    phyi_closest closest;
    uint32_t triangle = 0;
    return phyi_pair_init(&pair, a, pose_a, b, pose_b) && phyi_pair_distance(&pair, 0, true, &closest, &triangle);
}

static bool hull_contains(const phy_hull *hull, vec point) {
    if (region_gap(region_from(hull->bounds), (region){point, {0, 0, 0}}) > 0) {
        return false;
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        if (vec_dot(vec_from(hull->faces[i].normal), point) > hull->faces[i].offset) {
            return false;
        }
    }
    return true;
}

static bool mesh_contains(const phy_mesh *mesh, vec point) {
    for (size_t i = 0; i < mesh->def.hull_count; i++) {
        if (hull_contains(&mesh->hulls[i], point)) {
            return true;
        }
    }
    phyi_triangle above;
    return phyi_is_under_heightfield(mesh, point, &above);
}

bool phyi_shape_contains(const phy_shape *shape, phy_pose pose, phy_vec3 point) {
    const rigid_frame frame = frame_from(pose);
    const vec local = frame_local_point(&frame, vec_from(point));
    const double across = local.x * local.x + local.z * local.z;
    const double radius_square = (double)shape->radius * shape->radius;
    const double beyond = fabs(local.y) - shape->half_height;
    switch (shape->type) {
    case PHY_SPHERE:
        return vec_square(local) <= radius_square;
    case PHY_BOX:
        return vec_largest(vec_sub(vec_abs(local), vec_from(shape->half_extents))) <= 0;
    case PHY_CAPSULE:
        return across + greater(beyond, 0) * beyond <= radius_square;
    case PHY_CYLINDER:
        return across <= radius_square && beyond <= 0;
    case PHY_MESH:
        return mesh_contains(shape->mesh, local);
    default:
        return local.y <= 0;
    }
}

phy_vec3 phyi_shape_closest_point(const phy_shape *shape, phy_pose pose, phy_vec3 point) {
    const phy_shape point_shape = {.type = PHY_SPHERE};
    phyi_proximity nearest;
    const bool outside =
        !phyi_shape_contains(shape, pose, point) &&
        phyi_shape_distance(shape, pose, &point_shape, (phy_pose){point, {0, 0, 0, 1}}, INFINITY, &nearest);
    return outside ? nearest.point_a : point;
}
