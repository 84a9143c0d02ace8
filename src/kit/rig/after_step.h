/* phy_rig_after_step: a position correction of the cloth, in one follow-the-leader pass from the root to the tips, in
 * the root's frame. It closes the joints, pushes cloth out of the limbs and the floor, and clamps its speeds. Cloth
 * that needs none of that is left as the solver had it. */
#ifndef PHYSICS_KIT_RIG_AFTER_STEP_H
#define PHYSICS_KIT_RIG_AFTER_STEP_H

#include "kit/rig/record.h"

/* Brings the rig up to date with a step or a reset of the world, unless it already is. */
phy_status phyi_rig_sync(phy_world *world, const phyi_rig *rig);

#endif
