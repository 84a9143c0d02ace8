/* What wheels and water both need to know of a body that they push. */
#ifndef PHYSICS_KIT_DYNAMICS_H
#define PHYSICS_KIT_DYNAMICS_H

#include "kit/tensor.h"

#include <physics/body.h>
#include <physics/event.h>

/* A body's principal axes, at its centre of mass. */
static inline rigid_frame principal_frame(phy_pose pose, const phy_mass_properties *mass) {
    const rigid_frame body = frame_from(pose);
    const phy_quat q = mass->inertia_rotation;
    if (q.x == 0 && q.y == 0 && q.z == 0) {
        return (rigid_frame){body.x, body.y, body.z, frame_point(&body, vec_from(mass->center))};
    }
    const rigid_frame local = frame_from((phy_pose){mass->center, q});
    return frame_multiply(&body, &local);
}

/* Its own locks, and those of a 2D world. */
static inline uint32_t phyi_all_locks(const phy_body_def *def, bool is_planar) {
    return def->locks | (is_planar ? PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY : 0);
}

/* 1 for each of three axes that is free, and 0 for each that has its PHY_LOCK_* bit. */
static inline vec free_axes(uint32_t locks) {
    return (vec){!(locks & 1), !(locks & 2), !(locks & 4)};
}

/* Whether a contact or a joint may put forces on it, which the kit cannot see. */
static inline bool phyi_is_held(const phy_world *world, phy_body body) {
    return phy_body_contacts(world, body, NULL, 0) > 0 || phy_body_joints(world, body, NULL, 0) > 0;
}

#endif
