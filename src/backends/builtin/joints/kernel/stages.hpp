// The joint kernel's entry points: one function for each JointStage.
#pragma once

#include "backends/builtin/joints/kernel/breaking.hpp"
#include "backends/builtin/joints/kernel/curvature_correction.hpp"
#include "backends/builtin/joints/kernel/effective_inertia.hpp"
#include "backends/builtin/joints/kernel/position_correction.hpp"
#include "backends/builtin/joints/kernel/substeps.hpp"

namespace phy_builtin::joints {
namespace {

inline Bundle &bundle_of(const Pack &pack) {
    return *static_cast<Bundle *>(pack.memory);
}

inline size_t size_of(const Topology &topology) {
    Bundle bundle;
    return lay_out(bundle, topology, nullptr);
}

inline void adopt_stiffness(Bundle &bundle) {
    find_stiffness(bundle);
    Mask lacking = lacks_damping(bundle, 1);
    if (!bundle.is_part && any(lacking)) {
        hold_locks_alone(bundle);
        probe_inertia(bundle, lacking);
        lacking = lacks_damping(bundle, 1);
    }
    if (any(lacking)) {
        set_dampers(bundle, lacking);
    }
}

inline void begin_sharing(Bundle &bundle) {
    for (const Body &body : bundle.dynamic_bodies) {
        body.shared_targets.write(shared_stiffness_at, Wide4{});
    }
    start_dampers(bundle);
}

inline void prepare(const Pack &pack, const JointStep &step, const Batch &batch, const JointCache *cache) {
    Bundle &bundle = load_bundle(pack, step, batch, cache);
    read_velocities(bundle);
    write_velocities(bundle);
    read_poses(bundle);
    measure_rows(bundle);
    measure_rates(bundle);
    invert_masses(bundle, bundle.used);
    set_gains(bundle, bundle.clock);
    if (!bundle.is_part) {
        adopt_stiffness(bundle);
    }
    for (uint32_t lane = 0; pack.mechanisms->layer > 0 && lane < bundle.count; ++lane) {
        bundle.islands[lane]->has_layers = true;
    }
}

// The bodies' velocities in the bundle are still those that the last substep ended with.
inline void warm_start(Bundle &bundle) {
    const Topology &topology = *bundle.topology;
    measure_curvatures<false>(bundle, bundle.clock.substep);
    if (bundle.substep == 0) {
        drop_doubtful_curvatures(bundle);
    } else {
        accumulate_drive_impulses(bundle);
    }
    set_solve_targets(bundle, bundle.clock.substep);
    release_broken(bundle);
    for (uint32_t index = 0; index < bundle.constraints.count; ++index) {
        bundle.searches[index].warm_start = bundle.constraints[index].impulse;
    }
    for (uint32_t index = 0; index < count_of(topology.rows); ++index) {
        Row &row = bundle.rows[index];
        row.impulse = total_impulse(topology.rows[index], bundle.constraints);
        row.unreported += row.impulse;
    }
    if (!bundle.is_part) {
        start_dampers(bundle);
    }
    read_velocities(bundle);
    apply_impulses(bundle);
    write_velocities(bundle);
}

inline void solve(Bundle &bundle) {
    read_velocities(bundle);
    measure_rates(bundle);
    solve_constraints(bundle, bundle.constraints, bundle.used);
    write_velocities(bundle);
}

inline void solve_again(Bundle &bundle, Mask active) {
    if (any(active)) {
        read_velocities(bundle, active);
        measure_rates(bundle);
        solve_constraints(bundle, bundle.constraints, active);
        write_velocities(bundle, active);
    }
}

// A sudden load, as when a chain snaps taut, needs its dampers before the bodies move. It also changes the velocities
// that the curvatures were predicted from, so those are taken out of the targets.
inline void stabilize(Bundle &bundle) {
    measure_stiffness(bundle, bundle.constraints, bundle.clock.substep);
    check_stiffness(bundle);
    record_stiffness(bundle);
    Mask lacking = lacks_damping(bundle, tolerated_shortfall);
    correct_curvatures(bundle, bundle.undisturbed & ~lacking & ~damped_lanes(bundle));
    for (uint32_t attempt = 0; attempt < most_repeats && any(lacking); ++attempt) {
        for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind, uint32_t index) {
            bundle.constraints[index].target += select(attempt == 0 ? lacking : Mask{}, row.curvature, Real{});
        });
        read_velocities(bundle, lacking);
        raise_dampers(bundle, lacking);
        measure_rates(bundle);
        solve_constraints(bundle, bundle.constraints, lacking);
        write_velocities(bundle, lacking);
        measure_stiffness(bundle, bundle.constraints, bundle.clock.substep);
        lacking &= lacks_damping(bundle, tolerated_shortfall);
    }
}

// The factors made here serve the next substep's solve too.
inline void relax(Bundle &bundle) {
    update_jacobians(bundle);
    correct_positions(bundle);
    advance_springs(bundle);
    read_velocities(bundle);
    find_stiffness(bundle);
    if (bundle.is_part) {
        record_stiffness(bundle);
    }
    set_dampers(bundle, bundle.used);
    measure_rates(bundle);
    set_relax_targets(bundle, bundle.clock.substep);
    for (uint32_t joint = 0; bundle.has_broken && joint < bundle.reactions.count; ++joint) {
        release(bundle, bundle.topology->joints[joint], bundle.reactions[joint].broken, Real{});
    }
    solve_constraints(bundle, bundle.constraints, bundle.used);
    write_velocities(bundle);
    ++bundle.substep;
}

inline void iterate(Bundle &bundle, const Pack &pack, Mask active) {
    read_velocities(bundle, active);
    measure_rates(bundle);
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind, uint32_t index) {
        bundle.searches[index].change = bundle.constraints[index].impulse;
        bundle.searches[index].rate = row.rate;
    });
    solve_constraints(bundle, bundle.constraints, active);
    write_velocities(bundle, active);
    Real sum = {}, error = {};
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind, uint32_t index) {
        Search &search = bundle.searches[index];
        search.change = bundle.constraints[index].impulse - search.change;
        sum += search.change * (row.rate - search.rate);
        error = max(error, min(abs(search.change) * row.inverse_mass, abs(row.rate - search.rate)));
    });
    for (uint32_t lane = 0; lane < bundle.count; ++lane) {
        if (active[lane] != 0) {
            *pack.mechanisms[lane].residual = {bundle.islands[lane], std::abs(sum[lane])};
            bundle.islands[lane]->error = std::max(bundle.islands[lane]->error, error[lane]);
        }
    }
}

inline void extrapolate(Bundle &bundle, Mask active) {
    Real beta = {};
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        beta[lane] = active[lane] != 0 ? bundle.islands[lane]->beta : 0;
    }
    for (Row &row : bundle.rows) {
        row.impulse = Real{};
    }
    for_each_constraint(bundle, [&](const Topology::Row &, Row &row, ConstraintKind, uint32_t index) {
        Search &search = bundle.searches[index];
        const Real further = select(beta > 0, beta * search.direction, Real{});
        search.direction = further + search.change;
        bundle.constraints[index].impulse += further;
        row.impulse += further;
        row.unreported += further;
    });
    read_velocities(bundle, active);
    apply_impulses(bundle);
    write_velocities(bundle, active);
}

inline void copy_constraints(Slice<Constraint> from, Slice<Constraint> to) {
    std::memcpy(to.first, from.first, from.count * sizeof(Constraint));
}

inline void end_impacts(Bundle &bundle) {
    const Mask bounced = lanes_where(bundle, &IslandState::bouncing);
    for_each_armature(bundle, [&](Row &, uint32_t index) {
        bundle.corrections[index].offset -= select(bounced, bundle.constraints[index].impulse, Real{});
    });
    copy_constraints(bundle.corrections, bundle.constraints);
}

// Only locks, hard limits and armature carry a blow.
inline void restore_warm_start(Bundle &bundle) {
    const Mask struck = lanes_where(bundle, &IslandState::absorbed_blow);
    for (uint32_t index = 0; any(struck) && index < bundle.constraints.count; ++index) {
        Constraint &constraint = bundle.constraints[index];
        const ConstraintKind kind = bundle.topology->constraints[index];
        const Real guess = bundle.searches[index].warm_start;
        if (kind == ConstraintKind::armature) {
            constraint.offset = select(struck, momentum_of(constraint) + guess, constraint.offset);
        }
        if (kind == ConstraintKind::armature || kind >= ConstraintKind::hard_limit) {
            constraint.impulse = select(struck, guess, constraint.impulse);
        }
    }
}

inline void run(const Pack &pack, JointStage stage) {
    Bundle &bundle = bundle_of(pack);
    const auto active_if = [&](bool applies) { return applies ? lanes_where(bundle, &IslandState::active) : Mask{}; };
    switch (stage) {
    case JointStage::warm_start:
        return warm_start(bundle);
    case JointStage::solve:
        return solve(bundle);
    case JointStage::stabilize:
        return bundle.is_part ? share_stiffness(bundle) : stabilize(bundle);
    case JointStage::relax:
        return relax(bundle);
    case JointStage::iterate:
    case JointStage::extrapolate:
        if (const Mask active = active_if(pack.mechanisms->layer > 0); any(active)) {
            stage == JointStage::iterate ? iterate(bundle, pack, active) : extrapolate(bundle, active);
        }
        return;
    case JointStage::follow:
        return solve_again(bundle, active_if(pack.mechanisms->layer == 0));
    case JointStage::begin_impacts:
        copy_constraints(bundle.constraints, bundle.corrections);
        set_impact_targets(bundle);
        return release_broken(bundle);
    case JointStage::end_impacts:
        return end_impacts(bundle);
    case JointStage::find_overloads:
        return bundle.can_break ? find_overloads(bundle) : void();
    case JointStage::break_overloaded:
        return solve_again(bundle, bundle.can_break ? release_overloaded(bundle) : Mask{});
    case JointStage::restore_warm_start:
        return restore_warm_start(bundle);
    case JointStage::measure:
        return ask_for_substeps(bundle);
    case JointStage::begin_sharing:
        return begin_sharing(bundle);
    case JointStage::share_stiffness:
        return share_stiffness(bundle);
    case JointStage::adopt_stiffness:
        return adopt_stiffness(bundle);
    }
}

inline void finish(const Pack &pack, const JointStep &step, JointCache *cache) {
    Bundle &bundle = bundle_of(pack);
    accumulate_reactions(bundle);
    accumulate_drive_impulses(bundle);
    store_impulses(bundle, cache);
    write_reports(bundle, step, cache);
}

inline constexpr Kernel this_kernel = {lanes, size_of, prepare, run, finish};

} // namespace
} // namespace phy_builtin::joints
