// Which rows a joint needs, and what acts along each.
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
enum class Effect : uint8_t {
    rated_speed,
    drive,
    friction,
    soft_limit,
    hard_limit,
    lock
};
constexpr uint32_t effect_count = 6;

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
    std::array<uint8_t, coordinate_count> effects; // a bit for each Effect; a coordinate with none has no row
    Geometry geometry;
    std::array<uint8_t, 2> geared; // the coordinate of each of a gear's joints
    uint8_t counts_turns;

    bool has(uint32_t coordinate, Effect effect) const {
        return (effects[coordinate] & (1u << static_cast<uint32_t>(effect))) != 0;
    }

    uint32_t row_count() const;
    uint32_t count(Effect effect) const;

    // A gear joins the bodies of two joints.
    uint32_t link_count() const {
        return geometry == Geometry::gear ? 2 : 1;
    }

    bool operator==(const Layout &other) const {
        return effects == other.effects && geometry == other.geometry && geared == other.geared &&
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

// The joint whose frames make a link: the joint itself, or one of a gear's two.
inline const phy_scene_joint &linked_joint(const phy_scene &scene, const phy_scene_joint &joint, uint32_t link) {
    return joint.type == PHY_GEAR ? joint_at(scene, link == 0 ? joint.joint_a : joint.joint_b) : joint;
}

// The slot of the body at an end. Each link has two: its body a, then its body b.
inline uint32_t body_at_end(const phy_scene &scene, const phy_scene_joint &joint, uint32_t end) {
    const phy_scene_joint &linked = linked_joint(scene, joint, end / 2);
    return end % 2 == 0 ? linked.body_a : linked.body_b;
}

} // namespace phy_builtin::joints
