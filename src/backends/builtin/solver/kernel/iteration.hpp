// The contacts' part in iterating an island to convergence; convergence.cpp has the method. Lanes whose islands are not
// active are left as they are.
#pragma once

#include "backends/builtin/solver/kernel/contact_solve.hpp"

namespace phy_builtin {
namespace {

// Returns whether any lane is active. Within a solve, none becomes so again.
PHY_WIDE_INLINE bool find_active(const KernelStep &step, ContactRows &rows, bool anew) {
    if (anew || rows.iterating) {
        rows.active = lanes_where(step, rows, &IslandState::active);
        rows.iterating = any(rows.active);
    }
    return rows.iterating;
}

PHY_WIDE_INLINE void copy_impulses(const ContactRows &rows, RowImpulses &copy) {
    for (uint32_t i = 0; i < rows.point_count; i++) {
        copy.points[i] = rows.points[i].impulse;
    }
    copy.friction = rows.friction_impulse;
    copy.rolling = rows.rolling_impulse;
}

// How far a point's spring gives under its load.
PHY_WIDE_INLINE Wide spring_give(const KernelStep &step, const PointRow &point) {
    return point.impulse * (1.0f - point.mass_scale) *
           invert_above(point.mass * point.mass_scale * step.softness.bias_rate, Wide{});
}

// The speed at which the solve will push out overlap that the load does not explain.
PHY_WIDE_INLINE Wide push_out_of(const KernelStep &step, const ContactRows &rows) {
    Wide overlap{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        overlap = max(overlap, -rows.points[i].separation - spring_give(step, rows.points[i]));
    }
    return overlap * step.softness.bias_rate;
}

// Also tells each island how much this substep has to stop and to push out.
template <bool anchored>
void save_warm_start_rows(const KernelStep &step, ContactRows &rows) {
    copy_impulses(rows, rows.warm_start);
    const Wide3 normal_part = normal_part_of(rows, gather_relative<anchored>(rows, velocity_at));
    Wide fastest{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const Wide speed = at_point(rows.points[i], normal_part);
        const Mask arrives = rows.points[i].separation + speed * step.clock.substep < PHY_TOUCH_DISTANCE;
        fastest = max(fastest, arrives ? -speed : Wide{});
    }
    const Wide pushing = push_out_of(step, rows);
    for (uint32_t lane = 0; lane < rows.count; lane++) {
        IslandState &island = island_of(step, rows, lane);
        island.blow_speed = std::max(island.blow_speed, fastest[lane]);
        island.push_out_speed = std::max(island.push_out_speed, pushing[lane]);
    }
}

inline void restore_warm_start_rows(const KernelStep &step, ContactRows &rows) {
    const Mask struck = lanes_where(step, rows, &IslandState::absorbed_blow);
    for (uint32_t i = 0; i < rows.point_count; i++) {
        rows.points[i].impulse = struck ? rows.warm_start.points[i] : rows.points[i].impulse;
    }
    rows.friction_impulse = pick(struck, rows.warm_start.friction, rows.friction_impulse);
    rows.rolling_impulse = pick(struck, rows.warm_start.rolling, rows.rolling_impulse);
}

// Runs `solve`, and leaves what it did to the impulses in `change`.
template <typename Solve>
PHY_WIDE_INLINE void record_change(ContactRows &rows, Solve solve) {
    RowImpulses before{};
    copy_impulses(rows, before);
    solve();
    for (uint32_t i = 0; i < rows.point_count; i++) {
        rows.change.points[i] = rows.points[i].impulse - before.points[i];
    }
    rows.change.friction = rows.friction_impulse - before.friction;
    rows.change.rolling = rows.rolling_impulse - before.rolling;
}

template <bool anchored, Pass pass>
void iterate_rows(const KernelStep &step, ContactRows &rows) {
    if (!find_active(step, rows, step.first)) {
        return;
    }
    record_change(rows, [&] { solve_manifold<anchored, pass>(step, rows, rows.active, 0); });
    for (uint32_t i = 0; pass == Pass::relax && i < rows.point_count; i++) {
        rows.total_impulse += rows.change.points[i];
    }
}

inline void sum_residuals_rows(const KernelStep &step, ContactRows &rows) {
    if (!rows.iterating) {
        return;
    }
    Wide residual{}, squared_error{};
    const auto add = [&](Wide squared_change, Wide mass) {
        const Wide inverse_mass = invert_above(mass, Wide{});
        residual += squared_change * inverse_mass;
        squared_error = max(squared_error, squared_change * inverse_mass * inverse_mass);
    };
    for (uint32_t i = 0; i < rows.point_count; i++) {
        add(rows.change.points[i] * rows.change.points[i], rows.points[i].mass);
    }
    const Wide3 &friction = rows.change.friction;
    add(friction.x * friction.x + friction.y * friction.y, rows.slide_mass);
    residual += friction.z * friction.z * invert_above(rows.twist_mass, Wide{}); // not a speed, so no part of the error
    const Wide error = sqrt(squared_error);
    for (uint32_t lane = 0; lane < rows.count; lane++) {
        IslandState &island = island_of(step, rows, lane);
        island.residual += residual[lane];
        island.error = std::max(island.error, error[lane]);
    }
}

// Goes on along the last direction, and turns that toward the latest change.
template <bool anchored>
void extrapolate_rows(const KernelStep &step, ContactRows &rows) {
    if (!find_active(step, rows, false)) {
        return;
    }
    const Wide beta = gather_islands(step, rows, &IslandState::beta);
    const Mask goes_on = rows.active & (beta > 0.0f);
    RowImpulses &direction = rows.direction;
    Impulses impulses = {{}, pick(goes_on, direction.friction * beta, Wide3{})};
    const Wide3 rolling = pick(goes_on, direction.rolling * beta, Wide3{});
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const Wide further = goes_on ? direction.points[i] * beta : Wide{};
        direction.points[i] = further + rows.change.points[i];
        rows.points[i].impulse += further;
        rows.total_impulse += step.relaxing ? further : Wide{};
        add_point_impulse(rows.points[i], further, impulses.normal_part);
    }
    direction.friction = impulses.friction_part + rows.change.friction;
    direction.rolling = rolling + rows.change.rolling;
    if (!any(goes_on)) {
        return;
    }
    rows.friction_impulse = rows.friction_impulse + impulses.friction_part;
    Bodies<anchored> bodies(rows);
    bodies.push(impulses);
    if (rows.rolling) {
        rows.rolling_impulse = rows.rolling_impulse + rolling;
        bodies.turn(rolling);
    }
    bodies.store();
}

} // namespace
} // namespace phy_builtin
