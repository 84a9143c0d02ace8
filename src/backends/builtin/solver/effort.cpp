#include "backends/builtin/solver/effort.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// Substeps fall, and stacks are judged, once in this many steps.
constexpr uint8_t review_period = 15;

// The most iterations times an island's cost, and twice the most substeps times that. So a boulder on a large pile does
// not stall a game.
constexpr float work_budget = 65536;

// The iterations of an ordinary solve, times the island's cost, for each unit of its mass ratio.
constexpr float iterations_per_ratio = 512;

// Iterations in this many times the root of the mass ratio converge, unless a body is wedged or crushed and none can.
constexpr float iterations_per_root = 48;

// Conjugate gradients gain nothing in fewer iterations than the first, and floats nothing in more than the second.
constexpr uint32_t least_iterations = 4, most_iterations = 1024;

// Heavy loads need a tighter tolerance, since a light body is squeezed out by the error that is left.
constexpr float tolerance_times_ratio = 3;

// What one iteration in a substep can be trusted with.
struct Trust {
    float mass_ratio; // under a resting load
    float speed;      // m/s, of a blow
    float tolerance;  // beyond those
};
constexpr Trust when_rigid = {4, 0.1f, 0.01f};
constexpr Trust when_folding = {25, 1.5f, 0.03f}; // a loose mechanism, such as a ragdoll, mostly gives way

// Counts rise by a half or a third, so that islands can share batches.
uint32_t at_least(const World &world, float needed) {
    uint32_t count = world.clock.substep_count;
    while (world.refines && static_cast<float>(count) < needed && count < PHY_BUILTIN_MAX_SUBSTEPS) {
        const uint32_t power = 1u << (31 - __builtin_clz(count));
        count = count < power + power / 2 ? power + power / 2 : 2 * power;
    }
    return count;
}

// Shorter substeps are stiffer and change less, so each needs fewer iterations.
uint32_t iterations_within(float budget, float cost, const Batch &island) {
    return static_cast<uint32_t>(std::min(budget / (cost * std::sqrt(island.refinement)), float{most_iterations}));
}

template <typename Visit>
void for_each_body(World &world, uint32_t island, Visit visit) {
    const phyi_islands &groups = world.islands.groups;
    const phyi_run run = groups.all.items[island].bodies;
    std::for_each_n(groups.bodies.items + run.first, run.count, [&](uint32_t slot) { visit(world.bodies[slot]); });
}

// The most demanding of what its bodies remember, and the range of their masses.
void gather_bodies(World &world, uint32_t number) {
    Island &island = world.islands.all[number];
    island.memory = {0, 0, review_period};
    island.masses = {INFINITY, island.armature_mass};
    float jointed_mass = 0;
    for_each_body(world, number, [&](const Body &body) {
        jointed_mass += body.jointed ? body.mass : 0;
        island.memory = {std::max(island.memory.count, body.substeps.count),
                         std::max(island.memory.wanted, body.substeps.wanted),
                         std::min(island.memory.steps_to_review, body.substeps.steps_to_review)};
        island.masses.upper = std::max(island.masses.upper, body.mass);
        if (body.reach > 0 || island.alone.constraints.count == 0) { // no contact pushes a body with no collider
            island.masses.lower = std::min(island.masses.lower, body.contact_mass);
        }
    });
    island.masses.upper = std::max(island.masses.upper, island.braced && !island.anchored ? jointed_mass : 0);
    island.stack_substeps = 0;
}

float wanted_by(const IslandState &island) {
    return std::fmin(std::fmax(island.wanted_substeps, island.urgent_substeps),
                     static_cast<float>(island.most_substeps));
}

} // namespace

bool choose_substeps(World &world, const phy_scene &scene) {
    Array<Island> &islands = world.islands.all;
    for (uint32_t number = 0; number < count_of(islands); number++) {
        gather_bodies(world, number);
    }
    world.stacks.judge(world, scene);
    bool changed = false;
    for (Island &island : islands) {
        SubstepMemory &memory = island.memory;
        auto needed = static_cast<float>(memory.count);
        if (memory.steps_to_review == 0) {
            needed = std::max(island.stack_substeps, static_cast<float>(std::min(memory.count, memory.wanted)));
            memory.wanted = 0;
            memory.steps_to_review = review_period;
        }
        memory.count = static_cast<uint8_t>(at_least(world, needed));
        changed = changed || memory.count != island.alone.clock.substep_count;
    }
    return changed;
}

// Stiff contacts are unstable unless the solve converges, which takes iterations in proportion to the root of the
// stiffening. A joint costs more here than in a batch's weight, since one island fills few lanes.
IslandState allow_effort(const World &world, const Island &island) {
    const Batch &alone = island.alone;
    IslandState state = {};
    state.most_substeps = world.clock.substep_count;
    if (alone.weight == 1) {
        return state;
    }
    const auto cost = static_cast<float>(alone.weight + 3 * alone.joints.count);
    const float ratio = island.masses.upper / island.masses.lower;
    const Trust trust = alone.joints.count > 0 && !island.anchored && !island.braced ? when_folding : when_rigid;
    const uint32_t iterations = iterations_within(std::min(iterations_per_ratio * ratio, work_budget), cost, alone);
    state.most_substeps = at_least(world, work_budget / (2 * cost));
    state.undisturbed = alone.constraints.count == 0 && !island.driven;
    state.ample_iterations = std::max({iterations_within(work_budget, cost, alone), iterations, least_iterations});
    state.tolerance = std::clamp(tolerance_times_ratio / ratio, tightest_tolerance, trust.tolerance);
    state.calm_speed = trust.speed;
    state.most_iterations = iterations_within(iterations_per_root * std::sqrt(ratio), 1, alone);
    if (iterations >= least_iterations && alone.constraints.count > 0) {
        state.iterations = std::min(iterations, state.most_iterations);
        if (ratio > trust.mass_ratio) {
            const float root = static_cast<float>(state.iterations) / least_iterations;
            state.calm_speed = 0;
            state.stiff_mass = island.masses.upper / (2 * alone.refinement * alone.refinement);
            state.most_stiffening = root * root;
        }
    }
    return state;
}

bool must_repeat(const IslandState &island, uint32_t substeps) {
    return island.urgent_substeps > static_cast<float>(2 * substeps) && substeps < island.most_substeps;
}

uint32_t substeps_to_repeat(const World &world, const IslandState &island) {
    return at_least(world, wanted_by(island));
}

// What is remembered as wanted is rounded up by one, so that a need at the edge of a count does not flicker across it.
void remember_substeps(World &world) {
    for (uint32_t number = 0; number < count_of(world.islands.all); number++) {
        const Island &island = world.islands.all[number];
        const float wanted = wanted_by(world.solver.islands[island.alone.islands.first]);
        SubstepMemory memory = island.memory;
        memory.steps_to_review--;
        if (wanted > 0) {
            memory.count = std::max(memory.count, static_cast<uint8_t>(at_least(world, wanted)));
            memory.wanted = std::max(memory.wanted, static_cast<uint8_t>(std::ceil(wanted) + 1));
        }
        for_each_body(world, number, [memory](Body &body) { body.substeps = memory; });
    }
}

} // namespace phy_builtin
