/* The pipeline for one island; `simulate` is the place to start reading. It builds the model, chooses a solver and a
 * number of substeps, and corrects joint positions after an edit. substep_loop.c then
 * runs the substeps. */
#include "backends/mujoco/solver/island_solver.h"

#include "backends/mujoco/collision/missed_contacts.h"
#include "backends/mujoco/collision/narrow_results.h"
#include "backends/mujoco/engine/integrator.h"
#include "backends/mujoco/engine/position_correction.h"
#include "backends/mujoco/joints/breaking.h"
#include "backends/mujoco/joints/joint_reactions.h"
#include "backends/mujoco/joints/joint_rows.h"
#include "backends/mujoco/joints/springs.h"
#include "backends/mujoco/model/kinematic_trees.h"
#include "backends/mujoco/sleep.h"
#include "backends/mujoco/solver/substep_count.h"
#include "backends/mujoco/solver/substep_loop.h"
#include "backends/mujoco/solver/warm_start.h"
#include "backends/mujoco/workers.h"

/* Newton's method updates its Hessian's factors for every sliding point, and they fill in where the contact graph
 * has many cycles. So it gets islands of up to `few_points`, and those of up to `many_points` that have few cycles
 * or are mostly joints. The rest get conjugate gradients. */
static const uint32_t few_points = 64, many_points = 400, few_cycles = 2;

/* Fewer bodies, points and joints than this are not worth waking threads for. */
static const size_t least_parallel_work = 256;

/* How many times an island may be solved again for missed contacts. One that uses conjugate gradients is too large
 * to afford it. */
static const int max_repeats = 2;

/* And for joints that break, which pass their load on to others. */
static const int max_breaking_repeats = 3;

static const size_t largest_arena = (size_t)1 << 31;

static mjtSolver choose_method(const pmj_world *world, const pmj_island *island) {
    static const mjtSolver methods[] = {[PHY_MUJOCO_SOLVER_NEWTON] = mjSOL_NEWTON,
                                        [PHY_MUJOCO_SOLVER_CONJUGATE_GRADIENT] = mjSOL_CG,
                                        [PHY_MUJOCO_SOLVER_GAUSS_SEIDEL] = mjSOL_PGS};
    if (world->options.solver != PHY_MUJOCO_SOLVER_AUTOMATIC) {
        return methods[world->options.solver];
    }
    const bool sparse = island->manifolds.count <= island->bodies.count + few_cycles;
    const bool articulated = 2 * island->joints.count >= island->point_count;
    return island->point_count <= few_points || (island->point_count <= many_points && (sparse || articulated))
               ? mjSOL_NEWTON
               : mjSOL_CG;
}

static void take_points(pmj_island_context *context) {
    const pmj_world *world = context->world;
    pmj_rows *rows = &context->solver->rows;
    rows->points.count = 0;
    for (uint32_t i = 0; i < pmj_island_manifold_count(context); i++) {
        const pmj_manifold *manifold = pmj_island_manifold(context, i);
        const pmj_contact_point *points = pmj_island_manifold_points(context, i);
        const pmj_body *a = &world->bodies.items[manifold->bodies[0]], *b = &world->bodies.items[manifold->bodies[1]];
        for (uint32_t k = 0; k < manifold->point_count; k++) {
            pmj_contact_point *point = PMJ_APPEND(world->allocator, rows->points);
            *point = points[k];
            point->links[0] = a->link;
            point->links[1] = b->dynamic ? b->link : 0;
            context->keep_awake |= spatial_dot(point->kinematic_velocity, point->kinematic_velocity) > 0;
        }
    }
}

static void return_points(const pmj_island_context *context) {
    const pmj_contact_point *solved = context->solver->rows.points.items;
    for (uint32_t i = 0; i < pmj_island_manifold_count(context); i++) {
        pmj_contact_point *points = pmj_island_manifold_points(context, i);
        for (uint32_t k = 0; k < pmj_island_manifold(context, i)->point_count; k++, solved++) {
            points[k].gap = solved->gap;
            points[k].impulse = solved->impulse;
        }
    }
}

static void correct_positions(pmj_island_context *context) {
    pmj_correct_positions(context->solver, context->max_position_error);
    pmj_update_poses(context->model);
    pmj_update_inertia(context->model);
    pmj_add_joint_rows(context);
    context->keep_awake = context->corrected = true;
}

static bool was_displaced(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        if (context->world->bodies.items[context->bodies[i]].correction_time > 0) {
            return true;
        }
    }
    return false;
}

static void check_finite(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        const int link = context->world->bodies.items[context->bodies[i]].link;
        const pmj_spatial velocity = context->model->links.items[link].velocity;
        const double size = spatial_dot(velocity, velocity) + vec_square(pmj_link_frame(context->model, link).position);
        if (!(size < PMJ_LARGEST_SQUARE)) {
            context->worker->failed_body = context->bodies[i];
            pmj_fail(PHY_ERROR_DIVERGED, "its position or velocity is not a number, or is past 1e12");
        }
    }
}

static void simulate(void *argument) {
    pmj_island_context *context = argument;
    pmj_model *model = context->model;
    const bool jointed = context->island->joints.count > 0;
    context->time = 0;
    context->keep_awake = context->corrected = false;
    context->edited = jointed && was_displaced(context);
    pmj_build_model(context);
    vec_store(model->m.opt.gravity, vec_from(context->scene->gravity));
    context->solver->min_bounce_speed = context->scene->min_bounce_speed;
    model->m.opt.timestep = model->step = context->world->dt;
    take_points(context);
    pmj_solver_choose(context->solver, context->method);
    pmj_warm_start_points(context);
    pmj_begin_joint_reactions(context);
    pmj_update_poses(model);
    pmj_update_inertia(model);

    if (jointed) {
        pmj_project_velocities(model);
        pmj_add_tree_reactions(context, 1);
        pmj_find_spring_loads(context);
    }
    const int substeps = pmj_first_substep_count(context);
    model->m.opt.timestep = context->world->dt / substeps;
    pmj_add_joint_rows(context);
    if (context->needs_correction) {
        correct_positions(context);
    }
    pmj_run_substeps(context, substeps);
    check_finite(context);
}

static void return_bodies(const pmj_island_context *context) {
    pmj_world *world = context->world;
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        pmj_body *body = &world->bodies.items[context->bodies[i]];
        const phy_scene_body *record = phy_scene_body_at(context->scene, context->bodies[i]);
        const pmj_spatial velocity = context->model->links.items[body->link].velocity;
        body->correction_time = context->corrected ? greater(0, body->correction_time - world->dt) : 0;
        body->energy_error = context->model->links.items[body->link].energy_error;
        body->frame = pmj_link_frame(context->model, body->link);
        body->frame.position = vec_keep_locked(body->frame.position, body->start.position, record->locks);
        body->velocity.linear =
            vec_limit(vec_keep_locked(velocity.linear, PMJ_ZERO, record->locks), record->max_linear_speed);
        body->velocity.angular =
            vec_limit(vec_keep_locked(velocity.angular, PMJ_ZERO, record->locks >> 3), record->max_angular_speed);
    }
    const bool awake = pmj_stays_awake(world, context->island, context->keep_awake);
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        world->moved_bodies.items[context->island->bodies.first + i] =
            (phy_moved_body){.body = context->bodies[i], .awake = awake};
    }
}

/* A solve that runs out of arena is repeated with twice as much. One in which Newton's method fails is repeated with
 * conjugate gradients and their softer constraints. */
static void simulate_with_retries(pmj_island_context *context) {
    for (pmj_failure failure; !pmj_guard_engine(simulate, context, &failure);) {
        if (failure.arena_full && context->model->arena.capacity < largest_arena) {
            pmj_model_reserve_arena(context->model, 2 * context->model->arena.capacity);
        } else if (failure.status == PHY_ERROR_DIVERGED && context->method == mjSOL_NEWTON) {
            context->method = mjSOL_CG;
        } else {
            pmj_fail(failure.status, failure.message);
        }
    }
}

static void solve_island(pmj_world *world, const pmj_island *island, pmj_worker *worker, pmj_narrow_results *missed) {
    pmj_island_context context = {.world = world,
                                  .scene = world->scene,
                                  .island = island,
                                  .bodies = world->groups.bodies.items + island->bodies.first,
                                  .joints =
                                      island->joints.count ? world->groups.joints.items + island->joints.first : NULL,
                                  .worker = worker,
                                  .missed = missed,
                                  .first_missed = missed->manifolds.count,
                                  .solver = &worker->solver,
                                  .model = &worker->solver.model,
                                  .method = choose_method(world, island)};
    worker->failed_body = context.bodies[0];
    const int repeats = context.method == mjSOL_NEWTON && !world->options.soft_contacts ? max_repeats : 0;
    pmj_begin_breaking(&context);
    simulate_with_retries(&context);
    for (int i = 0; i < max_breaking_repeats && pmj_yield_overloaded_joints(&context, i > 0); i++) {
        context.breaking = true;
        simulate_with_retries(&context);
    }
    for (int i = 0; i < repeats && pmj_find_missed_contacts(&context); i++) {
        simulate_with_retries(&context);
    }
    return_points(&context);
    pmj_cache_forces(&context);
    return_bodies(&context);
    pmj_report_joints(&context);
}

static void solve_batch(pmj_world *world, pmj_worker *worker, const phyi_loop_part *batch) {
    for (uint32_t i = batch->first; i < batch->end; i++) {
        solve_island(world, &world->islands.items[i], worker, &world->batch_results.items[batch->index]);
    }
}

void pmj_solve_islands(pmj_world *world) {
    const size_t work = world->simulated.count + world->results.points.count + world->groups.joints.count;
    const bool parallel = work >= least_parallel_work;
    PMJ_RESIZE(world->allocator, world->moved_bodies, world->simulated.count);
    PMJ_RESIZE(world->allocator, world->joint_reports, world->groups.joints.count);
    const uint32_t batch_count = parallel ? phyi_part_count(&world->host->tasks, world->islands.count, 1) : 1;
    pmj_begin_batch_results(world, batch_count);
    pmj_run_batches(world, solve_batch, 0, world->islands.count, batch_count);
    pmj_gather_batch_results(world);
}
