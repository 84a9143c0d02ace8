// Solves a bundle's bounded constraints, a mixed linear complementarity problem, by a primal-dual active-set method.
//
// It guesses which constraints are at a bound, solves the whole mechanism exactly for the rest, and repeats until the
// guess holds. That is usually at once.
#pragma once

#include "backends/builtin/joints/kernel/bodies.hpp"
#include "backends/builtin/joints/kernel/ldlt.hpp"

namespace phy_builtin::joints {
namespace {

// Guesses can go round in a circle. After the first few, constraints may only go to a bound, which must end.
inline constexpr uint32_t open_passes = 3;
inline constexpr uint32_t most_passes = 8;

// The most rounds of any fixed-point iteration around a solve.
inline constexpr uint32_t most_repeats = 3;

// A wrong guess is let stand if it is worth less than this rate (m/s or rad/s) and this share of the constraint's
// range.
inline constexpr float negligible_rate = 1e-3f;
inline constexpr float negligible_share = 0.005f;

// The gain of a row with no free constraint, times its scale: its impulse is then what it demands.
inline constexpr float least_gain = 1e-12f;

// What a constraint would add to its impulse, if it had no bounds and its row's rate stayed as it is.
inline Real wanted_change(const Constraint &constraint, const Row &row) {
    return (constraint.offset - constraint.impulse) + constraint.gain * (constraint.target - row.rate);
}

// Guesses each constraint's state as if it alone changed. Returns where that differs from the last guess to any effect.
inline Mask update_active_set(Bundle &bundle, Slice<Constraint> constraints, uint32_t pass, Mask active) {
    const Topology &topology = *bundle.topology;
    Mask unsettled = {};
    for (const uint32_t index : topology.bounded_rows) {
        const Row &row = bundle.rows[index];
        for (uint32_t place = topology.rows[index].constraints.first; place < topology.rows[index].constraints.end;
             ++place) {
            Constraint &constraint = constraints[place];
            const Real change = wanted_change(constraint, row);
            if (topology.constraints[place] == ConstraintKind::lock) {
                constraint.next = change;
                constraint.free = ~Mask{};
                continue;
            }
            const Mask was_free = pass == 0 ? Mask{} : constraint.free,
                       may_move = pass < open_passes ? ~Mask{} : was_free;
            const Real alone = constraint.impulse + change / (1 + constraint.gain * row.inverse_mass);
            const Real bounded = select(may_move, clamp(alone, constraint.least, constraint.most), constraint.impulse);
            const Real miss = abs(bounded - constraint.impulse);
            constraint.free = (active & may_move & (alone > constraint.least) & (alone < constraint.most)) |
                              (~active & constraint.free);
            constraint.next = select(constraint.free, change, bounded);
            unsettled |=
                ~(was_free & constraint.free) & ((miss * row.inverse_mass > negligible_rate) |
                                                 (miss > negligible_share * (constraint.most - constraint.least)));
        }
    }
    return unsettled;
}

// The constraints of a row add up to: impulse = demand - gain * the change in its rate.
inline void sum_constraints(Bundle &bundle, Slice<Constraint> constraints, Mask active) {
    const Topology &topology = *bundle.topology;
    Mask changed = {};
    for (const uint32_t index : topology.bounded_rows) {
        Row &row = bundle.rows[index];
        Real gain = {}, demand = {};
        for (uint32_t place = topology.rows[index].constraints.first; place < topology.rows[index].constraints.end;
             ++place) {
            const Constraint &constraint = constraints[place];
            gain += select(constraint.free, constraint.gain, Real{});
            demand += select(constraint.free, constraint.next, constraint.next - constraint.impulse);
        }
        gain = select(active, max(gain, least_gain / row.scale), row.gain);
        changed |= gain != row.gain;
        row.gain = gain;
        row.demand = demand;
    }
    bundle.stale |= changed;
}

// Divides a row's new impulse among its constraints. A rigid one's share would be lost in rounding, so it takes what is
// left.
inline Real share_impulse(const Row &row, Constraint *first, Constraint *end, Mask active) {
    const Real rate_change = (row.demand - row.impulse) / row.gain;
    const auto leads = [&](const Constraint &constraint) {
        return active & constraint.free & (constraint.gain > 0.75f * row.gain);
    };
    Real shared = {}, left = {};
    for (Constraint *constraint = first; constraint < end; ++constraint) {
        const Real own =
            select(constraint->free, constraint->impulse + (constraint->next - constraint->gain * rate_change),
                   constraint->next);
        const Real impulse = select(leads(*constraint) | ~active, constraint->impulse, own);
        shared += impulse - constraint->impulse;
        constraint->impulse = impulse;
    }
    for (Constraint *constraint = first; constraint < end; ++constraint) {
        const Real taken = select(leads(*constraint), row.impulse - shared, Real{});
        constraint->impulse += taken;
        left += taken;
    }
    return shared + left;
}

inline void accumulate_impulses(Bundle &bundle, Slice<Constraint> constraints, Mask active) {
    const Topology &topology = *bundle.topology;
    for (const uint32_t index : topology.locked_rows) {
        Row &row = bundle.rows[index];
        row.impulse = select(active, row.impulse, Real{});
        constraints[topology.rows[index].constraints.first].impulse += row.impulse;
    }
    for (const uint32_t index : topology.bounded_rows) {
        Row &row = bundle.rows[index];
        const Span span = topology.rows[index].constraints;
        if (span.end - span.first == 1) {
            Constraint &constraint = constraints[span.first];
            row.impulse =
                select(active, select(constraint.free, row.impulse, constraint.next - constraint.impulse), Real{});
            constraint.impulse = select(constraint.free | ~active, constraint.impulse + row.impulse, constraint.next);
        } else {
            row.impulse = share_impulse(row, constraints.first + span.first, constraints.first + span.end, active);
        }
    }
    if (constraints.first == bundle.constraints.first) {
        for (Row &row : bundle.rows) {
            row.unreported += row.impulse;
        }
    }
}

// Locks need no guess.
inline void sum_locks(Bundle &bundle, Slice<Constraint> constraints) {
    for (const uint32_t index : bundle.topology->locked_rows) {
        Row &row = bundle.rows[index];
        const Constraint &constraint = constraints[bundle.topology->rows[index].constraints.first];
        row.demand = wanted_change(constraint, row);
        bundle.stale |= row.gain != constraint.gain;
        row.gain = constraint.gain;
    }
}

// The rows' rates must be up to date, and are left so.
inline void solve_constraints(Bundle &bundle, Slice<Constraint> constraints, Mask active) {
    update_active_set(bundle, constraints, 0, active);
    for (uint32_t pass = 1; pass <= most_passes && any(active); ++pass) {
        sum_constraints(bundle, constraints, active);
        sum_locks(bundle, constraints);
        solve_matrix(bundle, active);
        accumulate_impulses(bundle, constraints, active);
        apply_impulses(bundle);
        measure_rates(bundle);
        active &= update_active_set(bundle, constraints, pass, active);
    }
}

} // namespace
} // namespace phy_builtin::joints
