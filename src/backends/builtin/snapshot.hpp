// What a replay needs beside the scene: each dynamic body's exact centre and sleep, the contacts, and the joints'
// state.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

size_t snapshot_size(const World &world, const phy_scene &scene);
size_t save_snapshot(World &world, const phy_scene &scene, void *bytes);

// False for bytes that do not fit the scene.
bool restore_snapshot(World &world, const phy_scene &scene, const phy_changes &changes, const void *bytes, size_t size);

} // namespace phy_builtin
