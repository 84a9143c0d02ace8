#include "backends/builtin/world.hpp"

#include <numeric>

namespace phy_builtin {
namespace {

// Mass ratios up to these need no care: a ragdoll's limbs pass for what they weigh. Less is tolerated where an anchored
// body holds a loose one, since any give there shows as slip.
constexpr float tolerated_ratio = 25, tolerated_grip_ratio = 2;

// Mass counts as behind a body across this many joints: a wheel has its chassis, through a hub. Longer chains mostly
// fold, and where they do not, the load on the body soon shows it.
constexpr int backing_depth = 2;

// A loose body is behind what it touches. So is a jointed one that is this many times as heavy.
constexpr float jointed_backing_ratio = 100;

// With momentum, the sweeps that it takes to stop a load grow with the root of the mass ratio. Just past the tolerated
// ratio there are fewer, in proportion to the excess.
constexpr float sweeps_per_root = 4, sweeps_per_excess = 4;

// A sweep solves a whole mechanism, so a large one, such as a net, is allowed fewer: this many joints' worth.
constexpr float joint_budget = 4096, least_allowance = 12, most_allowance = 256;

// m/s^2: sweeps end once no contact changes its lighter body's speed by more than this would in a substep.
constexpr float settled_acceleration = 0.1f;

// A contact that bears less than this share of a tolerated load keeps no sweeps going.
constexpr float idle_share = 0.4f;

uint32_t root_of(Array<Backing> &backings, uint32_t body) {
    while (backings[body].root != body) {
        body = backings[body].root = backings[backings[body].root].root;
    }
    return body;
}

// Visits the pairs of dynamic bodies that joints tie. A joint with only one gives that one twice.
template <typename Visit>
void for_each_tie(const World &world, Visit visit) {
    const Islands &islands = world.islands;
    for (const uint32_t joint : islands.joints) {
        uint32_t first = none, last = none;
        world.joint_graph.for_each_body(joint, [&](uint32_t slot) {
            if (islands.index_by_slot[slot] < islands.dynamic_count) {
                last = islands.index_by_slot[slot];
                if (first != none) {
                    visit(first, last);
                }
                first = first == none ? last : first;
            }
        });
        if (first == last) {
            visit(first, first);
        }
    }
}

// Finds which bodies are anchored, and by how many joints they are connected.
void connect(World &world) {
    Array<Backing> &backings = world.solver.backings;
    for_each_tie(world, [&](uint32_t a, uint32_t b) {
        Backing &root = backings[root_of(backings, a)], &other = backings[root_of(backings, b)];
        root.anchored = root.anchored || other.anchored || a == b;
        root.joint_count += &other == &root ? 1 : 1 + other.joint_count;
        other.root = root.root;
    });
    for (uint32_t i = 0; i < count_of(backings); i++) {
        const Backing &root = backings[root_of(backings, i)];
        backings[i].anchored = root.anchored;
        backings[i].joint_count = root.joint_count;
    }
}

void add_neighbours(World &world) {
    const Islands &islands = world.islands;
    Array<Backing> &backings = world.solver.backings;
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        const uint32_t a = pair.anchored ? none : islands.index_by_slot[pair.body_a];
        if (a >= islands.dynamic_count) {
            continue;
        }
        const uint32_t b = islands.index_by_slot[pair.body_b];
        for (const auto &[body, other] : {std::pair(a, b), std::pair(b, a)}) {
            if (backings[body].jointed &&
                (!backings[other].jointed || backings[other].mass > jointed_backing_ratio * backings[body].mass)) {
                backings[body].behind = std::max(backings[body].behind, backings[other].mass);
            }
        }
    }
}

void spread_across_joints(World &world) {
    Array<Backing> &backings = world.solver.backings;
    for (Backing &backing : backings) {
        backing.was_behind = backing.behind;
    }
    for_each_tie(world, [&](uint32_t a, uint32_t b) {
        backings[a].behind = std::max(backings[a].behind, backings[b].was_behind);
        backings[b].behind = std::max(backings[b].behind, backings[a].was_behind);
    });
}

struct Ratio {
    float actual, tolerated;
    float mass; // of the lighter body
    uint32_t joint_count;
};

Ratio ratio_of(const Solver &solver, const ContactConstraint &constraint) {
    const Backing immovable = {INFINITY, INFINITY, INFINITY, INFINITY, none, 0, false, true};
    const Backing &a = constraint.a < solver.bodies.dynamic_count ? solver.backings[constraint.a] : immovable;
    const Backing &b = solver.backings[constraint.b];
    const bool takes_a = a.jointed && (!b.jointed || a.mass < b.mass);
    const Backing &light = takes_a ? a : b, &other = takes_a ? b : a;
    if (!light.jointed || light.heaviest <= tolerated_grip_ratio * light.mass) {
        return {1, tolerated_ratio, 0, 0};
    }
    const float met =
        std::min(light.anchored ? light.heaviest : light.behind, other.anchored ? other.heaviest : other.behind);
    return {met / light.mass, light.anchored && !other.anchored ? tolerated_grip_ratio : tolerated_ratio,
            std::min(a.mass, b.mass), std::max(a.joint_count, b.joint_count)};
}

float load_in(const ManifoldImpulses &impulses) {
    return std::accumulate(impulses.values, impulses.values + max_points, 0.0f);
}

// That of a body so many times as heavy.
Softness stiffened(Softness softness, float factor) {
    const float stiffness = factor * softness.mass_scale / softness.impulse_scale;
    return {softness.bias_rate, stiffness / (1 + stiffness), 1 / (1 + stiffness)};
}

} // namespace

void find_backings(World &world, const phy_scene &scene) {
    Islands &islands = world.islands;
    Solver &solver = world.solver;
    solver.backings.clear();
    if (islands.joints.empty()) {
        return;
    }
    grow(solver.backings, islands.dynamic_count);
    grow(solver.strained, islands.dynamic_count);
    grow(solver.strains, islands.constraint_count);
    std::fill_n(solver.strained.begin(), islands.dynamic_count, 0);
    for (uint32_t i = 0; i < islands.dynamic_count; i++) {
        const uint32_t slot = islands.slots[i];
        const float mass = body_at(scene, slot).mass.mass;
        solver.backings[i] = {mass, mass, mass, mass, i, 0, world.bodies[slot].jointed, false};
        islands.of(slot).heaviest = std::max(islands.of(slot).heaviest, mass);
    }
    bool differ_greatly = false;
    for (uint32_t i = 0; i < islands.dynamic_count; i++) {
        Backing &backing = solver.backings[i];
        backing.heaviest = islands.of(islands.slots[i]).heaviest;
        differ_greatly = differ_greatly || (backing.jointed && backing.heaviest > tolerated_ratio * backing.mass);
    }
    connect(world);
    if (differ_greatly) {
        add_neighbours(world);
        for (int depth = 0; depth < backing_depth; depth++) {
            spread_across_joints(world);
        }
        for (uint32_t i = 0; i < islands.dynamic_count; i++) {
            Backing &backing = solver.backings[i];
            backing.behind =
                std::max(backing.behind, std::min(load_on(world.bodies[islands.slots[i]]), backing.heaviest));
        }
    }
}

bool mark_if_strained(Solver &solver, const ContactConstraint &constraint) {
    if (solver.backings.empty()) {
        return false;
    }
    const Ratio ratio = ratio_of(solver, constraint);
    if (!(ratio.actual > ratio.tolerated)) {
        return false;
    }
    solver.strained[constraint.b] = 1;
    if (constraint.a < solver.bodies.dynamic_count) {
        solver.strained[constraint.a] = 1;
    }
    return true;
}

StrainedLinks::StrainedLinks(Solver &solver, JointSolver &joints, const Batch &batch, const KernelStep &step,
                             uint32_t count)
    : kernel_(*solver.kernel), joints_(joints), batch_(batch), step_(step), count_(count) {
    if (count == 0) {
        return;
    }
    strains_ = &solver.strains[static_cast<size_t>(step.bundles[0].constraints - solver.constraints.data())];
    const float weight = standard_gravity * step.clock.substep; // the impulse that bears a kilogram
    for (uint32_t i = 0; i < count; i++) {
        const Ratio ratio = ratio_of(solver, *step.bundles[i].constraints);
        const float excess = ratio.actual / ratio.tolerated;
        strains_[i] = {excess, ratio.mass, idle_share * ratio.tolerated * ratio.mass * weight, {}};
        const float wanted = std::min(sweeps_per_root * std::sqrt(ratio.actual), sweeps_per_excess * excess);
        const float allowed =
            std::clamp(joint_budget / static_cast<float>(ratio.joint_count), least_allowance, most_allowance);
        most_sweeps_ = std::max(most_sweeps_, static_cast<uint32_t>(std::min(wanted, allowed)));
    }
}

// Returns the greatest change of speed that a constraint asked for.
float StrainedLinks::sweep(Kernel::Stage stage) {
    float greatest = 0;
    KernelStep step = step_;
    for (uint32_t i = 0; i < count_; i++) {
        const ManifoldImpulses before = kernel_.impulses_of(step, i);
        step.softness = stiffened(step_.softness, strains_[i].excess);
        stage(step, i, i + 1);
        const ManifoldImpulses after = kernel_.impulses_of(step, i);
        const bool idle = std::max(load_in(before), load_in(after)) < strains_[i].idle_load;
        for (uint32_t k = 0; !idle && k < ManifoldImpulses::count; k++) {
            greatest = std::max(greatest, std::abs(after.values[k] - before.values[k]) / strains_[i].mass);
        }
    }
    return greatest;
}

// Takes the impulses further the way that they went in the last sweep, by this share of that change.
void StrainedLinks::carry_on(float share, bool relaxed) {
    for (uint32_t i = 0; i < count_; i++) {
        ManifoldImpulses impulses = kernel_.impulses_of(step_, i);
        const ManifoldImpulses last = std::exchange(strains_[i].last, impulses);
        if (share > 0) {
            for (uint32_t k = 0; k < ManifoldImpulses::count; k++) {
                impulses.values[k] += share * (impulses.values[k] - last.values[k]);
            }
            kernel_.set_impulses(step_, i, impulses, relaxed);
        }
    }
}

// Nesterov's method, on the sweep of contacts and joints.
void StrainedLinks::settle(Kernel::Stage stage) {
    for (uint32_t done = 0; done < most_sweeps_; done++) {
        const bool ends = sweep(stage) < settled_acceleration * step_.clock.substep || done + 1 == most_sweeps_;
        if (!ends) {
            carry_on(static_cast<float>(done) / static_cast<float>(done + 3), stage == kernel_.relax_again);
        }
        joints_.follow_strain(batch_);
        if (ends) {
            return;
        }
    }
}

void StrainedLinks::solve() {
    if (count_ > 0) {
        joints_.follow_strain(batch_);
        settle(kernel_.solve);
    }
}

void StrainedLinks::relax() {
    settle(kernel_.relax_again);
}

} // namespace phy_builtin
