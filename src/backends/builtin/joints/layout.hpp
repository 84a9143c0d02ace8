// Which rows of the Jacobian a joint needs, and which kinds of constraint act along each. Found when a joint is edited.
#pragma once

#include "backends/builtin/scene.hpp"

#include <physics/backend/coordinates.h>

#include <array>

namespace phy_builtin::joints {

// A joint's coordinates are its axes, and then the angle that its cone limits.
constexpr uint32_t cone = PHY_DOF_COUNT;
constexpr uint32_t coordinate_count = cone + 1;

inline bool is_angle(uint32_t coordinate) {
    return coordinate >= PHY_DOF_RX;
}

// What can act along a coordinate. A coordinate has at most one of the last three.
enum class ConstraintKind : uint8_t {
    back_emf, // the damping that takes a motor's force to zero at its max_velocity
    drive,
    friction,
    soft_limit,
    hard_limit,
    lock
};
constexpr uint32_t kind_count = 6;

// How coordinates follow from two frames. The first four differ in how frame b is free to swing.
enum class Geometry : uint8_t {
    no_swing,
    swing_about_y,
    swing_about_z,
    any_swing,
    distance,
    pulley,
    gear
};

// Joints with equal layouts differ only in their numbers.
struct Layout {
    std::array<uint8_t, coordinate_count> kinds; // a bit for each ConstraintKind; a coordinate with none has no row
    Geometry geometry;
    std::array<uint8_t, 2> geared; // the coordinate of each of a gear's joints
    uint8_t counts_turns;

    bool has(uint32_t coordinate, ConstraintKind kind) const {
        return (kinds[coordinate] & (1u << static_cast<uint32_t>(kind))) != 0;
    }

    uint32_t row_count() const;
    uint32_t count(ConstraintKind kind) const;

    // A gear joins the bodies of two joints.
    uint32_t pair_count() const {
        return geometry == Geometry::gear ? 2 : 1;
    }

    bool operator==(const Layout &other) const {
        return kinds == other.kinds && geometry == other.geometry && geared == other.geared &&
               counts_turns == other.counts_turns;
    }
};

struct Limit {
    phy_range range;
    phy_spring spring;
};

// A coordinate's limit, without the ends that it can never reach.
Limit limit_of(const phy_scene_joint &joint, uint32_t coordinate);

Layout layout_of(const phy_scene &scene, const phy_scene_joint &joint);

// The joint whose frames make a pair: the joint itself, or one of a gear's two.
inline const phy_scene_joint &linked_joint(const phy_scene &scene, const phy_scene_joint &joint, uint32_t pair) {
    return joint.type == PHY_GEAR ? joint_at(scene, pair == 0 ? joint.joint_a : joint.joint_b) : joint;
}

// The slot of the body at an end. Each pair of frames has two: its body a, then its body b.
inline uint32_t body_at_end(const phy_scene &scene, const phy_scene_joint &joint, uint32_t end) {
    const phy_scene_joint &linked = linked_joint(scene, joint, end / 2);
    return end % 2 == 0 ? linked.body_a : linked.body_b;
}

} // namespace phy_builtin::joints
