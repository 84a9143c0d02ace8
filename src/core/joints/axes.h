/* Which coordinates each type of joint has. The API names a coordinate by a phy_dof, such as PHY_DOF_MAIN for a hinge's
 * angle. The record keeps it in `axes`, under the frame's axis that it moves, such as PHY_DOF_RX. */
#ifndef PHYSICS_CORE_JOINTS_AXES_H
#define PHYSICS_CORE_JOINTS_AXES_H

#include "core/scene/world.h"

/* Whether a type acts on the coordinates of other joints, and so has no bodies or frames of its own. */
static inline bool phyi_joint_type_couples(phy_joint_type type) {
    return type == PHY_GEAR || type == PHY_TENDON;
}

/* Whether a gear or tendon can act on a joint of this type. */
static inline bool phyi_joint_type_is_axial(phy_joint_type type) {
    return type == PHY_REVOLUTE || type == PHY_PRISMATIC;
}

/* The axis of one of a type's coordinates, or PHY_DOF_COUNT if the type lacks it. */
phy_dof phyi_joint_axis_of(phy_joint_type type, phy_dof dof);

/* The same, but records an error if the type lacks it. With `to_write`, a gear's coordinate is refused too. */
bool phyi_joint_find_axis(phy_joint_type type, phy_dof dof, bool to_write, phy_dof *axis);

/* The same for a handle. Returns the joint, or NULL with the failure reported. */
const phy_scene_joint *phyi_joint_resolve_axis(const phy_world *world, phy_joint joint, phy_dof dof, bool to_write,
                                               phy_dof *axis);

/* Whether one of the type's coordinates is on this axis. */
bool phyi_joint_has_axis(phy_joint_type type, phy_dof axis);

/* An axis before the def is applied: locked at 0 if the type constrains the two frames, and otherwise free. */
phy_scene_axis phyi_joint_default_axis(phy_joint_type type, phy_dof axis);

#endif
