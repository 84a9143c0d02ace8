// Measures how many substeps a mechanism needs: for its geometric stiffness, for the rate at which its bodies orbit
// their joints, and for the error of each substep. solver/effort.hpp acts on it.
#pragma once

#include "backends/builtin/joints/kernel/geometric_stiffness.hpp"

namespace phy_builtin::joints {
namespace {

// rad: how far a body may orbit its joint in a substep.
inline constexpr float most_orbit_turn = 0.2f;

// The error of a substep's predicted velocities, as a share of the velocities. It falls with the square of the substep.
inline constexpr float most_velocity_error = 0.004f;

// Once in a substep.
inline void record_stiffness(Bundle &bundle) {
    Real linear = {}, angular = {};
    for (const Body &body : bundle.dynamic_bodies) {
        const Vector &k = body.angular_stiffness, &inertia = body.effective_inertia;
        linear = max(linear, body.linear_stiffness / body.mass);
        angular = max(angular, max(k.x / inertia.x, max(k.y / inertia.y, k.z / inertia.z)));
    }
    bundle.stiffness_sum += sqrt(max(linear, angular));
    bundle.rope_stiffness_peak = max(bundle.rope_stiffness_peak, linear);
}

// rad/s: the rate at which the bodies orbit their joints, as a fourth-power mean weighted by energy.
inline Real orbit_rate(const Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    Real energy = splat(1e-20f), sum = {};
    const auto add = [&](Real mass, const Vector &velocity, Real squared_rate) {
        const Real own = mass * dot(velocity, velocity);
        energy += own;
        sum += own * squared_rate * squared_rate;
    };
    for (const Body &body : bundle.dynamic_bodies) {
        const Vector spin = project(body.axes, body.velocity.angular);
        energy += dot(body.inertia * spin, spin);
    }
    for (const Topology::Joint &joint : topology.joints) {
        const FramePair &pair = bundle.pairs[joint.first_pair];
        const Topology::FramePair ends = topology.pairs[joint.first_pair];
        Real lighter = infinite;
        for (const uint32_t index : {ends.body_a, ends.body_b}) {
            if (index < topology.dynamic_count) {
                const Body &body = bundle.bodies[index];
                const Vector &spin = body.velocity.angular;
                lighter = min(lighter, body.mass);
                add(body.mass, cross(spin, index == ends.body_a ? pair.lever_a : pair.lever_b), dot(spin, spin));
            }
        }
        if (joint.layout.geometry == Geometry::distance) {
            const Real inverse_length = 1 / max(pair.length_b, shortest_rope);
            const Vector sideways = cross(pair.span * inverse_length, bundle.bodies[ends.body_b].velocity.linear -
                                                                          bundle.bodies[ends.body_a].velocity.linear);
            add(lighter, sideways, dot(sideways, sideways) * inverse_length * inverse_length);
        }
    }
    return sqrt(sqrt(sum / energy));
}

// Kinetic energy, but no less than a step's fall would give, so that a mechanism at rest asks for nothing.
inline Real energy_scale(const Bundle &bundle) {
    const Vector rest = resting_velocity(bundle);
    const float fall = standard_gravity * bundle.clock.dt;
    Real energy = {};
    for (const Body &body : bundle.dynamic_bodies) {
        energy += kinetic_energy(body, {body.velocity.linear - rest, body.velocity.angular}) +
                  body.mass * (0.5f * fall * fall);
    }
    return energy;
}

// Asks for k h^2 <= m. A jammed loop asks for nothing, since its tension is that of the jam.
inline void ask_for_substeps(const Bundle &bundle) {
    const auto count = static_cast<float>(bundle.clock.substep_count);
    Real urgent =
        max(orbit_rate(bundle) * (bundle.clock.dt / most_orbit_turn), sqrt(bundle.rope_stiffness_peak) * count);
    if (any(bundle.error_peak > 0)) {
        urgent = max(sqrt(sqrt(bundle.error_peak / energy_scale(bundle)) * (1 / most_velocity_error)) * count, urgent);
    }
    for (uint32_t lane = 0; lane < bundle.count; ++lane) {
        IslandState &island = *bundle.islands[lane];
        if (bundle.jammed[lane] == 0) {
            island.wanted_substeps = std::max(island.wanted_substeps, bundle.stiffness_sum[lane]);
            island.urgent_substeps = std::max(island.urgent_substeps, urgent[lane]);
        }
    }
}

} // namespace
} // namespace phy_builtin::joints
