// A contact is a spring whose period is a few substeps, so it gives the same distance under a body's weight whatever
// the body's size, in proportion to g h^2 for a substep h. Small bodies then sag by much of their size, and a slender
// pile buckles as Euler's column does under its own weight: when the cube of its layers passes a multiple of its
// stiffness.
//
// A tower may stand on a wide base, or beside others. So an island's bodies are joined up from the top down, and every
// part that forms on the way is judged as a stack of its own. Jointed bodies are left out.
#include "backends/builtin/world.hpp"

#include <tuple>

namespace phy_builtin {
namespace {

// A layer's mean give is this times g h^2 and the number of layers.
constexpr double give_per_layer = 0.47;

// A column of n cubes of side s buckles at n^3 g h^2 / s = 2.4, by trial. This leaves a margin for a crooked one.
constexpr double most_slenderness = 1.6;

// `width` is the stack's, in its narrowest direction.
float substeps_to_stand(const World &world, const phy_scene &scene, double layers, double thickness, double width) {
    const double sag = give_per_layer * layers / (most_give * thickness / 2);
    const double buckling = layers * layers * layers * thickness / (most_slenderness * width * width);
    return world.clock.dt * std::sqrt(length(scene.gravity) * static_cast<float>(std::max(sag, buckling)));
}

// An even column's mean height is half of it, and an even slab's variance is a twelfth of its width squared. The
// narrowest variance is the lesser eigenvalue of the covariance.
float substeps_to_stand(const World &world, const phy_scene &scene, const Stacks::Part &part, float lowest) {
    const double count = part.count, thickness = count / part.per_thickness, side = count / part.per_width;
    const double layers = std::min(2 * (part.height / count - lowest) / thickness + 1, count);
    const double along_u = part.uu - part.u * part.u / count, along_v = part.vv - part.v * part.v / count;
    const double across = 2 * (part.uv - part.u * part.v / count), difference = along_u - along_v;
    const double variance = (along_u + along_v - std::sqrt(difference * difference + across * across)) / (2 * count);
    return substeps_to_stand(world, scene, layers, thickness, std::sqrt(side * side + 12 * std::max(variance, 0.0)));
}

void merge(Stacks::Part &into, const Stacks::Part &from) {
    using Part = Stacks::Part;
    for (double Part::*sum : {&Part::count, &Part::per_thickness, &Part::per_width, &Part::height, &Part::u, &Part::v,
                              &Part::uu, &Part::uv, &Part::vv}) {
        into.*sum += from.*sum;
    }
}

bool is_judged(const Island &island) {
    return island.memory.steps_to_review == 0 && island.alone.bodies.count > 2 && island.alone.touching.count > 0;
}

} // namespace

void Stacks::add_bodies(World &world, const phy_scene &scene, uint32_t island) {
    const phy_vec3 up = phy_vec3_normalize(-scene.gravity);
    const phy_vec3 east = phy_quat_rotate(phy_quat_between({0, 1, 0}, up), {1, 0, 0}), north = cross(east, up);
    const phyi_run run = world.islands.groups.all.items[island].bodies;
    const uint32_t *slots = world.islands.groups.bodies.items + run.first;
    for (uint32_t i = 0; i < run.count; i++) {
        const Body &body = world.bodies[slots[i]];
        const phy_vec3 offset = to_vector(body.center - world.bodies[slots[0]].center);
        const double u = dot(offset, east), v = dot(offset, north);
        part_by_slot_[slots[i]] = count_of(parts_);
        parts_.push_back({count_of(parts_), dot(offset, up), 1, 0.5 / body.thickness, 0.5 / body.half_width,
                          dot(offset, up), u, v, u * u, u * v, v * v});
    }
}

uint32_t Stacks::root_of(uint32_t part) {
    while (parts_[part].parent != part) {
        part = parts_[part].parent = parts_[parts_[part].parent].parent;
    }
    return part;
}

void Stacks::judge(World &world, const phy_scene &scene) {
    Islands &islands = world.islands;
    if (!world.refines || is_zero(scene.gravity)) {
        return;
    }
    grow(part_by_slot_, world.bodies.size());
    parts_.clear();
    links_.clear();
    if (parts_.capacity() < world.awake.size() || links_.capacity() < world.contacts.touching.size()) {
        parts_.reserve(with_headroom(world.awake.size())); // now, so that no later review allocates
        links_.reserve(with_headroom(world.contacts.touching.size()));
    }
    for (uint32_t number = 0; number < count_of(islands.all); number++) {
        if (is_judged(islands.all[number])) {
            add_bodies(world, scene, number);
        }
    }
    const auto is_loose = [&world](uint32_t slot) {
        return world.bodies[slot].type == PHY_DYNAMIC && !world.bodies[slot].jointed;
    };
    for (uint32_t i = 0; !parts_.empty() && i < count_of(world.contacts.touching); i++) {
        const Pair &pair = world.contacts.pairs[world.contacts.touching[i]];
        if (!pair.anchored && is_judged(islands.of(pair.body_b)) && is_loose(pair.body_a) && is_loose(pair.body_b)) {
            const uint32_t a = part_by_slot_[pair.body_a], b = part_by_slot_[pair.body_b];
            links_.push_back(
                {std::min(parts_[a].own_height, parts_[b].own_height), a, b, islands.number_of(pair.body_b)});
        }
    }
    std::sort(links_.begin(), links_.end(),
              [](const Link &p, const Link &q) { return std::tie(q.height, p.a, p.b) < std::tie(p.height, q.a, q.b); });
    for (const Link &link : links_) {
        const uint32_t a = root_of(link.a), b = root_of(link.b);
        if (a != b) {
            parts_[b].parent = a;
            merge(parts_[a], parts_[b]);
            float &substeps = islands.all[link.island].stack_substeps;
            substeps = std::max(substeps, substeps_to_stand(world, scene, parts_[a], link.height));
        }
    }
}

} // namespace phy_builtin
