// Reads a joint's layout from its record in the scene.
#include "backends/builtin/joints/layout.hpp"

#include <algorithm>

namespace phy_builtin::joints {
namespace {

// An angle that counts no turns jumps by a whole one at half a turn, so its limits stop this far short of there (rad).
constexpr float wrap_margin = 0.005f;

uint8_t bit(ConstraintKind kind) {
    return static_cast<uint8_t>(1u << static_cast<uint32_t>(kind));
}

bool has_shut_cone(const phy_scene_joint &joint) {
    return joint.swing_limit == 0 && !phy_spring_is_set(joint.swing_spring);
}

phy_range within_half_a_turn(phy_range range) {
    const float end = PHY_PI - wrap_margin;
    if (range.lower <= -end && range.upper >= end) {
        return {-INFINITY, INFINITY};
    }
    return {std::clamp(range.lower, -end, end), std::clamp(range.upper, -end, end)};
}

uint8_t limit_kinds(const Limit &limit) {
    if (std::isinf(limit.range.lower) && std::isinf(limit.range.upper)) {
        return 0;
    }
    if (phy_spring_is_set(limit.spring)) {
        return bit(ConstraintKind::soft_limit);
    }
    return bit(limit.range.lower == limit.range.upper ? ConstraintKind::lock : ConstraintKind::hard_limit);
}

uint8_t axis_kinds(const phy_scene_axis &axis) {
    const bool rated = axis.driven && std::isfinite(axis.max_velocity) && std::isfinite(axis.max_force);
    return static_cast<uint8_t>((axis.driven ? bit(ConstraintKind::drive) : 0) |
                                (rated ? bit(ConstraintKind::back_emf) : 0) |
                                (axis.friction > 0 ? bit(ConstraintKind::friction) : 0));
}

Geometry geometry_of(const phy_scene_joint &joint) {
    switch (joint.type) {
    case PHY_DISTANCE:
        return Geometry::distance;
    case PHY_PULLEY:
        return Geometry::pulley;
    case PHY_GEAR:
        return Geometry::gear;
    case PHY_TENDON:
        return Geometry::tendon;
    default:
        break;
    }
    const bool no_y = has_shut_cone(joint) || phy_axis_is_locked_at_zero(&joint.axes[PHY_DOF_RY]);
    const bool no_z = has_shut_cone(joint) || phy_axis_is_locked_at_zero(&joint.axes[PHY_DOF_RZ]);
    if (no_y) {
        return no_z ? Geometry::no_swing : Geometry::swing_about_z;
    }
    return no_z ? Geometry::swing_about_y : Geometry::any_swing;
}

} // namespace

uint32_t Layout::row_count() const {
    return static_cast<uint32_t>(std::count_if(kinds.begin(), kinds.end(), [](uint8_t set) { return set != 0; }));
}

uint32_t Layout::count(ConstraintKind kind) const {
    uint32_t found = 0;
    for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
        found += has(coordinate, kind) ? 1u : 0u;
    }
    return found;
}

Limit limit_of(const phy_scene_joint &joint, uint32_t coordinate) {
    if (coordinate == cone) {
        const bool binds = joint.swing_limit < PHY_PI && !has_shut_cone(joint);
        return {{-INFINITY, binds ? joint.swing_limit : INFINITY}, joint.swing_spring};
    }
    if (coordinate >= PHY_DOF_RY && has_shut_cone(joint)) { // the cone's own angle has no gradient there
        return {};
    }
    Limit limit = {joint.axes[coordinate].limits, joint.axes[coordinate].limit_spring};
    if (limit.range.lower == limit.range.upper) {
        return limit;
    }
    if (coordinate == PHY_DOF_MAIN && joint.type != PHY_TENDON && limit.range.lower <= 0) { // a length
        limit.range.lower = -INFINITY;
    } else if (is_angle(coordinate) && joint.type != PHY_REVOLUTE) {
        limit.range = within_half_a_turn(limit.range);
    }
    return limit;
}

Layout layout_of(const phy_scene &scene, const phy_scene_joint &joint) {
    Layout layout = {};
    layout.geometry = geometry_of(joint);
    layout.counts_turns = joint.type == PHY_REVOLUTE ? 1 : 0;
    for (uint32_t coordinate = 0; coordinate < cone; ++coordinate) {
        layout.kinds[coordinate] = limit_kinds(limit_of(joint, coordinate)) | axis_kinds(joint.axes[coordinate]);
    }
    if (layout.geometry <= Geometry::any_swing && layout.geometry != Geometry::no_swing) {
        layout.kinds[cone] = limit_kinds(limit_of(joint, cone));
    }
    if (joint.armature > 0) {
        layout.kinds[armature_axis(joint)] |= bit(ConstraintKind::armature);
    }
    layout.pair_count = static_cast<uint16_t>(std::max(phy_joint_term_count(&joint), 1u));
    for (uint32_t term = 0; term < phy_joint_term_count(&joint); ++term) {
        if (linked_joint(scene, joint, term).type == PHY_REVOLUTE) {
            layout.turning_terms |= 1u << term;
        }
    }
    return layout;
}

} // namespace phy_builtin::joints
