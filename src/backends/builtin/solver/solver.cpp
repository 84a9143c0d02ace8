// Loads the bodies, colours the manifolds and hands the batches to threads. An island whose step proves too coarse
// takes it again, alone and with more substeps.
#include "backends/builtin/solver/batch_solver.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

constexpr uint32_t loading_tasks_per_thread = 4;

// A lighter batch is not worth the waits between its colours.
constexpr uint32_t least_shared_weight = 1024;

// With fewer manifolds than this, sixteen lanes would mostly be empty.
constexpr uint32_t least_widest_constraints = 128;

const Kernel &choose_kernel([[maybe_unused]] uint32_t lanes, [[maybe_unused]] uint32_t constraints) {
#ifdef PHY_BUILTIN_AVX
    if (lanes >= avx2_kernel.lanes) {
        return lanes >= avx512_kernel.lanes && constraints >= least_widest_constraints ? avx512_kernel : avx2_kernel;
    }
#endif
    return portable_kernel;
}

void make_room(World &world) {
    Solver &solver = world.solver;
    const Islands &islands = world.islands;
    const uint32_t count = count_of(islands.slots);
    grow(solver.motions, count);
    grow(solver.responses, count);
    grow(solver.placements, count);
    grow(solver.forcings, count);
    grow(solver.islands, islands.all.size());
    solver.bodies = {solver.motions.data(),  solver.responses.data(), solver.placements.data(),
                     solver.forcings.data(), solver.islands.data(),   islands.index_by_slot.data(),
                     islands.dynamic_count,  islands.world_index};
    grow(solver.before_impact, islands.dynamic_count);
    grow(solver.taken_colors, islands.dynamic_count);
    grow(solver.constraints, islands.constraint_count);
    grow(solver.bins, islands.constraint_count);
    grow(solver.bundles, islands.constraint_count);
    grow(solver.results, islands.constraint_count);
    grow(solver.colorings, islands.batches.size());
    grow(world.joint_reports, islands.joints.size());
}

void load_bodies(World &world, const phy_scene &scene, const phy_step_input &input, uint32_t first, uint32_t last) {
    for (uint32_t index = first; index < last; index++) {
        load_body(world, scene, input, index);
    }
}

// In one loop, so that while a thread colours a large batch the others load the bodies. Both kinds of task are spread
// evenly through it, so that a thread mostly gets those of the batches that it then solves.
void color_batches_and_load_bodies(World &world, const phy_scene &scene, const phy_step_input &input) {
    const uint32_t bodies = count_of(world.islands.slots), batches = count_of(world.islands.batches);
    const uint32_t threads = bodies < Solver::bodies_per_task ? 1 : world.tasks.threads();
    const uint32_t parts = batches < threads ? threads * loading_tasks_per_thread : threads;
    world.tasks.each(parts, [&](uint32_t part, uint32_t /*worker*/) {
        for (uint32_t batch = phyi_part_start(batches, part, parts); batch < phyi_part_start(batches, part + 1, parts);
             batch++) {
            color_batch(world, world.islands.batches[batch], world.solver.colorings[batch]);
        }
        load_bodies(world, scene, input, phyi_part_start(bodies, part, parts),
                    phyi_part_start(bodies, part + 1, parts));
    });
}

// A batch that would keep the other threads waiting is shared among them, colour by colour. The rest get a thread each,
// and each thread uses the same rows again, so that they stay in its cache.
void solve_batches(World &world, const phy_scene &scene, const Batch *batches, uint32_t count) {
    Solver &solver = world.solver;
    const uint32_t threads = world.tasks.threads();
    world.joints->begin_step(
        {&scene, solver.bodies, world.islands.joints.data(), batches, count, world.joint_reports.data(), threads});
    uint64_t total = 0;
    std::for_each_n(batches, count, [&total](const Batch &batch) { total += batch.weight; });
    const auto is_shared = [&](uint32_t batch) {
        const uint64_t weight = batches[batch].weight;
        return weight > least_shared_weight && 4 * weight * threads > 5 * total;
    };
    size_t lines_of_shared = 0, lines_of_worker = 0;
    for (uint32_t batch = 0; batch < count; batch++) {
        size_t &lines = is_shared(batch) ? lines_of_shared : lines_of_worker;
        const size_t size = solver.colorings[batch].starts[color_count] * solver.kernel->row_size;
        lines = std::max(lines, size / sizeof(CacheLine));
    }
    grow(solver.rows, std::max(lines_of_shared, lines_of_worker * threads));

    for (uint32_t batch = 0; batch < count; batch++) {
        if (is_shared(batch)) {
            BatchSolver(world, scene, batches[batch], batch, solver.rows.data(), world.tasks).run(0);
        }
    }
    world.tasks.each(count, [&](uint32_t batch, uint32_t worker) {
        if (!is_shared(batch)) {
            CacheLine *rows = solver.rows.data() + worker * lines_of_worker;
            BatchSolver(world, scene, batches[batch], batch, rows, Tasks()).run(worker);
        }
    });
}

// Nothing of the first attempt was stored, so loading its bodies again puts it back.
void repeat_island(World &world, const phy_scene &scene, const phy_step_input &input, Island &island) {
    IslandState &state = world.solver.islands[island.alone.islands.first];
    island.memory.count = static_cast<uint8_t>(substeps_to_repeat(world, state));
    set_substeps(island.alone, world.clock, island.memory.count);
    world.islands_stale = true; // its batch no longer has its substeps
    state = allow_effort(world, island);
    load_bodies(world, scene, input, island.alone.bodies.first, island.alone.bodies.end());
    load_bodies(world, scene, input, island.alone.moving_kinematics.first, island.alone.moving_kinematics.end());
    color_batch(world, island.alone, world.solver.colorings[0]);
    solve_batches(world, scene, &island.alone, 1);
}

} // namespace

Solver::Solver(const phy_allocator &hooks, const phy_builtin_options &options)
    : allocator(hooks), lanes(most_lanes(options.simd)) {}

void Solver::trim() {
    discard(motions, responses, placements, forcings, before_impact, taken_colors, islands, constraints, bins, bundles,
            results, colorings, rows);
}

void solve(World &world, const phy_scene &scene, const phy_step_input &input) {
    world.solver.kernel = &choose_kernel(world.solver.lanes, world.islands.constraint_count);
    make_room(world);
    for (const Island &island : world.islands.all) {
        world.solver.islands[island.alone.islands.first] = allow_effort(world, island);
    }
    color_batches_and_load_bodies(world, scene, input);
    solve_batches(world, scene, world.islands.batches.data(), count_of(world.islands.batches));
    for (Island &island : world.islands.all) {
        while (world.solver.islands[island.alone.islands.first].repeats) {
            repeat_island(world, scene, input, island);
        }
    }
    remember_substeps(world);
}

} // namespace phy_builtin
