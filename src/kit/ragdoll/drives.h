/* A ragdoll's muscles. Each axis of a joint has a stiff servo whose torque is limited: it holds a pose closely, gives
 * way to a blow, and comes back without ringing. The tether holds the root part in the same way. */
#ifndef PHYSICS_KIT_RAGDOLL_DRIVES_H
#define PHYSICS_KIT_RAGDOLL_DRIVES_H

#include "kit/ragdoll/record.h"

/* m/s^2: the world's gravity or, if that is less, the Earth's. Strength is in proportion to it. */
float phyi_ragdoll_gravity(const phy_world *world);

/* Sets all the drives' gains from the mode, the strengths and any fade. */
phy_status phyi_ragdoll_set_gains(phy_world *world, const phyi_ragdoll *ragdoll);

/* A joint's RX, RY and RZ when its bone has this rotation relative to its holder. */
phy_vec3 phyi_ragdoll_angles_at(const phyi_ragdoll_bone *bone, phy_quat relative);

/* Aims a bone's drives at its angles, which were `before` a step ago. */
phy_status phyi_ragdoll_aim_joint(phy_world *world, const phyi_ragdoll_bone *bone, phy_vec3 before, float dt);

/* Aims the tether, so that a root part which is far from the anchor comes no faster than it can stop. */
phy_status phyi_ragdoll_aim_tether(phy_world *world, const phyi_ragdoll *ragdoll);

/* From 0 to 1, with a smooth start and end. */
float phyi_ragdoll_blend(const phyi_ragdoll_header *header);

static inline bool phyi_ragdoll_is_driven(const phyi_ragdoll_header *header) {
    return header->mode == PHY_RAGDOLL_POWERED || (header->flags & PHYI_RAGDOLL_FADING);
}

#endif
