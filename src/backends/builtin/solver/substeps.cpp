// A contact is a spring whose period is a few substeps, so it gives the same distance under a body's weight whatever
// the body's size, in proportion to g h^2 for a substep h. Small bodies then sag by much of their size, and a slender
// pile buckles as Euler's column does under its own weight: when the cube of its layers passes a multiple of its
// stiffness.
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// A layer's mean give is this times g h^2 and the number of layers, and is kept within the share of its thickness.
constexpr float give_per_layer = 0.47f, most_strain = 0.01f;

// A column of n cubes of side s buckles at n^3 g h^2 / s = 2.4, by trial. This leaves a margin for a crooked one.
constexpr float most_slenderness = 1.6f;

// Fewer bodies than this are no stack.
constexpr uint32_t least_bodies = 3;

// A blow may press a light body in by this share of its inner radius.
constexpr float most_crush = 0.03f;

// Under more than this many times its mass, a body soon gets ballast.
constexpr float most_layers_borne = 25;

// Before rounding up, the most substeps times weight that a heavy body gives an island, so that a boulder on a large
// pile does not stall the game.
constexpr float load_budget = 32768;

// Counts rise by a half or a third, so that islands can share batches.
uint32_t at_least(const World &world, float needed) {
    uint32_t count = world.clock.substep_count;
    while (world.refines && static_cast<float>(count) < needed && count < PHY_BUILTIN_MAX_SUBSTEPS) {
        const uint32_t power = 1u << (31 - __builtin_clz(count));
        count = count < power + power / 2 ? power + power / 2 : 2 * power;
    }
    return count;
}

// At which g h^2 times a factor, in 1/m, is one.
float substeps_for(const World &world, float gravity, float factor) {
    return world.clock.dt * std::sqrt(gravity * factor);
}

// `width` is the stack's, in its narrowest direction.
uint32_t substeps_to_stand(const World &world, float gravity, float layers, float thickness, float width) {
    const float sag = give_per_layer * layers / (most_strain * thickness);
    const float buckling = layers * layers * layers * thickness / (most_slenderness * width * width);
    return at_least(world, substeps_for(world, gravity, std::max(sag, buckling)));
}

} // namespace

// A contact's spring is as stiff as the light body is heavy. So it stops the other in a number of substeps that grows
// with the root of their ratio, and gives under its weight as a stack of that many layers would.
uint8_t substeps_to_bear(const World &world, const phy_scene &scene, const Crush &crush) {
    const float travel = std::max(-dot(crush.heavy.travel, crush.normal), 0.0f);
    const float weight = std::max(-dot(scene.gravity, crush.normal), 0.0f);
    const float ratio = crush.heavy.mass / crush.light.mass;
    const float to_stop = travel * std::sqrt(ratio) / (2 * most_crush * crush.thickness);
    const float layers = std::max(crush.heavy.mass / std::max(crush.light.mass, crush.light.ballast),
                                  std::min(ratio, most_layers_borne));
    const float to_hold = substeps_for(world, weight, give_per_layer * layers / (most_strain * crush.thickness));
    return static_cast<uint8_t>(at_least(world, std::max(to_stop, to_hold)));
}

void Spread::add(float up, float east, float north) {
    lowest = std::min(lowest, up);
    height += up;
    u += east;
    v += north;
    uu += east * east;
    uv += east * north;
    vv += north * north;
}

// The lesser eigenvalue of their covariance.
float Spread::narrowest_variance(float count) const {
    const float along_u = uu - u * u / count, along_v = vv - v * v / count, across = uv - u * v / count;
    return std::max((along_u + along_v - std::hypot(along_u - along_v, 2 * across)) / (2 * count), 0.0f);
}

void SubstepPlanner::select(World &world, const phy_scene &scene) {
    Islands &islands = world.islands;
    members_.clear();
    shapes_.assign(islands.all.size(), {});
    const auto is_stack = [](const Island &island) { return !island.jointed && island.body_count >= least_bodies; };
    for (const uint32_t slot : world.awake) {
        if (is_stack(islands.of(slot))) {
            shapes_[islands.number_of(slot)].per_thickness += 0.5f / world.bodies[slot].thickness;
            shapes_[islands.number_of(slot)].per_width += 0.5f / world.bodies[slot].half_width;
        }
    }
    for (uint32_t i = 0; i < count_of(shapes_); i++) {
        Island &island = islands.all[i];
        const auto count = static_cast<float>(island.body_count);
        const float affordable = load_budget / static_cast<float>(island.weight);
        Shape &shape = shapes_[i];
        shape.for_loads = island.substeps =
            at_least(world, island.jointed ? 0 : std::min(static_cast<float>(island.substeps), affordable));
        shape.watched = shape.per_thickness > 0 &&
                        substeps_to_stand(world, length(scene.gravity), count, count / shape.per_thickness,
                                          count / shape.per_width) > world.clock.substep_count;
    }
    for (const uint32_t slot : world.awake) {
        if (shapes_[islands.number_of(slot)].watched) {
            members_.push_back(slot);
        }
    }
}

bool SubstepPlanner::refine(World &world, const phy_scene &scene) {
    if (members_.empty()) {
        return false;
    }
    const phy_vec3 up = phy_vec3_normalize(-scene.gravity);
    const phy_quat turn = phy_quat_between({0, 1, 0}, up);
    const phy_vec3 east = phy_quat_rotate(turn, {1, 0, 0}), north = cross(east, up);
    for (const uint32_t slot : members_) {
        Spread &spread = shapes_[world.islands.number_of(slot)].spread;
        if (world.islands.of(slot).first_body == slot) {
            spread = {world.bodies[slot].center};
        }
        const phy_vec3 offset = to_vector(world.bodies[slot].center - spread.origin);
        spread.add(dot(offset, up), dot(offset, east), dot(offset, north));
    }
    bool changed = false;
    for (uint32_t i = 0; i < count_of(shapes_); i++) {
        const Shape &shape = shapes_[i];
        if (!shape.watched) {
            continue;
        }
        Island &island = world.islands.all[i];
        const auto count = static_cast<float>(island.body_count);
        const float thickness = count / shape.per_thickness, side = count / shape.per_width;

        // An even column's mean height is half of it, and an even slab's variance is a twelfth of its width squared.
        const float layers = std::min(2 * (shape.spread.height / count - shape.spread.lowest) / thickness + 1, count);
        const float width = std::sqrt(side * side + 12 * shape.spread.narrowest_variance(count));
        const uint32_t substeps =
            std::max(substeps_to_stand(world, length(scene.gravity), layers, thickness, width), shape.for_loads);
        changed = std::exchange(island.substeps, substeps) != substeps || changed;
    }
    return changed;
}

} // namespace phy_builtin
