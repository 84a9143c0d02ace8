// Iterates an island's constraints until they agree, where one iteration in a substep is not enough.
//
// Through a light body, an iteration of Gauss-Seidel passes on only that body's share of a heavy load. So it is sped up
// by nonsmooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010). With g the change that an
// iteration makes to the impulses p:
//
//   beta = |g|^2 / |last g|^2, or 0 to restart if that is over 1
//   p += beta d
//   d  = beta d + g
//
// The first layer of joints is solved exactly after each iteration, so it needs no direction of its own.
#include "backends/builtin/solver/batch_solver.hpp"

namespace phy_builtin {
namespace {

// m/s: tolerances are a share of at least this, so that a resting load converges to under 2 mm/s.
constexpr float least_first_error = 0.06f;

// Decides, from the iteration just made, whether the island goes on and how far along its direction.
void judge(IslandState &island, bool first, float tolerance) {
    if (first) {
        island.first_error = island.error;
        island.iterations_left = std::min(island.iterations_left, island.most_iterations);
    }
    island.active = island.error > tolerance * std::max(least_first_error, island.first_error);
    const bool restarts = --island.iterations_left == 0 || first || !(island.residual < island.last_residual);
    island.beta = restarts ? 0 : island.residual / island.last_residual;
    island.last_residual = island.residual;
    island.iterations_made++;
}

} // namespace

// For the islands that are active, each within its iterations_left. It leaves none active.
void BatchSolver::converge(Kernel::Stage iterate) {
    step_.relaxing = iterate == kernel_.iterate_relax;
    for (step_.first = true;; step_.first = false) {
        for (IslandState &island : islands_) {
            island.error = island.residual = 0;
        }
        by_color(iterate);
        on_this_thread(kernel_.sum_residuals);
        on_joints(JointStage::iterate);
        bool goes_on = false;
        for (IslandState &island : islands_) {
            if (island.active) {
                judge(island, step_.first, iterate == kernel_.iterate_impacts ? tightest_tolerance : island.tolerance);
                goes_on = goes_on || island.active;
            }
        }
        if (!goes_on) {
            return;
        }
        by_color(kernel_.extrapolate);
        on_joints(JointStage::extrapolate);
        on_joints(JointStage::follow);
        for (IslandState &island : islands_) {
            island.active = island.active && island.iterations_left > 0;
        }
    }
}

void BatchSolver::choose_iterating() {
    for (IslandState &island : islands_) {
        island.blow_speed = island.push_out_speed = 0;
    }
    on_this_thread(kernel_.save_warm_start);
    iterates_ = false;
    for (IslandState &island : islands_) {
        island.iterates = island.may_iterate && std::max(island.blow_speed, island.push_out_speed) >= island.calm_speed;
        iterates_ = iterates_ || island.iterates;
    }
}

void BatchSolver::converge_where_needed(Kernel::Stage iterate) {
    if (!iterates_) {
        return;
    }
    for (IslandState &island : islands_) {
        island.active = island.iterates;
        island.iterations_left = island.iterations;
    }
    converge(iterate);
}

// The impulses that have stopped a blow are no guess at the next substep's. As a warm start they would throw the bodies
// back, and it would take as many iterations again to undo that. But a load that one substep could not hold must be
// allowed to build up, so a slow approach is forgotten only if the solve converged.
void BatchSolver::forget_blows() {
    bool any = false;
    for (IslandState &island : islands_) {
        const bool converged = island.iterations_left > 0;
        const float least = converged ? standard_gravity * step_.clock.substep : impact_speed;
        island.absorbed_blow = island.blow_speed > least && island.iterates;
        any = any || island.absorbed_blow;
    }
    if (any) {
        in_any_order(kernel_.restore_warm_start);
        on_joints(JointStage::restore_warm_start);
    }
}

// What a joint lets go of must be taken back from the contacts that pushed it, and may then overload other joints.
void BatchSolver::break_joints(Kernel::Stage iterate) {
    for (bool broke = batch_.joints.count > 0; broke;) {
        on_joints(JointStage::find_overloads);
        if (std::any_of(islands_.begin(), islands_.end(),
                        [](const IslandState &island) { return island.overload > 0; })) {
            on_joints(JointStage::break_overloaded);
        }
        broke = false;
        for (IslandState &island : islands_) {
            island.active = std::exchange(island.overload, 0) > 0;
            island.break_round = island.active ? island.break_round + 1 : 0;
            island.iterations_left = island.active ? island.ample_iterations : island.iterations_left;
            broke = broke || island.active;
        }
        if (broke) {
            converge(iterate);
        }
    }
}

} // namespace phy_builtin
