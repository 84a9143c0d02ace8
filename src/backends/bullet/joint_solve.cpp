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

// Velocities that break a lock by more than this (m/s or rad/s) are about to change, so they predict no curve.
constexpr float disagreement = 0.05f;

// How often gaps are measured and closed in a step, and how often each round may find that it needs more inertia.
constexpr uint32_t closing_rounds = 4;
constexpr uint32_t closing_attempts = 3;

// Guesses each action's state as if it alone changed. Returns whether that differs from the last guess to any effect.
bool guess_bounds(Bundle &bundle, Action *actions, uint32_t pass) {
    const Pattern &pattern = *bundle.pattern;
    Mask unsettled = {};
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
        const Row &row = bundle.rows[index];
        for (uint32_t place = pattern.rows[index].actions.first; place < pattern.rows[index].actions.end; ++place) {
            Action &action = actions[place];
            const Real change = (action.offset - action.impulse) + action.gain * (action.target - row.rate);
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
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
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
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
        Row &row = bundle.rows[index];
        const Span span = pattern.rows[index].actions;
        if (span.end - span.first == 1) {
            Action &action = actions[span.first];
            row.impulse = select(action.free, row.impulse, action.next - action.impulse);
            action.impulse = select(action.free, action.impulse + row.impulse, action.next);
        } else {
            row.impulse = share_impulse(row, actions + span.first, actions + span.end);
        }
        if (actions == bundle.actions) {
            row.unreported += row.impulse;
        }
    }
}

// The rates must have been measured.
void solve_actions(Bundle &bundle, Action *actions) {
    guess_bounds(bundle, actions, 0);
    for (uint32_t pass = 1;; ++pass) {
        sum_actions(bundle, actions);
        if (!bundle.factored) {
            factor_matrix(bundle);
        }
        solve_matrix(bundle);
        take_impulses(bundle, actions);
        apply_impulses(bundle);
        if (!bundle.pattern->bounded || pass == most_passes) {
            return;
        }
        measure_rates(bundle);
        if (!guess_bounds(bundle, actions, pass)) {
            return;
        }
    }
}

void assemble_under_load(Bundle &bundle, float substep) {
    weigh_loads(bundle, bundle.actions, inertia_margin * substep);
    set_inertia(bundle);
    assemble_matrix(bundle);
}

// A push or a new joint can leave velocities that the joints are about to undo.
void doubt_curves(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    Mask doubtful = {};
    for (uint32_t row = 0; row < count_of(pattern.rows); ++row) {
        if (pattern.actions[pattern.rows[row].actions.end - 1] == Effect::lock) {
            doubtful |= abs(bundle.rows[row].rate) > disagreement;
        }
    }
    for (uint32_t row = 0; row < count_of(pattern.rows); ++row) {
        bundle.rows[row].curve = select(doubtful, Real{}, bundle.rows[row].curve);
    }
}

// Leaves in the bodies' velocities the displacements that meet the corrections' targets.
void find_displacements(Bundle &bundle) {
    const Pattern &pattern = *bundle.pattern;
    for (uint32_t index = 0; index < pattern.dynamic_count; ++index) {
        bundle.bodies[index].wanted_mass = Real{};
        bundle.bodies[index].wanted_inertia = Vector{};
    }
    for (uint32_t attempt = 0; attempt < closing_attempts; ++attempt) {
        set_inertia(bundle);
        assemble_matrix(bundle);
        std::for_each_n(bundle.bodies, pattern.bodies.size(), [](Body &body) { body.velocity = Screw{}; });
        std::for_each_n(bundle.rows, pattern.rows.size(), [](Row &row) { row.rate = Real{}; });
        std::for_each_n(bundle.corrections, pattern.actions.size(), [](Action &action) { action.impulse = Real{}; });
        solve_actions(bundle, bundle.corrections);
        if (!weigh_loads(bundle, bundle.corrections, 1)) {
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
    measure_rates(bundle);
    assemble_under_load(bundle, clock.substep);
    set_gains(bundle, clock.substep);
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

void solve_bundle(Bundle &bundle, const SolverBodies &bodies) {
    read_velocities(bundle, bodies);
    measure_rates(bundle);
    solve_actions(bundle, bundle.actions);
    write_velocities(bundle, bodies);
}

void follow_bodies(Bundle &bundle, const SolverBodies &bodies) {
    tally_reactions(bundle);
    read_poses(bundle, bodies);
    measure_rows(bundle);
}

// Moves the bodies without changing their velocities, so closing a gap leaves nothing flying.
void close_gaps(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock) {
    for (uint32_t round = 0; round < closing_rounds && aim_at_gaps(bundle, clock.dt, round == 0); ++round) {
        find_displacements(bundle);
        displace_bodies(bundle, bodies);
        follow_bodies(bundle, bodies);
    }
}

// The factors made here serve the next substep's solve too.
void relax_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock) {
    assemble_under_load(bundle, clock.substep);
    read_velocities(bundle, bodies);
    measure_rates(bundle);
    aim_at_rest(bundle, clock.substep);
    solve_actions(bundle, bundle.actions);
    write_velocities(bundle, bodies);
}

} // namespace phy_bullet::joints
