#include "backends/mujoco/solver.h"

#include "backends/mujoco/conservation.h"
#include "backends/mujoco/finds.h"
#include "backends/mujoco/gaps.h"
#include "backends/mujoco/integrator.h"
#include "backends/mujoco/joint_reactions.h"
#include "backends/mujoco/joint_rows.h"
#include "backends/mujoco/missed_contacts.h"
#include "backends/mujoco/sleep.h"
#include "backends/mujoco/speed_limits.h"
#include "backends/mujoco/tasks.h"
#include "backends/mujoco/tension.h"
#include "backends/mujoco/trees.h"
#include "backends/mujoco/warm_start.h"

#include <physics/backend/coordinates.h>

/* A substep turns no joint further than this, in radians, while there are substeps to spare. A joint that rows hold
 * opens by the square of it. */
static const double substep_turn = 0.25, substep_turn_with_loops = 0.125;
static const int most_newton_substeps = 16, most_iterative_substeps = 2;

/* Loops close better and implicit springs lose less energy with substeps, which a small mechanism can afford. */
static const int mechanism_substeps = 4, most_mechanism_dofs = 24;

/* So can a body on its own that slides faster than this, in m/s. It would otherwise stop half a step's travel short. */
static const double fast_slide = 2;
static const int most_slider_dofs = 6;

/* Newton's method refactors for every sliding point, and its factors fill in where contacts form many cycles. It gets
 * islands with few points, and those with up to the second number if they have few cycles or are mostly joints. */
static const uint32_t few_points = 64, many_points = 400, few_cycles = 2;

/* Fewer bodies, points and joints than this are not worth waking threads for. */
static const size_t least_parallel_work = 256;

/* How often an island may be solved again for contacts that it missed. A pile cannot afford to be. */
static const int most_repeats = 2;

static const size_t largest_arena = (size_t)1 << 31;

static mjtSolver choose_method(const pmj_world *world, const pmj_island *island) {
    static const mjtSolver methods[] = {[PHY_MUJOCO_SOLVER_NEWTON] = mjSOL_NEWTON,
                                        [PHY_MUJOCO_SOLVER_CONJUGATE_GRADIENT] = mjSOL_CG,
                                        [PHY_MUJOCO_SOLVER_GAUSS_SEIDEL] = mjSOL_PGS};
    if (world->options.solver != PHY_MUJOCO_SOLVER_AUTOMATIC) {
        return methods[world->options.solver];
    }
    const bool sparse = island->patches.count <= island->bodies.count + few_cycles;
    const bool articulated = 2 * island->joints.count >= island->point_count;
    return island->point_count <= few_points || (island->point_count <= many_points && (sparse || articulated))
               ? mjSOL_NEWTON
               : mjSOL_CG;
}

static bool has_loops(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->joints.count; i++) {
        if (!task->world->joints.items[task->joints[i]].in_tree) {
            return true;
        }
    }
    return false;
}

static bool has_springs(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->joints.count; i++) {
        for (int dof = 0; dof < PHY_DOF_COUNT; dof++) {
            const phy_scene_axis *axis = &phy_scene_joint_at(task->scene, task->joints[i])->axes[dof];
            if ((axis->driven && axis->stiffness > 0) || axis->limit_spring.stiffness > 0) {
                return true;
            }
        }
    }
    return false;
}

static bool is_mechanism(const pmj_task *task) {
    return task->model->m.nv <= most_mechanism_dofs && (has_loops(task) || has_springs(task));
}

static bool is_small_and_sliding(const pmj_task *task) {
    for (size_t i = 0; task->model->m.nv <= most_slider_dofs && i < task->solver->rows.points.count; i++) {
        const pmj_point *point = &task->solver->rows.points.items[i];
        if (point->friction > 0 && point->gap < PHY_TOUCH_DISTANCE && fabs(point->approach_speed) < fast_slide / 4 &&
            vec_length(pmj_point_velocity(point, task->model)) > fast_slide) {
            return true;
        }
    }
    return false;
}

/* How many substeps the rest of the step needs, at the speeds after `lead` seconds of qacc. */
static int count_substeps(const pmj_task *task, double lead) {
    const int most = task->method == mjSOL_NEWTON ? most_newton_substeps : most_iterative_substeps;
    const double time = task->world->dt - task->time;
    const double rate =
        pmj_fastest_turn(task->model, lead) / (has_loops(task) ? substep_turn_with_loops : substep_turn);
    return (int)ceil(time * lesser(rate, most / task->world->dt));
}

static void take_points(pmj_task *task) {
    const pmj_world *world = task->world;
    pmj_rows *rows = &task->solver->rows;
    rows->points.count = 0;
    for (uint32_t i = 0; i < pmj_task_patch_count(task); i++) {
        const pmj_patch *patch = pmj_task_patch(task, i);
        const pmj_point *points = pmj_task_patch_points(task, i);
        const pmj_body *a = &world->bodies.items[patch->bodies[0]], *b = &world->bodies.items[patch->bodies[1]];
        for (uint32_t k = 0; k < patch->point_count; k++) {
            pmj_point *point = PMJ_APPEND(world->allocator, rows->points);
            *point = points[k];
            point->links[0] = a->link;
            point->links[1] = b->dynamic ? b->link : 0;
            task->restless |= spatial_dot(point->drift, point->drift) > 0;
        }
    }
}

static void return_points(const pmj_task *task) {
    const pmj_point *solved = task->solver->rows.points.items;
    for (uint32_t i = 0; i < pmj_task_patch_count(task); i++) {
        pmj_point *points = pmj_task_patch_points(task, i);
        for (uint32_t k = 0; k < pmj_task_patch(task, i)->point_count; k++, solved++) {
            points[k].gap = solved->gap;
            points[k].impulse = solved->impulse;
        }
    }
}

static void solve_substep(pmj_task *task) {
    pmj_rows_load_links(&task->solver->rows, task->model);
    pmj_accelerate_freely(task->model);
    pmj_recall_rows(task);
    pmj_solver_solve(task->solver);
    if (task->island->joints.count > 0) {
        pmj_find_reactions(task->model);
    }
}

static void accept_substep(pmj_task *task) {
    const double h = task->model->m.opt.timestep;
    pmj_solver_accept(task->solver);
    pmj_collect_supports(task, h);
    pmj_collect_rows(task);
    pmj_limit_speeds(task);
    if (task->island->joints.count > 0) {
        pmj_integrate_conserving(task->model);
    } else {
        pmj_integrate(task->model);
    }
    task->time += h;
}

/* Returns how many substeps should be left, the one just solved included, or 0 if that one can stand. */
static int review_substep(pmj_task *task, int left) {
    if (task->island->joints.count == 0) {
        return 0;
    }
    const int wanted = count_substeps(task, task->model->m.opt.timestep);
    if (wanted > 2 * left) {
        return wanted;
    }
    return pmj_stiffen_joints(task->model, &task->solver->rows) ? left : 0;
}

/* A substep is solved again, shorter or with stiffer joints, if its solution shows that it has to be. */
static void run_substeps(pmj_task *task, int left) {
    const int most_retries = 2;
    for (int retries = 0;;) {
        solve_substep(task);
        const int wanted = retries < most_retries ? review_substep(task, left) : 0;
        if (wanted > 0) {
            left = wanted;
            retries++;
        } else {
            accept_substep(task);
            retries = 0;
            if (--left == 0) {
                return;
            }
        }
        task->model->m.opt.timestep = (task->world->dt - task->time) / left;
        pmj_update_inertia(task->model);
        pmj_add_joint_rows(task);
    }
}

static void close_gaps(pmj_task *task) {
    pmj_close_gaps(task->solver, task->widest_gap);
    pmj_update_poses(task->model);
    pmj_update_inertia(task->model);
    pmj_add_joint_rows(task);
    task->restless = task->closed_gaps = true;
}

static bool was_displaced(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        if (task->world->bodies.items[task->bodies[i]].closing_time > 0) {
            return true;
        }
    }
    return false;
}

static void check_finite(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        const int link = task->world->bodies.items[task->bodies[i]].link;
        const pmj_spatial velocity = task->model->links.items[link].velocity;
        const double size =
            spatial_dot(velocity, velocity) + mju_dot3(task->model->d.xpos + 3 * link, task->model->d.xpos + 3 * link);
        if (!(size < PMJ_LARGEST_SQUARE)) {
            task->worker->failed_body = task->bodies[i];
            pmj_fail(PHY_ERROR_DIVERGED, "its position or velocity is not a number, or is past 1e12");
        }
    }
}

static void simulate(void *context) {
    pmj_task *task = context;
    pmj_model *model = task->model;
    const bool jointed = task->island->joints.count > 0;
    task->time = 0;
    task->restless = task->closed_gaps = false;
    task->closing = jointed && was_displaced(task);
    pmj_build_model(task);
    vec_store(model->m.opt.gravity, vec_from(task->scene->gravity));
    model->m.opt.timestep = task->world->dt;
    take_points(task);
    pmj_solver_choose(task->solver, task->method);
    pmj_recall_points(task);
    pmj_begin_joints(task);
    pmj_update_poses(model);
    pmj_update_inertia(model);

    const int fewest = is_mechanism(task) || is_small_and_sliding(task) ? mechanism_substeps : 1;
    int substeps = (int)greater(task->world->options.substeps, fewest);
    if (jointed) {
        pmj_project_velocities(model);
        pmj_collect_supports(task, 1);
        substeps = (int)greater(substeps, count_substeps(task, 0));
    }
    model->m.opt.timestep = task->world->dt / substeps;
    pmj_add_joint_rows(task);
    if (task->has_gaps) {
        close_gaps(task);
    }
    run_substeps(task, substeps);
    check_finite(task);
}

static void return_bodies(const pmj_task *task) {
    pmj_world *world = task->world;
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        pmj_body *body = &world->bodies.items[task->bodies[i]];
        const phy_scene_body *record = phy_scene_body_at(task->scene, task->bodies[i]);
        const pmj_spatial velocity = task->model->links.items[body->link].velocity;
        body->closing_time = task->closed_gaps ? greater(0, body->closing_time - world->dt) : 0;
        body->ledger = task->model->links.items[body->link].ledger;
        body->frame = pmj_link_frame(task->model, body->link);
        body->frame.position = vec_keep_locked(body->frame.position, body->start.position, record->locks);
        body->velocity.linear =
            vec_limit(vec_keep_locked(velocity.linear, PMJ_ZERO, record->locks), record->max_linear_speed);
        body->velocity.angular =
            vec_limit(vec_keep_locked(velocity.angular, PMJ_ZERO, record->locks >> 3), record->max_angular_speed);
    }
    const bool awake = pmj_stays_awake(world, task->island, task->restless);
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        world->moved_bodies.items[task->island->bodies.first + i] =
            (phy_moved_body){.body = task->bodies[i], .awake = awake};
    }
}

/* A solve that outgrows the arena is repeated in a larger one. One that defeats Newton's method gets a softer one. */
static void simulate_with_retries(pmj_task *task) {
    for (pmj_failure failure; !pmj_guard(simulate, task, &failure);) {
        if (failure.arena_full && task->model->arena.capacity < largest_arena) {
            pmj_model_reserve_arena(task->model, 2 * task->model->arena.capacity);
        } else if (failure.status == PHY_ERROR_DIVERGED && task->method == mjSOL_NEWTON) {
            task->method = mjSOL_CG;
        } else {
            pmj_fail(failure.status, failure.message);
        }
    }
}

static void solve_island(pmj_world *world, const pmj_island *island, pmj_worker *worker, pmj_finds *missed) {
    pmj_task task = {.world = world,
                     .scene = world->scene,
                     .island = island,
                     .bodies = world->island_bodies.items + island->bodies.first,
                     .joints = island->joints.count ? world->island_joints.items + island->joints.first : NULL,
                     .worker = worker,
                     .missed = missed,
                     .first_missed = missed->patches.count,
                     .solver = &worker->solver,
                     .model = &worker->solver.model,
                     .method = choose_method(world, island)};
    worker->failed_body = task.bodies[0];
    const int repeats = task.method == mjSOL_NEWTON && !world->options.soft_contacts ? most_repeats : 0;
    simulate_with_retries(&task);
    for (int i = 0; i < repeats && pmj_find_missed_contacts(&task); i++) {
        simulate_with_retries(&task);
    }
    return_points(&task);
    pmj_remember_forces(&task);
    return_bodies(&task);
    pmj_report_joints(&task);
}

static void solve_batch(pmj_world *world, pmj_worker *worker, const pmj_batch *batch) {
    for (uint32_t i = batch->first; i < batch->end; i++) {
        solve_island(world, &world->islands.items[i], worker, &world->batch_finds.items[batch->index]);
    }
}

void pmj_solve_islands(pmj_world *world) {
    const size_t work = world->simulated.count + world->found.points.count + world->island_joints.count;
    const bool parallel = work >= least_parallel_work && world->islands.count > 1;
    PMJ_RESIZE(world->allocator, world->moved_bodies, world->simulated.count);
    PMJ_RESIZE(world->allocator, world->joint_reports, world->island_joints.count);
    const uint32_t batch_count = parallel ? pmj_batch_count(world) : 1;
    pmj_begin_batch_finds(world, batch_count);
    pmj_run_batches(world, solve_batch, 0, (uint32_t)world->islands.count, batch_count);
    pmj_gather_batch_finds(world);
}
