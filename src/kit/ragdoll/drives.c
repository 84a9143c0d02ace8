#include "kit/ragdoll/drives.h"

#include <physics/backend/coordinates.h>

/* rad: the error at which a servo reaches its limit. A limb's weight takes a third of that or less. */
static const float SATURATION = 0.0175f;

/* The tether's most force, in weights of the ragdoll. */
static const float TETHER_WEIGHTS = 3;

/* A servo's damping over its stiffness is the time in which an error falls by 1/e. It is this share of sqrt(size / g),
 * the time scale of its limbs' swing: 0.1 s for a person. Much less, and the limited torque could not brake in time. */
static const float RECOVERY_SHARE = 0.5f;

/* Of a joint's max_torque: about 1 N m at a person's knee. Without friction, a limp arm would swing for ever. */
static const float FRICTION_SHARE = 0.004f;

static const float EARTH_GRAVITY = 9.81f;

float phyi_ragdoll_gravity(const phy_world *world) {
    return fmaxf(phy_vec3_length(phy_world_gravity(world)), EARTH_GRAVITY);
}

float phyi_ragdoll_blend(const phyi_ragdoll_header *header) {
    const float t = header->blend_left > 0 ? 1 - header->blend_left / header->blend_seconds : 1;
    return t * t * (3 - 2 * t);
}

static float recovery_time(const phyi_ragdoll_header *header) {
    return RECOVERY_SHARE * sqrtf(header->size / header->gravity);
}

static phy_status set_servos(phy_world *world, phy_joint joint, phy_dof first, phy_dof last, float limit,
                             float saturation, float recovery) {
    phy_drive_def servo = phy_drive_def_default();
    servo.max_force = fminf(limit, PHYI_LARGEST);
    servo.stiffness = fminf(limit / saturation, PHYI_LARGEST);
    servo.damping = fminf(servo.stiffness * recovery, PHYI_LARGEST);
    phy_status status = PHY_OK;
    for (phy_dof dof = first; status == PHY_OK && dof <= last; dof++) {
        status = phy_joint_set_drive(world, joint, dof, limit > 0 ? &servo : NULL);
    }
    return status;
}

static bool has_drives(const phy_world *world, const phyi_ragdoll_bone *bone) {
    return bone->joint_type != PHY_FIXED && phy_joint_is_valid(world, bone->joint);
}

/* A joint has a servo or, if that would be the weaker, friction. Both on one axis would only fight. */
static phy_status set_muscle(phy_world *world, const phyi_ragdoll_bone *bone, float strength, float recovery) {
    const bool hinge = bone->joint_type == PHY_REVOLUTE, slack = strength < FRICTION_SHARE;
    const phy_dof first = hinge ? PHY_DOF_MAIN : PHY_DOF_RX, last = hinge ? PHY_DOF_MAIN : PHY_DOF_RZ;
    phy_status status =
        set_servos(world, bone->joint, first, last, slack ? 0 : strength * bone->max_torque, SATURATION, recovery);
    for (phy_dof dof = first; status == PHY_OK && dof <= last; dof++) {
        status = phy_joint_set_friction(world, bone->joint, dof, slack ? FRICTION_SHARE * bone->max_torque : 0);
    }
    return status;
}

phy_status phyi_ragdoll_set_gains(phy_world *world, const phyi_ragdoll *ragdoll) {
    const phyi_ragdoll_header *header = ragdoll->header;
    const float left = header->flags & PHYI_RAGDOLL_FADING ? 1 - phyi_ragdoll_blend(header) : 0;
    const float power = header->mode == PHY_RAGDOLL_POWERED ? 1 : left * left; /* it sags from a third down */
    const float recovery = recovery_time(header), support = power * header->support;
    phy_status status = PHY_OK;
    for (uint32_t i = 0; status == PHY_OK && i < header->bone_count; i++) {
        const phyi_ragdoll_bone *bone = &ragdoll->bones[i];
        status = has_drives(world, bone) ? set_muscle(world, bone, power * bone->strength, recovery) : PHY_OK;
    }
    if (status != PHY_OK || !phy_joint_is_valid(world, header->tether)) {
        return status;
    }
    const float force = support * TETHER_WEIGHTS * header->mass * header->gravity;
    status = set_servos(world, header->tether, PHY_DOF_X, PHY_DOF_Z, force, SATURATION * header->size, recovery);
    status = status == PHY_OK
                 ? set_servos(world, header->tether, PHY_DOF_RX, PHY_DOF_RZ, force * header->size, SATURATION, recovery)
                 : status;
    return status == PHY_OK ? phy_joint_set_enabled(world, header->tether, support > 0) : status;
}

phy_vec3 phyi_ragdoll_angles_at(const phyi_ragdoll_bone *bone, phy_quat relative) {
    return phy_twist_swing(
        phy_quat_multiply(phy_quat_inverse(bone->frame_a), phy_quat_multiply(relative, bone->frame_b)));
}

phy_status phyi_ragdoll_aim_joint(phy_world *world, const phyi_ragdoll_bone *bone, phy_vec3 before, float dt) {
    const float angles[3] = {bone->angles.x, bone->angles.y, bone->angles.z}, last[3] = {before.x, before.y, before.z};
    const bool hinge = bone->joint_type == PHY_REVOLUTE;
    const int count = has_drives(world, bone) ? (hinge ? 1 : 3) : 0;
    phy_status status = PHY_OK;
    for (int i = 0; status == PHY_OK && i < count; i++) {
        const phy_drive_target target = {angles[i], phy_angle_wrap(angles[i] - last[i]) / dt, 0};
        status = phy_joint_set_target(world, bone->joint, hinge ? PHY_DOF_MAIN : (phy_dof)(PHY_DOF_RX + i), target);
    }
    return status;
}

/* An error e is closed at the speed e / T, and a spare acceleration a stops that within e if e < 2 a T^2. */
phy_status phyi_ragdoll_aim_tether(phy_world *world, const phyi_ragdoll *ragdoll) {
    const phyi_ragdoll_header *header = ragdoll->header;
    if (!phy_joint_is_valid(world, header->tether)) {
        return PHY_OK;
    }
    const float recovery = recovery_time(header);
    const float spare = fmaxf(header->support * TETHER_WEIGHTS - 1, 1) * header->gravity;
    const phy_vec3 offset = phy_pose_untransform(phy_body_pose(world, header->anchor),
                                                 phy_body_pose(world, ragdoll->bones[header->root_part].body).position);
    const phy_vec3 aim = phy_vec3_sub(offset, phyi_clamp_length(offset, 2 * spare * recovery * recovery));
    const float places[3] = {aim.x, aim.y, aim.z};
    phy_status status = PHY_OK;
    for (int i = 0; status == PHY_OK && i < 3; i++) {
        status = phy_joint_set_target(world, header->tether, (phy_dof)(PHY_DOF_X + i),
                                      (phy_drive_target){.position = places[i]});
    }
    return status;
}
