// How much work each island gets: its substeps, its iterations and the stiffness of its contacts.
//
// Nothing is guessed from the look of a scene but whether a stack is slender (stacks.hpp). A step measures how far
// contacts give and how stiff its loads make joints, and substeps follow (Macklin and others, "Small Steps in Physics
// Simulation", 2019). They rise at once, and fall after some calm steps. Every limit is the island's own.
#pragma once

#include "backends/builtin/islands.hpp"

namespace phy_builtin {

// The share of its first error at which a solve has converged, for the heaviest loads and for elastic impacts.
constexpr float tightest_tolerance = 0.003f;

// Before batches are formed. Returns whether any island's substeps differ from those of the batch that it is in.
bool choose_substeps(World &world, const phy_scene &scene);

// Once its substeps are set: the iterations and the stiffness that it gets.
IslandState allow_effort(const World &world, const Island &island);

// Whether a step of so many substeps has proved too coarse to keep.
bool must_repeat(const IslandState &island, uint32_t substeps);

// The substeps with which to repeat it.
uint32_t substeps_to_repeat(const World &world, const IslandState &island);

// After the step: leaves what was measured with the bodies, since islands do not last.
void remember_substeps(World &world);

} // namespace phy_builtin
