/* Keeping cloth out of fast limbs. A backend finds contacts once a step, and a kick goes farther in that time than a
 * panel is wide, so cloth that wraps round the leg can end a step inside it. */
#ifndef PHYSICS_KIT_RIG_LIMBS_H
#define PHYSICS_KIT_RIG_LIMBS_H

#include "kit/rig/record.h"

enum {
    PHYI_MAX_CHECKED_LIMBS = 64 /* any more are left to the backend alone */
};

typedef struct phyi_limb {
    uint32_t bone;
    phy_collider collider;
    phy_aabb bounds;
    float travel; /* the most that any of it moved in the last step, relative to the root */
} phyi_limb;

typedef struct phyi_limbs {
    phyi_limb items[PHYI_MAX_CHECKED_LIMBS];
    uint32_t count;
} phyi_limbs;

void phyi_rig_list_limbs(const phy_world *world, const phyi_rig *rig, float dt, phyi_limbs *limbs);

/* Swings a new model pose of a piece of cloth out of the limbs that it has sunk into. Returns whether it had. */
bool phyi_bone_leave_limbs(const phy_world *world, const phyi_rig *rig, const phyi_limbs *limbs,
                           const phyi_rig_bone *cloth, phy_pose *model);

#endif
