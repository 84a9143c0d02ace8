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
#include "backends/support/joint_graph.h"

#include <physics/builtin.h>

namespace phy_builtin {

// What the joints are given for one pass over some batches.
struct JointStep {
    const phy_scene *scene;
    SolverBodies bodies;
    const uint32_t *joints; // slots of the awake joints: those with an awake dynamic body
    const Batch *batches;
    uint32_t batch_count;
    phy_joint_report *reports; // to fill: one for each of `joints`
    uint32_t worker_count;
};

// See solver/batch_solver.hpp for their order.
enum class JointStage {
    warm_start,
    solve,
    stabilize, // damps what the loads just found make too stiff for the substep
    relax,     // may also move dynamic bodies

    // For the islands that are active. The first two are for the later layers of a split mechanism, and do what the
    // contact stages of those names do. The third solves the first layer again, toward its present targets.
    iterate,
    extrapolate,
    follow,

    begin_impacts, // puts the impulses aside, and holds only locks and hard limits, until
    end_impacts,
    find_overloads,
    break_overloaded,
    restore_warm_start, // where an island has absorbed a blow
    measure,            // the substeps that the islands need

    // The joint solver runs these itself, on the parts of split mechanisms; see SharedBody.
    begin_sharing,
    share_stiffness,
    adopt_stiffness
};

class JointSolver {
public:
    virtual ~JointSolver() = default;

    // These two run on the calling thread and may allocate.
    virtual void commit(const phy_scene &scene, const phy_changes &changes, const phyi_joint_graph &graph) = 0;
    virtual void begin_step(const JointStep &step) = 0;

    // After a step, for a joint whose bodies have been stopped.
    virtual void put_to_sleep(uint32_t slot) = 0;

    // These run for several batches at once, only for batches with joints, and must not allocate or throw. `batch` is
    // a place in JointStep::batches, and a worker finishes one before it prepares the next.
    virtual void prepare(uint32_t batch, uint32_t worker) = 0;
    virtual void run(uint32_t batch, JointStage stage) = 0;
    virtual void finish(uint32_t batch) = 0;

    // `restore` follows a commit of the restored scene's changes, and returns false for bytes that do not fit it.
    virtual size_t saved_size(const phy_scene &scene) const = 0;
    virtual void save(const phy_scene &scene, Writer &writer) const = 0;
    virtual bool restore(const phy_scene &scene, Reader &reader) = 0;
};

Owned<JointSolver> make_joint_solver(const phy_allocator &allocator, phy_builtin_simd simd);

} // namespace phy_builtin
