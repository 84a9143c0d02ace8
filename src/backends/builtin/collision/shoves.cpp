#include "backends/builtin/collision/shoves.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// Up to this ratio of masses, the solver parts what a blow has driven together without throwing the striker back.
constexpr float heavier = 4;

bool is_fast(const Body &body) {
    return dot(body.travel, body.travel) > contact_margin * contact_margin;
}

// The mass behind a body's travel.
float weight_of(const Body &body) {
    return body.type == PHY_DYNAMIC ? std::max(body.mass, body.shoving_mass) : INFINITY;
}

bool may_shove(const World &world) {
    float lightest = INFINITY, heaviest = world.moving_kinematics.empty() ? 0 : INFINITY;
    for (const uint32_t slot : world.awake) {
        const Body &body = world.bodies[slot];
        lightest = std::min(lightest, body.mass);
        heaviest = is_fast(body) ? std::max(heaviest, body.mass) : heaviest;
    }
    return heaviest > heavier * lightest;
}

// Returns whether the pair's travel carries the one body on by more than the margin of its contacts.
bool shove(World &world, const phy_scene &scene, const Pair &pair) {
    const bool is_b = weight_of(world.bodies[pair.body_a]) > weight_of(world.bodies[pair.body_b]);
    const uint32_t slot = is_b ? pair.body_b : pair.body_a;
    Body &struck = world.bodies[slot];
    const Body &striker = world.bodies[is_b ? pair.body_a : pair.body_b];
    if (struck.shoving_mass > 0 || !is_fast(striker) || !(weight_of(striker) > heavier * struck.mass)) {
        return false;
    }
    const Manifold &manifold = world.contacts[pair.contact].first;
    const phy_vec3 away = is_b ? manifold.normal : -manifold.normal;
    const float separation = nearest_anchor(manifold, world.bodies[pair.body_b].rotation).first;
    const float advance = dot(away, striker.travel);
    const float carried = advance - dot(away, struck.travel) - std::max(separation, 0.0f);
    if (!(std::min(advance, carried) > contact_margin)) {
        return false;
    }
    struck.travel += away * carried;
    struck.shoving_mass = weight_of(striker);
    struck.newly_shoved = true;
    refresh_bounds(world, scene, slot);
    return true;
}

} // namespace

bool anticipate_shoves(World &world, const phy_scene &scene) {
    if (!may_shove(world)) {
        return false;
    }
    bool any = false;
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        any = (!pair.anchored && shove(world, scene, pair)) || any;
    }
    if (!any) {
        return false;
    }
    for (Pair &pair : world.contacts.pairs) {
        const bool is_shoved = world.bodies[pair.body_a].newly_shoved || world.bodies[pair.body_b].newly_shoved;
        pair.checked = pair.checked && !(is_shoved && pair.point_counts == 0);
    }
    for (const uint32_t slot : world.awake) {
        world.bodies[slot].newly_shoved = false;
    }
    return true;
}

} // namespace phy_builtin
