/* Walking the scene and a commit's changes. */
#ifndef PHYSICS_BACKENDS_SUPPORT_SCENE_H
#define PHYSICS_BACKENDS_SUPPORT_SCENE_H

#include "base/memory.h"

#include <physics/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef PHYI_ARRAY(uint32_t) phyi_slot_list;

/* For sorting slots. */
static inline bool phyi_slot_precedes(const void *a, const void *b) {
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

/* The first active collider from this one on in its body's list, or PHY_NO_SLOT. */
static inline uint32_t phyi_active_collider(const phy_scene *scene, uint32_t collider) {
    while (collider != PHY_NO_SLOT && !phy_scene_collider_at(scene, collider)->active) {
        collider = phy_scene_collider_at(scene, collider)->next;
    }
    return collider;
}

#define PHYI_EACH_ACTIVE_COLLIDER(slot, scene, body)                                                                   \
    for (uint32_t slot = phyi_active_collider(scene, phy_scene_body_at(scene, body)->first_collider);                  \
         (slot) != PHY_NO_SLOT; (slot) = phyi_active_collider(scene, phy_scene_collider_at(scene, slot)->next))

/* 1 along each axis that is free, and 0 along each that is locked. `locks` holds that of X in its lowest bit. */
static inline phy_vec3 phyi_free_axes(uint32_t locks) {
    return phy_vec3_make((locks & 1) ? 0.0f : 1.0f, (locks & 2) ? 0.0f : 1.0f, (locks & 4) ? 0.0f : 1.0f);
}

#ifdef __cplusplus
}
#endif
#endif
