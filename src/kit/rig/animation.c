#include "kit/rig/animation.h"

#include "base/check.h"

/* The local pose of a piece of cloth's node. */
static phy_pose cloth_pose(const phyi_rig_bone *bone, phy_quat turn) {
    return phy_pose_make(phy_vec3_scale(bone->target.position, 1 / bone->scale), turn);
}

void phyi_rig_read_targets(const phy_world *world, const phyi_rig *rig) {
    for (uint32_t i = 0; i < rig->header->bone_count; i++) {
        phyi_rig_bone *bone = &rig->bones[i];
        if (!phyi_bone_is_cloth(bone)) {
            bone->target = phyi_pose_scaled(phy_node_local_pose(world, bone->node), bone->scale);
        }
    }
}

phy_pose phyi_rig_root_pose(const phy_world *world, const phyi_rig *rig, phy_pose local) {
    return phyi_skeleton_root_pose(world, rig->bones[0].node, local, phy_node_world_pose);
}

/* A pinned bone's anchor turns with the animation, so its spring's target stays at zero. */
phy_status phyi_bone_animate(phy_world *world, phyi_rig_bone *bone, phy_pose animated) {
    const bool turned = !phyi_same_rotation(animated.rotation, bone->animated.rotation);
    bone->animated = animated;
    if (bone->mode != PHY_BONE_SIMULATE || !turned || !phy_joint_is_valid(world, bone->joint)) {
        return PHY_OK;
    }
    const phy_quat axes = phyi_bone_joint_axes(bone);
    const phy_quat from = phy_quat_multiply(bone->rest.rotation, axes), to = phy_quat_multiply(animated.rotation, axes);
    return phy_joint_set_target_rotation(world, bone->joint, phy_quat_multiply(phy_quat_inverse(from), to));
}

phy_status phyi_rig_write_bones(phy_world *world, const phyi_rig *rig) {
    phy_status status = PHY_OK;
    for (uint32_t i = 1; status == PHY_OK && i < rig->header->bone_count; i++) {
        phyi_rig_bone *bone = &rig->bones[i];
        if (phyi_bone_is_cloth(bone)) {
            bone->old_turn = bone->turn;
            bone->turn = phy_quat_normalize(phy_pose_relative(rig->bones[bone->parent].model, bone->model).rotation);
            status = phy_node_set_local_pose(world, bone->node, cloth_pose(bone, bone->turn));
        }
    }
    return status;
}

static bool check_poses(const phy_world *world, const phyi_rig *rig, const phy_pose *poses, size_t count) {
    bool good = phyi_skeleton_check_pose_list(poses, count, rig->header->bone_count);
    for (uint32_t i = 0; good && i < count; i++) {
        phy_pose pose = poses[i];
        good = phyi_check_pose("its pose", &pose) || phyi_skeleton_prefix(world, "bone", i, rig->bones[i].node);
    }
    return good;
}

static phy_status set_pose(phy_world *world, phyi_rig_bone *bone, phy_pose pose) {
    phyi_check_pose("its pose", &pose); /* to normalise it */
    if (bone->mode == PHY_BONE_SIMULATE) {
        bone->target.rotation = pose.rotation;
    } else if (bone->mode == PHY_BONE_PINNED) {
        bone->target = phyi_pose_scaled(pose, bone->scale);
    } else if (!phyi_same_pose(pose, phy_node_local_pose(world, bone->node))) {
        return phy_node_set_local_pose(world, bone->node, pose);
    }
    return PHY_OK;
}

phy_status phy_rig_set_poses(phy_world *world, phy_rig handle, const phy_pose *poses, size_t count, double elapsed) {
    phyi_rig rig;
    phy_status status = phyi_rig_open_to_edit(world, handle, &rig);
    if (status != PHY_OK) {
        return status;
    }
    if (!check_poses(world, &rig, poses, count) || !phyi_check_elapsed(elapsed)) {
        return phyi_rig_report(world, &rig);
    }
    for (size_t i = 0; i < count; i++) {
        status = set_pose(world, &rig.bones[i], poses[i]);
        if (status != PHY_OK) {
            return status;
        }
    }
    phyi_lead_add(world, &rig.header->lead, elapsed);
    return PHY_OK;
}

phy_status phy_rig_read_poses(const phy_world *world, phy_rig handle, phy_pose *poses, size_t count) {
    phyi_rig rig;
    const phy_status status = phyi_rig_open(world, handle, &rig);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_skeleton_check_pose_list(poses, count, rig.header->bone_count)) {
        return phyi_rig_report(world, &rig);
    }
    const float blend = phy_world_blend_factor(world);
    for (size_t i = 0; i < count; i++) {
        const phyi_rig_bone *bone = &rig.bones[i];
        poses[i] = phyi_bone_is_cloth(bone)
                       ? cloth_pose(bone, blend < 1 ? phy_quat_slerp(bone->old_turn, bone->turn, blend) : bone->turn)
                       : phy_node_local_pose(world, bone->node);
    }
    return PHY_OK;
}
