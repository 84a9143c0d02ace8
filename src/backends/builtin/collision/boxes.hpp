// A fast path for two boxes that meet face to face, as nearly all those in a stack or a pile do.
#pragma once

#include <physics/backend.h>

namespace phy_builtin {

enum class BoxContact {
    apart,   // by more than the margin
    on_face, // the manifold is filled
    unknown  // they may meet at an edge or a corner, which is the general routine's work
};

BoxContact collide_boxes(phy_vec3 half_a, phy_pose pose_a, phy_vec3 half_b, phy_pose pose_b, float margin,
                         phy_manifold &manifold);

} // namespace phy_builtin
