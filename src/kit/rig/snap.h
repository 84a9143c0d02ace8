/* Teleporting a rig's bodies to its animated pose, at rest. */
#ifndef PHYSICS_KIT_RIG_SNAP_H
#define PHYSICS_KIT_RIG_SNAP_H

#include "kit/rig/record.h"

/* Cloth takes its rotations from `settled`, a copy of the rig, or from the animation if that is NULL. */
phy_status phyi_rig_snap(phy_world *world, const phyi_rig *rig, const phyi_rig *settled);

/* Teleports a body, if there is one, and gives it velocities. */
phy_status phyi_rig_place(phy_world *world, phy_body body, phy_pose pose, phy_vec3 linear, phy_vec3 angular);

#endif
