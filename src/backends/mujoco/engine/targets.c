/* The target speeds of contacts, the correction that turns MuJoCo's convex friction into Coulomb's, and MuJoCo's own
 * spring contacts for the soft_contacts option. */
#include "backends/mujoco/engine/targets.h"

/* The fraction of an overlap that one substep removes. More makes piles jitter; less lets them sink. The substeps
 * that an island adds share it, or a millimetre would throw it into the air. */
static const double baumgarte_factor = 0.4;

/* In m/s. It is under the contract's limit, to allow for the speed that bodies keep and the overshoot of soft
 * contacts. */
static const double max_push_out_speed = PHY_PUSH_OUT_SPEED - 0.25;

/* MuJoCo has one friction cone for sliding and rolling together, so a tangential force would weaken rolling
 * resistance. A point that has both starts with its sliding friction multiplied by this. It gets its true
 * coefficient only if the solution uses more than that allows. */
static const double rolling_friction_boost = 5;

/* Enough for an iteration that gains a tenth in each pass. */
static const double max_slip_extrapolation = 10;

double pmj_soft_impedance(const mjOption *opt) {
    return opt->o_solimp[1];
}

double pmj_row_velocity(const pmj_solver *solver, int row, double time) {
    return solver->model.d.efc_vel[row] + (time > 0 ? time * solver->accelerations.items[row] : 0);
}

/* The speed at which convex friction would push a point apart. */
static double slip_after(const pmj_solver *solver, const mjContact *contact, double time) {
    double sum = 0;
    for (int k = 1; k < contact->dim; k++) {
        const double part = contact->friction[k - 1] * pmj_row_velocity(solver, contact->efc_address + k, time);
        sum = solver->model.m.opt.cone == mjCONE_PYRAMIDAL ? greater(sum, part * part) : sum + part * part;
    }
    return sqrt(sum);
}

void pmj_write_contact_aref(pmj_solver *solver, bool convex) {
    mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    for (int i = 0; i < d->ncon; i++) {
        const pmj_contact_target *target = &solver->targets.items[i];
        const int row = d->contact[i].efc_address;
        for (int k = 0; row >= 0 && k < d->contact[i].dim; k++) {
            d->efc_aref[row + k] =
                ((k == 0 ? target->speed - (convex ? target->slip : 0) : 0) - d->efc_vel[row + k]) / h;
        }
    }
}

static bool can_change_friction(const pmj_solver *solver) {
    return solver->model.m.opt.solver == mjSOL_NEWTON && !mj_isDual(&solver->model.m) &&
           !solver->options->soft_contacts;
}

static bool drop_friction_boost(pmj_solver *solver, int index) {
    mjData *d = &solver->model.d;
    mjContact *contact = &d->contact[index];
    const double friction = solver->rows.points.items[index].friction, *force = d->efc_force + contact->efc_address;
    if (contact->friction[0] == friction) {
        return false;
    }
    const double used = mj_isPyramidal(&solver->model.m) ? fabs(force[1]) + fabs(force[2]) : hypot(force[1], force[2]);
    if (used <= friction * force[0]) {
        return false;
    }
    pmj_constraints_set_friction(d, contact, friction);
    return true;
}

/* Anderson acceleration with one past iterate: how far to go on past the solution's slips, in units of their last
 * change. Where friction is high and the normal is held by heavy bodies, the plain iteration gains only a tenth in a
 * pass. */
static double slip_extrapolation(const pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    double along = 0, square = 0;
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        if (row >= 0 && d->efc_force[row] > 0) {
            const pmj_contact_target *target = &solver->targets.items[i];
            const double residual = slip_after(solver, &d->contact[i], solver->model.m.opt.timestep) - target->slip;
            const double fall = target->slip_residual - residual;
            along += residual * fall;
            square += fall * fall;
        }
    }
    return square > 0 ? clamped(along / square, 0, max_slip_extrapolation) : 0;
}

double pmj_update_slips(pmj_solver *solver, bool extrapolate) {
    const mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep, onward = extrapolate ? slip_extrapolation(solver) : 0;
    double worst = 0;
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        if (row >= 0) {
            pmj_contact_target *target = &solver->targets.items[i];
            worst = drop_friction_boost(solver, i) ? INFINITY : worst;
            const double slip = slip_after(solver, &d->contact[i], h);
            const double error = d->efc_force[row] > 0 ? (1 + onward) * fabs(slip - target->slip)
                                                       : target->speed - pmj_row_velocity(solver, row, h);
            worst = greater(worst, error);
            target->slip_residual = slip - target->slip;
            target->slip = greater(0, slip + onward * (slip - target->solved_slip));
            target->solved_slip = slip;
        }
    }
    return worst;
}

void pmj_write_soft_contact_aref(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const mjOption *opt = &solver->model.m.opt;
    const double time = greater(opt->o_solref[0], 2 * opt->timestep);
    const double damping = 2 / (pmj_soft_impedance(opt) * time),
                 stiffness = 1 / (pmj_soft_impedance(opt) * time * time);
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        if (row < 0) {
            continue;
        }
        for (int k = 0; k < d->contact[i].dim; k++) {
            d->efc_aref[row + k] = -damping * d->efc_vel[row + k];
        }
        const double gap = solver->rows.points.items[i].gap;
        d->efc_aref[row] =
            gap > 0 ? -mjMAXVAL : d->efc_aref[row] + lesser(-stiffness * gap, damping * max_push_out_speed);
        solver->targets.items[i].speed = 0;
    }
}

void pmj_set_targets(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    const double longest_substep = solver->model.step / solver->options->substeps;
    for (int row = 0; row < solver->constraints.row_count; row++) {
        d->efc_aref[row] = (solver->rows.rows.items[d->efc_id[row]].target - d->efc_vel[row]) / h;
    }
    for (int i = 0; i < d->ncon; i++) {
        if (d->contact[i].efc_address >= 0) {
            const pmj_contact_point *point = &solver->rows.points.items[i];
            if (d->contact[i].dim > 3 && can_change_friction(solver)) {
                pmj_constraints_set_friction(d, &d->contact[i], rolling_friction_boost * point->friction);
            }
            const double gap = point->gap;
            const double push = lesser(baumgarte_factor * -gap / longest_substep, max_push_out_speed);
            solver->targets.items[i] =
                (pmj_contact_target){.speed = gap > 0 ? -gap / h : push, .slip = slip_after(solver, &d->contact[i], 0)};
        }
    }
}
