// Solves contacts with Bullet's btSequentialImpulseConstraintSolver in place of the wide solver.
#pragma once

#include "kernel.hpp"
#include "memory.hpp"

namespace phy_bullet {

class SequentialSolver {
public:
    virtual ~SequentialSolver() = default;

    // Takes the patches of one batch.
    virtual void prepare(const SolverBodies &bodies, const Link *links, uint32_t count) = 0;

    // Changes the velocities for one substep, from where the bodies are now.
    virtual void solve(float substep) = 0;

    // Stores the impulses and the outcomes.
    virtual void finish() = 0;
};

Owned<SequentialSolver> make_sequential_solver(const phy_allocator &allocator, uint32_t iterations);

} // namespace phy_bullet
