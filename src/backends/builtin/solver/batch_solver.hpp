// Takes one batch through a step. This is Catto's soft step ("Solver2D", 2024), in which each substep runs
//
//   bounce                 elastic impacts (impacts.cpp)
//   integrate velocities
//   warm start
//   solve                  with soft contacts
//   integrate positions
//   relax                  with rigid ones
//
// The solve and the relax are one iteration each, unless an island needs more (convergence.cpp). Joints go after
// contacts, since a gap in a joint shows more than a little overlap does.
#pragma once

#include "backends/builtin/joints/joint_solver.hpp"
#include "backends/builtin/solver/solver.hpp"
#include "backends/support/tasks.hpp"

namespace phy_builtin {

class BatchSolver {
public:
    // `index` is the batch's place in the list that was coloured and given to the joints.
    BatchSolver(World &world, const phy_scene &scene, const Batch &batch, uint32_t index, void *rows, Tasks tasks);

    void run(uint32_t worker);

private:
    void prepare(uint32_t worker);
    void take_substep();
    void move();
    void refresh_slender_bodies();
    void finish();

    // In convergence.cpp.
    void choose_iterating();
    void converge_where_needed(Kernel::Stage iterate);
    void converge(Kernel::Stage iterate);
    void break_joints(Kernel::Stage iterate);
    void forget_blows();

    // In impacts.cpp.
    void bounce();
    bool find_impacts(uint32_t done);
    void solve_impacts();

    void on_bodies(Kernel::Stage stage);
    void on_joints(JointStage stage);
    void in_any_order(Kernel::Stage stage);
    void by_color(Kernel::Stage stage);
    void on_this_thread(Kernel::Stage stage) const;

    struct IslandRange {
        IslandState *first, *last;

        IslandState *begin() const {
            return first;
        }

        IslandState *end() const {
            return last;
        }
    };

    const World &world_;
    const phy_scene &scene_;
    Solver &solver_;
    const Kernel &kernel_;
    JointSolver &joints_;
    const Batch &batch_;
    uint32_t index_;
    IslandRange islands_;
    const uint32_t *starts_; // of the colours
    Tasks tasks_;
    KernelStep step_;
    RowKinds kinds_ = {};
    bool may_iterate_ = false, iterates_ = false; // of any island
};

} // namespace phy_builtin
