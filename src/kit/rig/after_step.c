#include "kit/rig/after_step.h"

#include "kit/rig/animation.h"
#include "kit/rig/limbs.h"
#include "kit/rig/snap.h"

/* Of a link's length: a smaller gap at its joint is left for the solver to close. */
static const float GAP_SHARE = 0.01f;

/* m: the same for a piece with no length. */
static const float LEAST_GAP = 1e-4f;

/* rad: a piece that is no farther outside its cone is left for the solver. */
static const float CONE_SLACK = 0.02f;

/* Cloth is held to this share of its limits, so that rounding leaves it under them. */
static const float HEADROOM = 0.995f;

static phy_vec3 arm_of(const phyi_rig_bone *bone, phy_quat rotation) {
    return phy_quat_rotate(rotation, phy_vec3_scale(bone->center, 2));
}

static phy_quat rotated_toward(phy_quat rotation, phy_vec3 from, phy_vec3 to) {
    return phy_quat_normalize(
        phy_quat_multiply(phy_quat_between(phy_vec3_normalize(from), phy_vec3_normalize(to)), rotation));
}

/* Closes the joint, and points the piece at where the solver left its tip, so that a correction dies out down
 * a strand. */
static bool close_joint(const phyi_rig *rig, const phyi_rig_bone *bone, phy_pose *pose) {
    const phy_vec3 joint = bone->mode == PHY_BONE_PINNED
                               ? bone->anchor_model.position
                               : phy_pose_transform(rig->bones[bone->parent].model, bone->rest.position);
    const phy_vec3 arm = arm_of(bone, pose->rotation), gap = phy_vec3_sub(pose->position, joint);
    const float length = bone->mode == PHY_BONE_PINNED ? phy_vec3_length(arm) : phy_vec3_length(bone->rest.position);
    if (phy_vec3_length(gap) <= fmaxf(GAP_SHARE * length, LEAST_GAP)) {
        return false;
    }
    const bool near = phy_vec3_length(gap) < phy_vec3_length(arm);
    *pose = phy_pose_make(joint, near ? rotated_toward(pose->rotation, arm, phy_vec3_add(arm, gap)) : pose->rotation);
    return true;
}

/* Swings a piece back to the edge of its cone, which closing joints or moving its parent may have taken it out of. */
static bool keep_in_cone(const phyi_rig *rig, const phyi_rig_bone *bone, phy_pose *pose) {
    const phy_quat rest = bone->mode == PHY_BONE_PINNED
                              ? bone->anchor_model.rotation
                              : phy_quat_multiply(rig->bones[bone->parent].model.rotation, bone->rest.rotation);
    const phy_vec3 middle = arm_of(bone, rest), arm = arm_of(bone, pose->rotation), axis = phy_vec3_cross(arm, middle);
    const float excess = atan2f(phy_vec3_length(axis), phy_vec3_dot(arm, middle)) - bone->cone;
    if (!(excess > CONE_SLACK)) {
        return false;
    }
    pose->rotation = phy_quat_normalize(phy_quat_multiply(phy_quat_from_axis_angle(axis, excess), pose->rotation));
    return true;
}

/* The greatest share, up to 1, of `swing` that keeps start + share * swing within `reach` of zero. */
static float share_within(phy_vec3 start, phy_vec3 swing, float reach) {
    if (phy_vec3_length(phy_vec3_add(start, swing)) <= reach) {
        return 1;
    }
    const float a = phy_vec3_dot(swing, swing), b = phy_vec3_dot(start, swing);
    const float c = phy_vec3_dot(start, start) - reach * reach;
    return a > 0 ? fminf(fmaxf((sqrtf(fmaxf(b * b - a * c, 0)) - b) / a, 0), 1) : 1;
}

/* Clamps a piece's turn in this step. Its joint is a point of its parent and so already within the speed limit, which
 * means that a smaller turn always brings its tip within it too. */
static bool limit_travel(const phy_rig_settings *settings, const phyi_rig_bone *bone, float dt, phy_pose *pose) {
    const phy_pose before = bone->model;
    const phy_vec3 turn = phyi_turn_between(before.rotation, pose->rotation);
    const phy_vec3 shift = phy_vec3_sub(pose->position, before.position);
    const phy_vec3 arm = arm_of(bone, before.rotation);
    phy_vec3 allowed = phyi_clamp_length(turn, HEADROOM * settings->max_angular_speed * dt);
    for (int pass = 0; pass < 3; pass++) { /* a chord is not quite in proportion to its angle */
        const phy_vec3 swing = phy_vec3_sub(phy_quat_rotate(phy_quat_from_rotation_vector(allowed), arm), arm);
        const float share = share_within(shift, swing, HEADROOM * settings->max_linear_speed * dt);
        allowed = phy_vec3_scale(allowed, share);
        if (share == 1) {
            break;
        }
    }
    if (phyi_same_vector(allowed, turn)) {
        return false;
    }
    pose->rotation = phy_quat_normalize(phy_quat_multiply(phy_quat_from_rotation_vector(allowed), before.rotation));
    return true;
}

static phy_vec3 floor_normal(const phy_rig_settings *settings) {
    return phy_quat_rotate(settings->floor.rotation, phy_vec3_make(0, 1, 0));
}

/* Swings the tip up onto the floor; no higher than level, if the joint itself is below. A piece that comes straight
 * down falls away from the root. */
static bool lift_off_floor(const phy_rig_settings *settings, const phyi_rig_bone *bone, phy_pose *pose) {
    const phy_vec3 up = floor_normal(settings), arm = arm_of(bone, pose->rotation);
    const float height = phy_vec3_dot(up, phy_vec3_sub(pose->position, settings->floor.position)) - bone->thickness;
    const float drop = fmaxf(height, 0), length = phy_vec3_length(arm);
    if (!(settings->flags & PHY_RIG_FLOOR) || phy_vec3_dot(up, arm) >= -drop) {
        return false;
    }
    const phy_vec3 lean = phy_vec3_add_scaled(arm, phy_vec3_normalize(pose->position), GAP_SHARE * length);
    phy_vec3 outward = phy_vec3_add_scaled(lean, up, -phy_vec3_dot(lean, up));
    if (phy_vec3_length(outward) < LEAST_GAP * length) {
        outward = phy_quat_rotate(settings->floor.rotation, phy_vec3_make(1, 0, 0));
    }
    const phy_vec3 lifted = phy_vec3_add_scaled(phy_vec3_scale(up, -drop), phy_vec3_normalize(outward),
                                                sqrtf(fmaxf(length * length - drop * drop, 0)));
    pose->rotation = rotated_toward(pose->rotation, arm, lifted);
    return true;
}

static phy_status correct_cloth(phy_world *world, const phyi_rig *rig, const phyi_limbs *limbs, phyi_rig_bone *bone,
                                float dt) {
    const phy_rig_settings *settings = &rig->header->settings;
    const phyi_rig_frame *frame = &rig->header->frame;
    phy_pose pose = phy_pose_relative(frame->pose, phy_body_pose(world, bone->body));
    const phy_vec3 center = phy_body_center_of_mass(world, bone->body);
    const phy_vec3 linear =
        phy_vec3_sub(phy_body_linear_velocity(world, bone->body), phyi_frame_velocity_at(frame, center));
    const phy_vec3 angular = phy_vec3_sub(phy_body_angular_velocity(world, bone->body), frame->angular_velocity);
    phy_vec3 new_linear = linear, new_angular = angular;

    bool moved = close_joint(rig, bone, &pose);
    moved |= keep_in_cone(rig, bone, &pose);
    moved |= phyi_bone_leave_limbs(world, rig, limbs, bone, &pose);
    if (lift_off_floor(settings, bone, &pose)) {
        moved = true;
        new_linear = new_angular = phy_vec3_zero();
    }
    moved |= limit_travel(settings, bone, dt, &pose);
    bone->model = pose;
    new_linear = phyi_clamp_length(new_linear, HEADROOM * settings->max_linear_speed);
    new_angular = phyi_clamp_length(new_angular, HEADROOM * settings->max_angular_speed);
    if (!moved && phyi_same_vector(new_linear, linear) && phyi_same_vector(new_angular, angular)) {
        return PHY_OK;
    }

    const phy_pose placed = phyi_pose_chain(frame->pose, pose);
    const phy_vec3 carried = phyi_frame_velocity_at(frame, phy_pose_transform(placed, bone->center));
    return phyi_body_place(world, bone->body, placed, phy_vec3_add(new_linear, carried),
                           phy_vec3_add(new_angular, frame->angular_velocity));
}

phy_status phyi_rig_sync(phy_world *world, const phyi_rig *rig) {
    const uint64_t step_count = phy_world_step_count(world);
    if (step_count <= rig->header->step_count) {
        return step_count < rig->header->step_count ? phyi_rig_snap(world, rig, NULL) : PHY_OK;
    }
    const float dt = (float)phy_world_definition(world).fixed_dt;
    phyi_limbs limbs;
    phyi_rig_list_limbs(world, rig, dt, &limbs);
    rig->header->step_count = step_count;
    phy_status status = PHY_OK;
    for (uint32_t i = 1; status == PHY_OK && i < rig->header->bone_count; i++) {
        status = phyi_bone_is_cloth(&rig->bones[i]) ? correct_cloth(world, rig, &limbs, &rig->bones[i], dt) : PHY_OK;
    }
    return status == PHY_OK ? phyi_rig_write_bones(world, rig) : status;
}

phy_status phy_rig_after_step(phy_world *world, phy_rig handle) {
    phyi_rig rig;
    const phy_status status = phyi_rig_open_to_edit(world, handle, &rig);
    return status == PHY_OK ? phyi_rig_sync(world, &rig) : status;
}
