// The joint coordinates of physics/backend/coordinates.h, in lanes: their values C, their Jacobians J, and their
// curvatures (dJ/dt) v. Evaluated whenever the bodies have moved.
#pragma once

#include "backends/builtin/joints/kernel/bodies.hpp"

namespace phy_builtin::joints {
namespace {

// A value, and the world direction of the force or torque on body b that raises it.
struct Gradient {
    Real value;
    Vector direction;
};

// RX, RY, RZ and the cone's angle.
using Angles = std::array<Gradient, 4>;

inline const Vector &column(const Basis &basis, uint32_t index) {
    return index == 0 ? basis.x : index == 1 ? basis.y : basis.z;
}

inline Real twist_of(const Rotation &q) {
    return 2 * quadrant_angle(abs(q.v.x), abs(q.w)) * sign(q.v.x * q.w);
}

struct Swing {
    Real angle, y, z; // its axis is (0, y, z)
    Real half_sine, half_cosine;
};

inline Swing swing_of(const Rotation &q) {
    const Real sine = sqrt(q.v.y * q.v.y + q.v.z * q.v.z), cosine = sqrt(q.w * q.w + q.v.x * q.v.x);
    const Mask regular = sine * cosine > 1e-12f, reversed = sine > 0.5f;
    const Real scale = 1 / max(sine * cosine, 1e-12f);
    return {2 * quadrant_angle(sine, cosine),
            select(regular, (q.w * q.v.y - q.v.x * q.v.z) * scale, select(reversed, q.v.y, splat(1))),
            select(regular, (q.w * q.v.z + q.v.x * q.v.y) * scale, select(reversed, q.v.z, Real{})), sine,
            max(cosine, PHY_LEAST_DIVISOR)};
}

inline void place_frames(FramePair &pair, const Body &a, const Body &b) {
    pair.lever_a = a.axes * pair.arm_a;
    pair.lever_b = b.axes * pair.arm_b;
    pair.span = (pair.start_b + (b.translation - a.translation)) + (pair.lever_b - pair.lever_a);
    pair.reach_a = pair.lever_a + pair.span;
}

// Lets a revolute joint's angle run on past half a turn.
inline Real follow_twist(FramePair &pair, Real twist) {
    return pair.angle = twist + nearest_turns(pair.angle - twist);
}

inline void measure_any_swing(Angles &angles, FramePair &pair, const Layout &layout, const Basis &axes,
                              const Rotation &relative, const Swing &swing) {
    const Vector sideways = axes.z * swing.y - axes.y * swing.z;
    angles[0] = {twist_of(relative), axes.x - sideways * pair.half_tangent};
    if (layout.kinds[PHY_DOF_RY] != 0 || layout.kinds[PHY_DOF_RZ] != 0) {
        const Real tangent = max(pair.half_tangent, 1e-4f);
        const Real spread = select(tangent > 1e-4f, 0.5f * swing.angle * (1 / tangent - tangent), splat(1));
        const Vector across = axes.x * swing.angle + sideways * spread;
        angles[1] = {swing.angle * swing.y, pair.swing_axis * swing.y - across * swing.z};
        angles[2] = {swing.angle * swing.z, pair.swing_axis * swing.z + across * swing.y};
    }
}

// These joints are rare enough to take a lane at a time.
inline void measure_planar_swing(Angles &angles, FramePair &pair, Geometry geometry, const Basis &axes,
                                 const Rotation &relative) {
    const bool about_y = geometry == Geometry::swing_about_y;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        const phy_joint_angles found =
            phy_planar_swing_angles(lane_of(relative, lane), about_y ? PHY_DOF_RY : PHY_DOF_RZ);
        for (uint32_t axis = 0; axis < 3; ++axis) {
            angles[axis].value[lane] = found.about[axis].value;
            set_lane(angles[axis].direction, lane, found.about[axis].gradient);
        }
    }
    for (uint32_t axis = 0; axis < 3; ++axis) {
        angles[axis].direction = axes * angles[axis].direction;
    }
    pair.swing_axis = about_y ? axes.y : axes.z;
}

// As phy_joint_angle_error has it, which is regular at any swing.
inline Gradient locked_twist(const Basis &axes, const Rotation &relative, Real held) {
    Rotation untwist = {{}, splat(1)};
    if (any(held != 0)) {
        for (uint32_t lane = 0; lane < lanes; ++lane) {
            set_lane(untwist, lane, phy_quat_from_axis_angle({1, 0, 0}, -held[lane]));
        }
    }
    const Rotation q = relative * untwist;
    const Vector gradient = {q.w, q.v.z, -q.v.y};
    const Real size = length(gradient);
    return {held + 2 * quadrant_angle(abs(q.v.x), size) * sign(q.v.x) * sign(q.w),
            select(size > 1e-6f, axes * gradient * (sign(q.w) / max(size, 1e-6f)), axes.x)};
}

inline void measure_angles(Angles &angles, FramePair &pair, const Layout &layout, const Basis &axes,
                           const Rotation &relative) {
    const Swing swing = swing_of(relative);
    pair.axis = axes.x;
    pair.swing_axis = axes.y * swing.y + axes.z * swing.z;
    pair.half_tangent = swing.half_sine / swing.half_cosine;
    angles[3] = {swing.angle, pair.swing_axis};
    if (layout.geometry == Geometry::any_swing) {
        measure_any_swing(angles, pair, layout, axes, relative, swing);
    } else if (layout.geometry == Geometry::no_swing) {
        const Real twist = twist_of(relative);
        angles[0] = {layout.counts_turns != 0 ? follow_twist(pair, twist) : twist, axes.x};
        angles[1] = {swing.angle * swing.y, axes.y};
        angles[2] = {swing.angle * swing.z, axes.z};
    } else {
        measure_planar_swing(angles, pair, layout.geometry, axes, relative);
    }
}

// The turn of a wrapping angle that is nearest its limits.
inline Real near_limits(const Row &row, Real angle) {
    const Mask limited = abs(row.lower) < INFINITY;
    const Real middle = select(limited, 0.5f * (row.lower + row.upper), Real{});
    return middle + wrap(angle - middle);
}

inline void measure_frames(Bundle &bundle, const Topology::Joint &joint, FramePair &pair, const Body &a,
                           const Body &b) {
    const Topology &topology = *bundle.topology;
    const Rotation frame_a = a.rotation * pair.frame_a;
    const Rotation relative = inverse(frame_a) * (b.rotation * pair.frame_b);
    const Basis axes = basis_of(frame_a);
    Angles angles;
    if (is_angle(topology.rows[joint.rows.end - 1].coordinate)) {
        measure_angles(angles, pair, joint.layout, axes, relative);
    }
    for (uint32_t index = joint.rows.first; index < joint.rows.end; ++index) {
        const Topology::Row &shape = topology.rows[index];
        Row &row = bundle.rows[index];
        Vector &direction = bundle.directions[shape.terms.first / 2];
        if (!is_angle(shape.coordinate)) {
            direction = column(axes, shape.coordinate - PHY_DOF_X);
            row.value = dot(direction, pair.span);
            continue;
        }
        const bool free_to_reverse = shape.coordinate == PHY_DOF_RX && joint.layout.geometry == Geometry::any_swing &&
                                     joint.layout.has(PHY_DOF_RX, ConstraintKind::lock);
        const Gradient angle =
            free_to_reverse ? locked_twist(axes, relative, row.lower) : angles[shape.coordinate - PHY_DOF_RX];
        row.value = shape.wraps && shape.coordinate != cone ? near_limits(row, angle.value) : angle.value;
        direction = angle.direction;
    }
}

inline Gradient measure_rope(const Vector &rope, const Vector &fallback) {
    const Real size = length(rope);
    return {size, select(size > 1e-9f, rope * (1 / max(size, 1e-9f)), fallback)};
}

inline void measure_distance(Row &row, Vector &direction, FramePair &pair, const Body &a) {
    const Gradient rope = measure_rope(pair.span, basis_of(a.rotation * pair.frame_a).x);
    row.value = pair.length_a = pair.length_b = rope.value;
    pair.reach_a = pair.lever_a;
    direction = rope.direction;
}

inline void measure_pulley(Row &row, Vector &direction, FramePair &pair, const Body &a, const Body &b) {
    const Gradient rope_a = measure_rope(pair.start_a + a.translation + pair.lever_a, Vector{});
    const Gradient rope_b = measure_rope(pair.start_b + b.translation + pair.lever_b, Vector{});
    pair.length_a = rope_a.value;
    pair.length_b = rope_b.value;
    row.value = rope_a.value + pair.weight * rope_b.value;
    pair.reach_a = pair.lever_a;
    pair.rope_a = rope_a.direction;
    direction = rope_b.direction * pair.weight;
}

// One joint's share of a coupling's value.
inline Real measure_term(Vector &direction, FramePair &pair, uint32_t coordinate, const Body &a, const Body &b) {
    const Rotation frame_a = a.rotation * pair.frame_a;
    direction = basis_of(frame_a).x * pair.weight;
    if (is_angle(coordinate)) {
        return pair.weight * follow_twist(pair, twist_of(inverse(frame_a) * (b.rotation * pair.frame_b)));
    }
    return dot(direction, pair.span);
}

// The second derivatives below are those of bodies that keep their velocities.

// How the two ends of a joint move.
struct EndMotion {
    Vector spin_a, spin; // a's angular velocity, and b's relative to that
    Vector velocity_a, velocity_b, acceleration_a, acceleration_b;
    Vector seen_acceleration; // of frame b, as frame a sees it
};

// A substep that turns through more than about half a radian is not described by its second derivative. There the
// curvature fades out, which loses energy rather than gaining it. A longer series holds for a wider turn.
inline Real trust_in_turn(Real squared_turn) {
    return 1 / (1 + 8 * squared_turn * squared_turn * squared_turn);
}

// A point that goes t along the tangent of a unit circle is back on it after 1 - sqrt(1 - t^2) inward. This is that
// over its first term, t^2 / 2, to the next order, less a little so that it never adds energy. Without it an orbit
// would lose t^4 / 4 of its energy in each substep.
inline Real chord_factor(Real squared_turn) {
    return 1 + 0.22f * squared_turn;
}

// That of a rope's length, from the relative motion of its ends.
inline Real rope_curvature(const Vector &direction, Real length, const Vector &velocity, const Vector &acceleration,
                           float substep) {
    const Vector sideways = cross(direction, velocity);
    const Real inverse_length = 1 / max(length, 1e-6f), centripetal = dot(sideways, sideways) * inverse_length;
    const Real turn = centripetal * inverse_length * substep * substep;
    return dot(direction, acceleration) + centripetal * chord_factor(turn) * trust_in_turn(turn);
}

// What an angle's gradient adds by turning within frame a. It matters where a joint is held while it swings.
inline Real swing_curvature(const Layout &layout, uint32_t coordinate, const FramePair &pair, const Vector &gradient,
                            const Vector &spin) {
    if (layout.geometry == Geometry::any_swing &&
        (coordinate == cone || (coordinate == PHY_DOF_RX && !layout.has(PHY_DOF_RX, ConstraintKind::lock)))) {
        const Real tangent = max(pair.half_tangent, PHY_LEAST_DIVISOR);
        const Real outward = dot(spin, pair.swing_axis), around = dot(spin, cross(pair.axis, pair.swing_axis));
        const Real precession = dot(spin, pair.axis) + 0.5f * (1 / tangent - tangent) * around;
        return coordinate == cone ? precession * around
                                  : outward * (tangent * precession - 0.5f * (1 + tangent * tangent) * around);
    }
    if ((layout.geometry == Geometry::swing_about_y && coordinate == PHY_DOF_RZ) ||
        (layout.geometry == Geometry::swing_about_z && coordinate == PHY_DOF_RY)) {
        return dot(spin, pair.swing_axis) * dot(cross(pair.swing_axis, gradient), spin);
    }
    return Real{};
}

inline Real curvature_of(const Layout &layout, uint32_t coordinate, const FramePair &pair, const Vector &direction,
                         const EndMotion &ends, float substep) {
    if (is_angle(coordinate)) {
        return dot(cross(ends.spin_a, direction), ends.spin) +
               swing_curvature(layout, coordinate, pair, direction, ends.spin);
    }
    switch (layout.geometry) {
    case Geometry::distance:
        return rope_curvature(direction, pair.length_b, ends.velocity_b - ends.velocity_a,
                              ends.acceleration_b - ends.acceleration_a, substep);
    case Geometry::pulley:
        return rope_curvature(pair.rope_a, pair.length_a, ends.velocity_a, ends.acceleration_a, substep) +
               pair.weight * rope_curvature(direction * (1 / pair.weight), pair.length_b, ends.velocity_b,
                                            ends.acceleration_b, substep);
    default:
        return dot(direction, ends.seen_acceleration);
    }
}

inline void measure_rows(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    bundle.outdated = bundle.used;
    for (const Topology::Joint &joint : topology.joints) {
        Row &row = bundle.rows[joint.rows.first];
        for (uint32_t index = 0; index < joint.layout.pair_count; ++index) {
            FramePair &pair = bundle.pairs[joint.first_pair + index];
            const Body &a = bundle.bodies[topology.pairs[joint.first_pair + index].body_a];
            const Body &b = bundle.bodies[topology.pairs[joint.first_pair + index].body_b];
            Vector &direction = bundle.directions[topology.rows[joint.rows.first].terms.first / 2 + index];
            place_frames(pair, a, b);
            switch (joint.layout.geometry) {
            case Geometry::distance:
                measure_distance(row, direction, pair, a);
                break;
            case Geometry::pulley:
                measure_pulley(row, direction, pair, a, b);
                break;
            case Geometry::gear:
            case Geometry::tendon:
                row.value = (index == 0 ? Real{} : row.value) +
                            measure_term(direction, pair, joint.layout.measured(PHY_DOF_MAIN, index), a, b);
                break;
            default:
                measure_frames(bundle, joint, pair, a, b);
            }
        }
    }
}

// The steady acceleration that takes the end of a lever to where a substep's turn leaves it. `around` is its velocity
// about the centre. With velocities that are yet to be solved, that is where the joint will have to bring it.
template <bool Solved>
Vector lever_acceleration(const Vector &spin, const Vector &around, Real squared_turn, float substep) {
    if constexpr (Solved) { // the series of Rodrigues' formula
        return cross(spin, around) * (1 - squared_turn * (1.0f / 12)) -
               around * (squared_turn * (1 - squared_turn * (1.0f / 20)) * (1 / (3 * substep)));
    } else {
        return cross(spin, around) * chord_factor(squared_turn);
    }
}

// `Solved` says that the velocities are those with which the bodies are about to move.
template <bool Solved>
void measure_curvatures(Bundle &bundle, float substep) {
    const Topology &topology = *bundle.topology;
    for_each_pair(bundle, [&](const Topology::Joint &joint, uint32_t index, Topology::FramePair bodies,
                              const FramePair &pair) {
        const Spatial &a = bundle.bodies[bodies.body_a].velocity, &b = bundle.bodies[bodies.body_b].velocity;
        const Vector around_a = cross(a.angular, pair.lever_a), around_b = cross(b.angular, pair.lever_b);
        const Real turn_a = dot(a.angular, a.angular) * substep * substep,
                   turn_b = dot(b.angular, b.angular) * substep * substep;
        EndMotion ends = {a.angular,
                          b.angular - a.angular,
                          a.linear + around_a,
                          b.linear + around_b,
                          lever_acceleration<Solved>(a.angular, around_a, turn_a, substep),
                          lever_acceleration<Solved>(b.angular, around_b, turn_b, substep),
                          {}};
        const Vector acceleration = ends.acceleration_b - ends.acceleration_a;
        Vector velocity = ends.velocity_b - ends.velocity_a;
        if constexpr (Solved) {
            velocity += acceleration * splat(0.5f * substep);
        }
        // With the centrifugal and Coriolis terms of frame a.
        ends.seen_acceleration = acceleration + cross(a.angular, cross(a.angular, pair.span) - (velocity + velocity));
        const Real turn = max(turn_a, turn_b);
        const Real time = 0.5f * substep * trust_in_turn(Solved ? turn * turn : turn);
        for (uint32_t row = joint.rows.first; row < joint.rows.end; ++row) {
            const Topology::Row &shape = topology.rows[row];
            const Real curvature =
                time * curvature_of(joint.layout, joint.layout.measured(shape.coordinate, index), pair,
                                    bundle.directions[shape.terms.first / 2 + index], ends, substep);
            bundle.rows[row].curvature = index == 0 ? curvature : bundle.rows[row].curvature + curvature;
        }
    });
}

} // namespace
} // namespace phy_builtin::joints
