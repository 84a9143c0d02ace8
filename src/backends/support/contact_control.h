/* Contact control, as the shared sweeps, the test for seams and the backends' hooks use it. The core asks the game and
 * keeps its answers; see phy_contact_control in <physics/backend.h>. */
#ifndef PHYSICS_BACKENDS_SUPPORT_CONTACT_CONTROL_H
#define PHYSICS_BACKENDS_SUPPORT_CONTACT_CONTROL_H

#include <physics/backend.h>

static inline bool phyi_verdict_disables(phy_contact_verdict verdict) {
    return (verdict.changes & PHY_VERDICT_DISABLED) != 0;
}

/* Puts in the friction and restitution that the game has changed. */
static inline void phyi_verdict_apply(const phy_contact_verdict *verdict, float *friction, float *restitution) {
    *friction = (verdict->changes & PHY_VERDICT_FRICTION) != 0 ? verdict->friction : *friction;
    *restitution = (verdict->changes & PHY_VERDICT_RESTITUTION) != 0 ? verdict->restitution : *restitution;
}

/* phy_scene_collides, but false for a pair that the game has turned off in this step. It may run on any thread. */
static inline bool phyi_still_collides(const phy_scene *scene, uint32_t a, uint32_t b) {
    phy_contact_verdict verdict;
    return phy_scene_collides(scene, a, b) &&
           !(phy_scene_is_controlled(scene, a, b) && scene->control->recall(scene, a, b, &verdict) &&
             phyi_verdict_disables(verdict));
}

#endif
