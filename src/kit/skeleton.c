#include "kit/skeleton.h"

#include "base/check.h"

#include <inttypes.h>

/* The share by which a scale's axes may differ: what exporters leave in a scale of 1. */
static const float UNEVEN_SCALE = 1e-3f;

/* A lead within this fraction of one step counts as one step. */
static const float LEAD_ROUNDING = 1e-3f;

static phy_node node_at(phyi_node_list list, uint32_t index) {
    return *(const phy_node *)((const char *)list.items + index * list.stride);
}

uint32_t phyi_node_list_find(phyi_node_list list, uint32_t before, phy_node node) {
    for (uint32_t i = before; i-- > 0;) {
        if (node_at(list, i).id == node.id) {
            return i;
        }
    }
    return before;
}

uint32_t phyi_skeleton_parent(const phy_world *world, phyi_node_list bones, uint32_t index) {
    return phyi_node_list_find(bones, index, phy_node_parent(world, node_at(bones, index)));
}

float phyi_skeleton_scale(const phy_world *world, phy_node bone, uint32_t index) {
    return index > 0 ? phy_node_world_scale(world, phy_node_parent(world, bone)).x : 1;
}

phy_pose phyi_skeleton_root_pose(const phy_world *world, phy_node root, phy_pose local, phyi_node_pose_fn pose_of) {
    const phy_node parent = phy_node_parent(world, root);
    if (parent.id == 0) {
        return local;
    }
    local.position = phy_vec3_multiply(local.position, phy_node_world_scale(world, parent));
    return phyi_pose_chain(pose_of(world, parent), local);
}

phy_body phyi_skeleton_carrier(const phy_world *world, phy_node root) {
    while (root.id != 0 && phy_node_body(world, root).id == 0) {
        root = phy_node_parent(world, root);
    }
    return root.id != 0 ? phy_node_body(world, root) : (phy_body){0};
}

bool phyi_skeleton_check_world(const phy_world *world) {
    if (world && phy_world_definition(world).dimension == PHY_2D) {
        phyi_fail(PHY_ERROR_UNSUPPORTED, "it swings on ball joints, which would leave the plane of a 2D world");
        return false;
    }
    return world || PHYI_REFUSE("the world is NULL");
}

bool phyi_skeleton_check_list(const char *field, const void *items, size_t count, size_t limit) {
    if (count > limit) {
        phyi_fail(PHY_ERROR_LIMIT, "it has %zu %s; the limit is %zu", count, field, limit);
        return false;
    }
    return items || count == 0 || PHYI_REFUSE("%s is NULL, but its count is %zu", field, count);
}

bool phyi_skeleton_check_node(const phy_world *world, phy_node node) {
    if (!phy_node_is_valid(world, node)) {
        phyi_fail(PHY_ERROR_STALE_HANDLE, "its node is none, was destroyed, or was never issued by this world");
        return false;
    }
    const phy_vec3 scale = phy_node_world_scale(world, node);
    return (phy_node_body(world, node).id == 0 ||
            PHYI_REFUSE("its node is a body's; use a plain node, which may be beneath that")) &&
           (fabsf(scale.y - scale.x) + fabsf(scale.z - scale.x) <= UNEVEN_SCALE * scale.x ||
            PHYI_REFUSE("its world scale is (%g, %g, %g); it must be even", (double)scale.x, (double)scale.y,
                        (double)scale.z));
}

bool phyi_skeleton_check_bone(const phy_world *world, phyi_node_list bones, uint32_t index) {
    const phy_node node = node_at(bones, index);
    return phyi_skeleton_check_node(world, node) &&
           (phyi_node_list_find(bones, index, node) == index || PHYI_REFUSE("its node is listed twice")) &&
           (index == 0 || phyi_skeleton_parent(world, bones, index) < index ||
            PHYI_REFUSE("its node's parent must be an earlier bone"));
}

bool phyi_skeleton_check_shape(phy_shape shape, phy_pose *shape_pose) {
    const bool concave =
        shape.type == PHY_MESH && shape.mesh && phy_mesh_definition(shape.mesh).type >= PHY_MESH_TRIANGLES;
    return phyi_check_pose("shape_pose", shape_pose) &&
           ((shape.type != PHY_PLANE && !concave) || PHYI_REFUSE("its shape must be a bounded solid"));
}

bool phyi_skeleton_check_pose_list(const phy_pose *poses, size_t count, uint32_t bone_count) {
    return (poses || PHYI_REFUSE("the list of poses is NULL")) &&
           (count == bone_count ||
            PHYI_REFUSE("the list has %zu poses; it must have one for each of the %" PRIu32 " bones", count,
                        bone_count));
}

bool phyi_skeleton_prefix(const phy_world *world, const char *kind, uint32_t index, phy_node node) {
    const phy_error reason = phy_last_error();
    const char *name = phy_node_is_valid(world, node) ? phy_node_name(world, node) : "";
    phyi_fail(reason.status, "%s %" PRIu32 "%s%.120s%s: %s", kind, index, *name ? " \"" : "", name, *name ? "\"" : "",
              reason.message);
    return false;
}

/* As the world's own accumulator does: less than a step is left over, and a surplus of steps is dropped. */
void phyi_lead_add(const phy_world *world, float *lead, double elapsed) {
    const phy_world_def settings = phy_world_definition(world);
    const double sum = fmin((double)*lead, settings.fixed_dt) + elapsed;
    *lead = (float)fmin(sum, settings.fixed_dt * settings.max_steps_per_update);
}

float phyi_lead_spend(float *lead, float dt) {
    const float share = *lead > (1 + LEAD_ROUNDING) * dt ? dt / *lead : 1;
    *lead = share < 1 ? *lead - dt : 0;
    return share;
}

phy_status phyi_body_place(phy_world *world, phy_body body, phy_pose pose, phy_vec3 linear, phy_vec3 angular) {
    if (body.id == 0) {
        return PHY_OK;
    }
    phy_status status = phy_body_teleport(world, body, pose);
    status = status == PHY_OK ? phy_body_set_linear_velocity(world, body, linear) : status;
    return status == PHY_OK ? phy_body_set_angular_velocity(world, body, angular) : status;
}
