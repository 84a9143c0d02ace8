#include "simulate.h"

#include "conservation.h"
#include "dynamics.h"
#include "joints.h"
#include "speed_limits.h"
#include "trees.h"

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

/* An island sleeps when no point of it has passed this speed for this long; m/s and s. */
static const double sleep_speed = 0.8 * PHY_SLEEP_SPEED, sleep_time = 0.5;

/* A small body's spin counts as if it were this large, in metres. */
static const double least_sleep_radius = 0.2;

static const size_t largest_arena = (size_t)1 << 31;

static mjtSolver choose_method(const pmj_instance *instance, const pmj_island *island) {
    static const mjtSolver methods[] = {[PHY_MUJOCO_SOLVER_NEWTON] = mjSOL_NEWTON,
                                        [PHY_MUJOCO_SOLVER_CONJUGATE_GRADIENT] = mjSOL_CG,
                                        [PHY_MUJOCO_SOLVER_GAUSS_SEIDEL] = mjSOL_PGS};
    if (instance->options.solver != PHY_MUJOCO_SOLVER_AUTOMATIC) {
        return methods[instance->options.solver];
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
        if (sprung || !task->instance->joints.items[task->joints[i]].in_tree) {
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
    const double time = task->instance->dt - task->time;
    const double rate = pmj_fastest_turn(task->model, lead) / substep_turn;
    return (int)ceil(time * lesser(rate, most / task->instance->dt));
}

static void take_points(pmj_task *task) {
    const pmj_instance *instance = task->instance;
    pmj_rows *rows = &task->solver->rows;
    PMJ_RESIZE(instance->allocator, rows->points, task->island->point_count);
    pmj_point *point = rows->points.items;
    for (uint32_t i = 0; i < task->island->patches.count; i++) {
        const pmj_patch *patch =
            &instance->patches.items[instance->island_patches.items[task->island->patches.first + i]];
        const pmj_body *a = &instance->bodies.items[patch->bodies[0]], *b = &instance->bodies.items[patch->bodies[1]];
        for (uint32_t k = 0; k < patch->point_count; k++, point++) {
            *point = instance->points.items[patch->first_point + k];
            point->links[0] = a->link;
            point->links[1] = b->dynamic ? b->link : 0;
            task->restless |= spatial_dot(point->drift, point->drift) > 0;
        }
    }
}

static void return_points(const pmj_task *task) {
    const pmj_instance *instance = task->instance;
    const pmj_point *point = task->solver->rows.points.items;
    for (uint32_t i = 0; i < task->island->patches.count; i++) {
        const pmj_patch *patch =
            &instance->patches.items[instance->island_patches.items[task->island->patches.first + i]];
        for (uint32_t k = 0; k < patch->point_count; k++, point++) {
            instance->points.items[patch->first_point + k].gap = point->gap;
            instance->points.items[patch->first_point + k].impulse = point->impulse;
        }
    }
}

static void solve_substep(pmj_task *task) {
    pmj_rows_load_links(&task->solver->rows, task->model);
    pmj_accelerate_freely(task->model);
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
        task->model->m.opt.timestep = (task->instance->dt - task->time) / left;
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
        if (task->instance->bodies.items[task->bodies[i]].closing_time > 0) {
            return true;
        }
    }
    return false;
}

static void check_finite(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        const int link = task->instance->bodies.items[task->bodies[i]].link;
        const pmj_spatial velocity = task->model->links.items[link].velocity;
        const double size =
            spatial_dot(velocity, velocity) + mju_dot3(task->model->d.xpos + 3 * link, task->model->d.xpos + 3 * link);
        if (!(size < 1e24)) {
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
    model->m.opt.timestep = task->instance->dt;
    take_points(task);
    pmj_solver_choose(task->solver, task->method);
    pmj_begin_joints(task);
    pmj_update_poses(model);
    pmj_update_inertia(model);

    const int fewest = is_mechanism(task) || is_small_and_sliding(task) ? mechanism_substeps : 1;
    int substeps = (int)greater(task->instance->options.substeps, fewest);
    if (jointed) {
        pmj_project_velocities(model);
        pmj_collect_supports(task, 1);
        substeps = (int)greater(substeps, count_substeps(task, 0));
    }
    model->m.opt.timestep = task->instance->dt / substeps;
    pmj_add_joint_rows(task);
    if (task->has_gaps) {
        close_gaps(task);
    }
    run_substeps(task, substeps);
    check_finite(task);
}

static bool joined_to_mover(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->joints.count; i++) {
        const uint32_t *bodies = task->instance->joints.items[task->joints[i]].bodies;
        for (int end = 0; end < PMJ_JOINT_ENDS; end++) {
            if (bodies[end] != PHY_NO_SLOT && task->instance->bodies.items[bodies[end]].kinematic_moves) {
                return true;
            }
        }
    }
    return false;
}

static void return_bodies(const pmj_task *task) {
    pmj_instance *instance = task->instance;
    const bool restless = task->restless || !task->scene->allow_sleep || joined_to_mover(task);
    double rest_time = INFINITY;
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        pmj_body *body = &instance->bodies.items[task->bodies[i]];
        const phy_scene_body *record = &task->scene->bodies[task->bodies[i]];
        const pmj_spatial velocity = task->model->links.items[body->link].velocity;
        body->closing_time = task->closed_gaps ? greater(0, body->closing_time - instance->dt) : 0;
        body->energy_credit = task->model->links.items[body->link].energy_credit;
        body->frame = pmj_link_frame(task->model, body->link);
        body->frame.position = vec_keep_locked(body->frame.position, body->start.position, record->locks);
        body->velocity.linear =
            vec_limit(vec_keep_locked(velocity.linear, PMJ_ZERO, record->locks), record->max_linear_speed);
        body->velocity.angular =
            vec_limit(vec_keep_locked(velocity.angular, PMJ_ZERO, record->locks >> 3), record->max_angular_speed);
        const double speed =
            vec_length(velocity.linear) + vec_length(velocity.angular) * greater(body->radius, least_sleep_radius);
        body->rest_time = restless || !record->allow_sleep || speed > sleep_speed ? 0 : body->rest_time + instance->dt;
        rest_time = lesser(rest_time, body->rest_time);
    }
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        instance->moved_bodies.items[task->island->bodies.first + i] =
            (phy_moved_body){.body = task->bodies[i], .awake = rest_time < sleep_time};
    }
}

static void grow_arena(void *context) {
    pmj_model *model = context;
    pmj_model_reserve_arena(model, 2 * model->arena.capacity);
}

/* A solve that outgrows the arena is repeated in a larger one. One that defeats Newton's method gets a softer one. */
bool pmj_simulate_island(pmj_instance *instance, const pmj_island *island, pmj_worker *worker) {
    pmj_task task = {.instance = instance,
                     .scene = instance->scene,
                     .island = island,
                     .bodies = instance->island_bodies.items + island->bodies.first,
                     .joints = island->joints.count ? instance->island_joints.items + island->joints.first : NULL,
                     .worker = worker,
                     .solver = &worker->solver,
                     .model = &worker->solver.model,
                     .method = choose_method(instance, island)};
    worker->failed_body = task.bodies[0];
    while (!pmj_guard(simulate, &task, &worker->failure)) {
        task.restless = false;
        if (worker->failure.arena_full && task.model->arena.capacity < largest_arena) {
            if (!pmj_guard(grow_arena, task.model, &worker->failure)) {
                return false;
            }
        } else if (worker->failure.status == PHY_ERROR_DIVERGED && task.method == mjSOL_NEWTON) {
            task.method = mjSOL_CG;
        } else {
            return false;
        }
    }
    return_points(&task);
    return_bodies(&task);
    pmj_report_joints(&task);
    return true;
}
