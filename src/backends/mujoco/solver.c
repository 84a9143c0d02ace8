#include "solver.h"

#include "conservation.h"
#include "integrator.h"
#include "joint_rows.h"
#include "sleep.h"
#include "speed_limits.h"
#include "tasks.h"
#include "trees.h"
#include "warm_start.h"

#include <physics/backend/coordinates.h>

/* A substep turns no joint further than this, in radians, while there are substeps to spare. */
static const double substep_turn = 0.25;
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

static bool is_mechanism(const pmj_task *task) {
    if (task->model->m.nv > most_mechanism_dofs) {
        return false;
    }
    for (uint32_t i = 0; i < task->island->joints.count; i++) {
        const phy_scene_joint *joint = &task->scene->joints[task->joints[i]];
        bool sprung = false;
        for (int dof = 0; dof < PHY_DOF_COUNT; dof++) {
            const phy_scene_axis *axis = &joint->axes[dof];
            sprung |= (axis->driven && axis->stiffness > 0) || axis->limit_spring.stiffness > 0;
        }
        if (sprung || !task->world->joints.items[task->joints[i]].in_tree) {
            return true;
        }
    }
    return false;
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
    const double rate = pmj_fastest_turn(task->model, lead) / substep_turn;
    return (int)ceil(time * lesser(rate, most / task->world->dt));
}

static void take_points(pmj_task *task) {
    const pmj_world *world = task->world;
    pmj_rows *rows = &task->solver->rows;
    PMJ_RESIZE(world->allocator, rows->points, task->island->point_count);
    pmj_point *point = rows->points.items;
    for (uint32_t i = 0; i < task->island->patches.count; i++) {
        const pmj_patch *patch = pmj_task_patch(task, i);
        const pmj_body *a = &world->bodies.items[patch->bodies[0]], *b = &world->bodies.items[patch->bodies[1]];
        for (uint32_t k = 0; k < patch->point_count; k++, point++) {
            *point = world->found.points.items[patch->first_point + k];
            point->links[0] = a->link;
            point->links[1] = b->dynamic ? b->link : 0;
            task->restless |= spatial_dot(point->drift, point->drift) > 0;
        }
    }
}

static void return_points(const pmj_task *task) {
    const pmj_world *world = task->world;
    const pmj_point *point = task->solver->rows.points.items;
    for (uint32_t i = 0; i < task->island->patches.count; i++) {
        const pmj_patch *patch = pmj_task_patch(task, i);
        for (uint32_t k = 0; k < patch->point_count; k++, point++) {
            world->found.points.items[patch->first_point + k].gap = point->gap;
            world->found.points.items[patch->first_point + k].impulse = point->impulse;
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
    const bool accounted = task->island->joints.count > 0 && task->model->turns_fast;
    if (accounted) {
        pmj_open_accounts(task->model);
    }
    pmj_integrate(task->model);
    if (accounted) {
        pmj_settle_accounts(task->model);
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
    pmj_solver_close_gaps(task->solver, task->widest_gap);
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
        const phy_scene_body *record = &task->scene->bodies[task->bodies[i]];
        const pmj_spatial velocity = task->model->links.items[body->link].velocity;
        body->closing_time = task->closed_gaps ? greater(0, body->closing_time - world->dt) : 0;
        body->energy_credit = task->model->links.items[body->link].energy_credit;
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
static void solve_island(pmj_world *world, const pmj_island *island, pmj_worker *worker) {
    pmj_task task = {.world = world,
                     .scene = world->scene,
                     .island = island,
                     .bodies = world->island_bodies.items + island->bodies.first,
                     .joints = island->joints.count ? world->island_joints.items + island->joints.first : NULL,
                     .worker = worker,
                     .solver = &worker->solver,
                     .model = &worker->solver.model,
                     .method = choose_method(world, island)};
    worker->failed_body = task.bodies[0];
    for (pmj_failure failure; !pmj_guard(simulate, &task, &failure); task.restless = false) {
        if (failure.arena_full && task.model->arena.capacity < largest_arena) {
            pmj_model_reserve_arena(task.model, 2 * task.model->arena.capacity);
        } else if (failure.status == PHY_ERROR_DIVERGED && task.method == mjSOL_NEWTON) {
            task.method = mjSOL_CG;
        } else {
            pmj_fail(failure.status, failure.message);
        }
    }
    return_points(&task);
    pmj_remember_forces(&task);
    return_bodies(&task);
    pmj_report_joints(&task);
}

static void solve_batch(pmj_world *world, pmj_worker *worker, const pmj_batch *batch) {
    for (uint32_t i = batch->first; i < batch->end; i++) {
        solve_island(world, &world->islands.items[i], worker);
    }
}

void pmj_solve_islands(pmj_world *world) {
    const size_t work = world->simulated.count + world->found.points.count + world->island_joints.count;
    const bool parallel = work >= least_parallel_work && world->islands.count > 1;
    PMJ_RESIZE(world->allocator, world->moved_bodies, world->simulated.count);
    PMJ_RESIZE(world->allocator, world->joint_reports, world->island_joints.count);
    pmj_run_batches(world, solve_batch, 0, (uint32_t)world->islands.count, parallel ? pmj_batch_count(world) : 1);
}
