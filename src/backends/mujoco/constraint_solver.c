#include "constraint_solver.h"

#include "guard.h"
#include "integrator.h"

/* Newton's method does not mind stiff rows: with these a box creeps down a 20 degree slope at 2 micrometres a second.
 */
static const pmj_stiffness newton_stiffness = {.contact = 1e4, .joint = 1e6, .limit = 1e4};

/* The other methods need iterations as the square root of the stiffness. With these a pile settles in about 30. */
static const pmj_stiffness iterative_stiffness = {.contact = 40, .joint = 100, .limit = 100};

/* It does take more iterations to find which of many stiff points slide. While they are sliding anyway, creep does not
 * show, so an island with more than this many points is softened as they pass this speed, in m/s, down to this. */
static const size_t most_always_stiff_points = 8;
static const double creep_hiding_speed = 1e-3, least_newton_stiffness = 300;

/* With Newton's method, a light body's contacts are stiff enough to carry the island's heaviest at this mass ratio. */
static const double carried_mass_ratio = 10;

/* The share of an overlap that a substep removes. More makes piles jitter; less lets them sink. */
static const double push_out_share = 0.4;

/* In m/s, with room for the speed that bodies keep and for the overshoot of soft contacts. */
static const double fastest_push = PHY_PUSH_OUT_SPEED - 0.25;

/* A push out of overlap that is faster than this, in m/s, moves the bodies but is not left in their velocities. */
static const double kept_push_speed = 0.25;

/* The error in a point's slip that is worth another solve, in m/s, and the most solves. An error shows as a gap or an
 * overlap of about that speed times the substep. */
static const double newton_slip_error = 0.02, crowded_slip_error = 0.1, iterative_slip_error = 0.5;
static const int newton_slip_passes = 6, iterative_slip_passes = 2;

/* Sweeps are tried on jointed islands in contact that have this many degrees of freedom; for fewer, Newton's method is
 * cheap. They may leave an error of this share of the fastest point's speed, within these bounds in m/s. The lower is
 * about the creep that the stiffest contacts allow. */
static const int least_relaxed_dofs = 13;
static const double relaxed_error_share = 0.02, least_relaxed_error = 2e-5, most_relaxed_error = 0.005;

/* MuJoCo shares one cone between sliding and rolling, so that grip would weaken rolling resistance. A point that has
 * both starts with this much more grip, and gets its own only if it turns out to use more than that. */
static const double rolling_grip = 5;

void pmj_solver_init(pmj_solver *solver, const phy_allocator *allocator, const phy_mujoco_options *options) {
    solver->options = options;
    pmj_model_init(&solver->model, allocator);
    solver->model.m.opt.iterations = options->iterations;
    solver->model.m.opt.tolerance = options->tolerance;
    solver->model.m.opt.impratio = options->impratio;
}

void pmj_solver_release(pmj_solver *solver) {
    const phy_allocator *allocator = solver->model.allocator;
    pmj_model_release(&solver->model);
    pmj_rows_release(&solver->rows, allocator);
    pmj_constraints_release(&solver->constraints, allocator);
    pmj_relaxation_release(&solver->relaxation, allocator);
    PMJ_RELEASE(allocator, solver->aims);
    PMJ_RELEASE(allocator, solver->accelerations);
}

/* MuJoCo's default impedance of a contact that has sunk past its first millimetre. */
static double soft_impedance(const mjOption *opt) {
    return opt->o_solimp[1];
}

static double fastest_point(const pmj_solver *solver) {
    double fastest = 0;
    for (size_t i = 0; i < solver->rows.points.count; i++) {
        const pmj_point *point = &solver->rows.points.items[i];
        if (point->gap < PHY_TOUCH_DISTANCE || point->approach_speed * solver->model.m.opt.timestep > point->gap) {
            fastest = greater(fastest, vec_square(pmj_point_velocity(point, &solver->model)));
        }
    }
    return sqrt(fastest);
}

static bool suits_relaxation(const pmj_solver *solver) {
    const mjModel *m = &solver->model.m;
    const phy_mujoco_options *options = solver->options;
    if (options->solver != PHY_MUJOCO_SOLVER_AUTOMATIC || options->soft_contacts || options->noslip_iterations > 0 ||
        m->opt.solver != mjSOL_NEWTON || m->nv < least_relaxed_dofs || m->ntree == m->nbody - 1) {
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
    solver->may_relax = suits_relaxation(solver);
    solver->relaxing_failed = false;
    solver->fastest_point = fastest_point(solver);
    if (method == mjSOL_NEWTON && solver->rows.points.count > most_always_stiff_points &&
        solver->fastest_point > creep_hiding_speed) {
        solver->stiffness.contact =
            greater(least_newton_stiffness, newton_stiffness.contact * creep_hiding_speed / solver->fastest_point);
    }
    if (solver->options->soft_contacts) {
        solver->stiffness.contact = soft_impedance(&m->opt) / (1 - soft_impedance(&m->opt));
    }
}

static void write_constraints(pmj_solver *solver, pmj_purpose purpose) {
    pmj_model *model = &solver->model;
    model->m.opt.noslip_iterations = purpose == PMJ_FOR_MOTION ? solver->options->noslip_iterations : 0;
    pmj_constraints_write(&solver->constraints, model, &solver->rows, &solver->stiffness, purpose);
    PMJ_RESERVE(model->allocator, solver->aims, model->d.ncon);
    PMJ_RESERVE(model->allocator, solver->accelerations, model->d.nefc);
    model->d.parena = 0;
    mj_projectConstraint(&model->m, &model->d);
    pmj_heed_warnings();

    /* Bodies in contact mostly keep their velocity, and MuJoCo starts from free motion if that is the better guess. So
     * nothing needs to be kept from one step to the next. */
    mju_zero(model->d.qacc_warmstart, (int)model->m.nv);
}

static void take_solution(pmj_solver *solver) {
    pmj_model *model = &solver->model;
    mju_copy(model->d.qacc_warmstart, model->d.qacc, (int)model->m.nv);
    mj_mulJacVec(&model->m, &model->d, solver->accelerations.items, model->d.qacc);
}

static void run_solver(pmj_solver *solver) {
    mj_fwdConstraint(&solver->model.m, &solver->model.d);
    pmj_heed_warnings();
    take_solution(solver);
}

/* The velocity of one of MuJoCo's rows after a time at the last solution. */
static double velocity_after(const pmj_solver *solver, int row, double time) {
    return solver->model.d.efc_vel[row] + (time > 0 ? time * solver->accelerations.items[row] : 0);
}

static double slip_after(const pmj_solver *solver, const mjContact *contact, double time) {
    double sum = 0;
    for (int k = 1; k < contact->dim; k++) {
        const double part = contact->friction[k - 1] * velocity_after(solver, contact->efc_address + k, time);
        sum += part * part;
    }
    return sqrt(sum);
}

/* MuJoCo's convex friction parts a sliding pair at the friction coefficient times its speed. Asking for that much less
 * leaves Coulomb's law, once the expected slip is the true one. */
static void aim_points(pmj_solver *solver, bool convex) {
    mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    for (int i = 0; i < d->ncon; i++) {
        const pmj_aim *aim = &solver->aims.items[i];
        const int row = d->contact[i].efc_address;
        for (int k = 0; row >= 0 && k < d->contact[i].dim; k++) {
            d->efc_aref[row + k] = ((k == 0 ? aim->target - (convex ? aim->slip : 0) : 0) - d->efc_vel[row + k]) / h;
        }
    }
}

static bool can_change_friction(const pmj_solver *solver) {
    return solver->model.m.opt.solver == mjSOL_NEWTON && !mj_isDual(&solver->model.m) &&
           !solver->options->soft_contacts;
}

static bool loses_grip(pmj_solver *solver, int index) {
    mjData *d = &solver->model.d;
    mjContact *contact = &d->contact[index];
    const double friction = solver->rows.points.items[index].friction, *force = d->efc_force + contact->efc_address;
    if (contact->friction[0] == friction || hypot(force[1], force[2]) <= friction * force[0]) {
        return false;
    }
    pmj_constraints_set_friction(d, contact, friction);
    return true;
}

/* Returns the largest error in a slip that mattered. */
static double update_slips(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    double worst = 0;
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        if (row >= 0) {
            pmj_aim *aim = &solver->aims.items[i];
            worst = loses_grip(solver, i) ? INFINITY : worst;
            const double slip = slip_after(solver, &d->contact[i], h);
            const double error =
                d->efc_force[row] > 0 ? fabs(slip - aim->slip) : aim->target - velocity_after(solver, row, h);
            worst = greater(worst, error);
            aim->slip = slip;
        }
    }
    return worst;
}

/* Returns whether that was enough. If not, it leaves Newton's method a start, and the slips to expect. */
static bool relax(pmj_solver *solver) {
    const double error = clamped(relaxed_error_share * solver->fastest_point, least_relaxed_error, most_relaxed_error);
    aim_points(solver, false);
    solver->relaxing_failed = !pmj_relax(&solver->relaxation, &solver->model, error / solver->model.m.opt.timestep);
    take_solution(solver);
    update_slips(solver);
    return !solver->relaxing_failed;
}

static void solve_for_aims(pmj_solver *solver) {
    if (solver->may_relax && !solver->relaxing_failed && solver->rows.lock_count == 0 && relax(solver)) {
        return;
    }
    const mjData *d = &solver->model.d;
    const bool newton = solver->model.m.opt.solver == mjSOL_NEWTON;
    const double slip_error = !newton                                      ? iterative_slip_error
                              : (size_t)d->ncon > most_always_stiff_points ? crowded_slip_error
                                                                           : newton_slip_error;
    for (int pass = 0; pass < (newton ? newton_slip_passes : iterative_slip_passes); pass++) {
        aim_points(solver, true);
        run_solver(solver);
        if (update_slips(solver) < slip_error) {
            return;
        }
    }
}

/* The reference acceleration of MuJoCo's own contacts: a critically damped spring, at least two substeps slow. */
static void solve_softly(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const mjOption *opt = &solver->model.m.opt;
    const double time = greater(opt->o_solref[0], 2 * opt->timestep);
    const double damping = 2 / (soft_impedance(opt) * time), stiffness = 1 / (soft_impedance(opt) * time * time);
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        if (row < 0) {
            continue;
        }
        for (int k = 0; k < d->contact[i].dim; k++) {
            d->efc_aref[row + k] = -damping * d->efc_vel[row + k];
        }
        const double gap = solver->rows.points.items[i].gap;
        d->efc_aref[row] = gap > 0 ? -mjMAXVAL : d->efc_aref[row] + lesser(-stiffness * gap, damping * fastest_push);
        solver->aims.items[i].target = 0;
    }
    run_solver(solver);
}

/* The parting speed that an impact in this substep leaves, or 0. Semi-implicit Euler's velocities lag its positions by
 * half a substep, which matters when the pair accelerates: without that, a ball would gain or lose height. */
static double rebound_speed(const pmj_solver *solver, const pmj_point *point, int row) {
    const mjData *d = &solver->model.d;
    if (point->restitution == 0 || d->efc_force[row] <= 0 || d->efc_vel[row] >= 0) {
        return 0;
    }
    const double h = solver->model.m.opt.timestep, velocity = d->efc_vel[row];
    const double acceleration = d->efc_b[row] + d->efc_aref[row];
    const double squared = velocity * (velocity + acceleration * h) - 2 * acceleration * greater(point->gap, 0);
    if (-velocity < PHY_BOUNCE_SPEED / 2 || squared < PHY_BOUNCE_SPEED * PHY_BOUNCE_SPEED) {
        return 0;
    }
    return greater(0, point->restitution * sqrt(squared) - acceleration * h / 2);
}

/* The path lands bodies on each other and eases them out of overlap. Returns whether they must end at other speeds. */
static bool aim_to_leave(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    bool differs = false;
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        if (row < 0) {
            continue;
        }
        pmj_aim *aim = &solver->aims.items[i];
        const double rebound = rebound_speed(solver, &solver->rows.points.items[i], row);
        aim->parting = velocity_after(solver, row, solver->model.m.opt.timestep);
        if (rebound > 0 || aim->target > kept_push_speed) {
            differs |= rebound > 0 || aim->target > 2 * kept_push_speed;
            aim->target = rebound > 0 ? rebound : kept_push_speed;
        }
    }
    return differs;
}

static void aim_to_land(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    for (int row = 0; row < solver->constraints.row_count; row++) {
        d->efc_aref[row] = (solver->rows.rows.items[d->efc_id[row]].target - d->efc_vel[row]) / h;
    }
    for (int i = 0; i < d->ncon; i++) {
        if (d->contact[i].efc_address >= 0) {
            const pmj_point *point = &solver->rows.points.items[i];
            if (d->contact[i].dim > 3 && can_change_friction(solver)) {
                pmj_constraints_set_friction(d, &d->contact[i], rolling_grip * point->friction);
            }
            const double gap = point->gap;
            const double push = lesser(push_out_share * -gap / h, fastest_push);
            solver->aims.items[i] = (pmj_aim){gap > 0 ? -gap / h : push, slip_after(solver, &d->contact[i], 0), 0};
        }
    }
}

static void load_links(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    pmj_link *links = solver->model.links.items;
    for (int row = 0; row < solver->constraints.row_count; row++) {
        solver->rows.rows.items[d->efc_id[row]].force = d->efc_force[row];
    }
    pmj_rows_load_links(&solver->rows, &solver->model);
    for (int i = 0; i < d->ncon; i++) {
        const mjContact *contact = &d->contact[i];
        const pmj_point *point = &solver->rows.points.items[i];
        if (contact->efc_address < 0 || !(links[point->links[0]].jointed || links[point->links[1]].jointed)) {
            continue;
        }
        pmj_spatial wrench = {PMJ_ZERO, PMJ_ZERO};
        for (int k = 0; k < contact->dim; k++) {
            vec *part = k < 3 ? &wrench.linear : &wrench.angular;
            *part = vec_along(*part, vec_load(contact->frame + 3 * (k % 3)), d->efc_force[contact->efc_address + k]);
        }
        for (int side = 0; side < 2; side++) {
            pmj_spatial *load = &links[point->links[side]].load;
            *load = spatial_along(*load, wrench_from(wrench, point->offsets[side]), side ? 1 : -1);
        }
    }
}

static void start_from_guesses(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    for (int row = 0; row < solver->constraints.row_count; row++) {
        d->efc_force[row] = solver->rows.rows.items[d->efc_id[row]].guess;
    }
    for (int i = 0; i < d->ncon; i++) {
        if (d->contact[i].efc_address >= 0) {
            double guess[3];
            vec_store(guess, solver->rows.points.items[i].guess);
            mju_copy(d->efc_force + d->contact[i].efc_address, guess, d->contact[i].dim);
        }
    }
}

static void keep_as_guesses(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    for (int row = 0; row < solver->constraints.row_count; row++) {
        solver->rows.rows.items[d->efc_id[row]].guess = d->efc_force[row];
    }
    for (int i = 0; i < d->ncon; i++) {
        if (d->contact[i].efc_address >= 0) {
            const double *force = d->efc_force + d->contact[i].efc_address;
            solver->rows.points.items[i].guess = d->contact[i].dim > 1 ? vec_load(force) : (vec){*force, 0, 0};
        }
    }
}

static void solve_written_rows(pmj_solver *solver) {
    pmj_model *model = &solver->model;
    write_constraints(solver, PMJ_FOR_MOTION);
    aim_to_land(solver);
    if (solver->may_relax) {
        start_from_guesses(solver);
    }
    if (solver->options->soft_contacts) {
        solve_softly(solver);
    } else {
        solve_for_aims(solver);
    }
    mju_copy(model->path.items, model->d.qacc, (int)model->m.nv);
    if (solver->may_relax) {
        keep_as_guesses(solver);
    }
    if (aim_to_leave(solver)) {
        solve_for_aims(solver);
    }
}

void pmj_solver_solve(pmj_solver *solver) {
    solve_written_rows(solver);
    if (pmj_rows_reach_distant(&solver->rows, &solver->model)) {
        pmj_rows_include_distant(&solver->rows, &solver->model);
        solve_written_rows(solver);
    }
    load_links(solver);
}

void pmj_solver_accept(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    for (size_t i = 0; i < solver->rows.points.count; i++) {
        pmj_point *point = &solver->rows.points.items[i];
        const int row = d->contact[i].efc_address;
        point->impulse += row < 0 ? 0 : h * d->efc_force[row];
        point->gap += h * (row < 0 ? vec_dot(point->drift.linear, point->normal) : solver->aims.items[i].parting);
    }
}

/* The least motion that closes a gap would spin light links by radians, or fold a taut chain into a zigzag, where the
 * linear rows no longer describe it. So each link resists turning as if all the island's mass were at its tips, or as
 * far out as the gap is wide. Its own inertia is kept in its scratch. */
static void resist_turning(pmj_model *model, double reach) {
    const double tips_per_gyration = 12; /* a rod's squared length, over its inertia for each kg */
    const mjModel *m = &model->m;
    for (int link = 1; link < m->nbody; link++) {
        const vec own = vec_load(m->body_inertia + 3 * link);
        const double size = m->body_mass[link] > 0 ? greater(own.x, greater(own.y, own.z)) / m->body_mass[link] : 0;
        const double added = m->body_subtreemass[0] * (tips_per_gyration * size + reach * reach);
        model->links.items[link].scratch.angular = own;
        pmj_model_set_inertia(model, link, vec_add(own, (vec){added, added, added}));
    }
}

void pmj_solver_close_gaps(pmj_solver *solver, double reach) {
    const double widest_turn = 0.5; /* rad */
    pmj_model *model = &solver->model;
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    const int nv = (int)m->nv;
    const double h = m->opt.timestep;

    pmj_rows_include_distant(&solver->rows, model);
    resist_turning(model, reach);
    pmj_update_inertia(model);
    mju_zero(d->qfrc_smooth, nv);
    mju_zero(d->qacc_smooth, nv);
    write_constraints(solver, PMJ_FOR_PLACING);
    for (int row = 0; row < d->nefc; row++) {
        const int id = d->efc_id[row];
        const bool is_point = row >= solver->constraints.row_count;
        const double move =
            is_point ? -greater(solver->rows.points.items[id].gap, 0) : solver->rows.rows.items[id].correction;
        d->efc_aref[row] = move / (h * h);
    }
    run_solver(solver);

    double time = h * h;
    for (int dof = 0; dof < nv; dof++) {
        time =
            pmj_dof_turns(m, dof) && time * fabs(d->qacc[dof]) > widest_turn ? widest_turn / fabs(d->qacc[dof]) : time;
    }
    for (int link = 1; link < m->nbody; link++) {
        pmj_model_set_inertia(model, link, model->links.items[link].scratch.angular);
    }
    mj_integratePos(m, d->qpos, d->qacc, time);
    for (int row = solver->constraints.row_count; row < d->nefc; row++) {
        solver->rows.points.items[d->efc_id[row]].gap += time * solver->accelerations.items[row];
    }
}
