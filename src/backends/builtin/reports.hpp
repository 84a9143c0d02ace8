// Takes a step's results out of the solver, for the core.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

void report_contacts(World &world, phy_step_output &output);

// Moves the awake bodies to where the solver left them. Returns the first whose state is not finite, or none.
uint32_t store_bodies(World &world, const phy_scene &scene);

} // namespace phy_builtin
