// Keeps fast and hard-pressed bodies out of the level, and those with `ccd` out of each other, with
// support/continuous.h.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

void sweep_fast_bodies(World &world, const phy_scene &scene);

} // namespace phy_builtin
