// The substep loop. It is Catto's soft step ("Solver2D", 2024): integrate velocities, warm start, solve with soft
// constraints, integrate positions, relax with rigid ones. Restitution follows the last substep.
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// Contacts are springs with a period of this many substeps, and this damping ratio. Impulses that carry over between
// substeps give a deep pile slow modes of its own, which only the springs' give can damp: with a shorter period or a
// higher ratio, a pyramid of 40 never comes to rest. With a longer period, tall stacks need more substeps; see
// substeps.cpp.
constexpr float contact_period = 4.35f;
constexpr float contact_damping_ratio = 0.75f;

// Restitution iterates until it converges. The first number of iterations leaves a flat drop with no spin to
// see, and the second takes a blow through a rack of balls. The third, in iterations times manifolds, bounds the cost
// in a large batch.
constexpr uint32_t least_restitution_iterations = 6, most_restitution_iterations = 64, restitution_budget = 32768;

constexpr uint32_t bodies_per_task = 256, manifolds_per_task = 64, loading_tasks_per_thread = 4;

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

// Catto's soft constraint ("Soft Constraints", 2011): backward Euler on a spring and a damper, for a unit mass.
Softness contact_softness(float substep) {
    const float angle = 2 * PHY_PI / contact_period;
    const float damping = 2 * contact_damping_ratio + angle, stiffness = angle * damping;
    return {angle / (damping * substep), stiffness / (1 + stiffness), 1 / (1 + stiffness)};
}

class BatchSolver {
public:
    BatchSolver(World &world, const phy_scene &scene, uint32_t index, void *rows, Tasks tasks)
        : solver_(world.solver), joints_(*world.joints), batch_(world.islands.batches[index]),
          contents_(world.islands.contents[index]), starts_(solver_.colorings[index].starts),
          tasks_(tasks), step_{solver_.bodies,
                               solver_.forcings.data(),
                               contents_.clock,
                               world.clock.substep / contents_.clock.substep,
                               contact_softness(contents_.clock.substep),
                               length(scene.gravity),
                               solver_.bundles.data() + contents_.constraints.first,
                               rows} {}

    // Joints go last in each stage, since a gap in a joint shows more than a little overlap does.
    void run(uint32_t worker) {
        const Kernel &kernel = *solver_.kernel;
        in_any_order(kernel.prepare);
        on_joints(&JointSolver::prepare, worker);
        StrainedLinks strained(solver_, joints_, batch_, step_, starts_[overflow_color]);
        for (uint32_t substep = 0; substep < step_.clock.substep_count; substep++) {
            on_bodies(solver_.kernel->integrate_velocities);
            by_color(kernel.warm_start);
            on_joints(&JointSolver::warm_start, substep);
            by_color(kernel.solve, overflow_color);
            strained.solve();
            on_joints(&JointSolver::solve);
            move();
            by_color(kernel.relax);
            on_joints(&JointSolver::relax, substep);
            strained.relax();
        }
        if (kernel.has_restitution(step_, 0, starts_[color_count])) {
            apply_restitution();
        }
        in_any_order(kernel.finish);
        on_joints(&JointSolver::finish);
    }

private:
    void apply_restitution() {
        const Kernel &kernel = *solver_.kernel;
        in_any_order(kernel.prepare_restitution);
        uint32_t iterations = std::clamp(restitution_budget / contents_.constraints.count, least_restitution_iterations,
                                         most_restitution_iterations);
        do {
            by_color(kernel.apply_restitution);
        } while (--iterations > 0 && kernel.restitution_unsettled(step_, 0, starts_[color_count]));
        by_color(kernel.restitution_friction);
        on_joints(&JointSolver::solve);
    }

    template <typename Stage, typename... Substep>
    void on_joints(Stage stage, Substep... substep) {
        if (batch_.joint_count > 0) {
            (joints_.*stage)(batch_, substep...);
        }
    }

    void on_bodies(Kernel::Stage stage) {
        tasks_.split(batch_.first_body, batch_.first_body + batch_.body_count, bodies_per_task,
                     [&](uint32_t first, uint32_t last) { stage(step_, first, last); });
    }

    void move() {
        on_bodies(solver_.kernel->integrate_positions);
        solver_.kernel->integrate_positions(step_, contents_.moving_kinematics.first,
                                            contents_.moving_kinematics.end());
    }

    void on_bundles(Kernel::Stage stage, uint32_t begin, uint32_t end) {
        tasks_.split(begin, end, manifolds_per_task / solver_.kernel->lanes,
                     [&](uint32_t first, uint32_t last) { stage(step_, first, last); });
    }

    // Each thread takes the share of every colour that it also solves, so that rows stay in one cache.
    void in_any_order(Kernel::Stage stage) {
        const uint32_t parts = tasks_.threads();
        tasks_.each(parts, [&](uint32_t part, uint32_t /*worker*/) {
            for (uint32_t color = 0; color < color_count; color++) {
                const uint32_t first = starts_[color], count = starts_[color + 1] - first;
                if (count > 0) {
                    stage(step_, first + phyi_part_start(count, part, parts),
                          first + phyi_part_start(count, part + 1, parts));
                }
            }
        });
    }

    void by_color(Kernel::Stage stage, uint32_t first_color = strained_color) {
        if (tasks_.threads() == 1) {
            stage(step_, starts_[first_color], starts_[color_count]);
            return;
        }
        stage(step_, starts_[first_color], starts_[first_free_color]);
        for (uint32_t color = first_free_color; color < color_count; color++) {
            on_bundles(stage, starts_[color], starts_[color + 1]);
        }
    }

    Solver &solver_;
    JointSolver &joints_;
    const Batch &batch_;
    const BatchContents &contents_;
    const uint32_t *starts_;
    Tasks tasks_;
    KernelStep step_;
};

void make_room(World &world) {
    Solver &solver = world.solver;
    const Islands &islands = world.islands;
    const uint32_t count = count_of(islands.slots);
    grow(solver.motions, count);
    grow(solver.responses, count);
    grow(solver.placements, count);
    grow(solver.forcings, count);
    solver.bodies = {solver.motions.data(),        solver.responses.data(), solver.placements.data(),
                     islands.index_by_slot.data(), islands.dynamic_count,   islands.world_index};
    grow(solver.taken_colors, islands.dynamic_count);
    grow(solver.constraints, islands.constraint_count);
    grow(solver.bins, islands.constraint_count);
    grow(solver.bundles, islands.constraint_count);
    grow(solver.results, islands.constraint_count);
    grow(solver.colorings, islands.batches.size());
}

// Returns the range of the dynamic ones' masses.
phy_range load_bodies(World &world, const phy_scene &scene, const phy_step_input &input, uint32_t first,
                      uint32_t last) {
    Solver &solver = world.solver;
    phy_range masses = {INFINITY, 0};
    for (uint32_t i = first; i < last; i++) {
        load_body(world, scene, input, world.islands.slots[i], solver.bodies, i, solver.forcings[i]);
        if (i < world.islands.dynamic_count) {
            masses = {std::min(masses.lower, solver.forcings[i].mass), std::max(masses.upper, solver.forcings[i].mass)};
        }
    }
    return masses;
}

// In one loop, so that while a thread colours a large batch the others load the bodies. Both kinds of task are spread
// evenly through it, so that a thread mostly gets those of the batches that it then solves.
void color_batches_and_load_bodies(World &world, const phy_scene &scene, const phy_step_input &input) {
    const uint32_t bodies = count_of(world.islands.slots), batches = count_of(world.islands.batches);
    const uint32_t threads = bodies < bodies_per_task ? 1 : world.tasks.threads();
    const uint32_t parts = batches < threads ? threads * loading_tasks_per_thread : threads;
    world.solver.mass_ranges.resize(parts);
    world.tasks.each(parts, [&](uint32_t part, uint32_t /*worker*/) {
        for (uint32_t batch = phyi_part_start(batches, part, parts); batch < phyi_part_start(batches, part + 1, parts);
             batch++) {
            color_batch(world, batch);
        }
        world.solver.mass_ranges[part] = load_bodies(world, scene, input, phyi_part_start(bodies, part, parts),
                                                     phyi_part_start(bodies, part + 1, parts));
    });
}

void begin_joints(World &world, const phy_scene &scene) {
    const Islands &islands = world.islands;
    grow(world.joint_reports, islands.joints.size());
    world.joints->begin_step({&scene, world.clock, world.solver.bodies, world.solver.strained.data(),
                              islands.joints.data(), count_of(islands.joints), islands.batches.data(),
                              count_of(islands.batches), world.joint_reports.data(), world.tasks.threads()});
}

// A batch that would keep the other threads waiting is shared among them, colour by colour. The rest get a thread each,
// and each thread uses the same rows again, so that they stay in its cache.
void solve_batches(World &world, const phy_scene &scene) {
    Solver &solver = world.solver;
    const Array<BatchContents> &contents = world.islands.contents;
    const uint32_t threads = world.tasks.threads();
    uint64_t total = 0;
    for (const BatchContents &batch : contents) {
        total += batch.weight;
    }
    const auto is_shared = [&](uint32_t batch) {
        const uint64_t weight = contents[batch].weight;
        return weight > least_shared_weight && 4 * weight * threads > 5 * total;
    };
    size_t lines_of_shared = 0, lines_of_worker = 0;
    for (uint32_t batch = 0; batch < count_of(contents); batch++) {
        size_t &lines = is_shared(batch) ? lines_of_shared : lines_of_worker;
        const size_t size = solver.colorings[batch].starts[color_count] * solver.kernel->row_size;
        lines = std::max(lines, size / sizeof(CacheLine));
    }
    grow(solver.rows, std::max(lines_of_shared, lines_of_worker * threads));

    for (uint32_t batch = 0; batch < count_of(contents); batch++) {
        if (is_shared(batch)) {
            BatchSolver(world, scene, batch, solver.rows.data(), world.tasks).run(0);
        }
    }
    world.tasks.each(count_of(contents), [&](uint32_t batch, uint32_t worker) {
        if (!is_shared(batch)) {
            BatchSolver(world, scene, batch, solver.rows.data() + worker * lines_of_worker, Tasks()).run(worker);
        }
    });
}

} // namespace

Solver::Solver(const phy_allocator &hooks, const phy_builtin_options &options)
    : allocator(hooks), lanes(most_lanes(options.simd)) {}

void solve(World &world, const phy_scene &scene, const phy_step_input &input) {
    world.solver.kernel = &choose_kernel(world.solver.lanes, world.islands.constraint_count);
    make_room(world);
    find_backings(world, scene);
    color_batches_and_load_bodies(world, scene, input);
    add_ballast(world);
    begin_joints(world, scene);
    solve_batches(world, scene);
}

} // namespace phy_builtin
