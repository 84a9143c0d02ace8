// The bodies of a bundle: their poses and velocities, and how they yield to impulses.
//
// A light link under a heavy load swings about its line of tension faster than a substep can follow, and would shake
// itself apart. Such a link is given just enough added inertia to slow that swing. The addition resists only changes of
// velocity, whatever their cause, so it alters no balance of forces and no steady motion.
#pragma once

#include "backends/builtin/joints/kernel/bundle.hpp"

namespace phy_builtin::joints {
namespace {

// The most that one correction of position may turn a body (rad), since it is linear in the turn.
inline constexpr float largest_correction = 0.7f;

// Joints that fight can raise each other's load, and with it the inertia, without end. This keeps both finite (N s).
inline constexpr float heaviest_pull = 1e12f;

inline Vector turn_by(const Body &body, const Vector &angular_impulse) {
    return body.root_inverse_inertia * project(body.root_inverse_inertia, angular_impulse);
}

// Takes a share of `excess` out of the velocity: one share of its linear part, and one about each principal axis.
inline void hold_back(Body &body, const Spatial &excess, Real linear_share, const Vector &angular_shares) {
    body.velocity.linear += excess.linear * body.freedom.linear * -linear_share;
    body.velocity.angular +=
        -(body.axes * (project(body.axes, excess.angular) * angular_shares)) * body.freedom.angular;
}

// How much of a velocity is lost when an inertia that grows keeps its momentum.
inline Real share_lost(Real before, Real after) {
    return 1 - before / max(before, after);
}

inline Vector share_lost(const Vector &before, const Vector &after) {
    return {share_lost(before.x, after.x), share_lost(before.y, after.y), share_lost(before.z, after.z)};
}

// Whatever else changed the velocity knew nothing of the added inertia, which takes its share now.
inline void share_change(Body &body) {
    const Spatial change = {body.velocity.linear - body.left_velocity.linear,
                            body.velocity.angular - body.left_velocity.angular};
    hold_back(body, change, share_lost(body.mass, body.whole_mass), share_lost(body.inertia, body.whole_inertia));
}

// A pull at the end of a lever is a spring against turning, of stiffness pull * length, except about the lever itself.
inline void add_lever_load(Body &body, const Vector &lever, Real pull) {
    const Vector along = project(body.axes, lever), square = along * along;
    const Real scale = pull / sqrt(max(square.x + square.y + square.z, 1e-20f));
    body.wanted_inertia += Vector{square.y + square.z, square.x + square.z, square.x + square.y} * scale;
}

// A rope's tension is a spring against moving sideways, of stiffness tension / length, which both ends may feel at
// once. On a rope shorter than a centimetre, such as a spring of no length, the direction is not followed that closely.
inline void add_rope_load(Body &body, Real length, Real pull) {
    body.wanted_mass += 2 * pull / max(length, 0.01f);
}

// The size of the force in a joint's rows, whose directions are at right angles.
inline Real pull_of(const Topology &topology, const Topology::Joint &joint, Slice<Constraint> constraints) {
    Real squared = {};
    for (uint32_t row = joint.rows.first; row < joint.rows.end && !is_angle(topology.rows[row].coordinate); ++row) {
        const Real impulse = total_impulse(topology.rows[row], constraints);
        squared += impulse * impulse;
    }
    return min(sqrt(squared), splat(heaviest_pull));
}

// Takes from `root` whatever would turn the body about a world axis, in the lanes that lock it. `row` is that axis's.
inline void lock_turning(Basis &root, const Vector &row, Real freedom) {
    const Real squared = dot(row, row), whole = dot(root.x, root.x) + dot(root.y, root.y) + dot(root.z, root.z);
    const Mask locks = (freedom == 0) & (squared > 1e-10f * whole);
    const Vector column = (root * row) * select(locks, -1 / max(squared, 1e-37f), Real{});
    root = {root.x + column * row.x, root.y + column * row.y, root.z + column * row.z};
}

inline void apply_turning_locks(Basis &root, const Vector &freedom) {
    lock_turning(root, {root.x.x, root.y.x, root.z.x}, freedom.x);
    lock_turning(root, {root.x.y, root.y.y, root.z.y}, freedom.y);
    lock_turning(root, {root.x.z, root.y.z, root.z.z}, freedom.z);
    root = {root.x * freedom, root.y * freedom, root.z * freedom};
}

inline Mask exceeds(const Vector &a, const Vector &b) {
    return (a.x > b.x) | (a.y > b.y) | (a.z > b.z);
}

// Whether a body turns about a joint's anchor, which something immovable holds.
inline bool is_pivot(const Topology &topology, const Topology::Joint &joint, uint32_t other_body) {
    return other_body >= topology.dynamic_count && joint.layout.has(PHY_DOF_X, ConstraintKind::lock) &&
           joint.layout.has(PHY_DOF_Y, ConstraintKind::lock) && joint.layout.has(PHY_DOF_Z, ConstraintKind::lock);
}

// A body on a pivot has m r^2 more to resist with.
inline void add_end_load(Body &body, const Vector &lever, Real pull, bool pivot) {
    add_lever_load(body, lever, pivot ? max(pull - body.mass * length(lever), Real{}) : pull);
}

inline void forget_loads(Bundle &bundle) {
    for (Body &body : bundle.bodies) {
        body.wanted_mass = Real{};
        body.wanted_inertia = Vector{};
    }
}

// Sets the inertia that the bodies want. Returns the lanes where one has less, by more than a factor of `tolerance`.
template <typename Pull>
Mask weigh(Bundle &bundle, float tolerance, Pull pull_in) {
    const Topology &topology = *bundle.topology;
    forget_loads(bundle);
    for (const Topology::Joint &joint : topology.joints) {
        const Geometry geometry = joint.layout.geometry;
        if (geometry == Geometry::gear) {
            continue;
        }
        const FramePair &pair = bundle.pairs[joint.first_pair];
        const uint32_t a = topology.pairs[joint.first_pair].body_a, b = topology.pairs[joint.first_pair].body_b;
        const Real pull = pull_in(joint);
        const bool rope = geometry == Geometry::distance || geometry == Geometry::pulley;
        if (a < topology.dynamic_count) {
            add_end_load(bundle.bodies[a], rope ? pair.lever_a : pair.lever_a + pair.span, pull,
                         is_pivot(topology, joint, b));
        }
        if (b < topology.dynamic_count) {
            add_end_load(bundle.bodies[b], pair.lever_b, pull * pair.weight, is_pivot(topology, joint, a));
        }
        if (rope) {
            add_rope_load(bundle.bodies[a], pair.length_a, pull);
            add_rope_load(bundle.bodies[b], pair.length_b, pull * pair.weight);
        }
    }
    Mask lacking = {};
    for (const Body &body : bundle.dynamic_bodies) {
        lacking |= body.wanted_mass > body.whole_mass * tolerance;
        lacking |= exceeds(body.wanted_inertia, body.whole_inertia * splat(tolerance));
    }
    return lacking;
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

inline void read_poses(Bundle &bundle) {
    for (Body &body : bundle.bodies) {
        body.rotation = body.placements.read(offsetof(Placement, rotation)) * body.principal;
        body.axes = basis_of(body.rotation);
        body.translation = body.motions.read(offsetof(Motion, translation)).v;
    }
}

inline void read_velocities(Bundle &bundle) {
    for (Body &body : bundle.bodies) {
        body.velocity = gather_twist(body.motions.starts, float_index(offsetof(Motion, linear)));
        if (body.has_added_inertia) {
            share_change(body);
        }
    }
}

inline void write_velocities(Bundle &bundle) {
    for (Body &body : bundle.dynamic_bodies) {
        body.left_velocity = body.velocity;
        scatter_twist(body.targets.starts, float_index(offsetof(Motion, linear)), body.velocity);
    }
}

// By what is in their velocities.
inline void displace_bodies(const Bundle &bundle, Mask moving) {
    Real largest = splat(largest_correction * largest_correction);
    for (const Body &body : bundle.dynamic_bodies) {
        largest = max(largest, dot(body.velocity.angular, body.velocity.angular));
    }
    const Real share = largest_correction / sqrt(largest);
    for (const Body &body : bundle.dynamic_bodies) {
        const Vector shift = select(moving, body.velocity.linear * share, Vector{});
        const Vector turn = select(moving, body.velocity.angular * share, Vector{});
        const Spatial moved = gather_twist(body.motions.starts, float_index(offsetof(Motion, translation)));
        scatter_twist(body.targets.starts, float_index(offsetof(Motion, translation)),
                      {moved.linear + shift, moved.angular + turn});
        const Rotation rotation =
            normalize(Rotation{turn * splat(0.5f), splat(1)} * body.placements.read(offsetof(Placement, rotation)));
        for (uint32_t lane = 0; lane < bundle.count; ++lane) {
            if (moving[lane] != 0) {
                reinterpret_cast<Placement *>(body.placements.starts[lane])->rotation = lane_of(rotation, lane);
            }
        }
    }
}

// A load is remembered for a while, so that the inertia does not flicker with it.
inline void follow_loads(Bundle &bundle, float retention) {
    for (const Topology::Joint &joint : bundle.topology->joints) {
        FramePair &pair = bundle.pairs[joint.first_pair];
        pair.load = max(retention * pair.load, pull_of(*bundle.topology, joint, bundle.constraints));
    }
}

// A spring of stiffness k needs an inertia of about k h^2 to be followed in steps of h, which is `time` * impulse.
inline Mask weigh_loads(Bundle &bundle, float time, float tolerance) {
    return weigh(bundle, tolerance,
                 [&](const Topology::Joint &joint) { return bundle.pairs[joint.first_pair].load * time; });
}

inline Mask weigh_corrections(Bundle &bundle, float margin, float tolerance) {
    return weigh(bundle, tolerance, [&](const Topology::Joint &joint) {
        return margin * pull_of(*bundle.topology, joint, bundle.corrections);
    });
}

// Comes before set_inertia. Inertia that joined a body at its speed would bring energy with it, so it joins at rest.
inline void share_momentum(Bundle &bundle, Mask changing) {
    const Vector rest = resting_velocity(bundle);
    for (Body &body : bundle.dynamic_bodies) {
        if (any(changing & ((body.wanted_mass > body.whole_mass) | exceeds(body.wanted_inertia, body.whole_inertia)))) {
            hold_back(body, {body.velocity.linear - rest, body.velocity.angular},
                      select(changing, share_lost(body.whole_mass, body.wanted_mass), Real{}),
                      select(changing, share_lost(body.whole_inertia, body.wanted_inertia), Vector{}));
        }
    }
}

// Stops this share of the added inertia. That damps the motions which a load makes stiff, and no others.
inline void damp_added_inertia(Bundle &bundle, Real share) {
    const Vector rest = resting_velocity(bundle);
    for (Body &body : bundle.dynamic_bodies) {
        hold_back(body, {body.velocity.linear - rest, body.velocity.angular},
                  share_lost(body.mass, body.whole_mass) * share, share_lost(body.inertia, body.whole_inertia) * share);
    }
}

// To what the bodies want.
inline void set_inertia(Bundle &bundle, Mask changing) {
    bundle.outdated |= changing;
    for (Body &body : bundle.dynamic_bodies) {
        const Vector most = {max(body.inertia.x, body.wanted_inertia.x), max(body.inertia.y, body.wanted_inertia.y),
                             max(body.inertia.z, body.wanted_inertia.z)};
        const Real mass = body.whole_mass = select(changing, max(body.mass, body.wanted_mass), body.whole_mass);
        const Vector inertia = body.whole_inertia = select(changing, most, body.whole_inertia);
        body.has_added_inertia = any((mass > body.mass) | exceeds(inertia, body.inertia));
        body.inverse_mass = body.freedom.linear * (1 / mass);
        body.root_inverse_inertia = {body.axes.x * (1 / sqrt(inertia.x)), body.axes.y * (1 / sqrt(inertia.y)),
                                     body.axes.z * (1 / sqrt(inertia.z))};
        if (body.has_turning_locks) {
            apply_turning_locks(body.root_inverse_inertia, body.freedom.angular);
        }
    }
}

// Visits each pair of frames as (its joint, its index within the joint, its bodies, the pair).
template <typename Visit>
PHY_WIDE_INLINE void for_each_pair(const Bundle &bundle, Visit visit) {
    for (const Topology::Joint &joint : bundle.topology->joints) {
        for (uint32_t index = 0; index < joint.layout.pair_count(); ++index) {
            visit(joint, index, bundle.topology->pairs[joint.first_pair + index],
                  bundle.pairs[joint.first_pair + index]);
        }
    }
}

inline void measure_rates(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    for_each_pair(bundle, [&](const Topology::Joint &joint, uint32_t index, Topology::FramePair ends,
                              const FramePair &pair) {
        const Spatial &a = bundle.bodies[ends.body_a].velocity, &b = bundle.bodies[ends.body_b].velocity;
        const Vector at_a = a.linear + cross(a.angular, pair.reach_a), at_b = b.linear + cross(b.angular, pair.lever_b);
        const Vector velocity = at_b - at_a, spin = b.angular - a.angular;
        for (uint32_t row = joint.rows.first; row < joint.rows.end; ++row) {
            const uint32_t term = topology.rows[row].terms.first + 2 * index;
            const Vector &direction = bundle.directions[term / 2];
            const Real rate = ends.is_pulley                    ? dot(pair.rope_a, at_a) + dot(direction, at_b)
                              : topology.terms[term].only_turns ? dot(direction, spin)
                                                                : dot(direction, velocity);
            bundle.rows[row].rate = index == 0 ? rate : bundle.rows[row].rate + rate;
        }
    });
}

inline void apply_impulses(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    for (Body &body : bundle.bodies) {
        body.impulse = Spatial{};
    }
    for_each_pair(
        bundle, [&](const Topology::Joint &joint, uint32_t index, Topology::FramePair ends, const FramePair &pair) {
            Vector force = {}, torque = {};
            for (uint32_t row = joint.rows.first; row < joint.rows.end; ++row) {
                const uint32_t term = topology.rows[row].terms.first + 2 * index;
                const Vector impulse = bundle.directions[term / 2] * bundle.rows[row].impulse;
                if (topology.terms[term].only_turns) {
                    torque += impulse;
                } else {
                    force += impulse;
                }
            }
            const Vector force_on_a = ends.is_pulley ? pair.rope_a * bundle.rows[joint.rows.first].impulse : -force;
            Spatial &a = bundle.bodies[ends.body_a].impulse, &b = bundle.bodies[ends.body_b].impulse;
            a.linear += force_on_a;
            a.angular += cross(pair.reach_a, force_on_a) - torque;
            b.linear += force;
            b.angular += cross(pair.lever_b, force) + torque;
        });
    for (Body &body : bundle.dynamic_bodies) {
        body.velocity.linear += body.impulse.linear * body.inverse_mass;
        body.velocity.angular += turn_by(body, body.impulse.angular);
    }
}

} // namespace
} // namespace phy_builtin::joints
