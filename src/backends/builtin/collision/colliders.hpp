// Keeps colliders' poses and their proxies in the shared broad phase up to date with their bodies.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/support/broad_phase.h"

namespace phy_builtin {

// m: colliders this near have speculative contact points, which covers what gravity and the solver add to a step's
// motion.
constexpr float contact_margin = 0.02f;

// m: the most that a body without `ccd` looks ahead in a step. An explosion would otherwise pair everything.
constexpr float longest_look_ahead = 1.0f;

// What the backend keeps of a collider beside its proxy.
struct Collider {
    phy_pose pose{};     // in world axes, from its body's centre of mass
    float depth = 0;     // m: how far it is sunk into what stands still; zero outside sweep_fast_bodies
    bool edited = false; // since the last step
};

// Owns the shared broad phase.
struct BroadPhase : phyi_broad_phase {
    explicit BroadPhase(const phy_backend_host &services);
    BroadPhase(const BroadPhase &) = delete;
    BroadPhase &operator=(const BroadPhase &) = delete;

    ~BroadPhase() {
        phyi_broad_phase_free(this);
    }

    const phyi_proxy &operator[](uint32_t slot) const {
        return proxies.items[slot];
    }
};

inline bool is_smooth(const phy_shape &shape) {
    return shape.type == PHY_SPHERE || shape.type == PHY_CAPSULE;
}

// Adds a collider to the broad phase, or takes its shape and pose anew.
void set_proxy(World &world, const phy_scene &scene, uint32_t slot);

// Sets a collider's pose and bounds from its body. Safe for several colliders at once.
void place_collider(World &world, const phy_scene &scene, uint32_t slot);

// Brings the leaves of a body's colliders up to date with their bounds.
void refit_colliders(World &world, const phy_scene &scene, uint32_t body);

// Both of those, for each of a body's colliders.
void refresh_bounds(World &world, const phy_scene &scene, uint32_t body);

// Adds the pairs whose leaves have come to overlap to the list of pairs.
phy_status add_new_pairs(World &world, const phy_scene &scene);

} // namespace phy_builtin
