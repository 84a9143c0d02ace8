// Finds the impulses of a bundle's actions, by Newton's method on their piecewise linear laws.
//
// It guesses which actions are at a bound, solves the whole mechanism exactly for the rest, and repeats until the guess
// holds. That is usually at once.
#pragma once

#include "backends/builtin/joints/matrix.hpp"
#include "backends/builtin/joints/motion.hpp"

namespace phy_builtin::joints {
namespace {

// Guesses can go round in a circle. After the first few, actions may only go to a bound, which must end.
inline constexpr uint32_t open_passes = 3;
inline constexpr uint32_t most_passes = 8;

// A wrong guess is let stand if it is worth less than this rate (m/s or rad/s) and this share of the action's range.
inline constexpr float negligible_rate = 1e-3f;
inline constexpr float negligible_share = 0.005f;

// The gain of a row with no free action, times its scale: its impulse is then what it demands.
inline constexpr float least_gain = 1e-12f;

// What an action would add to its impulse, if it had no bounds and its row's rate stayed as it is.
inline Real wanted_change(const Action &action, const Row &row) {
    return (action.offset - action.impulse) + action.gain * (action.target - row.rate);
}

// Guesses each action's state as if it alone changed. Returns where that differs from the last guess to any effect.
inline Mask guess_bounds(Bundle &bundle, Slice<Action> actions, uint32_t pass, Mask going) {
    const Pattern &pattern = *bundle.pattern;
    Mask unsettled = {};
    for (const uint32_t index : pattern.bounded_rows) {
        const Row &row = bundle.rows[index];
        for (uint32_t place = pattern.rows[index].actions.first; place < pattern.rows[index].actions.end; ++place) {
            Action &action = actions[place];
            const Real change = wanted_change(action, row);
            if (pattern.actions[place] == Effect::lock) {
                action.next = change;
                action.free = ~Mask{};
                continue;
            }
            const Mask was_free = pass == 0 ? Mask{} : action.free, may_move = pass < open_passes ? ~Mask{} : was_free;
            const Real alone = action.impulse + change / (1 + action.gain * row.mobility);
            const Real bounded = select(may_move, clamp(alone, action.least, action.most), action.impulse);
            const Real miss = abs(bounded - action.impulse);
            action.free = (going & may_move & (alone > action.least) & (alone < action.most)) | (~going & action.free);
            action.next = select(action.free, change, bounded);
            unsettled |= ~(was_free & action.free) & ((miss * row.mobility > negligible_rate) |
                                                      (miss > negligible_share * (action.most - action.least)));
        }
    }
    return unsettled;
}

// The actions of a row add up to: impulse = demand - gain * the change in its rate.
inline void sum_actions(Bundle &bundle, Slice<Action> actions, Mask going) {
    const Pattern &pattern = *bundle.pattern;
    Mask changed = {};
    for (const uint32_t index : pattern.bounded_rows) {
        Row &row = bundle.rows[index];
        Real gain = {}, demand = {};
        for (uint32_t place = pattern.rows[index].actions.first; place < pattern.rows[index].actions.end; ++place) {
            const Action &action = actions[place];
            gain += select(action.free, action.gain, Real{});
            demand += select(action.free, action.next, action.next - action.impulse);
        }
        gain = select(going, max(gain, least_gain / row.scale), row.gain);
        changed |= gain != row.gain;
        row.gain = gain;
        row.demand = demand;
    }
    bundle.stale |= changed;
}

// Divides a row's new impulse among its actions. A rigid one's share would be lost in rounding, so it takes what is
// left.
inline Real share_impulse(const Row &row, Action *first, Action *end, Mask going) {
    const Real rate_change = (row.demand - row.impulse) / row.gain;
    const auto leads = [&](const Action &action) { return going & action.free & (action.gain > 0.75f * row.gain); };
    Real shared = {}, left = {};
    for (Action *action = first; action < end; ++action) {
        const Real own =
            select(action->free, action->impulse + (action->next - action->gain * rate_change), action->next);
        const Real impulse = select(leads(*action) | ~going, action->impulse, own);
        shared += impulse - action->impulse;
        action->impulse = impulse;
    }
    for (Action *action = first; action < end; ++action) {
        const Real taken = select(leads(*action), row.impulse - shared, Real{});
        action->impulse += taken;
        left += taken;
    }
    return shared + left;
}

inline void take_impulses(Bundle &bundle, Slice<Action> actions, Mask going) {
    const Pattern &pattern = *bundle.pattern;
    for (const uint32_t index : pattern.locked_rows) {
        Row &row = bundle.rows[index];
        row.impulse = select(going, row.impulse, Real{});
        actions[pattern.rows[index].actions.first].impulse += row.impulse;
    }
    for (const uint32_t index : pattern.bounded_rows) {
        Row &row = bundle.rows[index];
        const Span span = pattern.rows[index].actions;
        if (span.end - span.first == 1) {
            Action &action = actions[span.first];
            row.impulse = select(going, select(action.free, row.impulse, action.next - action.impulse), Real{});
            action.impulse = select(action.free | ~going, action.impulse + row.impulse, action.next);
        } else {
            row.impulse = share_impulse(row, actions.first + span.first, actions.first + span.end, going);
        }
    }
    if (actions.first == bundle.actions.first) {
        for (Row &row : bundle.rows) {
            row.unreported += row.impulse;
        }
    }
}

// Locks need no guess.
inline void sum_locks(Bundle &bundle, Slice<Action> actions) {
    for (const uint32_t index : bundle.pattern->locked_rows) {
        Row &row = bundle.rows[index];
        const Action &action = actions[bundle.pattern->rows[index].actions.first];
        row.demand = wanted_change(action, row);
        bundle.stale |= row.gain != action.gain;
        row.gain = action.gain;
    }
}

// The rows' rates must be up to date, and are left so.
inline void solve_actions(Bundle &bundle, Slice<Action> actions, Mask going) {
    guess_bounds(bundle, actions, 0, going);
    for (uint32_t pass = 1; pass <= most_passes && any(going); ++pass) {
        sum_actions(bundle, actions, going);
        sum_locks(bundle, actions);
        solve_matrix(bundle, going);
        take_impulses(bundle, actions, going);
        apply_impulses(bundle);
        measure_rates(bundle);
        going &= guess_bounds(bundle, actions, pass, going);
    }
}

} // namespace
} // namespace phy_builtin::joints
