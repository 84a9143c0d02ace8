/* Teleporting a rig's bodies to its animated pose, at rest. */
#ifndef PHYSICS_KIT_RIG_SNAP_H
#define PHYSICS_KIT_RIG_SNAP_H

#include "kit/rig/record.h"

/* Cloth takes its rotations from `settled`, a copy of the rig, or from the animation if that is NULL. */
phy_status phyi_rig_snap(phy_world *world, const phyi_rig *rig, const phyi_rig *settled);

#endif
