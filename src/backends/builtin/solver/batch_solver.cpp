// The substep loop, and how a batch's stages are shared among threads.
#include "backends/builtin/solver/batch_solver.hpp"
#include "backends/builtin/solver/inertia.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// Contacts are springs with a period of this many substeps, and this damping ratio. Impulses that carry over between
// substeps give a deep pile slow modes of its own, which only the springs' give can damp: with a shorter period or a
// higher ratio, a pyramid of 40 never comes to rest. With a longer period, tall stacks need more substeps; see
// stacks.cpp.
constexpr float contact_period = 4.35f;
constexpr float contact_damping_ratio = 0.75f;

constexpr uint32_t manifolds_per_task = 64;

// Catto's soft constraint ("Soft Constraints", 2011): backward Euler on a spring and a damper, for a unit mass.
Softness contact_softness(float substep) {
    const float angle = 2 * PHY_PI / contact_period, damping = 2 * contact_damping_ratio + angle;
    return {angle / (damping * substep), angle * damping};
}

} // namespace

BatchSolver::BatchSolver(World &world, const phy_scene &scene, const Batch &batch, uint32_t index, void *rows,
                         Tasks tasks)
    : world_(world), scene_(scene), solver_(world.solver), kernel_(*solver_.kernel), joints_(*world.joints),
      batch_(batch), index_(index), islands_{solver_.bodies.islands + batch.islands.first,
                                             solver_.bodies.islands + batch.islands.end()},
      starts_(solver_.colorings[index].starts), tasks_(tasks), step_{solver_.bodies,
                                                                     batch.clock,
                                                                     batch.refinement,
                                                                     contact_softness(batch.clock.substep),
                                                                     scene.gravity,
                                                                     scene.min_bounce_speed,
                                                                     solver_.bundles.data() + batch.constraints.first,
                                                                     rows,
                                                                     false,
                                                                     false,
                                                                     false,
                                                                     false} {}

void BatchSolver::run(uint32_t worker) {
    prepare(worker);
    for (uint32_t substep = 0; substep < step_.clock.substep_count; substep++) {
        take_substep();
    }
    finish();
}

void BatchSolver::prepare(uint32_t worker) {
    for (const IslandState &island : islands_) {
        step_.may_iterate = step_.may_iterate || island.iterations > 0;
        step_.stiffens = step_.stiffens || island.stiff_mass > 0;
    }
    in_any_order(kernel_.prepare);
    if (batch_.joints.count > 0) {
        joints_.prepare(index_, worker);
    }
    kinds_ = kernel_.survey(step_, 0, starts_[color_count]);
    for (IslandState &island : islands_) {
        if (island.has_layers) {
            island.iterations = island.ample_iterations;
            island.calm_speed = 0;
        }
        island.may_iterate = (island.may_iterate || island.calm_speed == 0) && island.iterations > 0;
        may_iterate_ = may_iterate_ || island.may_iterate;
    }
}

void BatchSolver::take_substep() {
    if (kinds_.elastic) {
        bounce();
    }
    if (may_iterate_) {
        choose_iterating();
    }
    on_bodies(kernel_.integrate_velocities);
    by_color(kernel_.warm_start);
    on_joints(JointStage::warm_start);

    by_color(kernel_.solve);
    on_joints(JointStage::solve);
    converge_where_needed(kernel_.iterate_solve);
    on_joints(JointStage::stabilize);

    move();

    by_color(kernel_.relax);
    on_joints(JointStage::relax);
    converge_where_needed(kernel_.iterate_relax);
    break_joints(kernel_.iterate_relax);
    if (iterates_) {
        forget_blows();
    }
}

void BatchSolver::move() {
    on_bodies(kernel_.integrate_positions);
    kernel_.integrate_positions(step_, batch_.moving_kinematics.first, batch_.moving_kinematics.end());
    if (kinds_.slender) {
        refresh_slender_bodies();
    }
}

// A slender body takes a fast spin about its long axis for almost no energy. Once it has swung by an angle, a spin
// about where that axis was lies partly across it, and is worth I_most * angle^2. So its inertia must turn with it.
void BatchSolver::refresh_slender_bodies() {
    const SolverBodies &bodies = step_.bodies;
    tasks_.split(batch_.bodies.first, batch_.bodies.end(), Solver::bodies_per_task, [&](uint32_t first, uint32_t last) {
        for (uint32_t i = first; i < last; i++) {
            if (bodies.responses[i].slender != 0) {
                bodies.responses[i].inverse_inertia = world_inverse_inertia(
                    bodies.placements[i].rotation, bodies.forcings[i], body_at(scene_, world_.islands.slots[i]).locks);
            }
        }
    });
    in_any_order(kernel_.refresh_masses);
}

void BatchSolver::finish() {
    if (step_.stiffens) {
        on_this_thread(kernel_.measure_give);
    }
    on_joints(JointStage::measure);
    for (IslandState &island : islands_) {
        island.repeats = must_repeat(island, step_.clock.substep_count);
    }
    in_any_order(kernel_.finish);
    if (batch_.joints.count > 0) {
        joints_.finish(index_);
    }
}

void BatchSolver::on_bodies(Kernel::Stage stage) {
    tasks_.split(batch_.bodies.first, batch_.bodies.end(), Solver::bodies_per_task,
                 [&](uint32_t first, uint32_t last) { stage(step_, first, last); });
}

void BatchSolver::on_joints(JointStage stage) {
    if (batch_.joints.count > 0) {
        joints_.run(index_, stage);
    }
}

// Each thread takes the share of every colour that it also solves, so that rows stay in one cache.
void BatchSolver::in_any_order(Kernel::Stage stage) {
    const uint32_t parts = tasks_.threads();
    if (parts == 1) {
        on_this_thread(stage);
        return;
    }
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

void BatchSolver::by_color(Kernel::Stage stage) {
    if (tasks_.threads() == 1) {
        on_this_thread(stage);
        return;
    }
    stage(step_, 0, starts_[first_free_color]);
    for (uint32_t color = first_free_color; color < color_count; color++) {
        tasks_.split(starts_[color], starts_[color + 1], manifolds_per_task / kernel_.lanes,
                     [&](uint32_t first, uint32_t last) { stage(step_, first, last); });
    }
}

void BatchSolver::on_this_thread(Kernel::Stage stage) const {
    stage(step_, 0, starts_[color_count]);
}

} // namespace phy_builtin
