// A body that something far heavier is about to strike will be carried along with it, into bodies that it is not yet
// near. So its contacts are looked for along that path too, and a ram does not drive a row of boxes into one another.
#pragma once

#include <physics/backend.h>

namespace phy_builtin {

struct World;

// After the narrow phase. Returns whether any body's travel has grown, so that its pairs need another look.
bool anticipate_shoves(World &world, const phy_scene &scene);

} // namespace phy_builtin
