/* Changing the frames, limits and drives of joints. */
#include "base/check.h"
#include "core/joints/axes.h"
#include "core/joints/definition.h"
#include "core/joints/validate.h"
#include "core/scene/joint_graph.h"
#include "core/scene/report.h"

#include <physics/backend/coordinates.h>

/* An edit is made on a copy of the joint's record, which replaces the original only if it passes every check. */
static bool begin_edit(const phy_world *world, phy_joint joint, phy_scene_joint *edit) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_JOINT, joint.id);
    if (slot != PHY_NO_SLOT) {
        *edit = world->store.scene_joints.items[slot];
    }
    return slot != PHY_NO_SLOT;
}

static phy_scene_axis *begin_axis_edit(const phy_world *world, phy_joint joint, phy_dof dof, phy_scene_joint *edit) {
    phy_dof axis;
    return phyi_joint_resolve_axis(world, joint, dof, true, &axis) && begin_edit(world, joint, edit) ? &edit->axes[axis]
                                                                                                     : NULL;
}

static phy_status end_edit(phy_world *world, const phy_scene_joint *edit, uint32_t what) {
    const uint32_t slot = phyi_id_slot(edit->id);
    const bool may_free_an_axis = what == PHY_CHANGE_LIMITS && edit->type == PHY_GENERIC;
    if (!phyi_joint_check(edit) || (may_free_an_axis && !phyi_joint_check_plane(&world->store, edit)) ||
        !phyi_caps_allow_joint(phyi_binding_caps(world->binding), edit)) {
        return phyi_report_object(world, PHYI_JOINT, slot);
    }
    world->store.scene_joints.items[slot] = *edit;
    phyi_joint_mark(world, slot, what);
    return PHY_OK;
}

phy_status phy_joint_set_limits(phy_world *world, phy_joint joint, phy_dof dof, phy_range limits) {
    phy_scene_joint edit;
    phy_scene_axis *axis = begin_axis_edit(world, joint, dof, &edit);
    if (!axis) {
        return phyi_last_status();
    }
    axis->limits = limits;
    return end_edit(world, &edit, PHY_CHANGE_LIMITS);
}

phy_status phy_joint_set_limit_spring(phy_world *world, phy_joint joint, phy_dof dof, phy_spring spring) {
    phy_scene_joint edit;
    phy_scene_axis *axis = begin_axis_edit(world, joint, dof, &edit);
    if (!axis) {
        return phyi_last_status();
    }
    axis->limit_spring = spring;
    return end_edit(world, &edit, PHY_CHANGE_LIMITS);
}

phy_status phy_joint_set_friction(phy_world *world, phy_joint joint, phy_dof dof, float friction) {
    phy_scene_joint edit;
    phy_scene_axis *axis = begin_axis_edit(world, joint, dof, &edit);
    if (!axis) {
        return phyi_last_status();
    }
    axis->friction = friction;
    return end_edit(world, &edit, PHY_CHANGE_LIMITS);
}

phy_status phy_joint_set_swing_limit(phy_world *world, phy_joint joint, float half_angle, phy_spring spring) {
    phy_scene_joint edit;
    if (!begin_edit(world, joint, &edit)) {
        return phyi_last_status();
    }
    edit.swing_limit = half_angle;
    edit.swing_spring = spring;
    return end_edit(world, &edit, PHY_CHANGE_LIMITS);
}

phy_status phy_joint_set_armature(phy_world *world, phy_joint joint, float armature) {
    phy_scene_joint edit;
    if (!begin_edit(world, joint, &edit)) {
        return phyi_last_status();
    }
    edit.armature = armature;
    return end_edit(world, &edit, PHY_CHANGE_ARMATURE);
}

phy_status phy_joint_set_frames(phy_world *world, phy_joint joint, phy_pose frame_a, phy_pose frame_b) {
    phy_scene_joint edit;
    if (!begin_edit(world, joint, &edit)) {
        return phyi_last_status();
    }
    const uint32_t slot = phyi_id_slot(joint.id);
    const bool has_frames = !phyi_joint_type_couples(edit.type) ||
                            PHYI_REFUSE("a %s has no frames; set those of its joints", phy_joint_type_name(edit.type));
    if (!has_frames || !phyi_joint_read_frames(&world->store, frame_a, frame_b, &edit) || !phyi_joint_check(&edit) ||
        !phyi_joint_check_plane(&world->store, &edit)) {
        return phyi_report_object(world, PHYI_JOINT, slot);
    }
    phyi_joint_move_frames(world, slot, edit.frame_a, edit.frame_b);
    return PHY_OK;
}

phy_status phy_joint_set_break_thresholds(phy_world *world, phy_joint joint, float force, float torque) {
    phy_scene_joint edit;
    if (!begin_edit(world, joint, &edit)) {
        return phyi_last_status();
    }
    edit.break_force = force;
    edit.break_torque = torque;
    return end_edit(world, &edit, PHY_CHANGE_BREAK_THRESHOLDS);
}

phy_status phy_joint_set_user_data(phy_world *world, phy_joint joint, uint64_t user_data) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    world->store.joints.items[slot].user_data = user_data;
    return PHY_OK;
}

void phy_drive_def_init(phy_drive_def *def, size_t size) {
    const phy_drive_def full = {.max_force = INFINITY, .max_velocity = INFINITY};
    phyi_write_def(def, size, &full, sizeof full);
}

phy_status phy_joint_set_drive(phy_world *world, phy_joint joint, phy_dof dof, const phy_drive_def *def) {
    phy_scene_joint edit;
    phy_scene_axis *axis = begin_axis_edit(world, joint, dof, &edit);
    if (!axis) {
        return phyi_last_status();
    }
    phy_drive_def full = phy_drive_def_default();
    if (def && !phyi_read_def(&full, sizeof full, def, "phy_drive_def_default")) {
        return phyi_report_object(world, PHYI_JOINT, phyi_id_slot(joint.id));
    }
    *axis = (phy_scene_axis){axis->limits,   axis->limit_spring, axis->friction, def != NULL,       full.model,
                             full.stiffness, full.damping,       full.max_force, full.max_velocity, axis->target};
    return end_edit(world, &edit, PHY_CHANGE_DRIVE);
}

/* A game may set the same target every frame, which must not keep the bodies awake. */
static void retarget(phy_world *world, uint32_t slot, phy_dof axis, phy_drive_target target) {
    phy_drive_target *now = &world->store.scene_joints.items[slot].axes[axis].target;
    if (now->position != target.position || now->velocity != target.velocity || now->effort != target.effort) {
        *now = target;
        phyi_joint_mark(world, slot, PHY_CHANGE_TARGET);
    }
}

phy_status phy_joint_set_target(phy_world *world, phy_joint joint, phy_dof dof, phy_drive_target target) {
    phy_dof axis;
    if (phy_world_check_editable(world) != PHY_OK || !phyi_joint_resolve_axis(world, joint, dof, true, &axis)) {
        return phyi_last_status();
    }
    if (!phyi_check_drive_target(target)) {
        return phyi_report_object(world, PHYI_JOINT, phyi_id_slot(joint.id));
    }
    retarget(world, phyi_id_slot(joint.id), axis, target);
    return PHY_OK;
}

phy_status phy_joint_set_target_rotation(phy_world *world, phy_joint joint, phy_quat rotation) {
    phy_dof axis;
    const phy_scene_joint *record = phyi_joint_resolve_axis(world, joint, PHY_DOF_RX, true, &axis);
    if (!record || phy_world_check_editable(world) != PHY_OK) {
        return phyi_last_status();
    }
    if (!phyi_check_rotation("the target", &rotation)) {
        return phyi_report_object(world, PHYI_JOINT, phyi_id_slot(joint.id));
    }
    const phy_vec3 angles = phy_twist_swing(rotation);
    const float positions[3] = {angles.x, angles.y, angles.z};
    for (axis = PHY_DOF_RX; axis <= PHY_DOF_RZ; axis++) {
        phy_drive_target target = record->axes[axis].target;
        target.position = positions[axis - PHY_DOF_RX];
        retarget(world, phyi_id_slot(joint.id), axis, target);
    }
    return PHY_OK;
}
