// Warm start, solve and relax for a bundle of manifolds: one iteration each of projected Gauss-Seidel in a substep.
//
// A point with effective mass m, normal velocity v and separation s takes the accumulated impulse
//
//   p = max(0, mass_scale (p - m (v + bias_rate s)))    in the solve, if s <= 0: a soft constraint
//   p = max(0, p - m (v + max(s, 0) / h))               otherwise
//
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
//
// A contact that rolls lays down fresh surface, which twists only while it crosses the contact. As in the brush model
// of a tyre, twist is then a damper, which reaches its limit when the rim slips as fast as the contact rolls.
PHY_WIDE_INLINE FrictionSolution solve_coulomb(const ContactRows &rows, const Wide3 &slip, const Wide3 &normal_impulse,
                                               const Load &load, const Wide3 &old, const Wide3 &kept, Wide mass_scale) {
    const Wide twist_rate = slip.z + dot(rows.twist_by_normal, normal_impulse),
               twist_limit = rows.friction * load.moment;
    Wide wanted_twist = kept.z - rows.twist_mass * mass_scale * twist_rate;
    if (rows.rolls) {
        const Wide damping = twist_limit * load.moment, inertia = rows.twist_mass * rows.rolling_speed * load.total;
        wanted_twist *=
            ((rows.rolling_speed > impact_speed) & (inertia > 0.0f)) ? damping / (damping + inertia) : splat(1);
    }
    const Wide twist = max(min(wanted_twist, twist_limit), -twist_limit);

    const Wide slip_1 = slip.x + dot(rows.slide_1_by_normal, normal_impulse) + rows.slide_1_by_twist * (twist - old.z);
    const Wide slip_2 = slip.y + dot(rows.slide_2_by_normal, normal_impulse) + rows.slide_2_by_twist * (twist - old.z);
    const Wide mass = rows.slide_mass * mass_scale, wanted_1 = kept.x - mass * slip_1,
               wanted_2 = kept.y - mass * slip_2;
    const Wide share = share_within(wanted_1 * wanted_1 + wanted_2 * wanted_2, rows.friction * load.total);
    return {{wanted_1 * share, wanted_2 * share, twist},
            {share, share, abs(wanted_twist) < twist_limit ? splat(1) : Wide{}}};
}

enum class Pass {
    solve,
    relax
};

// Static friction is a soft constraint on the slip so far, `stretch`, so it never creeps and a pile cannot lock up
// inner forces.
template <Pass pass>
PHY_WIDE_INLINE FrictionSolution solve_friction(const KernelStep &step, const ContactRows &rows, const Wide3 &slip,
                                                const Wide3 &normal_impulse, const Load &load) {
    const Wide3 old = rows.friction_impulse;
    if constexpr (pass == Pass::solve) {
        return solve_coulomb(rows, slip + rows.stretch * (rows.friction_stiffness * step.softness.bias_rate),
                             normal_impulse, load, old, old * rows.friction_mass_scale, rows.friction_mass_scale);
    }
    return solve_coulomb(rows, slip, normal_impulse, load, old, old, splat(1));
}

template <bool anchored>
PHY_WIDE_INLINE void resist_rolling(ContactRows &rows, Wide load, Mask active, Bodies<anchored> &bodies) {
    const Wide3 wanted = rows.rolling_impulse - bodies.velocity().angular * rows.rolling_mass;
    const Wide share = share_within(dot(wanted, wanted), rows.rolling_resistance * load);
    const Wide3 impulse =
        pick(active, wanted * (rows.rolling_resistance > 0.0f ? share : Wide{}), rows.rolling_impulse);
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

// Solves a manifold's points in turn, and adds the changes to `normal_impulse`.
template <Pass pass>
PHY_WIDE_INLINE Load solve_points(const KernelStep &step, ContactRows &rows, Mask active, Wide3 &normal_part,
                                  Wide3 &normal_impulse) {
    const float rate = 1 / step.clock.substep, bias_rate = step.softness.bias_rate;
    Load load{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        PointRow &point = rows.points[i];
        Wide bias = max(point.separation, Wide{}) * rate, mass = point.mass, kept = point.impulse;
        if constexpr (pass == Pass::solve) {
            const Mask apart = point.separation > 0.0f;
            bias = apart ? bias : max(point.separation * bias_rate, rows.least_bias);
            mass = apart ? mass : mass * point.mass_scale;
            kept = apart ? kept : kept * point.mass_scale;
        }
        Wide impulse = max((kept - mass * bias) - mass * at_point(point, normal_part), Wide{});
        if constexpr (pass == Pass::relax) {
            impulse = min(impulse, point.separation > rows.relax_distance ? point.impulse : splat(INFINITY));
        }
        impulse = active ? impulse : point.impulse;
        const Wide change = impulse - point.impulse;
        point.impulse = impulse;
        normal_part = normal_part + point.response * change;
        add_point_impulse(point, change, normal_impulse);
        load = {load.total + impulse, load.moment + impulse * point.lever};
    }
    return load;
}

// What one iteration over a manifold found.
struct Solved {
    Wide load;
    Wide3 slip, friction_share;
};

template <bool anchored, Pass pass>
PHY_WIDE_INLINE Solved solve_manifold(const KernelStep &step, ContactRows &rows, Mask active, int extra_iterations) {
    Bodies<anchored> bodies(rows);
    const Twist velocity = bodies.velocity();
    Wide3 normal_part = normal_part_of(rows, velocity);
    Impulses impulses{};
    for (int done = 0; done < extra_iterations; done++) {
        solve_points<pass>(step, rows, rows.is_impact, normal_part, impulses.normal_part);
    }
    const Load load = solve_points<pass>(step, rows, active, normal_part, impulses.normal_part);
    const Wide3 slip = slip_of(rows, velocity);
    const FrictionSolution friction = solve_friction<pass>(step, rows, slip, impulses.normal_part, load);
    const Wide3 friction_impulse = pick(active, friction.impulse, rows.friction_impulse);
    impulses.friction_part = friction_impulse - rows.friction_impulse;
    rows.friction_impulse = friction_impulse;
    bodies.push(impulses);
    if (rows.rolling) {
        resist_rolling(rows, load.total, active, bodies);
    }
    bodies.store();
    return {load.total, slip, friction.share};
}

// From how far the bodies have moved since the step began.
template <bool anchored>
PHY_WIDE_INLINE void update_separations(ContactRows &rows, Mask active) {
    const Wide3 moved = normal_part_of(rows, gather_relative<anchored>(rows, displacement_at));
    for (uint32_t i = 0; i < rows.point_count; i++) {
        PointRow &point = rows.points[i];
        point.separation = active ? point.start_separation + at_point(point, moved) : point.separation;
    }
}

template <bool anchored>
void solve_rows(const KernelStep &step, ContactRows &rows) {
    solve_manifold<anchored, Pass::solve>(step, rows, every_lane, rows.has_impact ? impact_iterations : 0);
}

// The stretch of static friction shrinks by the share that Coulomb's law cuts off.
template <bool anchored>
void relax_rows(const KernelStep &step, ContactRows &rows) {
    update_separations<anchored>(rows, every_lane);
    const Solved solved =
        solve_manifold<anchored, Pass::relax>(step, rows, every_lane, rows.has_impact ? impact_iterations : 0);
    rows.stretch = (rows.stretch + solved.slip * splat(step.clock.substep)) * solved.friction_share;
    rows.total_impulse += solved.load;
}

} // namespace
} // namespace phy_builtin
