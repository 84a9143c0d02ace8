// One instance of the backend.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/collision/colliders.hpp"
#include "backends/builtin/collision/contacts.hpp"
#include "backends/builtin/islands.hpp"
#include "backends/builtin/joints/joint_solver.hpp"
#include "backends/builtin/solver/solver.hpp"
#include "backends/builtin/solver/stacks.hpp"
#include "backends/support/crowds.h"
#include "backends/support/sleep.h"
#include "backends/support/tasks.hpp"

#include <physics/builtin.h>

#include <atomic>

namespace phy_builtin {

struct World {
    World(const phy_backend_setup &setup, const phy_builtin_options &options);

    const phy_backend_host &host;
    const phy_allocator &allocator = host.allocator;
    const phy_geometry_services &geometry = *host.geometry;
    Tasks tasks{host.tasks};
    StepClock clock;
    bool refines; // an island may take more substeps than the clock has

    // By slot.
    Array<Body> bodies{allocator};
    Array<phyi_rest> rests{allocator};
    Array<Collider> colliders{allocator};

    Array<uint32_t> awake{allocator};             // dynamic bodies
    Array<uint32_t> moving_kinematics{allocator}; // in this step, or between steps in the last
    Array<uint32_t> edited{allocator};            // colliders

    // Since the islands were built there has been an edit, or a change in which bodies move or in how they touch.
    std::atomic<bool> islands_stale{true};

    Array<uint32_t> disturbed{allocator}; // within a commit: sleepers that it wakes

    // Within a step.
    Array<uint32_t> continuous{allocator};    // the awake bodies with `ccd`
    Array<uint8_t> serial_work{allocator};    // what each awake body still needs after a stage that ran in parallel
    Array<phyi_crowding> crowding{allocator}; // by slot, once there has been a crowd

    BroadPhase broad_phase{host};
    Contacts contacts{allocator};
    JointGraph joint_graph{allocator};
    Owned<JointSolver> joints;
    Islands islands{allocator};
    Stacks stacks{allocator};
    Solver solver;

    Array<phy_moved_body> moved{allocator};
    Array<phy_contact_report> contact_reports{allocator};
    Array<Run> report_runs{allocator}; // of those, as threads wrote them
    Array<phy_joint_report> joint_reports{allocator};
};

} // namespace phy_builtin
