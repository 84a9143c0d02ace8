/* Chooses how stiff the constraints are and which solver runs, and sequences a substep's solves: first for the
 * positions, then for the velocities where restitution makes those differ. */
#include "backends/mujoco/engine/constraint_solver.h"

#include "backends/mujoco/engine/pyramids.h"
#include "backends/mujoco/engine/restitution.h"
#include "backends/mujoco/engine/targets.h"
#include "backends/mujoco/guard.h"

/* Newton's method converges on stiff rows. With these, a box creeps down a 20 degree slope at 2 micrometres a
 * second. */
static const pmj_stiffness newton_stiffness = {.contact = 1e4, .joint = 1e6, .limit = 1e4};

/* The other methods need iterations as the square root of the stiffness. With these a pile settles in about 30. */
static const pmj_stiffness iterative_stiffness = {.contact = 40, .joint = 100, .limit = 100};

/* Newton's method does need more iterations to find which of many stiff points slide. Creep does not show while
 * things move, so in an island with more than this many points, contact stiffness falls in proportion as the fastest
 * contact passes this speed in m/s, down to this minimum. */
static const size_t max_always_stiff_points = 8;
static const double creep_hiding_speed = 1e-3, min_newton_stiffness = 300;

/* A light body's contacts are stiff enough to carry the island's heaviest at this mass ratio. */
static const double carried_mass_ratio = 10;

/* With conjugate gradients, that holds only for the contacts that would give faster than this, in m/s, which is about
 * a millimetre of overlap at rest. They are found by up to this many more solves, with this many times the iterations.
 */
static const double tolerated_give = 0.02;
static const int max_stiffenings = 2, loaded_iteration_factor = 4;

/* The error in a point's expected slip that is worth another solve, in m/s, and the most solves. An error shows as a
 * gap or an overlap of about that speed times the substep. */
static const double newton_slip_error = 0.001, crowded_slip_error = 0.1, iterative_slip_error = 0.5;
static const int newton_slip_passes = 6, iterative_slip_passes = 2;

/* Projected Gauss-Seidel is tried on jointed islands in contact that have at least this many dofs; with fewer,
 * Newton's method is cheap. Its tolerance is this fraction of the fastest contact's speed, clamped to these bounds
 * in m/s. The lower bound is about the creep of the stiffest contacts. */
static const int min_pgs_dofs = 13;
static const double pgs_error_fraction = 0.02, min_pgs_error = 2e-5, max_pgs_error = 0.005;

/* A solution whose forces are out of balance by more than this fraction is continued, to this multiple of the
 * tolerance. */
static const double tolerated_imbalance = 0.01, balancing_tolerance_factor = 1e-6;

void pmj_solver_init(pmj_solver *solver, const phy_allocator *allocator, const phy_mujoco_options *options) {
    solver->options = options;
    pmj_model_init(&solver->model, allocator);
    solver->model.m.opt.impratio = options->impratio;
    solver->model.m.opt.cone = options->cone == PHY_MUJOCO_CONE_PYRAMIDAL ? mjCONE_PYRAMIDAL : mjCONE_ELLIPTIC;
}

void pmj_solver_release(pmj_solver *solver) {
    const phy_allocator *allocator = solver->model.allocator;
    pmj_model_release(&solver->model);
    pmj_rows_release(&solver->rows, allocator);
    pmj_constraints_release(&solver->constraints, allocator);
    pmj_constraints_release(&solver->pyramid_edges, allocator);
    pmj_pgs_release(&solver->pgs, allocator);
    PMJ_RELEASE(allocator, solver->rounds);
    PMJ_RELEASE(allocator, solver->targets);
    PMJ_RELEASE(allocator, solver->accelerations);
}

static double max_contact_speed(const pmj_solver *solver) {
    double fastest = 0;
    for (size_t i = 0; i < solver->rows.points.count; i++) {
        const pmj_contact_point *point = &solver->rows.points.items[i];
        if (point->gap < PHY_TOUCH_DISTANCE || point->approach_speed * solver->model.m.opt.timestep > point->gap) {
            fastest = greater(fastest, vec_square(pmj_point_velocity(point, &solver->model)));
        }
    }
    return sqrt(fastest);
}

static bool suits_pgs(const pmj_solver *solver) {
    const mjModel *m = &solver->model.m;
    const phy_mujoco_options *options = solver->options;
    if (options->solver != PHY_MUJOCO_SOLVER_AUTOMATIC || options->soft_contacts || options->noslip_iterations > 0 ||
        mj_isPyramidal(m) || m->opt.solver != mjSOL_NEWTON || m->nv < min_pgs_dofs || m->ntree == m->nbody - 1) {
        return false;
    }
    for (size_t i = 0; i < solver->rows.points.count; i++) {
        if (solver->rows.points.items[i].rolling > 0) {
            return false;
        }
    }
    return solver->rows.points.count > 0;
}

void pmj_solver_choose(pmj_solver *solver, mjtSolver method) {
    mjModel *m = &solver->model.m;
    double lightest = INFINITY, heaviest = 0;
    for (int link = 1; link < m->nbody; link++) {
        lightest = m->body_mass[link] > 0 ? lesser(lightest, m->body_mass[link]) : lightest;
        heaviest = greater(heaviest, m->body_mass[link]);
    }
    m->opt.solver = (int)method;
    m->stat.meaninertia = lightest; /* the tolerance is relative to this */
    solver->stiffness = method == mjSOL_NEWTON ? newton_stiffness : iterative_stiffness;
    solver->stiffness.friction = solver->options->impratio;
    solver->stiffness.least_mass = method == mjSOL_NEWTON ? heaviest / carried_mass_ratio : 0;
    solver->heaviest = heaviest;
    solver->may_use_pgs = suits_pgs(solver);
    solver->pgs_failed = false;
    solver->max_contact_speed = max_contact_speed(solver);
    if (method == mjSOL_NEWTON && solver->rows.points.count > max_always_stiff_points &&
        solver->max_contact_speed > creep_hiding_speed) {
        solver->stiffness.contact =
            greater(min_newton_stiffness, newton_stiffness.contact * creep_hiding_speed / solver->max_contact_speed);
    }
    if (solver->options->soft_contacts) {
        solver->stiffness.contact = pmj_soft_impedance(&m->opt) / (1 - pmj_soft_impedance(&m->opt));
    }
}

void pmj_solver_write(pmj_solver *solver, pmj_solve_kind solve_kind) {
    pmj_model *model = &solver->model;
    model->m.opt.iterations = solver->options->iterations;
    model->m.opt.tolerance = solver->options->tolerance;
    model->m.opt.noslip_iterations = solve_kind == PMJ_VELOCITY_SOLVE ? solver->options->noslip_iterations : 0;
    pmj_constraints_write(&solver->constraints, model, &solver->rows, &solver->stiffness, solve_kind);
    PMJ_RESERVE(model->allocator, solver->targets, model->d.ncon);
    PMJ_RESERVE(model->allocator, solver->accelerations, model->d.nefc);
    if (!mj_isPyramidal(&model->m)) {
        model->d.parena = 0;
        mj_projectConstraint(&model->m, &model->d);
        pmj_check_warnings();
    }

    /* Bodies in contact mostly keep their velocity, so zero is a good warm start, and MuJoCo uses qacc_smooth
     * instead if that costs less. Its solvers therefore need nothing kept from one step to the next. */
    mju_zero(model->d.qacc_warmstart, (int)model->m.nv);
}

static void take_solution(pmj_solver *solver) {
    pmj_model *model = &solver->model;
    mju_copy(model->d.qacc_warmstart, model->d.qacc, (int)model->m.nv);
    mj_mulJacVec(&model->m, &model->d, solver->accelerations.items, model->d.qacc);
}

static void run_mujoco(pmj_solver *solver) {
    if (mj_isPyramidal(&solver->model.m)) {
        pmj_solve_with_pyramids(&solver->constraints, &solver->pyramid_edges, &solver->model);
    } else {
        mj_fwdConstraint(&solver->model.m, &solver->model.d);
    }
    pmj_check_warnings();
    take_solution(solver);
}

/* Newton's method stops when an iteration changes the motion little. With stiff rows, the forces can then still be far
 * from those that account for that motion. */
static bool forces_are_unbalanced(pmj_model *model) {
    const mjModel *m = &model->m;
    const mjData *d = &model->d;
    if (m->opt.solver != mjSOL_NEWTON || d->nefc == 0 || d->solver_niter[0] >= m->opt.iterations) {
        return false;
    }
    const int nv = (int)m->nv;
    double *residual = model->scratch.items;
    mj_mulM(m, d, residual, d->qacc);
    mju_subFrom(residual, d->qfrc_smooth, nv);
    mju_subFrom(residual, d->qfrc_constraint, nv);
    const double negligible = m->opt.tolerance * m->stat.meaninertia * nv;
    return mju_norm(residual, nv) > greater(negligible, tolerated_imbalance * mju_norm(d->qfrc_constraint, nv));
}

void pmj_solver_run(pmj_solver *solver) {
    run_mujoco(solver);
    if (forces_are_unbalanced(&solver->model)) {
        solver->model.m.opt.tolerance = balancing_tolerance_factor * solver->options->tolerance;
        run_mujoco(solver);
        solver->model.m.opt.tolerance = solver->options->tolerance;
    }
}

/* Projected Gauss-Seidel converges slowly on locks and drives, which Newton's method solves in one iteration. */
static bool should_try_pgs(const pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    const int point_rows = d->nefc - solver->constraints.row_count;
    return solver->may_use_pgs && !solver->pgs_failed && solver->rows.lock_count == 0 && d->ne + d->nf < point_rows;
}

/* Returns whether it converged. If not, its result still warm-starts Newton's method and gives the expected slips. */
static bool try_pgs(pmj_solver *solver) {
    const double error = clamped(pgs_error_fraction * solver->max_contact_speed, min_pgs_error, max_pgs_error);
    pmj_write_contact_aref(solver, false);
    solver->pgs_failed = !pmj_pgs_solve(&solver->pgs, &solver->model, error / solver->model.m.opt.timestep);
    take_solution(solver);
    pmj_update_slips(solver, false);
    return !solver->pgs_failed;
}

void pmj_solver_meet_targets(pmj_solver *solver) {
    if (should_try_pgs(solver) && try_pgs(solver)) {
        return;
    }
    const mjData *d = &solver->model.d;
    const bool newton = solver->model.m.opt.solver == mjSOL_NEWTON;
    const double slip_error = !newton                                     ? iterative_slip_error
                              : (size_t)d->ncon > max_always_stiff_points ? crowded_slip_error
                                                                          : newton_slip_error;
    for (int pass = 0; pass < (newton ? newton_slip_passes : iterative_slip_passes); pass++) {
        pmj_write_contact_aref(solver, true);
        pmj_solver_run(solver);
        if (pmj_update_slips(solver, newton && pass > 0) < slip_error) {
            return;
        }
    }
}

/* Conjugate gradients cannot afford to have every contact stiff enough for the island's heaviest body. This stiffens
 * those that gave way in the last solution, and returns whether that is worth another solve. */
static bool stiffen_loaded_contacts(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const double stiffest = carried_mass_ratio / (solver->heaviest * iterative_stiffness.contact);
    bool any = false;
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        const double excess =
            row < 0 ? 0 : solver->model.m.opt.timestep * d->efc_R[row] * d->efc_force[row] / tolerated_give;
        if (excess > 1 && d->efc_R[row] > stiffest) {
            const double regularizer = greater(stiffest, d->efc_R[row] / (excess * excess));
            any |= 2 * regularizer < d->efc_R[row];
            pmj_constraints_set_regularizer(d, &d->contact[i], regularizer);
        }
    }
    return any;
}

static void carry_heavy_loads(pmj_solver *solver) {
    mjModel *m = &solver->model.m;
    if (m->opt.solver != mjSOL_CG || mj_isDual(m) || solver->heaviest <= carried_mass_ratio * m->stat.meaninertia) {
        return;
    }
    for (int pass = 0; pass < max_stiffenings && stiffen_loaded_contacts(solver); pass++) {
        m->opt.iterations = loaded_iteration_factor * solver->options->iterations;
        pmj_solver_meet_targets(solver);
    }
}

static void solve_written_rows(pmj_solver *solver) {
    pmj_model *model = &solver->model;
    pmj_solver_write(solver, PMJ_VELOCITY_SOLVE);
    pmj_set_targets(solver);
    if (solver->may_use_pgs) {
        pmj_constraints_write_warm_forces(&solver->constraints, &solver->model, &solver->rows);
    }
    if (solver->options->soft_contacts) {
        pmj_write_soft_contact_aref(solver);
        pmj_solver_run(solver);
    } else {
        pmj_solver_meet_targets(solver);
        carry_heavy_loads(solver);
    }
    mju_copy(model->qacc_position.items, model->d.qacc, (int)model->m.nv);
    if (solver->may_use_pgs) {
        pmj_constraints_read_warm_forces(&solver->constraints, &solver->model, &solver->rows);
    }
    pmj_solve_restitution(solver);
}

void pmj_solver_solve(pmj_solver *solver) {
    solve_written_rows(solver);
    if (pmj_rows_violate_inactive(&solver->rows, &solver->model)) {
        pmj_rows_activate_all(&solver->rows, &solver->model);
        solve_written_rows(solver);
    }
    pmj_constraints_apply_forces(&solver->constraints, &solver->model, &solver->rows);
}

bool pmj_solver_pushes(const pmj_solver *solver) {
    for (size_t i = 0; i < solver->rows.points.count; i++) {
        if (pmj_solver_normal_force(solver, i) > 0) {
            return true;
        }
    }
    return false;
}

void pmj_solver_accept(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    for (size_t i = 0; i < solver->rows.points.count; i++) {
        pmj_contact_point *point = &solver->rows.points.items[i];
        const int row = d->contact[i].efc_address;
        point->impulse += row < 0 ? 0 : h * d->efc_force[row];
        point->gap += h * (row < 0 ? vec_dot(point->kinematic_velocity.linear, point->normal)
                                   : solver->targets.items[i].separating_speed);
    }
}

double pmj_solver_contact_power(const pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    double power = 0;
    for (int row = solver->constraints.row_count; row < d->nefc; row++) {
        power += d->efc_force[row] * pmj_row_velocity(solver, row, solver->model.m.opt.timestep / 2);
    }
    return power;
}

double pmj_solver_normal_force(const pmj_solver *solver, size_t point) {
    const int row = solver->model.d.contact[point].efc_address;
    return row >= 0 ? solver->model.d.efc_force[row] : 0;
}
