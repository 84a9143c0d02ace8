// Greedy graph colouring: each manifold takes the first colour that neither of its dynamic bodies has yet.
#include "backends/builtin/world.hpp"

#include <numeric>

namespace phy_builtin {
namespace {

constexpr uint32_t anchored_colors = ~0u << first_anchored_color;
constexpr uint32_t free_colors = ~anchored_colors & ~0u << first_free_color;

// Within a colour, manifolds with equally many points go together, since a bundle costs what its largest does.
constexpr uint32_t bin_count = color_count * max_points;

// `taken` has a bit for each colour that a body is in.
uint32_t take_color(uint32_t *taken, uint32_t a, uint32_t b, const Islands &islands) {
    const bool shares_a = a < islands.dynamic_count;
    uint32_t open = a == islands.world_index ? anchored_colors & ~taken[b] : 0;
    if (open == 0) {
        open = free_colors & ~(taken[b] | (shares_a ? taken[a] : 0));
    }
    if (open == 0) {
        return overflow_color;
    }
    const auto color = static_cast<uint32_t>(__builtin_ctz(open));
    taken[b] |= 1u << color;
    if (shares_a) {
        taken[a] |= 1u << color;
    }
    return color;
}

// Calls visit(constraint, point count) for each of a batch's manifolds.
template <typename Visit>
void for_each_constraint(World &world, const Batch &batch, Visit visit) {
    const Islands &islands = world.islands;
    for (uint32_t i = batch.touching.first; i < batch.touching.end(); i++) {
        const Touching touching = islands.touching[i];
        const Pair &pair = world.contacts.pairs[touching.pair];
        const uint32_t a = pair.anchored ? islands.world_index : islands.index_by_slot[pair.body_a];
        uint32_t manifold = 0;
        for (uint32_t counts = pair.point_counts; counts != 0; counts >>= 4, manifold++) {
            visit(ContactConstraint{&world.contacts.manifold(world.contacts[pair.contact], manifold),
                                    &world.solver.results[touching.first_result + manifold], a,
                                    islands.index_by_slot[pair.body_b]},
                  counts & 15);
        }
    }
}

} // namespace

void color_batch(World &world, const Batch &batch, Coloring &coloring) {
    Solver &solver = world.solver;
    std::fill_n(solver.taken_colors.data() + batch.bodies.first, batch.bodies.count, 0u);

    uint32_t bin_ends[bin_count] = {};
    uint8_t *bin = solver.bins.data() + batch.constraints.first;
    for_each_constraint(world, batch, [&](const ContactConstraint &constraint, uint32_t point_count) {
        const uint32_t color = take_color(solver.taken_colors.data(), constraint.a, constraint.b, world.islands);
        *bin = static_cast<uint8_t>(color * max_points + point_count - 1);
        bin_ends[*bin++]++;
    });
    std::exclusive_scan(bin_ends, bin_ends + bin_count, bin_ends, 0u);
    ContactConstraint *constraints = solver.constraints.data() + batch.constraints.first;
    bin = solver.bins.data() + batch.constraints.first;
    for_each_constraint(world, batch, [&](const ContactConstraint &constraint, uint32_t /*points*/) {
        constraints[bin_ends[*bin++]++] = constraint;
    });

    Bundle *bundles = solver.bundles.data() + batch.constraints.first;
    uint32_t *starts = coloring.starts;
    uint32_t count = 0, next = 0;
    for (uint32_t color = 0; color < color_count; color++) {
        starts[color] = count;
        const uint32_t end = bin_ends[(color + 1) * max_points - 1];
        const uint32_t width = color < first_free_color ? 1 : solver.kernel->lanes;
        for (; next < end; next += bundles[count++].count) {
            bundles[count] = {constraints + next, std::min(width, end - next), color >= first_anchored_color};
        }
    }
    starts[color_count] = count;
}

} // namespace phy_builtin
