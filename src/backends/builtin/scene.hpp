// The core's records, by reference.
#pragma once

#include <physics/backend.h>

namespace phy_builtin {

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
