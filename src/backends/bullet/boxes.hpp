// Contact between two boxes by Bullet's btBoxBoxDetector.
#pragma once

#include <physics/backend.h>

namespace phy_bullet {

enum class BoxContact {
    apart,   // by more than the margin
    on_face, // the manifold is filled
    unknown  // they may meet at an edge or a corner, where the detector sees only overlap
};

BoxContact collide_boxes(phy_vec3 half_a, phy_pose pose_a, phy_vec3 half_b, phy_pose pose_b, float margin,
                         phy_manifold &manifold);

} // namespace phy_bullet
