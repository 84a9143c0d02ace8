// Where two colliders touch, or will within the step.
#pragma once

#include "backends/builtin/collision/colliders.hpp"
#include "backends/builtin/collision/contacts.hpp"

namespace phy_builtin {

// A collider that turns so far in a step, like a bat or a flipper, that it meets the other with another normal.
struct Lever {
    enum Side {
        neither,
        a,
        b
    } side = neither;
    phy_vec3 center{}, spin{}; // of its body's mass, and that body's turn in the step
    phy_vec3 orbit{};          // the part of the centre's travel that turns with it, as on a hinge
    float swing = 0;           // m: the most that this turn advances its surface
};

// Two colliders as the step begins. Positions are measured from b's centre of mass, and a is thought of as still.
struct ShapePair {
    const phy_geometry_services &geometry;
    const phy_scene_collider &a, &b;
    phy_contact_hint &hint;
    phy_pose pose_a, pose_b;
    phy_vec3 travel; // of b's centre in this step
    Lever lever;
    float swing;      // m: the most that any other turning adds to the motion of a surface
    float margin;     // m: a manifold is kept if it can come this near in the step
    float thickness;  // of the thinner
    bool convex;      // both
    bool smooth;      // one is a sphere or a capsule
    uint32_t bearing; // how many manifolds bore a load in the last step
    const phy_vec3 *bearing_normals;
};

// Where a pair is at some time in the step.
struct PairPose {
    phy_pose a, b;
    phy_vec3 shift; // of b's centre
};

// A manifold as it will be at a time in the step.
struct SweptManifold {
    phy_manifold manifold;
    float time;
    PairPose pose;
    float closed[max_points]; // m: how much nearer each point has come by then

    // A point's separation as the step begins.
    float separation(uint32_t point) const {
        return manifold.points[point].separation + closed[point];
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

// `time` is a share of the step.
PairPose pose_at(const ShapePair &shapes, float time);

// For a manifold that was found with the shapes at pose_at(time).
SweptManifold swept_manifold(const ShapePair &shapes, const phy_manifold &manifold, float time);

void find_speculative_manifolds(const ShapePair &shapes, SweptManifolds &found);

} // namespace phy_builtin
