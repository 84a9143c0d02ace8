/* Fitting a rig's colliders: padding limbs and thinning cloth, shape by shape, and resolving the overlaps of the rest
 * pose. */
#ifndef PHYSICS_KIT_RIG_FIT_H
#define PHYSICS_KIT_RIG_FIT_H

#include "kit/rig/record.h"

phy_collider phyi_bone_collider(const phy_world *world, const phyi_rig_bone *bone);

/* Gives a bone's body its collider, larger all round by a margin that may be negative. */
phy_status phyi_rig_add_collider(phy_world *world, phy_body body, const phy_bone *bone, float margin,
                                 phy_filter filter);

/* Measures the shapes, then thins or excludes the cloth that overlaps other parts at rest. */
phy_status phyi_rig_fit(phy_world *world, const phyi_rig *rig);

#endif
