// The stages of a bundle's step, and the solve that they share.
//
// Each solve is Newton's method on the actions' piecewise linear laws. It guesses which actions are at a bound, solves
// the whole mechanism exactly for the rest, and repeats until the guess holds. That is usually at once.
#include "joint_bundle.hpp"

namespace phy_bullet::joints {
namespace {

// Guesses can go round in a circle. After the first few, actions may only go to a bound, which must end.
constexpr uint32_t open_passes = 3;
constexpr uint32_t most_passes = 8;

// A wrong guess is let stand if it is worth less than this rate (m/s or rad/s) and this share of the action's range.
constexpr float negligible_rate = 1e-3f;
constexpr float negligible_share = 0.005f;

// The gain of a row with no free action, times its scale: its impulse is then what it demands.
constexpr float least_gain = 1e-12f;

// The share of k h^2 that a body's inertia must reach under a load of stiffness k. A quarter is the edge of stability.
constexpr float inertia_margin = 0.5f;

// The share of a load that is remembered from one substep to the next.
constexpr float load_retention = 0.9f;

// A solve is repeated with more inertia, at most this often, while its load calls for this factor more than it had.
constexpr uint32_t most_repeats = 3;
constexpr float tolerated_shortfall = 1.5f;

// A correction that is repeated gets this factor more than it called for, which usually spares another repeat.
constexpr float correction_margin = 2;

// Inertia multiplied by this leaves a body all but unturned.
constexpr float sliding_inertia = 1e4f;

// Velocities that break a lock by more than this (m/s or rad/s) are about to change, so they predict no curve.
constexpr float disagreement = 0.05f;

// Gaps wider than these (m and rad) are closed, in at most this many rounds.
struct Closing {
    float distance, angle;
    uint32_t rounds;
};
constexpr Closing within_a_step = {0.005f, 0.1f, 1}; // only what would distort the next substep's rows
constexpr Closing after_a_step = {2e-4f, 2e-4f, 3};

// What an action would add to its impulse, if it had no bounds and its row's rate stayed as it is.
Real wanted_change(const Action &action, const Row &row) {
    return (action.offset - action.impulse) + action.gain * (action.target - row.rate);
}

// Guesses each action's state as if it alone changed. Returns whether that differs from the last guess to any effect.
bool guess_bounds(Bundle &bundle, Action *actions, uint32_t pass) {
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
            action.free = may_move & (alone > action.least) & (alone < action.most);
            action.next = select(action.free, change, bounded);
            unsettled |= ~(was_free & action.free) & ((miss * row.mobility > negligible_rate) |
                                                      (miss > negligible_share * (action.most - action.least)));
        }
    }
    return any(unsettled);
}

// The actions of a row add up to: impulse = demand - gain * the change in its rate.
void sum_actions(Bundle &bundle, const Action *actions) {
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
        gain = max(gain, least_gain / row.scale);
        changed |= gain != row.gain;
        row.gain = gain;
        row.demand = demand;
    }
    bundle.factored = bundle.factored && !any(changed);
}

// Divides a row's new impulse among its actions. A rigid one's share would be lost in rounding, so it takes what is
// left.
Real share_impulse(const Row &row, Action *first, Action *end) {
    const Real rate_change = (row.demand - row.impulse) / row.gain;
    const auto leads = [&](const Action &action) { return action.free & (action.gain > 0.75f * row.gain); };
    Real shared = {}, left = {};
    for (Action *action = first; action < end; ++action) {
        const Real own =
            select(action->free, action->impulse + (action->next - action->gain * rate_change), action->next);
        const Real impulse = select(leads(*action), action->impulse, own);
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

void take_impulses(Bundle &bundle, Action *actions) {
    const Pattern &pattern = *bundle.pattern;
    for (const uint32_t index : pattern.locked_rows) {
        actions[pattern.rows[index].actions.first].impulse += bundle.rows[index].impulse;
    }
    for (const uint32_t index : pattern.bounded_rows) {
        Row &row = bundle.rows[index];
        const Span span = pattern.rows[index].actions;
        if (span.end - span.first == 1) {
            Action &action = actions[span.first];
            row.impulse = select(action.free, row.impulse, action.next - action.impulse);
            action.impulse = select(action.free, action.impulse + row.impulse, action.next);
        } else {
            row.impulse = share_impulse(row, actions + span.first, actions + span.end);
        }
    }
    if (actions == bundle.actions) {
        std::for_each_n(bundle.rows, pattern.rows.size(), [](Row &row) { row.unreported += row.impulse; });
    }
}

// Locks need no guess, and are measured only when a solve follows.
void measure_locks(Bundle &bundle, Action *actions) {
    measure_rates(bundle, bundle.pattern->locked_rows);
    for (const uint32_t index : bundle.pattern->locked_rows) {
        Row &row = bundle.rows[index];
        const Action &action = actions[bundle.pattern->rows[index].actions.first];
        row.demand = wanted_change(action, row);
        bundle.factored = bundle.factored && !any(row.gain != action.gain);
        row.gain = action.gain;
    }
}

void solve_actions(Bundle &bundle, Action *actions) {
    for (uint32_t pass = 0; pass < most_passes; ++pass) {
        measure_rates(bundle, bundle.pattern->bounded_rows);
        if (!guess_bounds(bundle, actions, pass) && pass > 0) {
            return;
        }
        sum_actions(bundle, actions);
        measure_locks(bundle, actions);
        if (!bundle.factored) {
            factor_matrix(bundle);
        }
        solve_matrix(bundle);
        take_impulses(bundle, actions);
        apply_impulses(bundle);
    }
}

// A push or a new joint can leave velocities that the joints are about to undo.
void doubt_curves(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    Mask doubtful = {};
    for (const uint32_t row : pattern.locked_rows) {
        doubtful |= abs(bundle.rows[row].rate) > disagreement;
    }
    for (uint32_t row = 0; row < count_of(pattern.rows); ++row) {
        bundle.rows[row].curve = select(doubtful, Real{}, bundle.rows[row].curve);
    }
}

// Leaves in the bodies' velocities the displacements that close the gaps. That is a heavy load too, under which light
// links would turn too far without added inertia. If `sliding`, bodies turn only where they must: that leaves angles as
// they are, but makes the problem linear, so that one solve is exact however wide the gaps.
void find_displacements(Bundle &bundle, bool sliding) {
    const Pattern &pattern = *bundle.pattern;
    aim_at_gaps(bundle, !sliding);
    forget_loads(bundle);
    for (uint32_t attempt = 0;; ++attempt) {
        if (sliding) {
            std::for_each_n(bundle.bodies, pattern.dynamic_count,
                            [](Body &body) { body.wanted_inertia += body.inertia * splat(sliding_inertia); });
        }
        set_inertia(bundle);
        assemble_matrix(bundle);
        std::for_each_n(bundle.bodies, pattern.bodies.size(), [](Body &body) { body.velocity = Screw{}; });
        std::for_each_n(bundle.corrections, pattern.actions.size(), [](Action &action) { action.impulse = Real{}; });
        solve_actions(bundle, bundle.corrections);
        if (attempt == most_repeats ||
            !weigh_corrections(bundle, correction_margin, correction_margin * tolerated_shortfall)) {
            return;
        }
    }
}

} // namespace

void prepare_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock) {
    read_velocities(bundle, bodies);
    std::for_each_n(bundle.bodies, bundle.pattern->dynamic_count,
                    [](Body &body) { body.left_velocity = body.velocity; });
    read_poses(bundle, bodies);
    measure_rows(bundle);
    measure_rates(bundle, bundle.pattern->locked_rows);
    measure_rates(bundle, bundle.pattern->bounded_rows);
    forget_loads(bundle);
    set_inertia(bundle);
    assemble_matrix(bundle);
    set_gains(bundle, clock);
    if (weigh_loads(bundle, inertia_margin * clock.substep, 1)) {
        set_inertia(bundle);
        assemble_matrix(bundle);
    }
}

// The bodies' velocities in the bundle are still those that the last substep ended with.
void warm_start_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock, uint32_t substep) {
    const Pattern &pattern = *bundle.pattern;
    measure_curves(bundle, clock.substep);
    if (substep == 0) {
        doubt_curves(bundle);
    } else {
        tally_drives(bundle);
    }
    aim_at_motion(bundle, clock.substep);
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
        Row &row = bundle.rows[index];
        row.impulse = total_impulse(pattern.rows[index], bundle.actions);
        row.unreported += row.impulse;
    }
    read_velocities(bundle, bodies);
    apply_impulses(bundle);
    write_velocities(bundle, bodies);
}

// A sudden load, as when a chain snaps taut, needs its inertia before the bodies move. It also changes the
// velocities that the curves were predicted from.
void solve_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock) {
    read_velocities(bundle, bodies);
    for (uint32_t attempt = 0;; ++attempt) {
        solve_actions(bundle, bundle.actions);
        follow_loads(bundle, attempt == 0 ? load_retention : 1);
        if (attempt == most_repeats || !weigh_loads(bundle, inertia_margin * clock.substep, tolerated_shortfall)) {
            break;
        }
        share_momentum(bundle);
        set_inertia(bundle);
        assemble_matrix(bundle);
        std::for_each_n(bundle.rows, bundle.pattern->rows.size(), [](Row &row) { row.curve = Real{}; });
        aim_at_motion(bundle, clock.substep);
    }
    write_velocities(bundle, bodies);
}

void follow_bodies(Bundle &bundle, const SolverBodies &bodies) {
    tally_reactions(bundle);
    read_poses(bundle, bodies);
    measure_rows(bundle);
}

// Moves the bodies without changing their velocities, so closing a gap leaves nothing flying.
void close_gaps(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock, uint32_t substep) {
    const auto [distance, angle, rounds] = substep + 1 == clock.substep_count ? after_a_step : within_a_step;
    uint32_t round = 0;
    for (; round < rounds && has_gaps(bundle, distance, angle); ++round) {
        find_displacements(bundle, false);
        displace_bodies(bundle, bodies);
        follow_bodies(bundle, bodies);
    }
    if (round == 0) {
        return;
    }
    if (has_gaps(bundle, distance, INFINITY)) {
        find_displacements(bundle, true);
        displace_bodies(bundle, bodies);
        follow_bodies(bundle, bodies);
    }
    weigh_loads(bundle, inertia_margin * clock.substep, tolerated_shortfall);
    set_inertia(bundle);
}

// The factors made here serve the next substep's solve too.
void relax_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock) {
    read_velocities(bundle, bodies);
    weigh_loads(bundle, inertia_margin * clock.substep, tolerated_shortfall);
    share_momentum(bundle);
    set_inertia(bundle);
    assemble_matrix(bundle);
    aim_at_rest(bundle, clock.substep);
    solve_actions(bundle, bundle.actions);
    write_velocities(bundle, bodies);
}

} // namespace phy_bullet::joints
