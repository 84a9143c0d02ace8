/* Reading the drives, coordinates and reactions of joints. */
#include "base/check.h"
#include "core/joints/axes.h"
#include "core/scene/report.h"

#include <physics/backend/coordinates.h>

bool phy_joint_drive(const phy_world *world, phy_joint joint, phy_dof dof, phy_drive_def *def) {
    phy_dof index;
    const phy_scene_joint *record = phyi_joint_resolve_axis(world, joint, dof, false, &index);
    phy_drive_def full = phy_drive_def_default();
    if (record && def && !phyi_read_def(&full, sizeof full, def, "phy_drive_def_default")) {
        phyi_report_object(world, PHYI_JOINT, phyi_id_slot(joint.id));
        return false;
    }
    const phy_scene_axis *axis = record && record->axes[index].driven ? &record->axes[index] : NULL;
    if (axis && def) {
        full = (phy_drive_def){0, axis->model, axis->stiffness, axis->damping, axis->max_force, axis->max_velocity};
        phyi_write_def(def, def->size, &full, sizeof full);
    }
    return axis != NULL;
}

phy_drive_target phy_joint_target(const phy_world *world, phy_joint joint, phy_dof dof) {
    phy_dof axis;
    const phy_scene_joint *record = phyi_joint_resolve_axis(world, joint, dof, false, &axis);
    return record ? record->axes[axis].target : (phy_drive_target){0};
}

float phy_joint_armature(const phy_world *world, phy_joint joint) {
    const uint32_t slot = phyi_resolve(world, PHYI_JOINT, joint.id);
    return slot == PHY_NO_SLOT ? 0 : world->store.scene_joints.items[slot].armature;
}

static float read_coordinate(const phy_world *world, phy_joint joint, phy_dof dof,
                             float (*read)(const phy_scene *, const phy_scene_joint *, phy_dof)) {
    phy_dof axis;
    const phy_scene_joint *record = phyi_joint_resolve_axis(world, joint, dof, false, &axis);
    if (!record) {
        return 0;
    }
    const phyi_view view = phyi_store_view(&world->store);
    return read(&view.scene, record, axis);
}

float phy_joint_position(const phy_world *world, phy_joint joint, phy_dof dof) {
    return read_coordinate(world, joint, dof, phy_joint_coordinate);
}

float phy_joint_velocity(const phy_world *world, phy_joint joint, phy_dof dof) {
    return read_coordinate(world, joint, dof, phy_joint_coordinate_rate);
}

static phy_joint_report last_report(const phy_world *world, phy_joint joint) {
    const uint32_t slot = phyi_resolve(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return (phy_joint_report){0};
    }
    if (!phyi_caps_have(phyi_binding_caps(world->binding), PHY_FEATURE_JOINT_REACTIONS)) {
        phyi_report_object(world, PHYI_JOINT, slot);
        return (phy_joint_report){0};
    }
    return world->store.joints.items[slot].report;
}

phy_vec3 phy_joint_force(const phy_world *world, phy_joint joint) {
    return last_report(world, joint).force;
}

phy_vec3 phy_joint_torque(const phy_world *world, phy_joint joint) {
    return last_report(world, joint).torque;
}

float phy_joint_drive_force(const phy_world *world, phy_joint joint, phy_dof dof) {
    phy_dof axis;
    return phyi_joint_resolve_axis(world, joint, dof, false, &axis) ? last_report(world, joint).drive_force[axis] : 0;
}
