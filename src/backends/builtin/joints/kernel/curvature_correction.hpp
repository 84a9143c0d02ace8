// RATTLE (Andersen, 1983) solves for the velocities that land the bodies on the curved constraints, so the curvature is
// that of the very velocities being solved for. The solve predicts it from the last ones, which loses a little energy.
// Where nothing else takes energy, this corrects it by fixed-point iteration. The substep is then reversible, and its
// energy does not drift. What the correction changes is an estimate of the substep's error.
#pragma once

#include "backends/builtin/joints/kernel/active_set.hpp"
#include "backends/builtin/joints/kernel/jacobians.hpp"
#include "backends/builtin/joints/kernel/targets.hpp"

namespace phy_builtin::joints {
namespace {

// Velocities that break a lock by more than this (m/s or rad/s) are about to change, so they predict no curvature.
inline constexpr float disagreement = 0.05f;

// A push or a new joint can leave velocities that the joints are about to undo.
inline void drop_doubtful_curvatures(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    Mask doubtful = {};
    for (const uint32_t row : topology.locked_rows) {
        doubtful |= abs(bundle.rows[row].rate) > disagreement;
    }
    for (uint32_t row = 0; row < count_of(topology.rows); ++row) {
        bundle.rows[row].curvature = select(doubtful, Real{}, bundle.rows[row].curvature);
    }
}

// Where the motion is curved, and has not just struck a limit, which is no error of the substep's.
inline Mask curves_smoothly(Bundle &bundle) {
    Mask curved = {}, struck = {};
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind kind, uint32_t index) {
        curved |= abs(row.curvature) > negligible_rate;
        if (kind == ConstraintKind::hard_limit) {
            struck |= bundle.constraints[index].free & (bundle.searches[index].warm_start == 0);
        }
    });
    return curved & ~struck;
}

// Returns the greatest change in a curvature, and leaves the old ones in the rows' impulses.
inline Real remeasure_curvatures(Bundle &bundle) {
    for (Row &row : bundle.rows) {
        row.impulse = row.curvature;
    }
    measure_curvatures<true>(bundle, bundle.clock.substep);
    Real change = {};
    for (const Row &row : bundle.rows) {
        change = max(change, abs(row.curvature - row.impulse));
    }
    return change;
}

inline void adopt_curvatures(Bundle &bundle, Mask active) {
    for (Row &row : bundle.rows) {
        row.curvature = select(active, row.curvature, row.impulse);
    }
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind, uint32_t index) {
        bundle.constraints[index].target -= row.curvature - row.impulse;
    });
}

// Straight after a solve. It stops where it would not converge.
inline void correct_curvatures(Bundle &bundle, Mask active) {
    active = any(active) ? active & curves_smoothly(bundle) : active;
    if (!any(active)) {
        return;
    }
    Real change = remeasure_curvatures(bundle);
    active &= change > negligible_rate;
    adopt_curvatures(bundle, active);
    if (!any(active)) {
        return;
    }
    const Mask corrected = active;
    for (Body &body : bundle.dynamic_bodies) {
        body.saved_velocity = body.velocity;
    }
    for (uint32_t done = 1; any(active); ++done) {
        solve_constraints(bundle, bundle.constraints, active);
        if (done == most_repeats) {
            break;
        }
        const Real last_change = change;
        change = remeasure_curvatures(bundle);
        active &= change < last_change;
        adopt_curvatures(bundle, active);
    }
    write_velocities(bundle, corrected);
    Real error = {};
    for (const Body &body : bundle.dynamic_bodies) {
        error += kinetic_energy(body, {body.velocity.linear - body.saved_velocity.linear,
                                       body.velocity.angular - body.saved_velocity.angular});
    }
    bundle.error_peak = max(select(corrected, error, Real{}), bundle.error_peak);
}

} // namespace
} // namespace phy_builtin::joints
