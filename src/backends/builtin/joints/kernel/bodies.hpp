// The bodies of a bundle: their poses and velocities, and how they yield to impulses.
#pragma once

#include "backends/builtin/joints/kernel/bundle.hpp"

namespace phy_builtin::joints {
namespace {

// The most that one correction of position may turn a body (rad), since it is linear in the turn.
inline constexpr float largest_correction = 0.7f;

inline Vector turn_by(const Body &body, const Vector &angular_impulse) {
    return body.root_inverse_inertia * project(body.root_inverse_inertia, angular_impulse);
}

inline Real kinetic_energy(const Body &body, const Spatial &velocity) {
    const Vector spin = project(body.axes, velocity.angular);
    return 0.5f * (body.mass * dot(velocity.linear, velocity.linear) + dot(body.inertia * spin, spin));
}

// Takes a share of `excess` out of the velocity: one share of its linear part, and one about each principal axis.
inline void hold_back(Body &body, const Spatial &excess, Real linear_share, const Vector &angular_shares) {
    body.velocity.linear += excess.linear * body.freedom.linear * -linear_share;
    body.velocity.angular +=
        -(body.axes * (project(body.axes, excess.angular) * angular_shares)) * body.freedom.angular;
}

// How much of a velocity is lost when what resists its change rises from `before` to `after`.
inline Real share_lost(Real before, Real after) {
    return 1 - before / max(before, after);
}

inline Vector share_lost(const Vector &before, const Vector &after) {
    return {share_lost(before.x, after.x), share_lost(before.y, after.y), share_lost(before.z, after.z)};
}

inline Spatial left_velocity_of(const Bundle &bundle, const Body &body) {
    return bundle.is_part ? gather_twist(body.shared.starts, 0) : body.left_velocity;
}

inline void leave_velocity(const Bundle &bundle, Body &body, const Spatial &velocity) {
    if (bundle.is_part) {
        scatter_twist(body.shared_targets.starts, 0, velocity);
    } else {
        body.left_velocity = velocity;
    }
}

// Contacts change a velocity as if there were no damper, which takes its share of that change now.
inline void damp_change(const Bundle &bundle, Body &body, Mask active) {
    const Spatial left = left_velocity_of(bundle, body);
    const Spatial change = {body.velocity.linear - left.linear, body.velocity.angular - left.angular};
    hold_back(body, change, select(active, share_lost(body.mass, body.damped_mass), Real{}),
              select(active, share_lost(body.inertia, body.damped_inertia), Vector{}));
}

inline Spatial select(Mask mask, const Spatial &yes, const Spatial &no) {
    return {select(mask, yes.linear, no.linear), select(mask, yes.angular, no.angular)};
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

inline void read_poses(Bundle &bundle) {
    for (Body &body : bundle.bodies) {
        body.rotation = body.placements.read(offsetof(Placement, rotation)) * body.principal;
        body.axes = basis_of(body.rotation);
        body.translation = body.motions.read(offsetof(Motion, translation)).v;
    }
}

inline Spatial solver_velocity(const Body &body) {
    return gather_twist(body.motions.starts, float_index(offsetof(Motion, linear)));
}

inline void read_velocities(Bundle &bundle) {
    for (Body &body : bundle.bodies) {
        body.velocity = solver_velocity(body);
        if (body.is_damped) {
            damp_change(bundle, body, bundle.used);
        }
    }
}

inline void write_velocities(Bundle &bundle) {
    for (Body &body : bundle.dynamic_bodies) {
        leave_velocity(bundle, body, body.velocity);
        scatter_twist(body.targets.starts, float_index(offsetof(Motion, linear)), body.velocity);
    }
}

inline void read_velocities(Bundle &bundle, Mask active) {
    for (Body &body : bundle.bodies) {
        body.velocity = select(active, solver_velocity(body), body.velocity);
        if (body.is_damped) {
            damp_change(bundle, body, active);
        }
    }
}

inline void write_velocities(Bundle &bundle, Mask active) {
    for (Body &body : bundle.dynamic_bodies) {
        leave_velocity(bundle, body, select(active, body.velocity, left_velocity_of(bundle, body)));
        scatter_twist(body.targets.starts, float_index(offsetof(Motion, linear)),
                      select(active, body.velocity, solver_velocity(body)));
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

// From the damped masses and the present axes.
inline void invert_masses(Bundle &bundle, Mask changed) {
    bundle.outdated |= changed;
    for (Body &body : bundle.dynamic_bodies) {
        const Vector &inertia = body.damped_inertia;
        body.is_damped = any((body.damped_mass > body.mass) | exceeds(inertia, body.inertia));
        body.inverse_mass = body.freedom.linear * (1 / body.damped_mass);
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
        for (uint32_t index = 0; index < joint.layout.pair_count; ++index) {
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
