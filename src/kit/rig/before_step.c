/* phy_rig_before_step: moves the root's frame, gives the limbs their kinematic targets, and applies forces to the
 * cloth.
 *
 * The backend simulates in the world's frame, where cloth would feel all of the root's motion. To make it feel only
 * motion_share of that, the rig gives it the rest: a velocity change when the frame's velocity changes, and the
 * centripetal and Coriolis forces of the frame's rotation. */
#include "kit/rig/after_step.h"
#include "kit/rig/animation.h"
#include "kit/rig/snap.h"

enum {
    MAX_SLOWINGS = 6 /* iterations of scaling the limbs' motion down to the limit, which arcs make inexact */
};

/* Limbs keep to this share of the speed limits, which leaves the cloth that they carry room to swing. */
static const float LIMB_SHARE = 0.6f;

/* Limbs that are too fast aim this far under their limit, so that one slowing is usually enough. */
static const float HEADROOM = 0.98f;

static phy_status carry_body(phy_world *world, phy_body body, phy_pose from, phy_pose to) {
    if (body.id == 0) {
        return PHY_OK;
    }
    const phy_quat turn = phy_quat_multiply(to.rotation, phy_quat_inverse(from.rotation));
    return phyi_body_place(world, body, phyi_pose_chain(to, phy_pose_relative(from, phy_body_pose(world, body))),
                           phy_quat_rotate(turn, phy_body_linear_velocity(world, body)),
                           phy_quat_rotate(turn, phy_body_angular_velocity(world, body)));
}

/* Teleports the whole rig to one step short of `goal` at its present velocity, so that the cloth feels no jump. */
static phy_status teleport(phy_world *world, const phyi_rig *rig, phy_pose goal, float dt) {
    phyi_rig_frame *frame = &rig->header->frame;
    const phy_pose from = frame->pose;
    const phy_quat spin = phy_quat_from_rotation_vector(phy_vec3_scale(frame->angular_velocity, dt));
    const phy_quat turn = phy_quat_multiply(goal.rotation, phy_quat_inverse(phy_quat_multiply(spin, from.rotation)));
    frame->linear_velocity = phy_quat_rotate(turn, frame->linear_velocity);
    frame->angular_velocity = phy_quat_rotate(turn, frame->angular_velocity);
    frame->pose = phy_pose_make(phy_vec3_add_scaled(goal.position, frame->linear_velocity, -dt),
                                phy_quat_normalize(phy_quat_multiply(turn, from.rotation)));
    phy_status status = PHY_OK;
    for (uint32_t i = 0; status == PHY_OK && i < rig->header->bone_count; i++) {
        status = carry_body(world, rig->bones[i].body, from, frame->pose);
        status = status == PHY_OK ? carry_body(world, rig->bones[i].anchor, from, frame->pose) : status;
    }
    return status;
}

static bool is_teleport(const phyi_rig_header *header, phy_pose goal) {
    const phy_pose from = header->frame.pose;
    return phy_vec3_distance(from.position, goal.position) > header->settings.teleport_distance ||
           phy_vec3_length(phyi_turn_between(from.rotation, goal.rotation)) > header->settings.teleport_angle;
}

/* The ratio of a kinematic body's speed to its limit, if it moved to a model pose in this step. */
static float overspeed(const phy_rig_settings *settings, const phyi_rig_bone *bone, phy_pose to, float dt) {
    const phy_pose from = bone->anchor_model;
    const float travel =
        fmaxf(phy_vec3_distance(from.position, to.position),
              phy_vec3_distance(phy_pose_transform(from, bone->center), phy_pose_transform(to, bone->center)));
    const float turn = phy_vec3_length(phyi_turn_between(from.rotation, to.rotation));
    return fmaxf(travel / settings->max_linear_speed, turn / settings->max_angular_speed) / (LIMB_SHARE * dt);
}

static phy_pose animated_pose(const phyi_rig *rig, const phyi_rig_bone *bone, float share) {
    return phyi_pose_chain(rig->bones[bone->parent].model, phyi_pose_toward(bone->animated, bone->target, share));
}

/* Poses the bones that are not cloth a share of the way to their targets, and returns the worst overspeed. */
static float pose_limbs(const phyi_rig *rig, float share, float dt) {
    float worst = 0;
    for (uint32_t i = 1; i < rig->header->bone_count; i++) {
        phyi_rig_bone *bone = &rig->bones[i];
        if (bone->mode != PHY_BONE_SIMULATE) {
            const phy_pose pose = animated_pose(rig, bone, share);
            bone->model = phyi_bone_is_cloth(bone) ? bone->model : pose;
            worst =
                phyi_bone_kinematic(bone).id ? fmaxf(worst, overspeed(&rig->header->settings, bone, pose, dt)) : worst;
        }
    }
    return worst;
}

/* A strand feels at most max_jolt of a change in its anchor's velocity. The excess is added to its own velocity. */
static void move_anchor(const phyi_rig *rig, phyi_rig_bone *bone, float share, float dt) {
    const phyi_rig_bone *parent = &rig->bones[bone->parent];
    if (!phyi_bone_is_cloth(bone)) {
        bone->anchor_model = bone->model;
    } else if (phyi_bone_is_cloth(parent)) {
        bone->jerk = parent->jerk;
    } else {
        const phy_pose pose = animated_pose(rig, bone, share);
        const phy_vec3 velocity = phy_vec3_scale(phy_vec3_sub(pose.position, bone->anchor_model.position), 1 / dt);
        const phy_vec3 change = phy_vec3_sub(velocity, bone->anchor_velocity);
        bone->jerk = phy_vec3_sub(change, phyi_clamp_length(change, rig->header->settings.max_jolt));
        bone->anchor_velocity = velocity;
        bone->anchor_model = pose;
    }
}

/* An animation that is too fast is slowed as a whole, so that the figure keeps its shape while it catches up. */
static phy_status move_limbs(phy_world *world, const phyi_rig *rig, float share, float dt) {
    float worst = pose_limbs(rig, share, dt);
    for (int i = 0; i < MAX_SLOWINGS && worst > 1; i++) {
        share *= HEADROOM / worst;
        worst = pose_limbs(rig, share, dt);
    }
    phy_status status = PHY_OK;
    for (uint32_t i = 0; status == PHY_OK && i < rig->header->bone_count; i++) {
        phyi_rig_bone *bone = &rig->bones[i];
        if (i > 0) {
            move_anchor(rig, bone, share, dt);
            status = phyi_bone_animate(world, bone, phyi_pose_toward(bone->animated, bone->target, share));
        }
        if (status == PHY_OK && phyi_bone_kinematic(bone).id != 0) {
            status = phy_body_move_to(world, phyi_bone_kinematic(bone),
                                      phyi_pose_chain(rig->header->frame.pose, bone->anchor_model));
        }
    }
    return status;
}

/* What acts on all of the cloth in one step. */
typedef struct cloth_forces {
    phyi_rig_frame motion;    /* the frame's in this step, about where it starts */
    phyi_rig_frame inherited; /* the part of the change in that motion which is added to the cloth's velocity */
    phy_quat half_turn;       /* of the frame: a steady force is right for the middle of the step */
    phy_vec3 gravity;
    float unfelt; /* share of the frame's motion */
    float drag;   /* the share of its velocity through the air that it loses in the step */
} cloth_forces;

static float cloth_reach(const phyi_rig *rig, phy_vec3 axis) {
    float reach = 0;
    for (uint32_t i = 0; i < rig->header->bone_count; i++) {
        if (phyi_bone_is_cloth(&rig->bones[i])) {
            reach = fmaxf(reach, phy_vec3_length(phy_vec3_cross(axis, rig->bones[i].model.position)));
        }
    }
    return reach;
}

static cloth_forces find_cloth_forces(const phy_world *world, const phyi_rig *rig, const phyi_rig_frame *before,
                                      float dt) {
    const phy_rig_settings *settings = &rig->header->settings;
    const phyi_rig_frame *now = &rig->header->frame;
    const phy_vec3 linear = phy_vec3_sub(now->linear_velocity, before->linear_velocity);
    const phy_vec3 angular = phy_vec3_sub(now->angular_velocity, before->angular_velocity);
    const float jolt = phy_vec3_length(linear) + cloth_reach(rig, phy_quat_unrotate(before->pose.rotation, angular));
    const float felt =
        jolt * settings->motion_share > settings->max_jolt ? settings->max_jolt / jolt : settings->motion_share;
    const phy_quat half_turn = phy_quat_from_rotation_vector(phy_vec3_scale(now->angular_velocity, dt / 2));
    const phy_vec3 local = phy_quat_rotate(phy_quat_multiply(half_turn, before->pose.rotation), settings->gravity);
    return (cloth_forces){
        .motion = {before->pose, now->linear_velocity, now->angular_velocity},
        .inherited = {before->pose, phy_vec3_scale(linear, 1 - felt), phy_vec3_scale(angular, 1 - felt)},
        .half_turn = half_turn,
        .gravity = settings->flags & PHY_RIG_LOCAL_GRAVITY ? local : phy_world_gravity(world),
        .unfelt = 1 - settings->motion_share,
        .drag = -expm1f(-settings->drag * dt)};
}

/* Drag changes the velocities at once. As a force held for the whole step it would lag, and so feed any vibration that
 * reverses within a step. */
static phy_vec3 dragged(const cloth_forces *step, phy_vec3 velocity, phy_vec3 of_frame) {
    return phy_vec3_lerp(velocity, phy_vec3_scale(of_frame, step->unfelt), step->drag);
}

static phy_status apply_cloth_forces(phy_world *world, const phyi_rig_bone *bone, const cloth_forces *step) {
    const phy_vec3 center = phy_body_center_of_mass(world, bone->body);
    const phy_vec3 inherited = phy_vec3_add(phyi_frame_velocity_at(&step->inherited, center),
                                            phy_quat_rotate(step->motion.pose.rotation, bone->jerk));
    const phy_vec3 carried = phyi_frame_velocity_at(&step->motion, center);
    const phy_vec3 velocity =
        dragged(step, phy_vec3_add(phy_body_linear_velocity(world, bone->body), inherited), carried);
    const phy_vec3 spin = phy_vec3_add(phy_body_angular_velocity(world, bone->body), step->inherited.angular_velocity);
    if (phy_body_set_linear_velocity(world, bone->body, velocity) != PHY_OK ||
        phy_body_set_angular_velocity(world, bone->body, dragged(step, spin, step->motion.angular_velocity)) !=
            PHY_OK) {
        return phy_last_error().status;
    }
    /* Centripetal and Coriolis: w x (w x r) + 2 w x (v - frame's) */
    const phy_vec3 round = phy_vec3_sub(carried, step->motion.linear_velocity);
    const phy_vec3 inward =
        phy_vec3_cross(step->motion.angular_velocity, phy_vec3_add_scaled(round, phy_vec3_sub(velocity, carried), 2));
    const phy_vec3 acceleration =
        phy_vec3_add_scaled(step->gravity, phy_quat_rotate(step->half_turn, inward), step->unfelt);
    return phy_body_apply_force(world, bone->body, phy_vec3_scale(acceleration, phy_body_mass(world, bone->body)));
}

static phy_status prepare(phy_world *world, const phyi_rig *rig, float dt) {
    phyi_rig_header *header = rig->header;
    phyi_rig_bone *root = &rig->bones[0];
    const float share = phyi_lead_spend(&header->lead, dt);
    phyi_rig_read_targets(world, rig);
    root->animated = phyi_pose_toward(root->animated, root->target, share);
    const phy_pose goal = phyi_rig_root_pose(world, rig, root->animated);
    phy_status status = is_teleport(header, goal) ? teleport(world, rig, goal, dt) : PHY_OK;
    if (status != PHY_OK) {
        return status;
    }

    const phyi_rig_frame before = header->frame;
    header->frame = (phyi_rig_frame){goal, phy_vec3_scale(phy_vec3_sub(goal.position, before.pose.position), 1 / dt),
                                     phy_vec3_scale(phyi_turn_between(before.pose.rotation, goal.rotation), 1 / dt)};
    const cloth_forces step = find_cloth_forces(world, rig, &before, dt);
    status = move_limbs(world, rig, share, dt);
    for (uint32_t i = 0; status == PHY_OK && i < header->bone_count; i++) {
        status = phyi_bone_is_cloth(&rig->bones[i]) ? apply_cloth_forces(world, &rig->bones[i], &step) : PHY_OK;
    }
    return status;
}

phy_status phy_rig_before_step(phy_world *world, phy_rig handle) {
    phyi_rig rig;
    phy_status status = phyi_rig_open_to_edit(world, handle, &rig);
    status = status == PHY_OK ? phyi_rig_sync(world, &rig) : status;
    return status == PHY_OK ? prepare(world, &rig, (float)phy_world_definition(world).fixed_dt) : status;
}
