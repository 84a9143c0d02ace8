/* The gap or overlap between a caller's shape and one collider. */
#include "check.h"
#include "geometry/geometry.h"
#include "world.h"

static bool check_shape(const phy_shape *shape) {
    char reason[PHYI_REASON_SIZE];
    if (!phyi_shape_check(shape, reason)) {
        return PHYI_REFUSE("%s", reason);
    }
    return phyi_shape_has_volume(shape) ||
           PHYI_REFUSE("the shape is a %s; it must be a bounded solid", phyi_shape_name(shape));
}

bool phy_collider_distance(const phy_world *world, phy_collider collider, phy_shape shape, phy_pose pose,
                           float max_distance, phy_hit *hit) {
    const uint32_t slot = phyi_resolve(world, PHYI_COLLIDER, collider.id);
    if (slot == PHY_NO_SLOT) {
        return false;
    }
    if (!check_shape(&shape) || !phyi_check_pose("the pose", &pose) ||
        !phyi_check_limit("max_distance", max_distance)) {
        phyi_report_object(world, PHYI_COLLIDER, slot);
        return false;
    }

    const phy_scene_collider *target = &world->store.scene_colliders.items[slot];
    phyi_proximity nearest;
    if (!phyi_shape_distance(&target->shape, phy_collider_world_pose(world, collider), &shape, pose, max_distance,
                             &nearest)) {
        return false;
    }
    if (hit) {
        const phy_material *own =
            target->shape.type == PHY_MESH ? phyi_mesh_material(target->shape.mesh, nearest.triangle) : NULL;
        *hit = (phy_hit){.body = phy_collider_body(world, collider),
                         .collider = collider,
                         .point = nearest.point_a,
                         .normal = nearest.normal,
                         .distance = nearest.separation,
                         .triangle = nearest.triangle,
                         .surface = (own ? own : &target->material)->surface};
    }
    return true;
}
