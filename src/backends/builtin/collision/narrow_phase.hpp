// Where two colliders touch, or will within the step.
#pragma once

#include "backends/builtin/collision/colliders.hpp"
#include "backends/builtin/collision/contacts.hpp"

namespace phy_builtin {

// Two colliders as the step begins. Positions are measured from b's centre of mass, and a is thought of as still.
struct ShapePair {
    const phy_geometry_services &geometry;
    const phy_scene_collider &a, &b;
    phy_contact_hint &hint;
    phy_pose pose_a, pose_b;
    phy_vec3 travel;  // of b's centre in this step
    float swing;      // m: the most that turning adds to the motion of a surface
    float thickness;  // of the thinner
    bool convex;      // both
    bool smooth;      // one is a sphere or a capsule
    uint32_t bearing; // how many manifolds bore a load in the last step
    const phy_vec3 *bearing_normals;
};

// A manifold as it will be when b has moved by `shift`.
struct SweptManifold {
    phy_manifold manifold;
    phy_vec3 shift;

    // A point's separation as the step begins.
    float separation(uint32_t point) const {
        return manifold.points[point].separation + std::max(-dot(manifold.normal, shift), 0.0f);
    }

    float least_separation() const {
        float least = absent;
        for (uint32_t point = 0; point < manifold.point_count; point++) {
            least = std::min(least, separation(point));
        }
        return least;
    }
};

struct SweptManifolds {
    SweptManifold items[max_manifolds];
    uint32_t count = 0;
};

void find_speculative_manifolds(const ShapePair &shapes, SweptManifolds &found);

} // namespace phy_builtin
