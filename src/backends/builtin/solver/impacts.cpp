// Elastic impacts, which open each substep. They are taken in the order of their times, as in an event-driven
// simulation, and those that are simultaneous are solved together, as in Smith and others' generalized reflections
// ("Reflections on Simultaneous Impact", 2012). So a blow passes along Newton's cradle ball by ball, and a rack of
// balls breaks symmetrically. What is too slow to bounce, or is left over, is stopped by the substep's solve.
//
// An impact at time t changes a velocity by dv. The body is then set back by t dv, so that it ends the substep where it
// should although it moves at its new velocity throughout.
#include "backends/builtin/solver/batch_solver.hpp"
#include "backends/builtin/vectors.hpp"

namespace phy_builtin {

namespace {

// An impact sets off others. The rest of the substep is cut into windows as if each held this many, and
// an island may spend its ample iterations that many times over in each of the world's substeps.
constexpr uint32_t impacts_per_window = 8;

} // namespace

void BatchSolver::bounce() {
    for (uint32_t done = 0; find_impacts(done); done++) {
        const SolverBodies &bodies = step_.bodies;
        for (uint32_t i = batch_.bodies.first; i < batch_.bodies.end(); i++) {
            solver_.before_impact[i] = {bodies.motions[i].linear, bodies.motions[i].angular};
        }
        solve_impacts();
        for (uint32_t i = batch_.bodies.first; i < batch_.bodies.end(); i++) {
            const IslandState &island = bodies.islands[bodies.responses[i].island];
            if (!island.bouncing) {
                continue;
            }
            Motion &motion = bodies.motions[i];
            const phy_vec3 turn = (solver_.before_impact[i].angular - motion.angular) * island.impact_time;
            motion.translation += (solver_.before_impact[i].linear - motion.linear) * island.impact_time;
            motion.turn += turn;
            if (!is_zero(turn)) {
                bodies.placements[i].rotation = turned(bodies.placements[i].rotation, turn);
            }
        }
    }
}

// Marks the islands that have another impact in this substep, and returns whether there are any. A large island can
// afford few, so it takes those of a longer time together.
bool BatchSolver::find_impacts(uint32_t done) {
    for (IslandState &island : islands_) {
        island.next_impact_time = INFINITY;
    }
    step_.first = done == 0;
    on_this_thread(kernel_.find_impacts);
    bool any = false;
    for (IslandState &island : islands_) {
        island.iterations_made = done == 0 ? 0 : island.iterations_made;
        island.bouncing = island.next_impact_time < INFINITY && done < island.ample_iterations &&
                          static_cast<float>(island.iterations_made) * step_.refinement <
                              static_cast<float>(impacts_per_window * island.ample_iterations);
        if (island.bouncing) {
            const auto left = static_cast<float>(island.ample_iterations - done);
            island.impact_time = std::max(island.next_impact_time, done == 0 ? 0 : island.impact_time);
            island.impact_window =
                (step_.clock.substep - island.impact_time) * std::min(float{impacts_per_window} / left, 1.0f);
            any = true;
        }
    }
    return any;
}

void BatchSolver::solve_impacts() {
    const auto activate = [this] {
        for (IslandState &island : islands_) {
            island.active = island.bouncing;
            island.iterations_left = island.active ? island.ample_iterations : 0;
        }
    };
    in_any_order(kernel_.begin_impacts);
    on_joints(JointStage::begin_impacts);
    activate();
    converge(kernel_.iterate_impacts);
    break_joints(kernel_.iterate_impacts);
    by_color(kernel_.end_impacts);
    activate();
    on_joints(JointStage::follow);
    on_joints(JointStage::end_impacts);
}

} // namespace phy_builtin
