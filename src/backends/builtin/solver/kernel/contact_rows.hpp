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

// m/s: a slower impact leaves no spin to see, however roughly it is solved.
inline constexpr float impact_speed = 0.5f;

struct Side {
    Wide3 arm; // from the centre of mass to the manifold's centre
    Wide3 inverse_mass;
    WideSymmetric inverse_inertia;
};

struct PointRow {
    Wide tilt_1, tilt_2; // its normal velocity is (1, tilt_1, tilt_2) . the normal part
    Wide3 response;      // the change of the normal part for a unit impulse here
    Wide mass, lever;    // the lever is its distance from the centre
    Wide start_separation, separation;
    Wide impulse;
};

// A point's state for restitution.
struct RestitutionRow {
    Wide start_speed; // negative while it closes

    // Only in rows that are elastic.
    Wide speed, gap; // when it was last free
    Wide pushed;     // the sum of its impulses

    Wide target, impulse; // of the bounce
};

struct alignas(64) ContactRows {
    float *motions_a[lanes], *motions_b[lanes];
    float *targets_a[lanes], *targets_b[lanes]; // the same, or `discard` for a body that must not be written
    uint32_t point_count;
    bool anchored, elastic, rolling, has_impact;
    bool unsettled; // the last iteration of restitution changed something

    Side a, b;
    Wide3 normal, tangent_1, tangent_2;
    Wide3 slide_1_by_normal, slide_2_by_normal, twist_by_normal; // how normal impulses change the friction part
    Wide slide_1_by_twist, slide_2_by_twist;
    Wide friction, friction_stiffness, slide_mass, twist_mass;
    Wide surface_speed_1, surface_speed_2;
    Wide3 friction_impulse, stretch;
    Wide total_impulse;
    PointRow points[max_points];

    Wide rolling_resistance, rolling_mass;
    Wide3 rolling_impulse;

    Mask is_impact; // the manifold has several points, and meets at some speed
    Mask bounces;   // itself, rather than only passing a bounce on
    Wide approach_speed, restitution, pull, start_load;
    RestitutionRow impacts[max_points];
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
};

PHY_WIDE_INLINE Extras gather_side(const float *const *responses, Side &side) {
    static_assert(offsetof(Response, inverse_inertia) == 12 && offsetof(Response, start_rotation) == 36 &&
                  offsetof(Response, friction_stiffness) == 52);
    const Wide4 first = gather(responses, 0), second = gather(responses, 4);
    const Wide4 third = gather(responses, 8), fourth = gather(responses, 12);
    side.inverse_mass = first.v;
    side.inverse_inertia = {first.w, second.v.x, second.v.y, second.v.z, second.w, third.v.x};
    return {{{third.v.y, third.v.z, third.w}, fourth.v.x}, fourth.v.y};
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
    rows.start_load = load;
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
    const float gain = step.gravity * step.clock.dt;
    Wide speeds[max_points];
    rows.approach_speed = Wide{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        speeds[i] = rows.impacts[i].start_speed = at_point(rows.points[i], normal_part);
        const Mask arrives = rows.points[i].separation + (speeds[i] - gain) * step.clock.dt < PHY_PART_DISTANCE;
        rows.approach_speed = max(rows.approach_speed, arrives ? -speeds[i] : Wide{});
    }
    rows.is_impact =
        rows.point_count > 1 ? (rows.approach_speed > impact_speed) & (rows.points[1].mass > 0.0f) : Mask{};
    rows.has_impact = any(rows.is_impact);
    rows.restitution = rows.approach_speed + gain > PHY_BOUNCE_SPEED ? rows.restitution : Wide{};
    rows.elastic = any(rows.restitution > 0.0f);
    for (uint32_t i = 0; rows.elastic && i < rows.point_count; i++) {
        rows.impacts[i].speed = speeds[i];
        rows.impacts[i].gap = rows.points[i].separation;
        rows.impacts[i].pushed = Wide{};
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
    find_effective_masses<anchored>(rows);
    gather_surface(sources, 1 / step.refinement, rows);
    measure_approach<anchored>(step, rows);
}

} // namespace
} // namespace phy_builtin
