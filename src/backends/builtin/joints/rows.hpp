// The coordinates of physics/backend/coordinates.h, in lanes: their values, their rows of J, and how they curve.
#pragma once

#include "backends/builtin/joints/bundle.hpp"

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

inline void place_link(Link &link, const Body &a, const Body &b) {
    link.lever_a = a.axes * link.arm_a;
    link.lever_b = b.axes * link.arm_b;
    link.span = (link.start_b + (b.translation - a.translation)) + (link.lever_b - link.lever_a);
    link.reach_a = link.lever_a + link.span;
}

// Lets a revolute joint's angle run on past half a turn.
inline Real follow_twist(Link &link, Real twist) {
    return link.angle = twist + nearest_turns(link.angle - twist);
}

inline void measure_any_swing(Angles &angles, Link &link, const Layout &layout, const Basis &axes,
                              const Rotation &relative, const Swing &swing) {
    const Vector sideways = axes.z * swing.y - axes.y * swing.z;
    angles[0] = {twist_of(relative), axes.x - sideways * link.half_tangent};
    if (layout.effects[PHY_DOF_RY] != 0 || layout.effects[PHY_DOF_RZ] != 0) {
        const Real tangent = max(link.half_tangent, 1e-4f);
        const Real spread = select(tangent > 1e-4f, 0.5f * swing.angle * (1 / tangent - tangent), splat(1));
        const Vector across = axes.x * swing.angle + sideways * spread;
        angles[1] = {swing.angle * swing.y, link.swing_axis * swing.y - across * swing.z};
        angles[2] = {swing.angle * swing.z, link.swing_axis * swing.z + across * swing.y};
    }
}

// These joints are rare enough to take a lane at a time.
inline void measure_planar_swing(Angles &angles, Link &link, Geometry geometry, const Basis &axes,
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
    link.swing_axis = about_y ? axes.y : axes.z;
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

inline void measure_angles(Angles &angles, Link &link, const Layout &layout, const Basis &axes,
                           const Rotation &relative) {
    const Swing swing = swing_of(relative);
    link.axis = axes.x;
    link.swing_axis = axes.y * swing.y + axes.z * swing.z;
    link.half_tangent = swing.half_sine / swing.half_cosine;
    angles[3] = {swing.angle, link.swing_axis};
    if (layout.geometry == Geometry::any_swing) {
        measure_any_swing(angles, link, layout, axes, relative, swing);
    } else if (layout.geometry == Geometry::no_swing) {
        const Real twist = twist_of(relative);
        angles[0] = {layout.counts_turns != 0 ? follow_twist(link, twist) : twist, axes.x};
        angles[1] = {swing.angle * swing.y, axes.y};
        angles[2] = {swing.angle * swing.z, axes.z};
    } else {
        measure_planar_swing(angles, link, layout.geometry, axes, relative);
    }
}

// The turn of a wrapping angle that is nearest its limits.
inline Real near_limits(const Row &row, Real angle) {
    const Mask limited = abs(row.lower) < INFINITY;
    const Real middle = select(limited, 0.5f * (row.lower + row.upper), Real{});
    return middle + wrap(angle - middle);
}

inline void measure_frames(Bundle &bundle, const Pattern::Joint &joint, Link &link, const Body &a, const Body &b) {
    const Pattern &pattern = *bundle.pattern;
    const Rotation frame_a = a.rotation * link.frame_a;
    const Rotation relative = inverse(frame_a) * (b.rotation * link.frame_b);
    const Basis axes = basis_of(frame_a);
    Angles angles;
    if (is_angle(pattern.rows[joint.rows.end - 1].coordinate)) {
        measure_angles(angles, link, joint.layout, axes, relative);
    }
    for (uint32_t index = joint.rows.first; index < joint.rows.end; ++index) {
        const Pattern::Row &shape = pattern.rows[index];
        Row &row = bundle.rows[index];
        Vector &direction = bundle.directions[shape.terms.first / 2];
        if (!is_angle(shape.coordinate)) {
            direction = column(axes, shape.coordinate - PHY_DOF_X);
            row.value = dot(direction, link.span);
            continue;
        }
        const bool free_to_reverse = shape.coordinate == PHY_DOF_RX && joint.layout.geometry == Geometry::any_swing &&
                                     joint.layout.has(PHY_DOF_RX, Effect::lock);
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

inline void measure_distance(Row &row, Vector &direction, Link &link, const Body &a) {
    const Gradient rope = measure_rope(link.span, basis_of(a.rotation * link.frame_a).x);
    row.value = link.length_a = link.length_b = rope.value;
    link.reach_a = link.lever_a;
    direction = rope.direction;
}

inline void measure_pulley(Row &row, Vector &direction, Link &link, const Body &a, const Body &b) {
    const Gradient rope_a = measure_rope(link.start_a + a.translation + link.lever_a, Vector{});
    const Gradient rope_b = measure_rope(link.start_b + b.translation + link.lever_b, Vector{});
    link.length_a = rope_a.value;
    link.length_b = rope_b.value;
    row.value = rope_a.value + link.weight * rope_b.value;
    link.reach_a = link.lever_a;
    link.rope_a = rope_a.direction;
    direction = rope_b.direction * link.weight;
}

// One joint's share of a gear's value.
inline Real measure_geared(Vector &direction, Link &link, uint32_t coordinate, const Body &a, const Body &b) {
    const Rotation frame_a = a.rotation * link.frame_a;
    direction = basis_of(frame_a).x * link.weight;
    if (is_angle(coordinate)) {
        return link.weight * follow_twist(link, twist_of(inverse(frame_a) * (b.rotation * link.frame_b)));
    }
    return dot(direction, link.span);
}

// The second derivatives below are those of bodies that keep their velocities.

// How the ends of a link move.
struct Sweep {
    Vector spin_a, spin; // a's angular velocity, and b's relative to that
    Vector velocity_a, velocity_b, acceleration_a, acceleration_b;
};

// A substep that turns through more than about half a radian is not described by its second derivative. There the curve
// fades out, which loses energy rather than gaining it.
inline Real trust_in_turn(Real squared_turn) {
    return 1 / (1 + 4 * squared_turn * squared_turn);
}

// That of a rope's length, from the relative motion of its ends.
inline Real rope_curve(const Vector &direction, Real length, const Vector &velocity, const Vector &acceleration,
                       float substep) {
    const Vector sideways = cross(direction, velocity);
    const Real inverse_length = 1 / max(length, 1e-6f), centripetal = dot(sideways, sideways) * inverse_length;
    return dot(direction, acceleration) + centripetal * trust_in_turn(centripetal * inverse_length * substep * substep);
}

// What an angle's gradient adds by turning within frame a. It matters where a joint is held while it swings.
inline Real swing_curve(const Layout &layout, uint32_t coordinate, const Link &link, const Vector &gradient,
                        const Vector &spin) {
    if (layout.geometry == Geometry::any_swing &&
        (coordinate == cone || (coordinate == PHY_DOF_RX && !layout.has(PHY_DOF_RX, Effect::lock)))) {
        const Real tangent = max(link.half_tangent, PHY_LEAST_DIVISOR);
        const Real outward = dot(spin, link.swing_axis), around = dot(spin, cross(link.axis, link.swing_axis));
        const Real precession = dot(spin, link.axis) + 0.5f * (1 / tangent - tangent) * around;
        return coordinate == cone ? precession * around
                                  : outward * (tangent * precession - 0.5f * (1 + tangent * tangent) * around);
    }
    if ((layout.geometry == Geometry::swing_about_y && coordinate == PHY_DOF_RZ) ||
        (layout.geometry == Geometry::swing_about_z && coordinate == PHY_DOF_RY)) {
        return dot(spin, link.swing_axis) * dot(cross(link.swing_axis, gradient), spin);
    }
    return Real{};
}

inline Real curve_of(const Layout &layout, uint32_t coordinate, const Link &link, const Vector &direction,
                     const Sweep &sweep, float substep) {
    if (is_angle(coordinate)) {
        return dot(cross(sweep.spin_a, direction), sweep.spin) +
               swing_curve(layout, coordinate, link, direction, sweep.spin);
    }
    const Vector velocity = sweep.velocity_b - sweep.velocity_a;
    const Vector acceleration = sweep.acceleration_b - sweep.acceleration_a;
    switch (layout.geometry) {
    case Geometry::gear:
        return Real{};
    case Geometry::distance:
        return rope_curve(direction, link.length_b, velocity, acceleration, substep);
    case Geometry::pulley:
        return rope_curve(link.rope_a, link.length_a, sweep.velocity_a, sweep.acceleration_a, substep) +
               link.weight * rope_curve(direction * (1 / link.weight), link.length_b, sweep.velocity_b,
                                        sweep.acceleration_b, substep);
    default: // the centrifugal and Coriolis terms of frame a
        return dot(direction,
                   acceleration + cross(sweep.spin_a, cross(sweep.spin_a, link.span) - (velocity + velocity)));
    }
}

inline void measure_rows(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    bundle.outdated = bundle.used;
    for (const Pattern::Joint &joint : pattern.joints) {
        Row &row = bundle.rows[joint.rows.first];
        for (uint32_t index = 0; index < joint.layout.link_count(); ++index) {
            Link &link = bundle.links[joint.first_link + index];
            const Body &a = bundle.bodies[pattern.links[joint.first_link + index].body_a];
            const Body &b = bundle.bodies[pattern.links[joint.first_link + index].body_b];
            Vector &direction = bundle.directions[pattern.rows[joint.rows.first].terms.first / 2 + index];
            place_link(link, a, b);
            switch (joint.layout.geometry) {
            case Geometry::distance:
                measure_distance(row, direction, link, a);
                break;
            case Geometry::pulley:
                measure_pulley(row, direction, link, a, b);
                break;
            case Geometry::gear:
                row.value = (index == 0 ? Real{} : row.value) +
                            measure_geared(direction, link, joint.layout.geared[index], a, b);
                break;
            default:
                measure_frames(bundle, joint, link, a, b);
            }
        }
    }
}

inline void measure_curves(Bundle &bundle, float substep) {
    const Pattern &pattern = *bundle.pattern;
    for (const Pattern::Joint &joint : pattern.joints) {
        const Link &link = bundle.links[joint.first_link];
        const Screw &a = bundle.bodies[pattern.links[joint.first_link].body_a].velocity;
        const Screw &b = bundle.bodies[pattern.links[joint.first_link].body_b].velocity;
        const Vector around_a = cross(a.angular, link.lever_a), around_b = cross(b.angular, link.lever_b);
        const Sweep sweep = {a.angular,           b.angular - a.angular,      a.linear + around_a,
                             b.linear + around_b, cross(a.angular, around_a), cross(b.angular, around_b)};
        const Real fastest = max(dot(a.angular, a.angular), dot(b.angular, b.angular));
        const Real time = 0.5f * substep * trust_in_turn(fastest * substep * substep);
        for (uint32_t row = joint.rows.first; row < joint.rows.end; ++row) {
            const Pattern::Row &shape = pattern.rows[row];
            bundle.rows[row].curve = time * curve_of(joint.layout, shape.coordinate, link,
                                                     bundle.directions[shape.terms.first / 2], sweep, substep);
        }
    }
}

} // namespace
} // namespace phy_builtin::joints
