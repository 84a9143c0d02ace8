// Contacts through which a light jointed body bears a heavy load, as a gripper's finger or a cart's wheel does.
//
// A contact takes such a body to be as light as it is, though joints put much more mass behind it. It would be too
// soft, and one sweep would stop only that small share of the load. So a strained contact is made stiffer, and takes
// turns with the joints until the two agree. No body's inertia is changed.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/joints/joint_solver.hpp"
#include "backends/builtin/solver/kernel.hpp"

namespace phy_builtin {

// How much of a dynamic body a contact may meet.
struct Backing {
    float mass;               // its own
    float behind, was_behind; // of the heaviest body near it, through joints; and that of one joint less far
    float heaviest;           // in its island
    uint32_t root;            // of the bodies that joints connect
    uint32_t joint_count;     // among them
    bool jointed;
    bool anchored; // joined, perhaps through others, to a body that is not dynamic
};

struct Strain {
    float excess;    // of its mass ratio, over one that needs no care
    float mass;      // of its lighter body
    float idle_load; // N s
    ManifoldImpulses last;
};

struct Solver;

// Before the constraints are coloured. Leaves the solver with no backings if nothing can be strained.
void find_backings(World &world, const phy_scene &scene);

// Whether a constraint is strained. If so, it also marks its dynamic bodies.
bool mark_if_strained(Solver &solver, const ContactConstraint &constraint);

// A batch's strained constraints, which are its first bundles, one in each.
class StrainedLinks {
public:
    StrainedLinks(Solver &solver, JointSolver &joints, const Batch &batch, const KernelStep &step, uint32_t count);

    // After the other contacts' solve, and before the joints'.
    void solve();

    // After the joints' relax.
    void relax();

private:
    float sweep(Kernel::Stage stage);
    void carry_on(float share, bool relaxed);
    void settle(Kernel::Stage stage);

    const Kernel &kernel_;
    JointSolver &joints_;
    const Batch &batch_;
    const KernelStep &step_;
    Strain *strains_ = nullptr;
    uint32_t count_, most_sweeps_ = 0;
};

} // namespace phy_builtin
