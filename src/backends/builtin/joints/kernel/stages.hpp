// The joint kernel's entry points, one for each stage of JointSolver, and position correction.
#pragma once

#include "backends/builtin/joints/kernel/active_set.hpp"
#include "backends/builtin/joints/kernel/jacobians.hpp"
#include "backends/builtin/joints/kernel/load_store.hpp"
#include "backends/builtin/joints/kernel/targets.hpp"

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

// Velocities that break a lock by more than this (m/s or rad/s) are about to change, so they predict no curvature.
inline constexpr float disagreement = 0.05f;

// Position errors above these (m and rad) are corrected, in at most this many Newton iterations.
struct PositionTolerance {
    float distance, angle;
    uint32_t rounds;
};
inline constexpr PositionTolerance within_a_step = {0.005f, 0.1f, 1}; // only what would distort the next substep's rows
inline constexpr PositionTolerance after_a_step = {2e-4f, 2e-4f, 3};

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

// Leaves in the bodies' velocities the displacements that close the gaps. That is a heavy load too, under which light
// links would turn too far without added inertia. If `sliding`, bodies turn only where they must: that leaves angles as
// they are, but makes the problem linear, so that one solve is exact however wide the gaps.
inline void find_displacements(Bundle &bundle, bool sliding, Mask active) {
    set_position_targets(bundle, !sliding);
    forget_loads(bundle);
    for (uint32_t attempt = 0; attempt <= most_repeats && any(active); ++attempt) {
        for (Body &body : bundle.dynamic_bodies) {
            body.wanted_inertia += body.inertia * splat(sliding ? sliding_inertia : 0);
        }
        set_inertia(bundle, active);
        for (Body &body : bundle.bodies) {
            body.velocity = {select(active, Vector{}, body.velocity.linear),
                             select(active, Vector{}, body.velocity.angular)};
        }
        for (Constraint &correction : bundle.corrections) {
            correction.impulse = Real{};
        }
        measure_rates(bundle);
        solve_constraints(bundle, bundle.corrections, active);
        active &= weigh_corrections(bundle, correction_margin, correction_margin * tolerated_shortfall);
    }
}

inline void update_jacobians(Bundle &bundle) {
    accumulate_reactions(bundle);
    read_poses(bundle);
    measure_rows(bundle);
}

inline void project_positions(Bundle &bundle, bool sliding, Mask open) {
    find_displacements(bundle, sliding, open);
    displace_bodies(bundle, open);
    update_jacobians(bundle);
}

// Position correction: projects the poses onto the constraints and leaves the velocities alone, so it adds no speed.
inline void correct_positions(Bundle &bundle, const StepClock &clock, uint32_t substep) {
    const auto [distance, angle, rounds] = substep + 1 == clock.substep_count ? after_a_step : within_a_step;
    const Mask moved = has_position_error(bundle, distance, angle);
    if (!any(moved)) {
        return;
    }
    Mask open = moved;
    for (uint32_t round = 0; round < rounds && any(open); ++round) {
        project_positions(bundle, false, open);
        open = has_position_error(bundle, distance, angle);
    }
    open = has_position_error(bundle, distance, INFINITY);
    if (any(open)) {
        project_positions(bundle, true, open);
    }
    weigh_loads(bundle, inertia_margin * clock.substep, tolerated_shortfall);
    set_inertia(bundle, moved);
}

// Sets the targets without the curvatures, in some lanes.
inline void reset_solve_targets(Bundle &bundle, float substep, Mask active) {
    std::memcpy(bundle.corrections.first, bundle.constraints.first, bundle.constraints.count * sizeof(Constraint));
    for (Row &row : bundle.rows) {
        row.curvature = Real{};
    }
    set_solve_targets(bundle, substep);
    for (size_t index = 0; index < bundle.constraints.count; ++index) {
        for (Real Constraint::*field : {&Constraint::impulse, &Constraint::offset, &Constraint::gain,
                                        &Constraint::target, &Constraint::least, &Constraint::most}) {
            bundle.constraints[index].*field =
                select(active, bundle.constraints[index].*field, bundle.corrections[index].*field);
        }
    }
}

inline Bundle &bundle_of(const Pack &pack) {
    return *static_cast<Bundle *>(pack.memory);
}

inline size_t size_of(const Topology &topology) {
    Bundle bundle;
    return lay_out(bundle, topology, nullptr);
}

inline void prepare(const Pack &pack, const JointStep &step, const JointCache *cache) {
    Bundle &bundle = load_bundle(pack, step, cache);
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
    const Topology &topology = *bundle.topology;
    measure_curvatures(bundle, step.clock.substep);
    if (substep == 0) {
        drop_doubtful_curvatures(bundle);
    } else {
        accumulate_drive_impulses(bundle);
    }
    set_solve_targets(bundle, step.clock.substep);
    for (uint32_t index = 0; index < count_of(topology.rows); ++index) {
        Row &row = bundle.rows[index];
        row.impulse = total_impulse(topology.rows[index], bundle.constraints);
        row.unreported += row.impulse;
    }
    read_velocities(bundle);
    apply_impulses(bundle);
    write_velocities(bundle);
}

// A sudden load, as when a chain snaps taut, needs its inertia before the bodies move. It also changes the
// velocities that the curvatures were predicted from.
inline void solve(const Pack &pack, const JointStep &step) {
    Bundle &bundle = bundle_of(pack);
    Mask active = bundle.used;
    read_velocities(bundle);
    measure_rates(bundle);
    for (uint32_t attempt = 0;; ++attempt) {
        solve_constraints(bundle, bundle.constraints, active);
        follow_loads(bundle, attempt == 0 ? load_retention : 1);
        active &= weigh_loads(bundle, inertia_margin * step.clock.substep, tolerated_shortfall);
        if (attempt == most_repeats || !any(active)) {
            break;
        }
        share_momentum(bundle, active);
        set_inertia(bundle, active);
        measure_rates(bundle);
        reset_solve_targets(bundle, step.clock.substep, active);
    }
    write_velocities(bundle);
}

// The factors made here serve the next substep's solve too.
inline void relax(const Pack &pack, const JointStep &step, uint32_t substep) {
    Bundle &bundle = bundle_of(pack);
    update_jacobians(bundle);
    correct_positions(bundle, step.clock, substep);
    read_velocities(bundle);
    weigh_loads(bundle, inertia_margin * step.clock.substep, tolerated_shortfall);
    share_momentum(bundle, bundle.used);
    set_inertia(bundle, bundle.used);
    if (any(bundle.jammed)) {
        damp_added_inertia(bundle,
                           select(bundle.jammed, splat(1 - 1 / (1 + jam_damping * step.clock.substep)), Real{}));
    }
    measure_rates(bundle);
    set_relax_targets(bundle, step.clock.substep);
    solve_constraints(bundle, bundle.constraints, bundle.used);
    write_velocities(bundle);
}

inline void follow_strain(const Pack &pack) {
    Bundle &bundle = bundle_of(pack);
    read_velocities(bundle);
    measure_rates(bundle);
    solve_constraints(bundle, bundle.constraints, bundle.used);
    write_velocities(bundle);
}

inline void finish(const Pack &pack, const JointStep &step, JointCache *cache) {
    Bundle &bundle = bundle_of(pack);
    accumulate_reactions(bundle);
    accumulate_drive_impulses(bundle);
    store_impulses(bundle, cache);
    write_reports(bundle, step, cache);
}

inline constexpr Kernel this_kernel = {lanes, size_of, prepare, warm_start, solve, relax, follow_strain, finish};

} // namespace
} // namespace phy_builtin::joints
