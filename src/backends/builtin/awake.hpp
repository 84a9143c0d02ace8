// Readies the bodies that move in a step: their velocities, their bounds and the lists that they are in.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

// Leaves in the list of awake bodies only those that are.
void prune_awake(World &world);

// The awake bodies from `first` on, and the sleepers that are joined to them.
void start_bodies(World &world, const phy_scene &scene, uint32_t first);

// The kinematic bodies. Afterwards they are settled where they end, so that between steps their bounds follow from the
// store alone, as they do after a restore.
void start_kinematic_moves(World &world, const phy_scene &scene, const phy_step_input &input);
void finish_kinematic_moves(World &world, const phy_scene &scene, const phy_step_input &input);

} // namespace phy_builtin
