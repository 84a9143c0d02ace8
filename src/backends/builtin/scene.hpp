// The core's records by reference, and the shared containers and loops under this backend's namespace.
#pragma once

#include "backends/support/arrays.hpp"

#include <physics/backend.h>

namespace phy_builtin {

using namespace phyi;

inline const phy_scene_body &body_at(const phy_scene &scene, uint32_t slot) {
    return *phy_scene_body_at(&scene, slot);
}

inline const phy_scene_collider &collider_at(const phy_scene &scene, uint32_t slot) {
    return *phy_scene_collider_at(&scene, slot);
}

inline const phy_scene_joint &joint_at(const phy_scene &scene, uint32_t slot) {
    return *phy_scene_joint_at(&scene, slot);
}

} // namespace phy_builtin
