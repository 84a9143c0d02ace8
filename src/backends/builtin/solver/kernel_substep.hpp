// What a bundle of manifolds does in a substep.
//
// In each substep contacts start from their last impulses, are solved as stiff springs, and after the bodies have moved
// are solved again as rigid, which takes away the speed that pushing out of overlap gave. A point that is still apart
// only limits the approach to what closes its gap.
#pragma once

#include "backends/builtin/solver/kernel_rows.hpp"

namespace phy_builtin {
namespace {

// One sweep over a manifold's points leaves a body that lands flat with a spin. Each of these cuts it to about a third.
inline constexpr int impact_sweeps = 6;

// Impulses on b, in the terms of kernel_rows.hpp.
struct Impulses {
    Wide3 press, grip;
};

// The velocities of a bundle's bodies, while a stage works on them.
template <bool anchored>
class Bodies {
public:
    PHY_WIDE_INLINE explicit Bodies(const Rows &rows)
        : rows_(rows), a_(anchored ? Twist{} : gather_twist(rows.motions_a, velocity_at)),
          b_(gather_twist(rows.motions_b, velocity_at)) {}

    PHY_WIDE_INLINE Twist velocity() const {
        return relative<anchored>(rows_, a_, b_);
    }

    PHY_WIDE_INLINE void push(const Impulses &impulses) {
        const Wide3 &press = impulses.press, &grip = impulses.grip;
        const Wide3 force = rows_.normal * press.x + rows_.tangent_1 * grip.x + rows_.tangent_2 * grip.y;
        const Wide3 torque = rows_.tangent_1 * press.y + rows_.tangent_2 * press.z + rows_.normal * grip.z;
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
    const Rows &rows_;
    Twist a_, b_;
};

PHY_WIDE_INLINE void add_point_impulse(const PointRow &point, Wide impulse, Wide3 &press_impulse) {
    press_impulse = press_impulse + Wide3{impulse, point.tilt_1 * impulse, point.tilt_2 * impulse};
}

// The normal impulses of a manifold, and their moment about its centre.
struct Load {
    Wide total, moment;
};

PHY_WIDE_INLINE Wide3 slip_of(const Rows &rows, const Twist &velocity) {
    return {dot(velocity.linear, rows.tangent_1) + rows.belt_1, dot(velocity.linear, rows.tangent_2) + rows.belt_2,
            dot(velocity.angular, rows.normal)};
}

// A grip's new impulse, and the shares of what it wanted that Coulomb's law allowed.
struct Grip {
    Wide3 impulse, share;
};

// Solves twist, then sliding. `pressed` was applied after `slip` was read, and `kept` is what stays of `old`.
PHY_WIDE_INLINE Grip solve_grip(const Rows &rows, const Wide3 &slip, const Wide3 &pressed, const Load &load,
                                const Wide3 &old, const Wide3 &kept, float mass_scale) {
    const Wide wanted_twist = kept.z - rows.twist_mass * mass_scale * (slip.z + dot(rows.twist_by_press, pressed));
    const Wide twist_limit = rows.friction * load.moment, twist = max(min(wanted_twist, twist_limit), -twist_limit);

    const Wide slip_1 = slip.x + dot(rows.slide_1_by_press, pressed) + rows.slide_1_by_twist * (twist - old.z);
    const Wide slip_2 = slip.y + dot(rows.slide_2_by_press, pressed) + rows.slide_2_by_twist * (twist - old.z);
    const Wide mass = rows.slide_mass * mass_scale, wanted_1 = kept.x - mass * slip_1,
               wanted_2 = kept.y - mass * slip_2;
    const Wide share = share_within(wanted_1 * wanted_1 + wanted_2 * wanted_2, rows.friction * load.total);
    return {{wanted_1 * share, wanted_2 * share, twist},
            {share, share, abs(wanted_twist) < twist_limit ? splat(1) : Wide{}}};
}

// Friction that holds is a spring like the points, so it never creeps and a pile cannot lock up inner forces. The
// stretch is lost as far as the grip slips. Returns the change of its impulse.
template <bool soft>
PHY_WIDE_INLINE Wide3 update_grip(const KernelStep &step, Rows &rows, const Wide3 &slip, const Wide3 &pressed,
                                  const Load &load) {
    const Wide3 old = rows.grip_impulse;
    if constexpr (soft) {
        const Softness &softness = step.softness;
        rows.grip_impulse = solve_grip(rows, slip + rows.stretch * (rows.grip_stiffness * softness.bias_rate), pressed,
                                       load, old, old * splat(1 - softness.impulse_scale), softness.mass_scale)
                                .impulse;
    } else {
        const Grip grip = solve_grip(rows, slip, pressed, load, old, old, 1);
        rows.grip_impulse = grip.impulse;
        rows.stretch = (rows.stretch + slip * splat(step.clock.substep)) * grip.share;
    }
    return rows.grip_impulse - old;
}

template <bool anchored>
PHY_WIDE_INLINE void resist_rolling(Rows &rows, Wide load, Bodies<anchored> &bodies) {
    const Wide3 wanted = rows.rolling_impulse - bodies.velocity().angular * rows.rolling_mass;
    const Wide share = share_within(dot(wanted, wanted), rows.rolling_resistance * load);
    const Wide3 impulse = wanted * (rows.rolling_resistance > 0.0f ? share : Wide{});
    bodies.turn(impulse - rows.rolling_impulse);
    rows.rolling_impulse = impulse;
}

template <bool anchored>
void warm_start_rows(const KernelStep & /*step*/, Rows &rows) {
    Bodies<anchored> bodies(rows);
    Impulses impulses = {{}, rows.grip_impulse};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        add_point_impulse(rows.points[i], rows.points[i].impulse, impulses.press);
    }
    bodies.push(impulses);
    if (rows.rolling) {
        bodies.turn(rows.rolling_impulse);
    }
    bodies.store();
}

PHY_WIDE_INLINE Wide total_pushed(const Rows &rows) {
    Wide pushed{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        pushed += rows.impacts[i].pushed;
    }
    return pushed;
}

// Remembers how the points approach, until one of them has pushed.
PHY_WIDE_INLINE void watch_impacts(const KernelStep &step, Rows &rows, const Wide3 &press) {
    const float gain = step.gravity * step.clock.dt; // the most that gravity adds to a speed in the step
    const Wide pushed = total_pushed(rows);
    for (uint32_t i = 0; i < rows.point_count; i++) {
        ImpactRow &impact = rows.impacts[i];
        impact.speed = pushed == 0.0f ? max(at_point(rows.points[i], press), impact.start_speed - gain) : impact.speed;
        impact.gap = pushed == 0.0f ? rows.points[i].separation : impact.gap;
    }
}

// Solves a manifold's points in turn, if `masked` only in the lanes that strike. Adds the changes to `press_impulse`.
template <bool soft, bool masked>
PHY_WIDE_INLINE Load sweep_points(const KernelStep &step, Rows &rows, Wide3 &press, Wide3 &press_impulse) {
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
        Wide impulse = max((kept - mass * bias) - mass * at_point(point, press), Wide{});
        if constexpr (!soft) { // an impact that is still ahead is left to the substep in which it happens
            impulse = min(impulse, point.separation > PHY_TOUCH_DISTANCE ? point.impulse : splat(INFINITY));
        }
        if constexpr (masked) {
            impulse = rows.strikes ? impulse : point.impulse;
        }
        const Wide change = impulse - point.impulse;
        point.impulse = impulse;
        press = press + point.response * change;
        add_point_impulse(point, change, press_impulse);
        load = {load.total + impulse, load.moment + impulse * point.lever};
    }
    return load;
}

template <bool anchored, bool soft>
void solve_rows(const KernelStep &step, Rows &rows) {
    if constexpr (!soft) {
        const Wide3 moved = press_of(rows, gather_relative<anchored>(rows, displacement_at));
        for (uint32_t i = 0; i < rows.point_count; i++) {
            rows.points[i].separation = rows.points[i].start_separation + at_point(rows.points[i], moved);
        }
    }
    Bodies<anchored> bodies(rows);
    const Twist velocity = bodies.velocity();
    Wide3 press = press_of(rows, velocity);
    if (!soft && rows.bouncy) {
        watch_impacts(step, rows, press);
    }
    Impulses impulses{};
    for (int sweep = 0; rows.striking && sweep < impact_sweeps; sweep++) {
        sweep_points<soft, true>(step, rows, press, impulses.press);
    }
    const Load load = sweep_points<soft, false>(step, rows, press, impulses.press);
    for (uint32_t i = 0; rows.bouncy && i < rows.point_count; i++) {
        rows.impacts[i].pushed += rows.points[i].impulse;
    }
    impulses.grip = update_grip<soft>(step, rows, slip_of(rows, velocity), impulses.press, load);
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
void relax_rows_again(const KernelStep &step, Rows &rows) {
    const Wide3 stretch = rows.stretch;
    for (uint32_t i = 0; i < rows.point_count; i++) {
        rows.total_impulse -= rows.points[i].impulse;
    }
    solve_rows<anchored, false>(step, rows);
    rows.stretch = stretch;
}

} // namespace
} // namespace phy_builtin
