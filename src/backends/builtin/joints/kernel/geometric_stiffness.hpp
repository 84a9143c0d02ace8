// Geometric stiffness: a joint under tension T resists being bent like a spring, of T l for a body that it pulls by a
// lever l, and of T / l for the ends of a rope of length l. A substep follows that spring explicitly, which is stable
// only while k h^2 < 4 m. So a light link under a heavy load needs short substeps, for which substeps.hpp asks.
//
// A blow, or an island that has run out of substeps, can still pass the bound. The body then gets the implicit damper
// that restores it, h c = k h^2 - 2 m (after Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained
// Multibody Dynamics", 2017). Below k h^2 = 2 m there is none.
#pragma once

#include "backends/builtin/joints/kernel/bodies.hpp"

namespace phy_builtin::joints {
namespace {

// Joints that fight can raise each other's load without end. This keeps the stiffness finite (N s).
inline constexpr float heaviest_pull = 1e12f;

// m: the direction of a shorter rope, such as a spring of no length, is not followed that closely.
inline constexpr float shortest_rope = 0.01f;

// Dampers are raised, and the solve repeated, while they fall short by this factor.
inline constexpr float tolerated_shortfall = 1.5f;

// The size of the force in a joint's rows, whose directions are at right angles.
inline Real pull_of(const Topology &topology, const Topology::Joint &joint, Slice<Constraint> constraints) {
    Real squared = {};
    for (uint32_t row = joint.rows.first; row < joint.rows.end && !is_angle(topology.rows[row].coordinate); ++row) {
        const Real impulse = total_impulse(topology.rows[row], constraints);
        squared += impulse * impulse;
    }
    return min(sqrt(squared), splat(heaviest_pull));
}

// Whether a body turns about a joint's anchor, which something immovable holds.
inline bool is_pivot(const Topology &topology, const Topology::Joint &joint, uint32_t other_body) {
    return other_body >= topology.dynamic_count && joint.layout.has(PHY_DOF_X, ConstraintKind::lock) &&
           joint.layout.has(PHY_DOF_Y, ConstraintKind::lock) && joint.layout.has(PHY_DOF_Z, ConstraintKind::lock);
}

// That of what the mechanism hangs from, or else of its centre of mass.
inline Vector resting_velocity(const Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    if (topology.bodies.size() > topology.dynamic_count) {
        return bundle.bodies[topology.dynamic_count].velocity.linear;
    }
    Vector momentum = {};
    Real mass = {};
    for (const Body &body : bundle.dynamic_bodies) {
        momentum += body.velocity.linear * body.mass;
        mass += body.mass;
    }
    return momentum * (1 / mass);
}

inline bool is_rope(const Topology::Joint &joint) {
    return joint.layout.geometry == Geometry::distance || joint.layout.geometry == Geometry::pulley;
}

// The stiffness is about every axis but the lever itself. A body on a pivot has m l^2 more inertia to resist it with.
inline void add_lever(Body &body, const Vector &lever, Real pull, bool pivot) {
    const Vector along = project(body.axes, lever), square = along * along;
    const Real size = sqrt(max(square.x + square.y + square.z, 1e-20f));
    const Real scale = (pivot ? max(pull - body.mass * size, Real{}) : pull) / size;
    body.angular_stiffness += Vector{square.y + square.z, square.x + square.z, square.x + square.y} * scale;
}

// Both ends of a rope may move at once, which doubles the stiffness.
inline void add_rope(Body &body, Real length, Real pull) {
    body.linear_stiffness += 2 * pull / max(length, shortest_rope);
}

inline void clear_stiffness(Bundle &bundle) {
    for (Body &body : bundle.bodies) {
        body.linear_stiffness = Real{};
        body.angular_stiffness = Vector{};
    }
}

// An impulse over a substep is T h, so `time` is h.
inline void measure_stiffness(Bundle &bundle, Slice<Constraint> constraints, float time) {
    const Topology &topology = *bundle.topology;
    clear_stiffness(bundle);
    for (const Topology::Joint &joint : topology.joints) {
        if (joint.layout.is_coupling()) {
            continue;
        }
        FramePair &pair = bundle.pairs[joint.first_pair];
        const uint32_t a = topology.pairs[joint.first_pair].body_a, b = topology.pairs[joint.first_pair].body_b;
        const Real pull = pair.pull = pull_of(topology, joint, constraints) * time;
        if (a < topology.dynamic_count) {
            add_lever(bundle.bodies[a], pair.reach_a, pull, is_pivot(topology, joint, b));
        }
        if (b < topology.dynamic_count) {
            add_lever(bundle.bodies[b], pair.lever_b, pull * pair.weight, is_pivot(topology, joint, a));
        }
        if (is_rope(joint)) {
            add_rope(bundle.bodies[a], pair.length_a, pull);
            add_rope(bundle.bodies[b], pair.length_b, pull * pair.weight);
        }
    }
}

inline Real needed_mass(const Body &body) {
    return max(body.mass, body.linear_stiffness - body.mass);
}

inline Vector needed_inertia(const Body &body) {
    return body.inertia + max(body.angular_stiffness - (body.effective_inertia + body.effective_inertia), Vector{});
}

inline Mask lacks_damping(const Bundle &bundle, float tolerance) {
    Mask lacking = {};
    for (const Body &body : bundle.dynamic_bodies) {
        lacking |= needed_mass(body) > body.damped_mass * tolerance;
        lacking |= exceeds(needed_inertia(body), body.damped_inertia * splat(tolerance));
    }
    return lacking & bundle.used;
}

// To what the stiffness needs.
inline void set_dampers(Bundle &bundle, Mask changing) {
    for (Body &body : bundle.dynamic_bodies) {
        body.damped_mass = select(changing, needed_mass(body), body.damped_mass);
        body.damped_inertia = select(changing, needed_inertia(body), body.damped_inertia);
    }
    invert_masses(bundle, changing);
}

// The damper's law is (m + h c) v' = m v + p. So a substep starts as if the joints had left each body at rest, and all
// of its velocity were a change to damp.
inline void start_dampers(Bundle &bundle) {
    if (std::any_of(bundle.bodies.begin(), bundle.bodies.end(), [](const Body &body) { return body.is_damped; })) {
        const Spatial rest = {resting_velocity(bundle), {}};
        for (Body &body : bundle.dynamic_bodies) {
            leave_velocity(bundle, body, rest);
        }
    }
}

inline constexpr size_t shared_stiffness_at = offsetof(SharedBody, angular_stiffness);

inline void share_stiffness(Bundle &bundle) {
    measure_stiffness(bundle, bundle.constraints, bundle.clock.substep);
    for (const Body &body : bundle.dynamic_bodies) {
        const Wide4 sum = body.shared.read(shared_stiffness_at);
        body.shared_targets.write(shared_stiffness_at, {sum.v + body.angular_stiffness, sum.w + body.linear_stiffness});
    }
}

// That of the present impulses, or for a part what was last shared.
inline void find_stiffness(Bundle &bundle) {
    if (!bundle.is_part) {
        measure_stiffness(bundle, bundle.constraints, bundle.clock.substep);
        return;
    }
    for (Body &body : bundle.dynamic_bodies) {
        const Wide4 sum = body.shared.read(shared_stiffness_at);
        body.angular_stiffness = sum.v;
        body.linear_stiffness = sum.w;
    }
}

// Within a substep whose dampers have been applied.
inline void raise_dampers(Bundle &bundle, Mask changing) {
    const Vector rest = resting_velocity(bundle);
    for (Body &body : bundle.dynamic_bodies) {
        hold_back(body, {body.velocity.linear - rest, body.velocity.angular},
                  select(changing, share_lost(body.damped_mass, needed_mass(body)), Real{}),
                  select(changing, share_lost(body.damped_inertia, needed_inertia(body)), Vector{}));
    }
    set_dampers(bundle, changing);
}

} // namespace
} // namespace phy_builtin::joints
