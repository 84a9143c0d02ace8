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
    armature,
    soft_limit,
    hard_limit,
    lock
};
constexpr uint32_t kind_count = 7;

// How coordinates follow from two frames. The first four differ in how frame b is free to swing.
enum class Geometry : uint8_t {
    no_swing,
    swing_about_y,
    swing_about_z,
    any_swing,
    distance,
    pulley,
    gear,
    tendon
};

// Joints with equal layouts differ only in their numbers.
struct Layout {
    std::array<uint8_t, coordinate_count> kinds; // a bit for each ConstraintKind; a coordinate with none has no row
    Geometry geometry;
    uint8_t counts_turns;
    uint16_t pair_count;    // of frames: its own, or those of each term of a coupling
    uint32_t turning_terms; // a bit for each of those terms that is an angle

    bool has(uint32_t coordinate, ConstraintKind kind) const {
        return (kinds[coordinate] & (1u << static_cast<uint32_t>(kind))) != 0;
    }

    uint32_t row_count() const;
    uint32_t count(ConstraintKind kind) const;

    // A gear or tendon, whose coordinate is a weighted sum of other joints'.
    bool is_coupling() const {
        return geometry >= Geometry::gear;
    }

    // What a row measures between one pair of frames.
    uint32_t measured(uint32_t coordinate, uint32_t pair) const {
        const uint32_t of_term = (turning_terms >> pair & 1) != 0 ? PHY_DOF_RX : PHY_DOF_X;
        return is_coupling() ? of_term : coordinate;
    }

    bool operator==(const Layout &other) const {
        return kinds == other.kinds && geometry == other.geometry && counts_turns == other.counts_turns &&
               pair_count == other.pair_count && turning_terms == other.turning_terms;
    }
};

struct Limit {
    phy_range range;
    phy_spring spring;
};

// A coordinate's limit, without the ends that it can never reach.
Limit limit_of(const phy_scene_joint &joint, uint32_t coordinate);

Layout layout_of(const phy_scene &scene, const phy_scene_joint &joint);

// The coordinate that a joint's armature is on.
inline phy_dof armature_axis(const phy_scene_joint &joint) {
    return joint.type == PHY_TENDON ? PHY_DOF_MAIN : phy_joint_own_axis(&joint);
}

// The joint whose frames make a pair: the joint itself, or that of one of its terms.
inline const phy_scene_joint &linked_joint(const phy_scene &scene, const phy_scene_joint &joint, uint32_t pair) {
    return phy_joint_term_count(&joint) > 0 ? joint_at(scene, phy_joint_term(&joint, pair).joint) : joint;
}

// The slot of the body at an end. Each pair of frames has two: its body a, then its body b.
inline uint32_t body_at_end(const phy_scene &scene, const phy_scene_joint &joint, uint32_t end) {
    const phy_scene_joint &linked = linked_joint(scene, joint, end / 2);
    return end % 2 == 0 ? linked.body_a : linked.body_b;
}

} // namespace phy_builtin::joints
