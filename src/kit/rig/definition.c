#include "kit/rig/definition.h"

#include "base/check.h"

#include <inttypes.h>

#define CLOTH_BIT (1u << 30)

/* The share by which a scale's axes may differ: what exporters leave in a scale of 1. */
static const float UNEVEN_SCALE = 1e-3f;

phy_bone phy_bone_default(phy_node node, phy_bone_mode mode, phy_shape shape) {
    return (phy_bone){node,     mode, shape, phy_pose_identity(), .mass = 0.05f, .hertz = 2, .damping_ratio = 0.7f,
                      .cone = 1};
}

void phy_rig_def_init(phy_rig_def *def, size_t size, const phy_bone *bones, size_t bone_count) {
    const phy_rig_def full = {.bones = bones,
                              .bone_count = bone_count,
                              .settings = {.motion_share = 0.5f,
                                           .max_jolt = 2,
                                           .drag = 2,
                                           .max_linear_speed = 20,
                                           .max_angular_speed = 60,
                                           .teleport_distance = 1,
                                           .teleport_angle = 1.5f,
                                           .gravity = {0, -9.81f, 0},
                                           .floor = phy_pose_identity()},
                              .limb_filter = {1, UINT32_MAX},
                              .cloth_filter = {CLOTH_BIT, ~CLOTH_BIT}};
    phyi_write_def(def, size, &full, sizeof full);
}

static uint32_t find_bone(const phy_bone *bones, uint32_t before, phy_node node) {
    for (uint32_t i = before; i-- > 0;) {
        if (bones[i].node.id == node.id) {
            return i;
        }
    }
    return before;
}

uint32_t phyi_rig_find_parent(const phy_world *world, const phy_bone *bones, uint32_t index) {
    return find_bone(bones, index, phy_node_parent(world, bones[index].node));
}

static bool is_cloth(const phy_bone *bone) {
    return bone->mode == PHY_BONE_SIMULATE || bone->mode == PHY_BONE_PINNED;
}

static bool is_beneath_cloth(const phy_world *world, const phy_bone *bones, uint32_t index) {
    do {
        index = phyi_rig_find_parent(world, bones, index);
    } while (index > 0 && bones[index].mode == PHY_BONE_ANIMATED);
    return is_cloth(&bones[index]);
}

static bool check_parent(const phy_world *world, const phy_bone *bones, uint32_t index) {
    const phy_bone_mode mode = bones[index].mode;
    if (index == 0) {
        return !is_cloth(bones) || PHYI_REFUSE("the root cannot be cloth; put a bone above it");
    }
    const uint32_t parent = phyi_rig_find_parent(world, bones, index);
    return (find_bone(bones, index, bones[index].node) == index || PHYI_REFUSE("its node is listed twice")) &&
           (parent < index || PHYI_REFUSE("its node's parent must be an earlier bone")) &&
           (mode != PHY_BONE_SIMULATE || bones[parent].mode != PHY_BONE_ANIMATED ||
            PHYI_REFUSE("it is simulated, but its parent has no body to hang from; use PHY_BONE_PINNED")) &&
           (mode == PHY_BONE_ANIMATED || mode == PHY_BONE_SIMULATE || !is_beneath_cloth(world, bones, index) ||
            PHYI_REFUSE("it follows the animation, but is beneath cloth; use PHY_BONE_SIMULATE"));
}

static bool check_node(const phy_world *world, phy_node node) {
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

static bool check_shape(const phy_bone *bone) {
    phy_pose pose = bone->shape_pose;
    const phy_shape *shape = &bone->shape;
    const bool concave =
        shape->type == PHY_MESH && shape->mesh && phy_mesh_definition(shape->mesh).type >= PHY_MESH_TRIANGLES;
    return phyi_check_pose("shape_pose", &pose) &&
           ((shape->type != PHY_PLANE && !concave) || PHYI_REFUSE("its shape must be a bounded solid"));
}

static bool check_cloth(const phy_bone *bone) {
    return phyi_check_positive("mass", bone->mass) && phyi_check_range("hertz", bone->hertz, 0, 1000) &&
           phyi_check_range("damping_ratio", bone->damping_ratio, 0, 1000) &&
           phyi_check_range("cone, in radians,", bone->cone, 0.01f, 3);
}

static bool check_bone(const phy_world *world, const phy_bone *bones, uint32_t index) {
    const phy_bone *bone = &bones[index];
    return (check_node(world, bone->node) && phyi_check_enum("mode", (int)bone->mode, PHY_BONE_PINNED) &&
            check_parent(world, bones, index) && (bone->mode == PHY_BONE_ANIMATED || check_shape(bone)) &&
            (!is_cloth(bone) || check_cloth(bone))) ||
           phyi_rig_prefix_bone(world, index, bone->node);
}

static bool check_link(const phy_rig_def *def, size_t index) {
    const phy_cross_link *link = &def->links[index];
    const bool joins_cloth = link->bone_a < def->bone_count && link->bone_b < def->bone_count &&
                             link->bone_a != link->bone_b && is_cloth(&def->bones[link->bone_a]) &&
                             is_cloth(&def->bones[link->bone_b]);
    return (joins_cloth ||
            PHYI_REFUSE("cross-link %zu joins bones %" PRIu32 " and %" PRIu32 "; it must join two pieces of cloth",
                        index, link->bone_a, link->bone_b)) &&
           (phyi_check_not_negative("slack", link->slack) ||
            PHYI_REFUSE("cross-link %zu: %s", index, phy_last_error().message));
}

static bool check_list(const char *field, const void *items, size_t count, size_t limit) {
    if (count > limit) {
        phyi_fail(PHY_ERROR_LIMIT, "it has %zu %s; the limit is %zu", count, field, limit);
        return false;
    }
    return items || count == 0 || PHYI_REFUSE("%s is NULL, but its count is %zu", field, count);
}

bool phyi_rig_check_def(const phy_world *world, phy_rig_def *def) {
    if (world && phy_world_definition(world).dimension == PHY_2D) {
        phyi_fail(PHY_ERROR_UNSUPPORTED, "its cloth swings on ball joints, which would leave the plane of a 2D world");
        return false;
    }
    bool good = (world || PHYI_REFUSE("the world is NULL")) &&
                (def->bone_count > 0 || PHYI_REFUSE("bone_count is 0; it needs at least a root")) &&
                check_list("bones", def->bones, def->bone_count, PHY_MAX_RIG_BONES) &&
                check_list("links", def->links, def->link_count, PHY_MAX_RIG_LINKS) &&
                phyi_rig_check_settings(&def->settings) && phyi_check_not_negative("limb_padding", def->limb_padding) &&
                phyi_check_not_negative("cloth_inset", def->cloth_inset);
    for (uint32_t i = 0; good && i < def->bone_count; i++) {
        good = check_bone(world, def->bones, i);
    }
    for (size_t i = 0; good && i < def->link_count; i++) {
        good = check_link(def, i);
    }
    return good;
}

bool phyi_rig_prefix_bone(const phy_world *world, uint32_t index, phy_node node) {
    const phy_error reason = phy_last_error();
    const char *name = phy_node_is_valid(world, node) ? phy_node_name(world, node) : "";
    phyi_fail(reason.status, "bone %" PRIu32 "%s%.120s%s: %s", index, *name ? " \"" : "", name, *name ? "\"" : "",
              reason.message);
    return false;
}
