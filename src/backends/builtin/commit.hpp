// Takes the game's edits to bodies, colliders and joints.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

void commit(World &world, const phy_scene &scene, const phy_changes &changes);

// Forgets which colliders were edited, once their contacts have been found again.
void clear_edits(World &world);

} // namespace phy_builtin
