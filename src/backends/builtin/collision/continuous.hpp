// The last guard for bodies with `ccd`.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

// Contacts already look ahead along a body's path, but the solver can change that path. So the solved motion is swept,
// and a body that would pass into something stops there and keeps its velocity, for the next step's contact to meet.
void sweep_fast_bodies(World &world, const phy_scene &scene);

} // namespace phy_builtin
