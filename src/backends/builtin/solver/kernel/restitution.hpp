// Newton's restitution, after the substeps have stopped what was closing: a point that approached at v leaves at e v.
#pragma once

#include "backends/builtin/solver/kernel/contact_solve.hpp"

namespace phy_builtin {
namespace {

// The integrator's velocities lag its positions by half a substep, so a mirrored velocity loses a substep's worth of
// gravity. The bounce gives back a little less than that, so that it never gains height.
inline constexpr float lag_before_bounce = 0.5f, lag_after_bounce = 0.375f;

// m/s: restitution has converged when no point's speed changes by more in an iteration.
inline constexpr float restitution_tolerance = 0.002f;

// The speed at which a point should leave: it went on gaining speed over the gap that was left when it was last free.
PHY_WIDE_INLINE Wide parting_speed(const KernelStep &step, const ContactRows &rows, uint32_t i) {
    const RestitutionRow &impact = rows.impacts[i];
    const Wide pushed = total_pushed(rows);
    const Wide lag = rows.pull * step.clock.substep, free_speed = lag * lag_before_bounce - impact.speed;
    const Wide fall = max(impact.gap, Wide{}) - max(rows.points[i].separation, Wide{});
    const Wide speed = sqrt(max(free_speed * free_speed + 2.0f * rows.pull * fall, Wide{}));
    const Mask bounces = (rows.restitution > 0.0f) & (impact.speed < 0.0f) & (speed > PHY_BOUNCE_SPEED) &
                         (pushed > 0.0f) & ((impact.pushed > 0.0f) | (rows.points[i].separation < PHY_TOUCH_DISTANCE));
    return bounces ? rows.restitution * speed + lag * lag_after_bounce : splat(-absent);
}

// A point that does not bounce still passes a bounce on, as the floor does under a struck crate. One that was parting
// may close at that speed, or the bounce would gain energy.
inline void prepare_restitution_rows(const KernelStep &step, ContactRows &rows) {
    rows.bounces = Mask{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        RestitutionRow &impact = rows.impacts[i];
        const Wide parting = rows.elastic ? parting_speed(step, rows, i) : splat(-absent);
        const Wide holding = -max(impact.start_speed, Wide{});
        rows.bounces |= parting > -absent;

        // Where a manifold pushed in this step, a point that touched holds even if its spring has since opened a gap.
        const PointRow &point = rows.points[i];
        const Mask holds = (point.separation <= PHY_TOUCH_DISTANCE) |
                           ((rows.total_impulse > 0.0f) & (point.start_separation < PHY_PART_DISTANCE));
        impact.target = (holds & (parting <= -absent)) ? holding : parting;
        impact.impulse = Wide{};
    }
}

template <bool anchored>
void restitution_rows(const KernelStep & /*step*/, ContactRows &rows) {
    Bodies<anchored> bodies(rows);
    Wide3 normal_part = normal_part_of(rows, bodies.velocity());
    Impulses impulses{};
    Mask unsettled{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const PointRow &point = rows.points[i];
        RestitutionRow &impact = rows.impacts[i];
        const Wide impulse = max(impact.impulse + point.mass * (impact.target - at_point(point, normal_part)), Wide{});
        const Wide change = impulse - impact.impulse;
        impact.impulse = impulse;
        normal_part = normal_part + point.response * change;
        add_point_impulse(point, change, impulses.normal_part);
        unsettled |= abs(change) > point.mass * restitution_tolerance;
    }
    rows.unsettled = any(unsettled);
    bodies.push(impulses);
    bodies.store();
}

// Adds the friction that the bounce's impulse allows. What has bounced starts the next step with no impulse, and what
// passed a bounce on with no more than it had before the blow.
template <bool anchored>
void restitution_friction_rows(const KernelStep & /*step*/, ContactRows &rows) {
    Load load{};
    Wide last_load{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        last_load += rows.points[i].impulse;
        const Wide impulse = rows.impacts[i].impulse;
        load = {load.total + impulse, load.moment + impulse * rows.points[i].lever};
    }
    Bodies<anchored> bodies(rows);
    const Wide3 zero{};
    const Wide3 change = solve_coulomb(rows, slip_of(rows, bodies.velocity()), zero, load, zero, zero, 1).impulse;
    const Wide lasting = last_load > rows.start_load ? rows.start_load / last_load : splat(1);
    const Wide kept = load.total > 0.0f ? (rows.bounces ? Wide{} : lasting) : splat(1);
    bodies.push({Wide3{}, change});
    bodies.store();
    rows.total_impulse += load.total;
    rows.friction_impulse = rows.friction_impulse * kept;
    rows.stretch = rows.stretch * kept;
    for (uint32_t i = 0; i < rows.point_count; i++) {
        rows.points[i].impulse *= kept;
    }
}

} // namespace
} // namespace phy_builtin
