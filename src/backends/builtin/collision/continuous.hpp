// Sweeps the bodies with `ccd` along their solved motion, with the shared motion clamping.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

void sweep_fast_bodies(World &world, const phy_scene &scene);

} // namespace phy_builtin
