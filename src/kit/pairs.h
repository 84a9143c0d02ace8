/* Whether two colliders meet, by the step's own rules, for code that moves bodies outside the step. */
#ifndef PHYSICS_KIT_PAIRS_H
#define PHYSICS_KIT_PAIRS_H

#include <physics/backend/scene.h>
#include <physics/physics.h>

/* By their groups, or else their 64 layers. */
static inline bool phyi_pair_meets(const phy_collider_def *a, const phy_collider_def *b) {
    const phy_scene_collider first = {.filter = phy_filter_widen(a->filter, a->wide_filter), .group = a->group};
    return phy_collider_meets(&first, phy_filter_widen(b->filter, b->wide_filter), b->group);
}

static inline bool phyi_controls_pairs(const phy_world *world, phy_collider collider) {
    return (phy_collider_definition(world, collider).contact_control & PHY_CONTROL_PAIRS) != 0;
}

/* Asks the game if either has opted in. That one comes first, or the older if both have. */
static inline bool phyi_pair_is_vetoed(const phy_world *world, const phy_contact_callbacks *game, phy_collider a,
                                       phy_collider b) {
    if (!game->accept_pair || !phy_collider_is_valid(world, a)) {
        return false;
    }
    const bool a_asks = phyi_controls_pairs(world, a), b_asks = phyi_controls_pairs(world, b);
    const bool a_leads = a_asks && (!b_asks || a.id < b.id);
    return (a_asks || b_asks) && !game->accept_pair(world, a_leads ? a : b, a_leads ? b : a, game->context);
}

#endif
