// One fixed step.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

phy_status step(World &world, const phy_scene &scene, const phy_step_input &input, phy_step_output &output);

} // namespace phy_builtin
