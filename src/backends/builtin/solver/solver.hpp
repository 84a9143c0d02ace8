// The constraint solver: takes the islands of a step through their substeps, after collision has found the manifolds
// and before the bodies are stored. docs/solver.md gives the equations.
#pragma once

#include "backends/builtin/solver/coloring.hpp"
#include "backends/builtin/solver/effort.hpp"
#include "backends/builtin/solver/integrator.hpp"

#include <physics/builtin.h>

namespace phy_builtin {

struct Velocity {
    phy_vec3 linear, angular;
};

// Room that is kept from step to step; nothing in it outlasts a step.
struct Solver {
    static constexpr uint32_t bodies_per_task = 256;

    Solver(const phy_allocator &hooks, const phy_builtin_options &options);

    void trim(); // gives it back

    const phy_allocator &allocator;
    uint32_t lanes;                 // the most that the processor and the options allow
    const Kernel *kernel = nullptr; // of this step

    // By a body's index in the solver.
    Array<Motion> motions{allocator};
    Array<Response> responses{allocator};
    Array<Placement> placements{allocator};
    Array<Forcing> forcings{allocator};
    Array<uint32_t> taken_colors{allocator};
    Array<Velocity> before_impact{allocator};
    SolverBodies bodies{};

    Array<IslandState> islands{allocator};
    Array<ContactConstraint> constraints{allocator}; // batch by batch, as are the next two
    Array<uint8_t> bins{allocator};
    Array<Bundle> bundles{allocator};
    Array<ContactResult> results{allocator}; // in the order of Islands::touching
    Array<Coloring> colorings{allocator};
    Array<CacheLine> rows{allocator};
};

// Leaves the results in the solver's bodies and contact results, the manifolds' impulses and the joints' reports.
void solve(World &world, const phy_scene &scene, const phy_step_input &input);

} // namespace phy_builtin
