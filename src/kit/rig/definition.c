#include "kit/rig/definition.h"

#include "base/check.h"

#include <inttypes.h>

#define CLOTH_BIT (1u << 30)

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

static bool is_cloth(const phy_bone *bone) {
    return bone->mode == PHY_BONE_SIMULATE || bone->mode == PHY_BONE_PINNED;
}

static bool is_beneath_cloth(const phy_world *world, const phy_bone *bones, uint32_t index) {
    do {
        index = phyi_skeleton_parent(world, PHYI_NODE_LIST(bones), index);
    } while (index > 0 && bones[index].mode == PHY_BONE_ANIMATED);
    return is_cloth(&bones[index]);
}

static bool check_parent(const phy_world *world, const phy_bone *bones, uint32_t index) {
    const phy_bone_mode mode = bones[index].mode;
    if (index == 0) {
        return !is_cloth(bones) || PHYI_REFUSE("the root cannot be cloth; put a bone above it");
    }
    const uint32_t parent = phyi_skeleton_parent(world, PHYI_NODE_LIST(bones), index);
    return (mode != PHY_BONE_SIMULATE || bones[parent].mode != PHY_BONE_ANIMATED ||
            PHYI_REFUSE("it is simulated, but its parent has no body to hang from; use PHY_BONE_PINNED")) &&
           (mode == PHY_BONE_ANIMATED || mode == PHY_BONE_SIMULATE || !is_beneath_cloth(world, bones, index) ||
            PHYI_REFUSE("it follows the animation, but is beneath cloth; use PHY_BONE_SIMULATE"));
}

static bool check_cloth(const phy_bone *bone) {
    return phyi_check_positive("mass", bone->mass) && phyi_check_range("hertz", bone->hertz, 0, 1000) &&
           phyi_check_range("damping_ratio", bone->damping_ratio, 0, 1000) &&
           phyi_check_range("cone, in radians,", bone->cone, 0.01f, 3);
}

static bool check_bone(const phy_world *world, const phy_bone *bones, uint32_t index) {
    const phy_bone *bone = &bones[index];
    phy_pose pose = bone->shape_pose;
    return (phyi_skeleton_check_bone(world, PHYI_NODE_LIST(bones), index) &&
            phyi_check_enum("mode", (int)bone->mode, PHY_BONE_PINNED) && check_parent(world, bones, index) &&
            (bone->mode == PHY_BONE_ANIMATED || phyi_skeleton_check_shape(bone->shape, &pose)) &&
            (!is_cloth(bone) || check_cloth(bone))) ||
           phyi_skeleton_prefix(world, "bone", index, bone->node);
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

bool phyi_rig_check_def(const phy_world *world, phy_rig_def *def) {
    bool good = phyi_skeleton_check_world(world) &&
                (def->bone_count > 0 || PHYI_REFUSE("bone_count is 0; it needs at least a root")) &&
                phyi_skeleton_check_list("bones", def->bones, def->bone_count, PHY_MAX_RIG_BONES) &&
                phyi_skeleton_check_list("links", def->links, def->link_count, PHY_MAX_RIG_LINKS) &&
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
