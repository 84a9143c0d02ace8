// The inertia that resists a body's geometric stiffness is more than its own: the body cannot turn without moving
// itself and its neighbours. For a link with next to no inertia, as robot files have, that is all there is.
//
// So where a body's own inertia would call for more substeps or a damper, power iteration finds the mechanism's highest
// frequency w, from K x = w^2 M x with the joints held. Each body then has an effective inertia of at least k / w^2.
// This is used only to judge the stiffness. The bodies keep their own inertia.
#pragma once

#include "backends/builtin/joints/kernel/active_set.hpp"
#include "backends/builtin/joints/kernel/geometric_stiffness.hpp"

namespace phy_builtin::joints {
namespace {

// Puts K x in the bodies' impulses, for the turns x in their velocities, and returns x K x.
inline Real bend(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    for (Body &body : bundle.dynamic_bodies) {
        body.impulse.angular = Vector{};
    }
    Real work = splat(1e-30f);
    const auto add = [&](uint32_t index, const Vector &lever, Real pull) {
        if (index < topology.dynamic_count) {
            Body &body = bundle.bodies[index];
            const Vector shift = cross(body.velocity.angular, lever);
            const Real stiffness = pull / sqrt(max(dot(lever, lever), 1e-20f));
            body.impulse.angular += cross(lever, shift) * stiffness;
            work += dot(shift, shift) * stiffness;
        }
    };
    for (const Topology::Joint &joint : topology.joints) {
        if (!joint.layout.is_coupling()) {
            const FramePair &pair = bundle.pairs[joint.first_pair];
            add(topology.pairs[joint.first_pair].body_a, pair.reach_a, pair.pull);
            add(topology.pairs[joint.first_pair].body_b, pair.lever_b, pair.pull * pair.weight);
        }
    }
    return work;
}

// Replaces the velocities with those that the bodies' angular impulses, times `scale`, give the mechanism at rest.
inline void respond(Bundle &bundle, Real scale, Mask active) {
    for (Body &body : bundle.dynamic_bodies) {
        body.velocity = Spatial{{}, turn_by(body, body.impulse.angular * scale)};
    }
    measure_rates(bundle);
    for (Row &row : bundle.rows) {
        row.demand = -row.gain * row.rate;
    }
    solve_matrix(bundle, active);
    apply_impulses(bundle);
}

// A turn of each body, of no pattern, so that it has a part of every mode.
inline Vector scattered_turn(uint32_t body) {
    const auto part = [body](uint32_t step) {
        return splat(static_cast<float>(static_cast<int32_t>((body + 1) * (body + 1) * step)));
    };
    return Vector{part(0xd1b54a33), part(0xabc98389), part(0x8cb92ba7)} * splat(0x1p-31f);
}

// For lanes that have no damper, with the rows' gains as they are.
inline void probe_inertia(Bundle &bundle, Mask active) {
    for (uint32_t index = 0; index < bundle.bodies.count; ++index) {
        Body &body = bundle.bodies[index];
        body.saved_velocity = body.velocity;
        body.velocity = Spatial{{}, index < bundle.dynamic_bodies.count ? scattered_turn(index) : Vector{}};
    }
    Real size = sqrt(bend(bundle)); // ends as (w h)^2
    for (uint32_t done = 0; done < most_repeats; ++done) {
        respond(bundle, 1 / size, active);
        size = sqrt(bend(bundle));
    }
    for (Body &body : bundle.bodies) {
        body.velocity = body.saved_velocity;
    }
    for (Body &body : bundle.dynamic_bodies) {
        body.effective_inertia =
            select(active, max(body.inertia, body.angular_stiffness * (1 / size)), body.effective_inertia);
    }
    measure_rates(bundle);
    bundle.probed |= active;
}

inline Mask damped_lanes(const Bundle &bundle) {
    Mask damped = {};
    for (const Body &body : bundle.dynamic_bodies) {
        if (body.is_damped) {
            damped |= (body.damped_mass > body.mass) | exceeds(body.damped_inertia, body.inertia);
        }
    }
    return damped;
}

// After a solve: probes once where the step may need more substeps, and again wherever it may need a damper.
inline void check_stiffness(Bundle &bundle) {
    const Real limit = select(bundle.probed, splat(2), splat(1 / (bundle.refinement * bundle.refinement)));
    Mask doubtful = {};
    for (const Body &body : bundle.dynamic_bodies) {
        doubtful |= exceeds(body.angular_stiffness, body.effective_inertia * limit);
    }
    doubtful &= bundle.used & ~damped_lanes(bundle);
    if (any(doubtful)) {
        probe_inertia(bundle, doubtful);
    }
}

} // namespace
} // namespace phy_builtin::joints
