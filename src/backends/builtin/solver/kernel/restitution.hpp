// The contacts' part in elastic impacts; impacts.cpp has the method. A point that approaches at v leaves at e v.
#pragma once

#include "backends/builtin/solver/kernel/iteration.hpp"

namespace phy_builtin {
namespace {

// The integrator's velocities lag its positions by half a substep, so a mirrored velocity would lose a substep's worth
// of gravity. The bounce gives back a little less than that, so that it never gains height.
inline constexpr float velocity_lag = 0.4f;

// How a point moves in this substep, if nothing stops it.
struct Approach {
    Wide speed; // negative while it closes
    Wide drift; // the same, with what gravity adds before the bodies move
    Mask elastic;
};

PHY_WIDE_INLINE Approach approach_of(const KernelStep &step, const ContactRows &rows, const PointRow &point,
                                     const Wide3 &normal_part) {
    const Wide speed = at_point(point, normal_part), drift = speed - rows.pull * step.clock.substep;
    const Mask elastic = (rows.restitution > 0.0f) & (point.mass > 0.0f) & (drift < 0.0f);
    return {speed, drift, rows.elastic ? elastic & (speed < -rows.bounce_speed) : Mask{}};
}

// Tells each island when its next elastic impact is.
template <bool anchored>
void find_impacts_rows(const KernelStep &step, ContactRows &rows) {
    if (step.first && !rows.elastic) {
        return;
    }
    const Mask looking = step.first ? every_lane : lanes_where(step, rows, &IslandState::bouncing);
    if (!any(looking)) {
        return;
    }
    if (!step.first) {
        update_separations<anchored>(rows, looking);
    }
    const Wide3 normal_part = normal_part_of(rows, gather_relative<anchored>(rows, velocity_at));
    Wide time = splat(INFINITY);
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const Approach approach = approach_of(step, rows, rows.points[i], normal_part);
        time = approach.elastic ? min(time, rows.points[i].separation / -approach.drift) : time;
    }
    for (uint32_t due = bits_of(looking & (time < step.clock.substep)); due != 0; due &= due - 1) {
        const auto lane = static_cast<uint32_t>(__builtin_ctz(due));
        IslandState &island = island_of(step, rows, lane);
        island.next_impact_time = std::fmin(island.next_impact_time, time[lane]);
    }
}

// Puts the warm start aside and sets each point's target. One that is inelastic or bears weight passes the impact on at
// once, as the floor does under a struck crate; if it was parting it may close at that speed, or energy would be
// gained. Any other is left free, and may be the next to bounce.
template <bool anchored>
void begin_impacts_rows(const KernelStep &step, ContactRows &rows) {
    const Mask bouncing = lanes_where(step, rows, &IslandState::bouncing);
    if (!any(bouncing)) {
        return;
    }
    const float substep = step.clock.substep;
    const Wide time = gather_islands(step, rows, &IslandState::impact_time);
    const Wide latest = time + gather_islands(step, rows, &IslandState::impact_window);
    const Wide lag = (1.0f + rows.restitution) * rows.pull * (time + velocity_lag * substep);
    const Wide3 normal_part = normal_part_of(rows, gather_relative<anchored>(rows, velocity_at));
    Mask struck{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        PointRow &point = rows.points[i];
        const Approach approach = approach_of(step, rows, point, normal_part);
        const Mask bounces =
            bouncing & approach.elastic & (point.separation + approach.drift * latest < PHY_TOUCH_DISTANCE);
        const Mask bears_weight = point.impulse > point.mass * (0.5f * standard_gravity * substep);
        const Mask holds = bears_weight | ((rows.restitution == 0.0f) &
                                           (point.separation + approach.drift * time < PHY_TOUCH_DISTANCE));
        rows.targets[i] = bounces              ? max(lag - rows.restitution * approach.speed, Wide{})
                          : (holds & bouncing) ? -max(approach.speed, Wide{})
                                               : splat(-absent);
        rows.approach_speed = max(rows.approach_speed, bounces ? -approach.speed : Wide{});
        rows.warm_start.points[i] = bounces ? Wide{} : point.impulse;
        point.impulse = Wide{};
        struck |= bounces;
    }
    rows.bounced |= struck;
    // Its bounce parts it. A push on top of that would be taken back from its neighbours too, at a cost in energy.
    rows.least_bias = (struck & (rows.approach_speed > impact_speed)) ? Wide{} : rows.least_bias;
    rows.friction_impulse = pick(struck, Wide3{}, rows.friction_impulse);
    rows.stretch = pick(struck, Wide3{}, rows.stretch);
}

template <bool anchored>
void iterate_impacts_rows(const KernelStep &step, ContactRows &rows) {
    if (!find_active(step, rows, step.first)) {
        return;
    }
    record_change(rows, [&] {
        Bodies<anchored> bodies(rows);
        Wide3 normal_part = normal_part_of(rows, bodies.velocity());
        Impulses impulses{};
        for (uint32_t i = 0; i < rows.point_count; i++) {
            PointRow &point = rows.points[i];
            const Wide wanted = point.impulse + point.mass * (rows.targets[i] - at_point(point, normal_part));
            const Wide impulse = rows.active ? max(wanted, Wide{}) : point.impulse, change = impulse - point.impulse;
            point.impulse = impulse;
            normal_part = normal_part + point.response * change;
            add_point_impulse(point, change, impulses.normal_part);
        }
        bodies.push(impulses);
        bodies.store();
    });
}

// Adds the friction that the impact's impulse allows, and brings the warm start back.
template <bool anchored>
void end_impacts_rows(const KernelStep &step, ContactRows &rows) {
    if (!any(lanes_where(step, rows, &IslandState::bouncing))) {
        return;
    }
    Load load{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        PointRow &point = rows.points[i];
        load = {load.total + point.impulse, load.moment + point.impulse * point.lever};
        point.impulse = rows.warm_start.points[i];
    }
    Bodies<anchored> bodies(rows);
    const Wide3 zero{};
    bodies.push(
        {zero, solve_coulomb(rows, slip_of(rows, bodies.velocity()), zero, load, zero, zero, splat(1)).impulse});
    bodies.store();
    rows.total_impulse += load.total;
}

} // namespace
} // namespace phy_builtin
