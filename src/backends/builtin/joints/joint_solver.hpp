// The joint solver, which solver/solver.cpp calls after the contacts in each stage of a substep.
//
// It is direct, not iterative. Joints that share dynamic bodies form a mechanism (partition.hpp), whose matrix is
// factored by sparse L D L^T (topology.hpp, kernel/ldlt.hpp). Limits, friction and bounded drives are found by an
// active-set method (kernel/active_set.hpp), and drift is removed by moving the bodies (kernel/stages.hpp).
#pragma once

#include "backends/builtin/scene.hpp"
#include "backends/builtin/solver/solver_body.hpp"
#include "backends/support/arrays.hpp"
#include "backends/support/bytes.hpp"

#include <physics/builtin.h>

namespace phy_builtin {

// What the joints are given for one step. It lasts until the step ends.
struct JointStep {
    const phy_scene *scene;
    StepClock clock;
    SolverBodies bodies;
    const uint8_t *strained; // by dynamic body: it has a strained contact; see strain.hpp
    const uint32_t *joints;  // slots of the awake joints: those with an awake dynamic body
    uint32_t joint_count;
    const Batch *batches;
    uint32_t batch_count;
    phy_joint_report *reports; // to fill: one for each of `joints`
    uint32_t worker_count;
};

class JointSolver {
public:
    virtual ~JointSolver() = default;

    // These two run on the calling thread and may allocate.
    virtual void commit(const phy_scene &scene, const phy_changes &changes) = 0;
    virtual void begin_step(const JointStep &step) = 0;

    // These run for several batches at once, only for batches with joints, and must not allocate or throw:
    //   prepare
    //   for each substep:
    //     forces change the velocities
    //     the contacts' warm start, then warm_start
    //     the contacts' solve, any follow_strain, then solve
    //     velocities move the bodies
    //     the contacts' relax, then relax, which may also move dynamic bodies; any follow_strain
    //   if contacts bounce, solve
    //   finish
    virtual void prepare(const Batch &batch, uint32_t worker) = 0; // a worker finishes one batch before the next
    virtual void warm_start(const Batch &batch, uint32_t substep) = 0;
    virtual void solve(const Batch &batch) = 0;
    virtual void relax(const Batch &batch, uint32_t substep) = 0;
    virtual void finish(const Batch &batch) = 0;

    // Solves again the mechanisms that have a strained body, as `solve` would before the bodies move or `relax` after.
    virtual void follow_strain(const Batch &batch) = 0;

    // `restore` follows a commit of the restored scene's changes, and returns false for bytes that do not fit it.
    virtual size_t saved_size(const phy_scene &scene) const = 0;
    virtual void save(const phy_scene &scene, Writer &writer) const = 0;
    virtual bool restore(const phy_scene &scene, Reader &reader) = 0;
};

Owned<JointSolver> make_joint_solver(const phy_allocator &allocator, phy_builtin_simd simd);

} // namespace phy_builtin
