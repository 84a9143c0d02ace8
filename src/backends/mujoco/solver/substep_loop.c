/* Each substep finds the unconstrained acceleration, solves the constraints and integrates. With joints, its solution
 * is reviewed first, and may be found again. */
#include "backends/mujoco/solver/substep_loop.h"

#include "backends/mujoco/engine/conservation.h"
#include "backends/mujoco/engine/dof_tension.h"
#include "backends/mujoco/engine/integrator.h"
#include "backends/mujoco/joints/breaking.h"
#include "backends/mujoco/joints/curvature.h"
#include "backends/mujoco/joints/geometric_stiffness.h"
#include "backends/mujoco/joints/joint_reactions.h"
#include "backends/mujoco/joints/joint_rows.h"
#include "backends/mujoco/joints/load_sharing.h"
#include "backends/mujoco/solver/speed_limits.h"
#include "backends/mujoco/solver/substep_count.h"
#include "backends/mujoco/solver/warm_start.h"

/* A substep is solved again, up to this many times, while a joint outside the trees would open faster than this, in
 * m/s or rad/s. The second tolerance is for an island with more than this many points, whose solves are slow. */
static const int max_closing_passes = 2;
static const double closing_tolerance = 0.01, crowded_closing_tolerance = 0.3;
static const uint32_t max_uncrowded_points = 16;

/* A substep is too long if those joints would add this many times the energy that is tolerated. */
static const double max_excess_work = 4;

/* Each pass brakes the bodies that are still too fast. */
static const int max_braking_passes = 3;

static void solve_substep(pmj_island_context *context) {
    pmj_rows_forget_forces(&context->solver->rows);
    pmj_rows_apply_forces(&context->solver->rows, context->model);
    pmj_smooth_acceleration(context->model);
    pmj_warm_start_rows(context);
    pmj_solver_solve(context->solver);
    if (context->island->joints.count > 0) {
        pmj_find_reactions(context->model);
    }
}

static bool hangs_by_rows(const pmj_island_context *context) {
    if (context->solver->rows.curved.count == 0) {
        return false;
    }
    bool anchored = false;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, context->joints[i]);
        for (int side = 0; side < 2; side++) {
            const uint32_t slot = side ? joint->body_b : joint->body_a;
            const pmj_body *body = slot == PHY_NO_SLOT ? NULL : &context->world->bodies.items[slot];
            if (body && body->kinematic_moves) {
                return false;
            }
            anchored |= !body || !body->dynamic;
        }
    }
    return anchored;
}

/* The work that ideal joints would not have done. Joints do take energy in the substep after an edit has set bodies
 * moving against them, and a blow from a contact is left to be absorbed. */
static double false_work(const pmj_island_context *context) {
    bool edited = context->edited && context->time == 0;
    for (int link = 1; link < context->model->m.nbody; link++) {
        edited |= context->model->links.items[link].energy_error.last_substep == 0;
    }
    if (edited || pmj_solver_pushes(context->solver)) {
        return 0;
    }
    /* A rope that snaps taut takes energy, but never gives it. */
    return greater(pmj_curved_row_work(context, false), pmj_curved_row_work(context, true)) +
           pmj_tension_damper_work(context);
}

static void accept_substep(pmj_island_context *context) {
    const double h = context->model->m.opt.timestep;
    pmj_solver_accept(context->solver);
    pmj_share_loads(context);
    pmj_find_broken_joints(context);
    pmj_add_tree_reactions(context, h);
    pmj_add_row_reactions(context);
    pmj_limit_loose_speeds(context);
    if (hangs_by_rows(context)) {
        pmj_integrate_hanging(context->model, false_work(context));
    } else if (context->island->joints.count > 0) {
        pmj_integrate_conserving(context->model);
    } else {
        pmj_integrate(context->model);
    }
    context->time += h;
}

/* Solves again until the joints outside trees end the substep closed. If that diverges, it goes back to the first
 * solution and returns false. */
static bool follow_curvature(pmj_island_context *context) {
    const bool crowded = context->solver->rows.points.count > max_uncrowded_points;
    double last_error = INFINITY;
    for (int pass = 0;; pass++) {
        const double error = pmj_follow_curvature(context, true);
        if (error < (crowded ? crowded_closing_tolerance : closing_tolerance)) {
            return true;
        }
        if (error > last_error) {
            pmj_follow_curvature(context, false);
            solve_substep(context);
            return false;
        }
        if (pass == max_closing_passes) {
            return true;
        }
        last_error = error;
        solve_substep(context);
    }
}

/* Whatever error is left is not allowed to add energy. Returns false if the substep is too long to close the loops. */
static bool close_loops(pmj_island_context *context) {
    const bool converges = follow_curvature(context);
    const double excess = pmj_limit_curved_row_work(context);
    if (excess > 1) {
        solve_substep(context);
    }
    return converges && excess < max_excess_work;
}

static void limit_speeds(pmj_island_context *context) {
    for (int pass = 0; pass < max_braking_passes && pmj_add_speed_limit_rows(context); pass++) {
        solve_substep(context);
    }
}

static void prepare_substep(pmj_island_context *context, int left) {
    context->model->m.opt.timestep = (context->world->dt - context->time) / left;
    pmj_damp_dofs(context->model);
    pmj_update_inertia(context->model);
    pmj_add_joint_rows(context);
}

/* The count rises at once, and falls by halves. Both counts include the substep that is ending. */
static int count_after_substep(int left, int needed) {
    if (left > 1 && needed > left) {
        return needed - 1;
    }
    return 2 * needed < left ? left / 2 : left - 1;
}

/* A substep is solved again if its solution shows that it must be much shorter, or needs more damping. Returns how
 * many substeps the rest of the step takes after it. */
static int solve_jointed_substep(pmj_island_context *context, int left) {
    const int max_damping_retries = 2, max_retries = 6;
    for (int retries = 0;; retries++) {
        pmj_follow_curvature(context, false);
        solve_substep(context);
        const bool unstable = pmj_find_geometric_stiffness(context);
        int needed = pmj_needed_substep_count(context);
        if (retries == max_retries || ((!unstable || retries >= max_damping_retries) && needed <= 2 * left)) {
            limit_speeds(context);
            const bool closed = close_loops(context);
            needed = closed ? (int)greater(needed, pmj_substeps_left_for_speed(context))
                            : (int)lesser(4 * left, pmj_most_substeps_left(context));
            if (retries == max_retries || needed <= (closed ? 2 * left : left)) {
                return count_after_substep(left, needed);
            }
        }
        left = needed > left ? needed : left;
        prepare_substep(context, left);
    }
}

void pmj_run_substeps(pmj_island_context *context, int left) {
    for (;;) {
        if (context->island->joints.count > 0) {
            left = solve_jointed_substep(context, left);
        } else {
            solve_substep(context);
            left--;
        }
        accept_substep(context);
        if (left == 0) {
            return;
        }
        prepare_substep(context, left);
    }
}
