// Prepares the constraint rows of a bundle of manifolds, once in a step: anchors, effective masses and warm start.
//
// A manifold acts at its centre of pressure, in the frame of its normal n and tangents t1 and t2. There the relative
// velocity (v, w) of its bodies splits in two:
//   the normal part,   (v . n, w . t1, w . t2), from which each point's normal velocity follows;
//   the friction part, (v . t1, v . t2, w . n): two directions of sliding, and twist.
// Impulses split in the same way. So the bodies are read and written once for a manifold, however many points it has.
#pragma once

#include "backends/builtin/solver/kernel.hpp"
#include "backends/builtin/solver/wide.hpp"

#include <cstddef>

namespace phy_builtin {
namespace {

// A direction in which locks leave less than this share of the inverse mass is treated as locked. Pushing along it
// would fling the body along its free axes, like a wedge of under 2 degrees.
inline constexpr float least_freedom = 1e-3f;

// m: until a manifold bears a load, its centre is drawn to the points within about this of its nearest one.
inline constexpr float center_falloff = 0.002f;

struct Side {
    Wide3 arm; // from the centre of mass to the manifold's centre
    Wide3 inverse_mass;
    WideSymmetric inverse_inertia;
};

struct PointRow {
    Wide tilt_1, tilt_2; // its normal velocity is (1, tilt_1, tilt_2) . the normal part
    Wide3 response;      // the change of the normal part for a unit impulse here
    Wide mass, lever;    // the lever is its distance from the centre
    Wide mass_scale;     // of the soft constraint
    Wide start_separation, separation;
    Wide impulse;
};

// All of a manifold's impulses, or changes to them.
struct RowImpulses {
    Wide points[max_points];
    Wide3 friction, rolling;
};

struct alignas(64) ContactRows {
    float *motions_a[lanes], *motions_b[lanes];
    float *targets_a[lanes], *targets_b[lanes]; // the same, or `discard` for a body that must not be written
    uint32_t count, point_count;
    bool anchored, rolls, elastic, rolling, slender, has_impact;
    bool iterating; // some lane may still be active

    Side a, b;
    Wide3 normal, tangent_1, tangent_2;
    Wide3 slide_1_by_normal, slide_2_by_normal, twist_by_normal; // how normal impulses change the friction part
    Wide slide_1_by_twist, slide_2_by_twist;
    Wide friction, friction_stiffness, slide_mass, twist_mass, friction_mass_scale;
    Wide surface_speed_1, surface_speed_2;
    Wide3 friction_impulse, stretch;
    Wide rolling_speed; // m/s at which the contact moves over the surfaces
    Wide total_impulse;
    Wide relax_distance; // the relax leaves a point that is farther apart to the substep in which it arrives
    Wide least_bias;     // m/s: minus the fastest that overlap is pushed out
    PointRow points[max_points];

    Wide rolling_resistance, rolling_mass;
    Wide3 rolling_impulse;

    Mask is_impact; // the manifold has several points, and meets at some speed
    Mask islands;   // places in SolverBodies::islands
    Mask bounced;   // in this step
    Wide approach_speed, restitution, pull;

    // Only while it iterates; see iteration.hpp.
    Mask active;
    RowImpulses change, direction;
    RowImpulses warm_start; // of this substep, or while it bounces of the next

    // Only while it bounces; see restitution.hpp.
    Wide bounce_speed;
    Wide targets[max_points];
    alignas(16) float discard[12];
};

inline constexpr uint32_t velocity_at = float_index(offsetof(Motion, linear));
inline constexpr uint32_t displacement_at = float_index(offsetof(Motion, translation));

PHY_WIDE_INLINE void scatter_velocity(float *const *motions, const Twist &velocity) {
    scatter_twist(motions, velocity_at, velocity);
}

// The share of a vector that lies within a limit.
PHY_WIDE_INLINE Wide share_within(Wide squared_length, Wide limit) {
    return squared_length > limit * limit ? limit / sqrt(squared_length) : splat(1);
}

// The motion of b relative to a, at the manifold's centre.
template <bool anchored>
PHY_WIDE_INLINE Twist relative(const ContactRows &rows, const Twist &a, const Twist &b) {
    const Wide3 point_b = b.linear + cross(b.angular, rows.b.arm);
    if constexpr (anchored) {
        return {point_b, b.angular};
    }
    return {point_b - (a.linear + cross(a.angular, rows.a.arm)), b.angular - a.angular};
}

template <bool anchored>
PHY_WIDE_INLINE Twist gather_relative(const ContactRows &rows, uint32_t at) {
    return relative<anchored>(rows, anchored ? Twist{} : gather_twist(rows.motions_a, at),
                              gather_twist(rows.motions_b, at));
}

PHY_WIDE_INLINE Wide3 normal_part_of(const ContactRows &rows, const Twist &motion) {
    return {dot(motion.linear, rows.normal), dot(motion.angular, rows.tangent_1), dot(motion.angular, rows.tangent_2)};
}

PHY_WIDE_INLINE Wide at_point(const PointRow &point, const Wide3 &normal_part) {
    return normal_part.x + (point.tilt_1 * normal_part.y + point.tilt_2 * normal_part.z);
}

PHY_WIDE_INLINE Wide4 scaled(const Wide4 &values, Wide factor) {
    return {values.v * factor, values.w * factor};
}

// The records that a bundle's rows are made from. Spare lanes repeat the first constraint, and are never written back.
struct Sources {
    const float *manifolds[lanes], *responses_a[lanes], *responses_b[lanes];
};

inline Sources address_lanes(const KernelStep &step, const Bundle &bundle, ContactRows &rows) {
    const SolverBodies &bodies = step.bodies;
    Sources sources;
    rows.count = bundle.count;
    rows.point_count = 0;
    rows.anchored = bundle.anchored;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const bool used = lane < bundle.count;
        const ContactConstraint &constraint = bundle.constraints[used ? lane : 0];
        sources.manifolds[lane] = reinterpret_cast<const float *>(constraint.manifold);
        sources.responses_a[lane] = reinterpret_cast<const float *>(&bodies.responses[constraint.a]);
        sources.responses_b[lane] = reinterpret_cast<const float *>(&bodies.responses[constraint.b]);
        rows.motions_a[lane] = reinterpret_cast<float *>(&bodies.motions[constraint.a]);
        rows.motions_b[lane] = reinterpret_cast<float *>(&bodies.motions[constraint.b]);
        rows.targets_a[lane] = used && constraint.a < bodies.dynamic_count ? rows.motions_a[lane] : rows.discard;
        rows.targets_b[lane] = used ? rows.motions_b[lane] : rows.discard;
        rows.point_count =
            constraint.manifold->point_count > rows.point_count ? constraint.manifold->point_count : rows.point_count;
    }
    return sources;
}

// The fields of a Response that only preparing needs.
struct Extras {
    Wide4 rotation;
    Wide friction_stiffness;
    Mask island, slender;
};

PHY_WIDE_INLINE Extras gather_side(const float *const *responses, Side &side) {
    static_assert(offsetof(Response, inverse_inertia) == 12 && offsetof(Response, start_rotation) == 36 &&
                  offsetof(Response, friction_stiffness) == 52);
    const Wide4 first = gather(responses, 0), second = gather(responses, 4);
    const Wide4 third = gather(responses, 8), fourth = gather(responses, 12);
    side.inverse_mass = first.v;
    side.inverse_inertia = {first.w, second.v.x, second.v.y, second.v.z, second.w, third.v.x};
    return {{{third.v.y, third.v.z, third.w}, fourth.v.x},
            fourth.v.y,
            reinterpret_cast<Mask>(fourth.v.z),
            reinterpret_cast<Mask>(fourth.w)};
}

PHY_WIDE_INLINE void choose_tangents(ContactRows &rows) {
    const Wide3 n = rows.normal;
    const Mask upright = abs(n.z) < 0.7f;
    const Wide3 across = {upright ? -n.y : Wide{}, upright ? n.x : -n.z, upright ? Wide{} : n.y};
    rows.tangent_1 = across * (1.0f / sqrt(dot(across, across)));
    rows.tangent_2 = cross(n, rows.tangent_1);
}

// Places the points about the centre of the last step's pressure, which is where friction really acts.
PHY_WIDE_INLINE void place_points(const Sources &sources, const Wide4 &rotation_b, Wide slide, float share,
                                  ContactRows &rows) {
    const Wide4 stored =
        scaled(gather(sources.manifolds, float_index(offsetof(Manifold, normal_impulses))), splat(share));
    const Wide impulses[max_points] = {stored.v.x, stored.v.y, stored.v.z, stored.w};
    Wide3 arms[max_points];
    Wide nearest = splat(absent), load{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const Wide4 point = gather(sources.manifolds, float_index(offsetof(Manifold, points)) + 4 * i);
        arms[i] = rotate(rotation_b, point.v);
        rows.points[i].separation = rows.points[i].start_separation = point.w + dot(arms[i], rows.normal) + slide;
        rows.points[i].impulse = impulses[i];
        nearest = min(nearest, rows.points[i].separation);
        load += impulses[i];
    }
    Wide3 moment{};
    Wide total{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const Wide nearness = max(center_falloff - (rows.points[i].separation - nearest), Wide{});
        const Wide weight = load > 1e-20f ? impulses[i] : nearness;
        moment = moment + arms[i] * weight;
        total += weight;
    }
    rows.b.arm = moment * (1.0f / total);
    for (uint32_t i = 0; i < rows.point_count; i++) {
        PointRow &point = rows.points[i];
        const Wide3 from_center = arms[i] - rows.b.arm;
        point.tilt_1 = dot(from_center, rows.tangent_2);
        point.tilt_2 = -dot(from_center, rows.tangent_1);
        point.lever = sqrt(point.tilt_1 * point.tilt_1 + point.tilt_2 * point.tilt_2);
    }
}

// What a unit force at the centre does: the velocity that it gives the centre, and the relative angular velocity.
template <bool anchored>
PHY_WIDE_INLINE Twist respond_to_force(const ContactRows &rows, const Wide3 &force) {
    const Wide3 spin_b = rows.b.inverse_inertia * cross(rows.b.arm, force);
    const Twist of_b = {rows.b.inverse_mass * force + cross(spin_b, rows.b.arm), spin_b};
    if constexpr (anchored) {
        return of_b;
    }
    const Wide3 spin_a = rows.a.inverse_inertia * cross(rows.a.arm, force);
    return {of_b.linear + rows.a.inverse_mass * force + cross(spin_a, rows.a.arm), spin_b + spin_a};
}

PHY_WIDE_INLINE Wide largest(const Wide3 &v) {
    return max(v.x, max(v.y, v.z));
}

PHY_WIDE_INLINE Wide least_inverse_mass(const ContactRows &rows) {
    const Wide a = largest(rows.a.inverse_mass), b = largest(rows.b.inverse_mass), lesser = min(a, b);
    return max(least_freedom * (lesser > 0.0f ? lesser : a + b), splat(1e-30f));
}

template <bool anchored>
PHY_WIDE_INLINE void find_effective_masses(ContactRows &rows) {
    const WideSymmetric &a = rows.a.inverse_inertia, &b = rows.b.inverse_inertia;
    const WideSymmetric both = {a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
    const Wide3 n = rows.normal, t1 = rows.tangent_1, t2 = rows.tangent_2;
    const Wide least = least_inverse_mass(rows);

    const Twist by_normal = respond_to_force<anchored>(rows, n);
    const Wide3 by_push = normal_part_of(rows, by_normal), by_tilt_1 = both * t1, by_tilt_2 = both * t2;
    const WideSymmetric normal_part = {by_push.x, dot(by_tilt_1, t1), dot(by_tilt_2, t2),
                                       by_push.y, by_push.z,          dot(by_tilt_1, t2)};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        PointRow &point = rows.points[i];
        point.response = normal_part * Wide3{splat(1), point.tilt_1, point.tilt_2};
        point.mass = point.separation < absent / 2 ? invert_above(at_point(point, point.response), least) : Wide{};
    }

    // Sliding has one mass, that of its lightest direction. With one for each direction, clamping to the cone would
    // leave friction pointing askew to the slip.
    const Twist by_slide_1 = respond_to_force<anchored>(rows, t1), by_slide_2 = respond_to_force<anchored>(rows, t2);
    const Wide k11 = dot(by_slide_1.linear, t1), k22 = dot(by_slide_2.linear, t2), k12 = dot(by_slide_1.linear, t2);
    const Wide half_difference = 0.5f * (k11 - k22);
    rows.slide_mass = invert_above(0.5f * (k11 + k22) + sqrt(half_difference * half_difference + k12 * k12), least);
    rows.slide_1_by_normal = normal_part_of(rows, by_slide_1);
    rows.slide_2_by_normal = normal_part_of(rows, by_slide_2);
    rows.slide_1_by_twist = dot(by_slide_1.angular, n);
    rows.slide_2_by_twist = dot(by_slide_2.angular, n);
    rows.twist_by_normal = {dot(by_normal.angular, n), dot(by_tilt_1, n), dot(by_tilt_2, n)};

    // No eigenvalue exceeds the greatest sum of a row.
    const Wide lightest = max(both.xx + abs(both.xy) + abs(both.xz),
                              max(both.yy + abs(both.xy) + abs(both.yz), both.zz + abs(both.xz) + abs(both.yz)));
    rows.rolling_mass = invert_above(lightest, splat(1e-30f));
    rows.twist_mass = invert_above(dot(both * n, n), max(1e-6f * lightest, splat(1e-30f)));
}

PHY_WIDE_INLINE IslandState &island_of(const KernelStep &step, const ContactRows &rows, uint32_t lane) {
    return step.bodies.islands[rows.islands[lane]];
}

PHY_WIDE_INLINE Wide gather_islands(const KernelStep &step, const ContactRows &rows, float IslandState::*field) {
    Wide values;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        values[lane] = island_of(step, rows, lane).*field;
    }
    return values;
}

PHY_WIDE_INLINE Mask lanes_where(const KernelStep &step, const ContactRows &rows, bool IslandState::*flag) {
    Mask mask;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        mask[lane] = island_of(step, rows, lane).*flag ? -1 : 0;
    }
    return mask;
}

// A spring is as stiff as its point is heavy, unless the island has heavier loads for it to bear.
PHY_WIDE_INLINE void find_softness(const KernelStep &step, ContactRows &rows) {
    const float own = step.softness.stiffness;
    if (!step.stiffens) {
        rows.friction_mass_scale = splat(own / (1 + own));
        for (uint32_t i = 0; i < rows.point_count; i++) {
            rows.points[i].mass_scale = rows.friction_mass_scale;
        }
        return;
    }
    const Wide stiff_mass = gather_islands(step, rows, &IslandState::stiff_mass);
    const Wide most = gather_islands(step, rows, &IslandState::most_stiffening);
    const auto scale_for = [&](Wide mass) {
        const Wide stiffness = own * max(min(stiff_mass * invert_above(mass, Wide{}), most), splat(1));
        return stiffness / (1.0f + stiffness);
    };
    rows.friction_mass_scale = scale_for(rows.slide_mass);
    for (uint32_t i = 0; i < rows.point_count; i++) {
        rows.points[i].mass_scale = scale_for(rows.points[i].mass);
    }
}

PHY_WIDE_INLINE void gather_surface(const Sources &sources, float share, ContactRows &rows) {
    const Wide4 friction_part =
        scaled(gather(sources.manifolds, float_index(offsetof(Manifold, friction_impulse))), splat(share));
    const Wide4 rolling = gather(sources.manifolds, float_index(offsetof(Manifold, rolling_impulse)));
    const Wide4 surface = gather(sources.manifolds, float_index(offsetof(Manifold, surface_velocity)));
    rows.friction_impulse = {dot(friction_part.v, rows.tangent_1), dot(friction_part.v, rows.tangent_2),
                             friction_part.w};
    const Wide4 stretch = gather(sources.manifolds, float_index(offsetof(Manifold, stretch)));
    rows.stretch = {dot(stretch.v, rows.tangent_1), dot(stretch.v, rows.tangent_2), stretch.w};
    rows.rolling_impulse = rolling.v * splat(share);
    rows.rolling_resistance = rolling.w;
    rows.rolling = any(rolling.w > 0.0f);
    rows.surface_speed_1 = dot(surface.v, rows.tangent_1);
    rows.surface_speed_2 = dot(surface.v, rows.tangent_2);
    rows.friction = surface.w;
    rows.restitution = gather(sources.manifolds, float_index(offsetof(Manifold, local_normal))).w;
}

template <bool anchored>
PHY_WIDE_INLINE void measure_approach(const KernelStep &step, ContactRows &rows) {
    const Wide3 normal_part = normal_part_of(rows, gather_relative<anchored>(rows, velocity_at));
    const Wide radius = abs(dot(rows.b.arm, rows.normal));
    rows.rolling_speed = radius * sqrt(normal_part.y * normal_part.y + normal_part.z * normal_part.z);
    rows.rolls = any(rows.rolling_speed > impact_speed);
    const float gain = phy_vec3_length(step.gravity) * step.clock.dt;
    rows.approach_speed = Wide{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const Wide speed = at_point(rows.points[i], normal_part);
        const Mask arrives = rows.points[i].separation + (speed - gain) * step.clock.dt < PHY_PART_DISTANCE;
        rows.approach_speed = max(rows.approach_speed, arrives ? -speed : Wide{});
    }
    rows.is_impact =
        rows.point_count > 1 ? (rows.approach_speed > impact_speed) & (rows.points[1].mass > 0.0f) : Mask{};
    rows.has_impact = any(rows.is_impact);
    rows.elastic = any(rows.restitution > 0.0f);
    rows.relax_distance = rows.restitution > 0.0f ? Wide{} : splat(PHY_TOUCH_DISTANCE);
    for (uint32_t lane = 0; rows.elastic && lane < lanes; lane++) {
        const phy_vec3 normal = {rows.normal.x[lane], rows.normal.y[lane], rows.normal.z[lane]};
        rows.bounce_speed[lane] =
            phy_bounce_speed(step.min_bounce_speed, std::abs(phy_vec3_dot(step.gravity, normal)), step.clock.dt);
    }
}

template <bool anchored>
void prepare_rows(const KernelStep &step, const Bundle &bundle, ContactRows &rows) {
    const Sources sources = address_lanes(step, bundle, rows);
    const Wide4 normal = gather(sources.manifolds, float_index(offsetof(Manifold, normal)));
    const Wide4 offset = gather(sources.manifolds, float_index(offsetof(Manifold, offset)));
    rows.normal = normal.v;
    rows.pull = offset.w;
    rows.total_impulse = Wide{};
    choose_tangents(rows);
    const Extras a = gather_side(sources.responses_a, rows.a), b = gather_side(sources.responses_b, rows.b);
    rows.friction_stiffness = max(a.friction_stiffness, b.friction_stiffness);
    place_points(sources, b.rotation, normal.w, 1 / step.refinement, rows);
    rows.a.arm = rows.b.arm + offset.v;
    rows.islands = b.island;
    rows.slender = any((a.slender | b.slender) != 0);
    rows.iterating = false;
    rows.bounced = Mask{};
    rows.least_bias = splat(-push_out_speed);
    find_effective_masses<anchored>(rows);
    find_softness(step, rows);
    gather_surface(sources, 1 / step.refinement, rows);
    measure_approach<anchored>(step, rows);
}

// For slender bodies that have turned.
template <bool anchored>
void refresh_masses(const KernelStep &step, const Bundle &bundle, ContactRows &rows) {
    const Sources sources = address_lanes(step, bundle, rows);
    gather_side(sources.responses_a, rows.a);
    gather_side(sources.responses_b, rows.b);
    find_effective_masses<anchored>(rows);
    find_softness(step, rows);
}

} // namespace
} // namespace phy_builtin
