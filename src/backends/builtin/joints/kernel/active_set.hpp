// Solves a bundle's bounded constraints, a mixed linear complementarity problem, by a primal-dual active-set method.
//
// It guesses which constraints are at a bound, solves the whole mechanism exactly for the rest, and repeats until the
// guess holds. That is usually at once. Where drives and friction make the guesses go round in a circle, a primal
// active-set method finishes. It is slower, but each of its steps stays within the bounds and is an improvement.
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

inline bool is_unbounded(ConstraintKind kind) {
    return kind == ConstraintKind::lock || kind == ConstraintKind::armature;
}

inline Mask matters(Real miss, const Constraint &constraint, const Row &row) {
    return (miss * row.inverse_mass > negligible_rate) |
           (miss > negligible_share * (constraint.most - constraint.least));
}

// Guesses each constraint's state as if only it and those before it on its row changed. Returns where that differs from
// the last guess to any effect.
inline Mask update_active_set(Bundle &bundle, Slice<Constraint> constraints, uint32_t pass, Mask active) {
    const Topology &topology = *bundle.topology;
    Mask unsettled = {};
    for (const uint32_t index : topology.bounded_rows) {
        const Row &row = bundle.rows[index];
        Real added = {}; // by the row's earlier constraints
        for (uint32_t place = topology.rows[index].constraints.first; place < topology.rows[index].constraints.end;
             ++place) {
            Constraint &constraint = constraints[place];
            const Real change = wanted_change(constraint, row);
            if (is_unbounded(topology.constraints[place])) {
                constraint.next = change;
                constraint.free = ~Mask{};
                continue;
            }
            const Mask was_free = pass == 0 ? Mask{} : constraint.free,
                       may_move = pass < open_passes ? ~Mask{} : was_free;
            const Real response = constraint.gain * row.inverse_mass;
            const Real alone = constraint.impulse + (change - response * added) / (1 + response);
            const Real bounded = select(may_move, clamp(alone, constraint.least, constraint.most), constraint.impulse);
            const Real miss = abs(bounded - constraint.impulse);
            added += bounded - constraint.impulse;
            constraint.free = (active & may_move & (alone > constraint.least) & (alone < constraint.most)) |
                              (~active & constraint.free);
            constraint.next = select(constraint.free, change, bounded);
            unsettled |= ~(was_free & constraint.free) & matters(miss, constraint, row);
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
}

inline void apply_solution(Bundle &bundle, Slice<Constraint> constraints) {
    if (constraints.first == bundle.constraints.first) {
        for (Row &row : bundle.rows) {
            row.unreported += row.impulse;
        }
    }
    apply_impulses(bundle);
    measure_rates(bundle);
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

// Changes the constraints' impulses to what the present guess gives, and leaves the change in the rows'.
inline void solve_guess(Bundle &bundle, Slice<Constraint> constraints, Mask active) {
    sum_constraints(bundle, constraints, active);
    sum_locks(bundle, constraints);
    solve_matrix(bundle, active);
    accumulate_impulses(bundle, constraints, active);
}

// Visits each constraint of the bounded rows as (its row, its index).
template <typename Visit>
void for_each_bounded(Bundle &bundle, Visit visit) {
    for (const uint32_t index : bundle.topology->bounded_rows) {
        const Span span = bundle.topology->rows[index].constraints;
        for (uint32_t place = span.first; place < span.end; ++place) {
            visit(bundle.rows[index], place);
        }
    }
}

// In the lanes that are `solved`, frees the constraints that want to leave their bounds. Returns where there were any.
inline Mask free_from_bounds(Bundle &bundle, Slice<Constraint> constraints, Mask solved) {
    Mask freed = {};
    for_each_bounded(bundle, [&](const Row &row, uint32_t index) {
        Constraint &constraint = constraints[index];
        const Real change = wanted_change(constraint, row),
                   held = clamp(constraint.impulse, constraint.least, constraint.most);
        const Real alone =
            clamp(held + change / (1 + constraint.gain * row.inverse_mass), constraint.least, constraint.most);
        const Mask frees = solved & ~constraint.free & matters(abs(alone - held), constraint, row);
        freed |= frees;
        constraint.free |= frees;
        constraint.next = select(constraint.free, change, held);
    });
    return freed;
}

// The ratio test: shortens the change just made to where the first free constraint meets a bound, and holds it there.
// Returns where none did.
inline Mask stop_at_first_bound(Bundle &bundle, Slice<Constraint> constraints, Mask active) {
    const auto share_within_bounds = [&](uint32_t index) {
        const Constraint &constraint = constraints[index];
        const Real start = bundle.last_impulses[index],
                   held = clamp(constraint.impulse, constraint.least, constraint.most);
        return select(active & constraint.free & (held != constraint.impulse),
                      min(max((held - start) / (constraint.impulse - start), 0), splat(1)), infinite);
    };
    Real first = infinite;
    for_each_bounded(bundle, [&](const Row &, uint32_t index) { first = min(first, share_within_bounds(index)); });
    const Mask stops = first < INFINITY;
    for_each_bounded(bundle, [&](const Row &, uint32_t index) {
        constraints[index].free &= ~(stops & (share_within_bounds(index) == first));
    });
    for (uint32_t index = 0; index < constraints.count; ++index) {
        const Real start = bundle.last_impulses[index];
        Real &impulse = constraints[index].impulse;
        impulse = select(stops, start + (impulse - start) * first, impulse);
    }
    for (Row &row : bundle.rows) {
        row.impulse = select(stops, row.impulse * first, row.impulse);
    }
    return active & ~stops;
}

// From a solution within the bounds. A pass may bind only one constraint, so it is allowed more of them.
inline void descend(Bundle &bundle, Slice<Constraint> constraints, Mask active) {
    Mask solved = active;
    for (uint32_t pass = 0; pass < open_passes * most_passes; ++pass) {
        active &= free_from_bounds(bundle, constraints, solved) | ~solved;
        if (!any(active)) {
            return;
        }
        for (uint32_t index = 0; index < constraints.count; ++index) {
            bundle.last_impulses[index] = constraints[index].impulse;
        }
        solve_guess(bundle, constraints, active);
        solved = stop_at_first_bound(bundle, constraints, active);
        apply_solution(bundle, constraints);
    }
}

// The rows' rates must be up to date, and are left so. A limit that is wrongly left open only lets its joint go on for
// a substep, but a drive or friction at the wrong bound kicks it.
inline void solve_constraints(Bundle &bundle, Slice<Constraint> constraints, Mask active) {
    Mask circled = {};
    update_active_set(bundle, constraints, 0, active);
    for (uint32_t pass = 1; pass <= most_passes && any(active); ++pass) {
        circled = pass == open_passes ? active : circled;
        solve_guess(bundle, constraints, active);
        apply_solution(bundle, constraints);
        active &= update_active_set(bundle, constraints, pass, active);
    }
    if (bundle.topology->has_drives_or_friction && any(circled)) {
        descend(bundle, constraints, circled);
    }
}

} // namespace
} // namespace phy_builtin::joints
