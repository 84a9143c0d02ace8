#include "core/joints/validate.h"

#include "base/check.h"
#include "core/joints/axes.h"

#include <physics/backend/coordinates.h>

/* rad. Pi, with room for a limit that was rounded up, such as 3.15. */
#define HALF_TURN 3.15f

/* How far, in metres and radians, a joint may stray from a 2D world's plane. */
#define PLANE_TOLERANCE 1e-3f

static bool check_spring(phy_spring spring) {
    return phyi_check_not_negative("the spring's stiffness", spring.stiffness) &&
           phyi_check_not_negative("the spring's damping", spring.damping);
}

static bool is_within_half_turn(float limit) {
    return isinf(limit) || fabsf(limit) <= HALF_TURN;
}

static bool check_limits(const phy_scene_joint *joint, phy_dof axis) {
    const phy_range limits = joint->axes[axis].limits;
    const double lower = limits.lower, upper = limits.upper;
    if ((limits.lower != -INFINITY && !phyi_check_number("the lower limit", limits.lower)) ||
        (limits.upper != INFINITY && !phyi_check_number("the upper limit", limits.upper))) {
        return false;
    }
    if (lower > upper) {
        return PHYI_REFUSE("the lower limit %g is above the upper limit %g", lower, upper);
    }
    if (axis == PHY_DOF_MAIN && !phyi_joint_type_couples(joint->type) && upper < 0) {
        return PHYI_REFUSE("the upper limit is %g; a length cannot be negative", upper);
    }
    return axis < PHY_DOF_RX || joint->type == PHY_REVOLUTE ||
           (is_within_half_turn(limits.lower) && is_within_half_turn(limits.upper)) ||
           PHYI_REFUSE("the limits are %g and %g rad; only a revolute joint counts past half a turn, so use one, or "
                       "infinite limits",
                       lower, upper);
}

static bool check_drive(const phy_scene_axis *axis) {
    return phyi_check_enum("the drive's model", (int)axis->model, PHY_DRIVE_ACCELERATION) &&
           phyi_check_not_negative("the drive's stiffness", axis->stiffness) &&
           phyi_check_not_negative("the drive's damping", axis->damping) &&
           phyi_check_limit("max_force", axis->max_force) &&
           (axis->max_velocity == INFINITY ||
            (phyi_check_positive("max_velocity", axis->max_velocity) &&
             (axis->max_force < INFINITY ||
              PHYI_REFUSE("max_velocity is %g, which needs a finite max_force", (double)axis->max_velocity))));
}

bool phyi_check_drive_target(phy_drive_target target) {
    return phyi_check_number("the target position", target.position) &&
           phyi_check_number("the target velocity", target.velocity) &&
           phyi_check_number("the target effort", target.effort);
}

static bool check_axis(const phy_scene_joint *joint, phy_dof index) {
    const phy_scene_axis *axis = &joint->axes[index];
    return check_limits(joint, index) && check_spring(axis->limit_spring) &&
           phyi_check_not_negative("friction", axis->friction) && check_drive(axis) &&
           phyi_check_drive_target(axis->target);
}

static bool check_cone(const phy_scene_joint *joint) {
    return phyi_check_limit("swing_limit", joint->swing_limit) && check_spring(joint->swing_spring) &&
           (joint->type == PHY_SPHERICAL || joint->type == PHY_GENERIC ||
            (joint->swing_limit == INFINITY && !phy_spring_is_set(joint->swing_spring)) ||
            PHYI_REFUSE("a %s joint has no swing to limit; use a spherical or generic one",
                        phy_joint_type_name(joint->type)));
}

bool phyi_joint_check_term_count(const phy_scene_joint *joint) {
    if (joint->type != PHY_TENDON) {
        return joint->term_count == 0 || PHYI_REFUSE("term_count is %u; only a tendon has terms", joint->term_count);
    }
    return (joint->term_count >= 1 && joint->term_count <= PHY_MAX_TENDON_TERMS) ||
           PHYI_REFUSE("term_count is %u; a tendon has from 1 to %d terms", joint->term_count, PHY_MAX_TENDON_TERMS);
}

static bool check_terms(const phy_scene_joint *joint) {
    for (uint32_t i = 0; i < joint->term_count; i++) {
        if (!phyi_check_number("a term's coefficient", joint->terms[i].coefficient)) {
            return false;
        }
        if (joint->terms[i].coefficient == 0) {
            return PHYI_REFUSE("terms[%u].coefficient is 0; leave that term out", i);
        }
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            if (joint->terms[earlier].joint == joint->terms[i].joint) {
                return PHYI_REFUSE("terms %u and %u have the same joint; add their coefficients", earlier, i);
            }
        }
    }
    return true;
}

static bool check_armature(const phy_scene_joint *joint) {
    return phyi_check_not_negative("armature", joint->armature) &&
           (joint->armature == 0 || phyi_joint_type_is_axial(joint->type) || joint->type == PHY_TENDON ||
            PHYI_REFUSE("a %s joint takes no armature; only revolute joints, prismatic joints and tendons do",
                        phy_joint_type_name(joint->type)));
}

static bool check_ends(const phy_scene_joint *joint) {
    if (joint->type == PHY_TENDON) {
        return check_terms(joint);
    }
    if (joint->type == PHY_GEAR) {
        return phyi_check_number("ratio", joint->ratio) &&
               (joint->ratio != 0 || PHYI_REFUSE("ratio is 0; a gear's must not be")) &&
               (joint->joint_a != joint->joint_b ||
                PHYI_REFUSE("joint_a and joint_b are the same; a gear needs two joints"));
    }
    return (joint->body_a != joint->body_b ||
            PHYI_REFUSE("body_a and body_b are the same; a joint cannot join a body to itself")) &&
           phyi_check_positive("ratio", joint->ratio);
}

bool phyi_joint_check(const phy_scene_joint *joint) {
    bool good = phyi_joint_check_term_count(joint) && check_ends(joint) && check_armature(joint);
    for (phy_dof axis = PHY_DOF_MAIN; axis < PHY_DOF_COUNT && good; axis++) {
        good = check_axis(joint, axis);
    }
    return good && check_cone(joint) && phyi_check_vector("wheel_a", joint->wheel_a) &&
           phyi_check_vector("wheel_b", joint->wheel_b) &&
           ((phyi_is_pose(joint->frame_a) && phyi_is_pose(joint->frame_b)) ||
            PHYI_REFUSE("a scaled frame is past 1e12 in size")) &&
           phyi_check_limit("break_force", joint->break_force) && phyi_check_limit("break_torque", joint->break_torque);
}

static bool check_level(float z_a, float z_b) {
    return fabsf(z_a - z_b) <= PLANE_TOLERANCE ||
           PHYI_REFUSE("it would pull from z = %g to z = %g, out of the plane of a 2D world", (double)z_a, (double)z_b);
}

/* An axis that is not locked at 0 must slide across Z, or turn about it. */
static bool check_axes_in_plane(const phy_scene_joint *joint, phy_quat frame) {
    const phy_vec3 z = phy_quat_unrotate(frame, (phy_vec3){0, 0, 1});
    const float along[3] = {z.x, z.y, z.z};
    for (int i = 0; i < 3; i++) {
        if (!phy_axis_is_locked_at_zero(&joint->axes[PHY_DOF_X + i]) && fabsf(along[i]) > PLANE_TOLERANCE) {
            return PHYI_REFUSE("it would slide out of the plane of a 2D world; its axes of travel must be across Z");
        }
        if (!phy_axis_is_locked_at_zero(&joint->axes[PHY_DOF_RX + i]) &&
            hypotf(along[(i + 1) % 3], along[(i + 2) % 3]) > PLANE_TOLERANCE) {
            return PHYI_REFUSE("it would turn out of the plane of a 2D world; use a revolute joint about Z");
        }
    }
    return true;
}

bool phyi_joint_check_plane(const phyi_store *store, const phy_scene_joint *joint) {
    if (store->dimension != PHY_2D || phyi_joint_type_couples(joint->type)) {
        return true;
    }
    const phyi_view view = phyi_store_view(store);
    const phy_pose a = phy_pose_multiply(phy_scene_body_state(&view.scene, joint->body_a).pose, joint->frame_a);
    const phy_pose b = phy_pose_multiply(phy_scene_body_state(&view.scene, joint->body_b).pose, joint->frame_b);
    if (joint->type == PHY_PULLEY) {
        return check_level(a.position.z, joint->wheel_a.z) && check_level(b.position.z, joint->wheel_b.z);
    }
    return check_level(a.position.z, b.position.z) &&
           (joint->type == PHY_DISTANCE ||
            (check_axes_in_plane(joint, a.rotation) && check_axes_in_plane(joint, b.rotation)));
}
