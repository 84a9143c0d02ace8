// The hook for contact control. It runs on the thread that steps, after the narrow phase and before sleepers are woken.
#include "backends/builtin/world.hpp"
#include "backends/support/contact_control.h"

namespace phy_builtin {
namespace {

phy_contact_report nearest_point(World &world, const Pair &pair) {
    Contact &contact = world.contacts[pair.contact];
    const Body &b = world.bodies[pair.body_b];
    phy_contact_report nearest = {pair.a, pair.b, {}, {}, INFINITY, 0, 0, 0};
    for (uint32_t i = 0; i < contact.state.manifold_count; i++) {
        const Manifold &manifold = world.contacts.manifold(contact, i);
        const auto [separation, anchor] = nearest_anchor(manifold, b.rotation);
        if (separation < nearest.separation) {
            nearest.point = to_vector(b.center) + phy_quat_rotate(b.rotation, anchor);
            nearest.normal = manifold.normal;
            nearest.separation = separation;
            nearest.triangle = manifold.triangle;
        }
    }
    return nearest;
}

void apply(World &world, const phy_scene &scene, Pair &pair, const phy_contact_verdict &verdict) {
    Contact &contact = world.contacts[pair.contact];
    contact.state.tolerance = 0; // so that the next step starts from the materials again
    if (phyi_verdict_disables(verdict)) {
        pair.point_counts = contact.state.manifold_count = 0;
        world.islands_stale = true;
    }
    for (uint32_t i = 0; i < contact.state.manifold_count; i++) {
        Manifold &manifold = world.contacts.manifold(contact, i);
        phyi_verdict_apply(&verdict, &manifold.friction, &manifold.restitution);
        manifold.pull = pull_on(world, scene, pair, manifold);
        if ((verdict.changes & PHY_VERDICT_SURFACE_VELOCITY) != 0) {
            manifold.surface_velocity = verdict.surface_velocity;
            pair.belt = !is_zero(verdict.surface_velocity);
            world.islands_stale = true;
        }
    }
}

} // namespace

void control_contacts(World &world, const phy_scene &scene) {
    bool any_disabled = false;
    const Array<uint32_t> &touching = world.contacts.touching;
    for (size_t i = 0; i < touching.size(); i++) {
        const Pair &ahead = world.contacts.pairs[touching[std::min(i + prefetch_distance, touching.size() - 1)]];
        if (ahead.controlled) {
            prefetch(world.contacts[ahead.contact]);
        }
        Pair &pair = world.contacts.pairs[touching[i]];
        if (!pair.controlled) {
            continue;
        }
        const phy_contact_report nearest = nearest_point(world, pair);
        const phy_contact_verdict verdict = scene.control->decide(&scene, &nearest);
        if (verdict.changes != 0) {
            apply(world, scene, pair, verdict);
            any_disabled = any_disabled || phyi_verdict_disables(verdict);
        }
    }
    if (any_disabled) {
        world.contacts.prune_touching();
    }
}

} // namespace phy_builtin
