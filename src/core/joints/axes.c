#include "core/joints/axes.h"

#include "base/check.h"
#include "core/scene/report.h"

phy_dof phyi_joint_axis_of(phy_joint_type type, phy_dof dof) {
    switch (type) {
    case PHY_REVOLUTE:
        return dof == PHY_DOF_MAIN ? PHY_DOF_RX : PHY_DOF_COUNT;
    case PHY_PRISMATIC:
        return dof == PHY_DOF_MAIN ? PHY_DOF_X : PHY_DOF_COUNT;
    case PHY_SPHERICAL:
        return dof >= PHY_DOF_RX && dof <= PHY_DOF_RZ ? dof : PHY_DOF_COUNT;
    case PHY_GENERIC:
        return dof >= PHY_DOF_X && dof <= PHY_DOF_RZ ? dof : PHY_DOF_COUNT;
    case PHY_DISTANCE:
    case PHY_PULLEY:
    case PHY_GEAR:
    case PHY_TENDON:
        return dof == PHY_DOF_MAIN ? dof : PHY_DOF_COUNT;
    default:
        return PHY_DOF_COUNT;
    }
}

bool phyi_joint_has_axis(phy_joint_type type, phy_dof axis) {
    return phyi_joint_axis_of(type, PHY_DOF_MAIN) == axis || phyi_joint_axis_of(type, axis) == axis;
}

bool phyi_joint_find_axis(phy_joint_type type, phy_dof dof, bool to_write, phy_dof *axis) {
    static const char *const names[PHY_DOF_COUNT] = {"MAIN", "X", "Y", "Z", "RX", "RY", "RZ"};
    if (!phyi_check_enum("dof", (int)dof, PHY_DOF_RZ)) {
        return false;
    }
    *axis = phyi_joint_axis_of(type, dof);
    if (*axis == PHY_DOF_COUNT) {
        return PHYI_REFUSE("a %s joint has no coordinate PHY_DOF_%s; it has %s", phy_joint_type_name(type), names[dof],
                           type == PHY_FIXED       ? "none"
                           : type == PHY_SPHERICAL ? "RX, RY and RZ"
                           : type == PHY_GENERIC   ? "X to RZ"
                                                   : "only PHY_DOF_MAIN");
    }
    return !to_write || type != PHY_GEAR ||
           PHYI_REFUSE("a gear's coordinate is only read; limit or drive one of its two joints");
}

static bool has_frames(phy_joint_type type) {
    return type != PHY_DISTANCE && type != PHY_PULLEY && !phyi_joint_type_couples(type);
}

phy_scene_axis phyi_joint_default_axis(phy_joint_type type, phy_dof axis) {
    const bool locked = has_frames(type) && axis != PHY_DOF_MAIN;
    return (phy_scene_axis){.limits = locked ? (phy_range){0, 0} : (phy_range){-INFINITY, INFINITY},
                            .max_force = INFINITY,
                            .max_velocity = INFINITY};
}

const phy_scene_joint *phyi_joint_resolve_axis(const phy_world *world, phy_joint joint, phy_dof dof, bool to_write,
                                               phy_dof *axis) {
    const uint32_t slot = phyi_resolve(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return NULL;
    }
    const phy_scene_joint *record = &world->store.scene_joints.items[slot];
    if (!phyi_joint_find_axis(record->type, dof, to_write, axis)) {
        phyi_report_object(world, PHYI_JOINT, slot);
        return NULL;
    }
    return record;
}
