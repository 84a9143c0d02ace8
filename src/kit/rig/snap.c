#include "kit/rig/snap.h"

#include "kit/rig/animation.h"

static phy_status place_at_rest(phy_world *world, const phyi_rig *rig, phy_body body, phy_pose model) {
    return phyi_body_place(world, body, phyi_pose_chain(rig->header->frame.pose, model), phy_vec3_zero(),
                           phy_vec3_zero());
}

phy_status phyi_rig_snap(phy_world *world, const phyi_rig *rig, const phyi_rig *settled) {
    phyi_rig_header *header = rig->header;
    phyi_rig_read_targets(world, rig);
    header->frame = (phyi_rig_frame){.pose = phyi_rig_root_pose(world, rig, rig->bones[0].target)};
    header->lead = 0;
    header->step_count = phy_world_step_count(world);
    phy_status status = PHY_OK;
    for (uint32_t i = 0; status == PHY_OK && i < header->bone_count; i++) {
        phyi_rig_bone *bone = &rig->bones[i];
        bone->anchor_model =
            i > 0 ? phyi_pose_chain(rig->bones[bone->parent].model, bone->target) : phy_pose_identity();
        bone->model = bone->anchor_model;
        bone->anchor_velocity = phy_vec3_zero();
        if (settled && phyi_bone_is_cloth(bone)) {
            bone->model.rotation = settled->bones[i].model.rotation;
        }
        status = phyi_bone_animate(world, bone, bone->target);
        status = status == PHY_OK ? place_at_rest(world, rig, bone->body, bone->model) : status;
        status = status == PHY_OK ? place_at_rest(world, rig, bone->anchor, bone->anchor_model) : status;
    }
    status = status == PHY_OK ? phyi_rig_write_bones(world, rig) : status;
    for (uint32_t i = 0; status == PHY_OK && i < header->bone_count; i++) {
        rig->bones[i].old_turn = rig->bones[i].turn;
    }
    return status;
}
