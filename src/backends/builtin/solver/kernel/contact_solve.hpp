// Warm start, solve and relax for a bundle of manifolds: one iteration each of projected Gauss-Seidel in a substep.
//
// A point with effective mass m, normal velocity v and separation s takes the accumulated impulse
//   p = max(0, (1 - impulse_scale) p - mass_scale m (v + bias_rate s))    in the solve, where s <= 0: a soft
//   constraint; p = max(0, p - m (v + max(s, 0) / h))                                 otherwise.
// With s > 0 that is a speculative contact, which lets the point close its gap and no more. In the relax it removes the
// velocity that pushing out of overlap gave.
#pragma once

#include "backends/builtin/solver/kernel/contact_rows.hpp"

namespace phy_builtin {
namespace {

// One iteration over a manifold's points leaves a body that lands flat with a spin. Each of these cuts it to about a
// third.
inline constexpr int impact_iterations = 6;

// Impulses on b, split as contact_rows.hpp describes.
struct Impulses {
    Wide3 normal_part, friction_part;
};

// The velocities of a bundle's bodies, while a stage works on them.
template <bool anchored>
class Bodies {
public:
    PHY_WIDE_INLINE explicit Bodies(const ContactRows &rows)
        : rows_(rows), a_(anchored ? Twist{} : gather_twist(rows.motions_a, velocity_at)),
          b_(gather_twist(rows.motions_b, velocity_at)) {}

    PHY_WIDE_INLINE Twist velocity() const {
        return relative<anchored>(rows_, a_, b_);
    }

    PHY_WIDE_INLINE void push(const Impulses &impulses) {
        const Wide3 &normal_part = impulses.normal_part, &friction_part = impulses.friction_part;
        const Wide3 force =
            rows_.normal * normal_part.x + rows_.tangent_1 * friction_part.x + rows_.tangent_2 * friction_part.y;
        const Wide3 torque =
            rows_.tangent_1 * normal_part.y + rows_.tangent_2 * normal_part.z + rows_.normal * friction_part.z;
        b_.linear = b_.linear + rows_.b.inverse_mass * force;
        b_.angular = b_.angular + rows_.b.inverse_inertia * (cross(rows_.b.arm, force) + torque);
        if constexpr (!anchored) {
            a_.linear = a_.linear - rows_.a.inverse_mass * force;
            a_.angular = a_.angular - rows_.a.inverse_inertia * (cross(rows_.a.arm, force) + torque);
        }
    }

    PHY_WIDE_INLINE void turn(const Wide3 &torque) {
        b_.angular = b_.angular + rows_.b.inverse_inertia * torque;
        if constexpr (!anchored) {
            a_.angular = a_.angular - rows_.a.inverse_inertia * torque;
        }
    }

    PHY_WIDE_INLINE void store() const {
        if constexpr (!anchored) {
            scatter_velocity(rows_.targets_a, a_);
        }
        scatter_velocity(rows_.targets_b, b_);
    }

private:
    const ContactRows &rows_;
    Twist a_, b_;
};

PHY_WIDE_INLINE void add_point_impulse(const PointRow &point, Wide impulse, Wide3 &normal_impulse) {
    normal_impulse = normal_impulse + Wide3{impulse, point.tilt_1 * impulse, point.tilt_2 * impulse};
}

// The normal impulses of a manifold, and their moment about its centre.
struct Load {
    Wide total, moment;
};

PHY_WIDE_INLINE Wide3 slip_of(const ContactRows &rows, const Twist &velocity) {
    return {dot(velocity.linear, rows.tangent_1) + rows.surface_speed_1,
            dot(velocity.linear, rows.tangent_2) + rows.surface_speed_2, dot(velocity.angular, rows.normal)};
}

// The new friction impulse, and the shares of the unclamped one that Coulomb's law allowed.
struct FrictionSolution {
    Wide3 impulse, share;
};

// Solves twist within mu * sum(p r), then sliding within the cone mu * sum(p). `normal_impulse` was applied after
// `slip` was read, and `kept` is what softness leaves of the accumulated impulse `old`.
PHY_WIDE_INLINE FrictionSolution solve_coulomb(const ContactRows &rows, const Wide3 &slip, const Wide3 &normal_impulse,
                                               const Load &load, const Wide3 &old, const Wide3 &kept,
                                               float mass_scale) {
    const Wide wanted_twist =
        kept.z - rows.twist_mass * mass_scale * (slip.z + dot(rows.twist_by_normal, normal_impulse));
    const Wide twist_limit = rows.friction * load.moment, twist = max(min(wanted_twist, twist_limit), -twist_limit);

    const Wide slip_1 = slip.x + dot(rows.slide_1_by_normal, normal_impulse) + rows.slide_1_by_twist * (twist - old.z);
    const Wide slip_2 = slip.y + dot(rows.slide_2_by_normal, normal_impulse) + rows.slide_2_by_twist * (twist - old.z);
    const Wide mass = rows.slide_mass * mass_scale, wanted_1 = kept.x - mass * slip_1,
               wanted_2 = kept.y - mass * slip_2;
    const Wide share = share_within(wanted_1 * wanted_1 + wanted_2 * wanted_2, rows.friction * load.total);
    return {{wanted_1 * share, wanted_2 * share, twist},
            {share, share, abs(wanted_twist) < twist_limit ? splat(1) : Wide{}}};
}

// Static friction is a soft constraint on the slip so far, `stretch`, so it never creeps and a pile cannot lock up
// inner forces. The stretch shrinks by the share that Coulomb's law cuts off. Returns the change of its impulse.
template <bool soft>
PHY_WIDE_INLINE Wide3 solve_friction(const KernelStep &step, ContactRows &rows, const Wide3 &slip,
                                     const Wide3 &normal_impulse, const Load &load) {
    const Wide3 old = rows.friction_impulse;
    if constexpr (soft) {
        const Softness &softness = step.softness;
        rows.friction_impulse =
            solve_coulomb(rows, slip + rows.stretch * (rows.friction_stiffness * softness.bias_rate), normal_impulse,
                          load, old, old * splat(1 - softness.impulse_scale), softness.mass_scale)
                .impulse;
    } else {
        const FrictionSolution friction_part = solve_coulomb(rows, slip, normal_impulse, load, old, old, 1);
        rows.friction_impulse = friction_part.impulse;
        rows.stretch = (rows.stretch + slip * splat(step.clock.substep)) * friction_part.share;
    }
    return rows.friction_impulse - old;
}

template <bool anchored>
PHY_WIDE_INLINE void resist_rolling(ContactRows &rows, Wide load, Bodies<anchored> &bodies) {
    const Wide3 wanted = rows.rolling_impulse - bodies.velocity().angular * rows.rolling_mass;
    const Wide share = share_within(dot(wanted, wanted), rows.rolling_resistance * load);
    const Wide3 impulse = wanted * (rows.rolling_resistance > 0.0f ? share : Wide{});
    bodies.turn(impulse - rows.rolling_impulse);
    rows.rolling_impulse = impulse;
}

template <bool anchored>
void warm_start_rows(const KernelStep & /*step*/, ContactRows &rows) {
    Bodies<anchored> bodies(rows);
    Impulses impulses = {{}, rows.friction_impulse};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        add_point_impulse(rows.points[i], rows.points[i].impulse, impulses.normal_part);
    }
    bodies.push(impulses);
    if (rows.rolling) {
        bodies.turn(rows.rolling_impulse);
    }
    bodies.store();
}

PHY_WIDE_INLINE Wide total_pushed(const ContactRows &rows) {
    Wide pushed{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        pushed += rows.impacts[i].pushed;
    }
    return pushed;
}

// Remembers how the points approach, until one of them has pushed.
PHY_WIDE_INLINE void record_approach(const KernelStep &step, ContactRows &rows, const Wide3 &normal_part) {
    const float gain = step.gravity * step.clock.dt; // the most that gravity adds to a speed in the step
    const Wide pushed = total_pushed(rows);
    for (uint32_t i = 0; i < rows.point_count; i++) {
        RestitutionRow &impact = rows.impacts[i];
        impact.speed =
            pushed == 0.0f ? max(at_point(rows.points[i], normal_part), impact.start_speed - gain) : impact.speed;
        impact.gap = pushed == 0.0f ? rows.points[i].separation : impact.gap;
    }
}

// Solves a manifold's points in turn, if `masked` only in the lanes with an impact. Adds the changes to
// `normal_impulse`.
template <bool soft, bool masked>
PHY_WIDE_INLINE Load solve_points(const KernelStep &step, ContactRows &rows, Wide3 &normal_part,
                                  Wide3 &normal_impulse) {
    const Softness softness = step.softness;
    const float rate = 1 / step.clock.substep;
    Load load{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        PointRow &point = rows.points[i];
        Wide bias = max(point.separation, Wide{}) * rate, mass = point.mass, kept = point.impulse;
        if constexpr (soft) {
            const Mask apart = point.separation > 0.0f;
            bias = apart ? bias : max(point.separation * softness.bias_rate, splat(-push_out_speed));
            mass = apart ? mass : mass * softness.mass_scale;
            kept = apart ? kept : kept - kept * softness.impulse_scale;
        }
        Wide impulse = max((kept - mass * bias) - mass * at_point(point, normal_part), Wide{});
        if constexpr (!soft) { // an impact that is still ahead is left to the substep in which it happens
            impulse = min(impulse, point.separation > PHY_TOUCH_DISTANCE ? point.impulse : splat(INFINITY));
        }
        if constexpr (masked) {
            impulse = rows.is_impact ? impulse : point.impulse;
        }
        const Wide change = impulse - point.impulse;
        point.impulse = impulse;
        normal_part = normal_part + point.response * change;
        add_point_impulse(point, change, normal_impulse);
        load = {load.total + impulse, load.moment + impulse * point.lever};
    }
    return load;
}

template <bool anchored, bool soft>
void solve_rows(const KernelStep &step, ContactRows &rows) {
    if constexpr (!soft) {
        const Wide3 moved = normal_part_of(rows, gather_relative<anchored>(rows, displacement_at));
        for (uint32_t i = 0; i < rows.point_count; i++) {
            rows.points[i].separation = rows.points[i].start_separation + at_point(rows.points[i], moved);
        }
    }
    Bodies<anchored> bodies(rows);
    const Twist velocity = bodies.velocity();
    Wide3 normal_part = normal_part_of(rows, velocity);
    if (!soft && rows.elastic) {
        record_approach(step, rows, normal_part);
    }
    Impulses impulses{};
    for (int sweep = 0; rows.has_impact && sweep < impact_iterations; sweep++) {
        solve_points<soft, true>(step, rows, normal_part, impulses.normal_part);
    }
    const Load load = solve_points<soft, false>(step, rows, normal_part, impulses.normal_part);
    for (uint32_t i = 0; rows.elastic && i < rows.point_count; i++) {
        rows.impacts[i].pushed += rows.points[i].impulse;
    }
    impulses.friction_part = solve_friction<soft>(step, rows, slip_of(rows, velocity), impulses.normal_part, load);
    bodies.push(impulses);
    if (rows.rolling) {
        resist_rolling(rows, load.total, bodies);
    }
    bodies.store();
    if constexpr (!soft) {
        rows.total_impulse += load.total;
    }
}

// What the substep adds up has been added, so only the change of its impulse is.
template <bool anchored>
void relax_rows_again(const KernelStep &step, ContactRows &rows) {
    const Wide3 stretch = rows.stretch;
    for (uint32_t i = 0; i < rows.point_count; i++) {
        rows.total_impulse -= rows.points[i].impulse;
    }
    solve_rows<anchored, false>(step, rows);
    rows.stretch = stretch;
}

} // namespace
} // namespace phy_builtin
