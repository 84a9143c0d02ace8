/* Contacts between bodies that are held in the XY plane, as in a 2D world. Two thin shapes that overlap there are
 * nearest to parting along Z, where neither can move, so their contact must be found again within the plane. */
#ifndef PHYSICS_BACKENDS_SUPPORT_PLANAR_H
#define PHYSICS_BACKENDS_SUPPORT_PLANAR_H

#include <physics/backend.h>

/* Whether a contact between two bodies, with this normal and separation, is an overlap that they cannot undo. A touch
 * along Z, as on a backdrop, is not one. */
static inline bool phyi_overlaps_across_plane(const phy_scene *scene, uint32_t body_a, uint32_t body_b, phy_vec3 normal,
                                              float separation) {
    const float mostly = 0.7f; /* a cosine */
    const uint32_t planar = PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY;
    if (fabsf(normal.z) < mostly || separation > -PHY_TOUCH_DISTANCE) {
        return false;
    }
    const phy_scene_body *a = phy_scene_body_at(scene, body_a), *b = phy_scene_body_at(scene, body_b);
    return (a->type != PHY_DYNAMIC || (a->locks & planar) == planar) &&
           (b->type != PHY_DYNAMIC || (b->locks & planar) == planar);
}

#endif
