// The stages of a bundle's step.
#pragma once

#include "backends/builtin/joints/actions.hpp"
#include "backends/builtin/joints/laws.hpp"
#include "backends/builtin/joints/rows.hpp"
#include "backends/builtin/joints/transfer.hpp"

namespace phy_builtin::joints {
namespace {

// The share of k h^2 that a body's inertia must reach under a load of stiffness k. A quarter is the edge of stability.
inline constexpr float inertia_margin = 0.5f;

// The share of a load that is remembered from one substep to the next.
inline constexpr float load_retention = 0.9f;

// A solve is repeated with more inertia, at most this often, while its load calls for this factor more than it had.
inline constexpr uint32_t most_repeats = 3;
inline constexpr float tolerated_shortfall = 1.5f;

// A correction that is repeated gets this factor more than it called for, which usually spares another repeat.
inline constexpr float correction_margin = 2;

// 1/s: the rate at which a jammed loop stops ringing.
inline constexpr float jam_damping = 20;

// Inertia multiplied by this leaves a body all but unturned.
inline constexpr float sliding_inertia = 1e4f;

// Velocities that break a lock by more than this (m/s or rad/s) are about to change, so they predict no curve.
inline constexpr float disagreement = 0.05f;

// Gaps wider than these (m and rad) are closed, in at most this many rounds.
struct Closing {
    float distance, angle;
    uint32_t rounds;
};
inline constexpr Closing within_a_step = {0.005f, 0.1f, 1}; // only what would distort the next substep's rows
inline constexpr Closing after_a_step = {2e-4f, 2e-4f, 3};

// A push or a new joint can leave velocities that the joints are about to undo.
inline void doubt_curves(Bundle &bundle) {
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
inline void find_displacements(Bundle &bundle, bool sliding, Mask going) {
    aim_at_gaps(bundle, !sliding);
    forget_loads(bundle);
    for (uint32_t attempt = 0; attempt <= most_repeats && any(going); ++attempt) {
        for (Body &body : bundle.dynamic_bodies) {
            body.wanted_inertia += body.inertia * splat(sliding ? sliding_inertia : 0);
        }
        set_inertia(bundle, going);
        for (Body &body : bundle.bodies) {
            body.velocity = {select(going, Vector{}, body.velocity.linear),
                             select(going, Vector{}, body.velocity.angular)};
        }
        for (Action &correction : bundle.corrections) {
            correction.impulse = Real{};
        }
        measure_rates(bundle);
        solve_actions(bundle, bundle.corrections, going);
        going &= weigh_corrections(bundle, correction_margin, correction_margin * tolerated_shortfall);
    }
}

inline void follow_bodies(Bundle &bundle) {
    tally_reactions(bundle);
    read_poses(bundle);
    measure_rows(bundle);
}

inline void move_together(Bundle &bundle, bool sliding, Mask open) {
    find_displacements(bundle, sliding, open);
    displace_bodies(bundle, open);
    follow_bodies(bundle);
}

// Moves the bodies without changing their velocities, so closing a gap leaves nothing flying.
inline void close_gaps(Bundle &bundle, const StepClock &clock, uint32_t substep) {
    const auto [distance, angle, rounds] = substep + 1 == clock.substep_count ? after_a_step : within_a_step;
    const Mask moved = has_gaps(bundle, distance, angle);
    if (!any(moved)) {
        return;
    }
    Mask open = moved;
    for (uint32_t round = 0; round < rounds && any(open); ++round) {
        move_together(bundle, false, open);
        open = has_gaps(bundle, distance, angle);
    }
    open = has_gaps(bundle, distance, INFINITY);
    if (any(open)) {
        move_together(bundle, true, open);
    }
    weigh_loads(bundle, inertia_margin * clock.substep, tolerated_shortfall);
    set_inertia(bundle, moved);
}

// Aims without the curves, in some lanes.
inline void aim_again(Bundle &bundle, float substep, Mask going) {
    std::memcpy(bundle.corrections.first, bundle.actions.first, bundle.actions.count * sizeof(Action));
    for (Row &row : bundle.rows) {
        row.curve = Real{};
    }
    aim_at_motion(bundle, substep);
    for (size_t index = 0; index < bundle.actions.count; ++index) {
        for (Real Action::*field :
             {&Action::impulse, &Action::offset, &Action::gain, &Action::target, &Action::least, &Action::most}) {
            bundle.actions[index].*field =
                select(going, bundle.actions[index].*field, bundle.corrections[index].*field);
        }
    }
}

inline Bundle &bundle_of(const Pack &pack) {
    return *static_cast<Bundle *>(pack.memory);
}

inline size_t size_of(const Pattern &pattern) {
    Bundle bundle;
    return lay_out(bundle, pattern, nullptr);
}

inline void prepare(const Pack &pack, const JointStep &step, const Kept *kept) {
    Bundle &bundle = load_bundle(pack, step, kept);
    read_velocities(bundle);
    for (Body &body : bundle.dynamic_bodies) {
        body.left_velocity = body.velocity;
    }
    read_poses(bundle);
    measure_rows(bundle);
    measure_rates(bundle);
    forget_loads(bundle);
    set_inertia(bundle, bundle.used);
    set_gains(bundle, step.clock);
    const Mask lacking = bundle.used & weigh_loads(bundle, inertia_margin * step.clock.substep, 1);
    if (any(lacking)) {
        set_inertia(bundle, lacking);
    }
}

// The bodies' velocities in the bundle are still those that the last substep ended with.
inline void warm_start(const Pack &pack, const JointStep &step, uint32_t substep) {
    Bundle &bundle = bundle_of(pack);
    const Pattern &pattern = *bundle.pattern;
    measure_curves(bundle, step.clock.substep);
    if (substep == 0) {
        doubt_curves(bundle);
    } else {
        tally_drives(bundle);
    }
    aim_at_motion(bundle, step.clock.substep);
    for (uint32_t index = 0; index < count_of(pattern.rows); ++index) {
        Row &row = bundle.rows[index];
        row.impulse = total_impulse(pattern.rows[index], bundle.actions);
        row.unreported += row.impulse;
    }
    read_velocities(bundle);
    apply_impulses(bundle);
    write_velocities(bundle);
}

// A sudden load, as when a chain snaps taut, needs its inertia before the bodies move. It also changes the
// velocities that the curves were predicted from.
inline void solve(const Pack &pack, const JointStep &step) {
    Bundle &bundle = bundle_of(pack);
    Mask going = bundle.used;
    read_velocities(bundle);
    measure_rates(bundle);
    for (uint32_t attempt = 0;; ++attempt) {
        solve_actions(bundle, bundle.actions, going);
        follow_loads(bundle, attempt == 0 ? load_retention : 1);
        going &= weigh_loads(bundle, inertia_margin * step.clock.substep, tolerated_shortfall);
        if (attempt == most_repeats || !any(going)) {
            break;
        }
        share_momentum(bundle, going);
        set_inertia(bundle, going);
        measure_rates(bundle);
        aim_again(bundle, step.clock.substep, going);
    }
    write_velocities(bundle);
}

// The factors made here serve the next substep's solve too.
inline void relax(const Pack &pack, const JointStep &step, uint32_t substep) {
    Bundle &bundle = bundle_of(pack);
    follow_bodies(bundle);
    close_gaps(bundle, step.clock, substep);
    read_velocities(bundle);
    weigh_loads(bundle, inertia_margin * step.clock.substep, tolerated_shortfall);
    share_momentum(bundle, bundle.used);
    set_inertia(bundle, bundle.used);
    if (any(bundle.jammed)) {
        damp_added_inertia(bundle,
                           select(bundle.jammed, splat(1 - 1 / (1 + jam_damping * step.clock.substep)), Real{}));
    }
    measure_rates(bundle);
    aim_at_rest(bundle, step.clock.substep);
    solve_actions(bundle, bundle.actions, bundle.used);
    write_velocities(bundle);
}

inline void follow_strain(const Pack &pack) {
    Bundle &bundle = bundle_of(pack);
    read_velocities(bundle);
    measure_rates(bundle);
    solve_actions(bundle, bundle.actions, bundle.used);
    write_velocities(bundle);
}

inline void finish(const Pack &pack, const JointStep &step, Kept *kept) {
    Bundle &bundle = bundle_of(pack);
    tally_reactions(bundle);
    tally_drives(bundle);
    store_impulses(bundle, kept);
    write_reports(bundle, step, kept);
}

inline constexpr Kernel this_kernel = {lanes, size_of, prepare, warm_start, solve, relax, follow_strain, finish};

} // namespace
} // namespace phy_builtin::joints
