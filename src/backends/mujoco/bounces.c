/* An impulse changes the energy by half its size times the sum of the parting speeds before and after. So no point that
 * was parting is asked to do more than close at that speed, and then no bounce can gain energy. */
#include "backends/mujoco/bounces.h"

#include "backends/mujoco/aims.h"

/* A push out of overlap that is faster than this, in m/s, moves the bodies but is not left in their velocities. */
static const double kept_push_speed = 0.25;

/* A blow passes along touching elastic bodies one round at a time, as in Newton's cradle. The last round, which a
 * pile's first is, takes all points at once. Rounds end when no point closes faster than this, in m/s. */
static const int most_rounds = 24;
static const double settled_speed = 0.002;

/* A target that constrains nothing; m/s. */
static const double unconstrained = -1e9;

static double parting_speed(const pmj_solver *solver, int point) {
    return pmj_row_velocity(solver, solver->model.d.contact[point].efc_address, solver->model.m.opt.timestep);
}

static void mark_supported_links(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    pmj_link *links = solver->model.links.items;
    for (int link = 0; link < solver->model.m.nbody; link++) {
        links[link].supported = false;
    }
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        const pmj_point *point = &solver->rows.points.items[i];
        if (row >= 0 && d->efc_force[row] > 0 && fabs(d->efc_vel[row]) < kept_push_speed) {
            const int upper = vec_dot(point->normal, vec_load(solver->model.m.opt.gravity)) < 0;
            links[point->links[upper]].supported = true;
        }
    }
}

/* How fast a pair would gain parting speed if it did not meet. A body that rests on something does not fall. */
static double free_acceleration(const pmj_solver *solver, const pmj_point *point, int row) {
    const pmj_model *model = &solver->model;
    double acceleration = model->d.efc_b[row] + model->d.efc_aref[row];
    for (int side = 0; side < 2; side++) {
        const pmj_link *link = &model->links.items[point->links[side]];
        if (point->links[side] != 0 && link->supported && !link->jointed) {
            const vec fall = vec_along(vec_load(model->m.opt.gravity), link->applied.linear,
                                       1 / model->m.body_mass[point->links[side]]);
            acceleration -= (side ? 1 : -1) * vec_dot(fall, point->normal);
        }
    }
    return acceleration;
}

static bool is_impact(const pmj_solver *solver, int point) {
    const mjData *d = &solver->model.d;
    const int row = d->contact[point].efc_address;
    return row >= 0 && solver->rows.points.items[point].restitution > 0 && d->efc_force[row] > 0 &&
           d->efc_vel[row] <= -PHY_BOUNCE_SPEED / 2;
}

/* The parting speed that an impact leaves, or 0. Semi-implicit Euler's velocities lag its positions by half a substep,
 * which matters when the pair accelerates: without that, a ball would gain or lose height. */
static double rebound_speed(const pmj_solver *solver, int index) {
    const pmj_point *point = &solver->rows.points.items[index];
    const int row = solver->model.d.contact[index].efc_address;
    const double h = solver->model.m.opt.timestep, velocity = solver->model.d.efc_vel[row];
    const double acceleration = free_acceleration(solver, point, row);
    const double squared = velocity * (velocity + acceleration * h) - 2 * acceleration * greater(point->gap, 0);
    return squared < PHY_BOUNCE_SPEED * PHY_BOUNCE_SPEED
               ? 0
               : greater(0, point->restitution * sqrt(squared) - acceleration * h / 2);
}

/* Sets the points' rebounds, and returns whether there are any. */
static bool find_rebounds(pmj_solver *solver) {
    bool any = false, marked = false;
    for (int i = 0; i < solver->model.d.ncon; i++) {
        pmj_aim *aim = &solver->aims.items[i];
        aim->rebound = 0;
        if (is_impact(solver, i)) {
            if (!marked) {
                mark_supported_links(solver);
                marked = true;
            }
            aim->rebound = rebound_speed(solver, i);
            any |= aim->rebound > 0;
        }
    }
    return any;
}

static bool touches_after_path(const pmj_solver *solver, int point) {
    const double travel = solver->model.m.opt.timestep * solver->aims.items[point].parting;
    return solver->model.d.contact[point].efc_address >= 0 &&
           solver->rows.points.items[point].gap + travel < PHY_TOUCH_DISTANCE;
}

/* Whether a point that is not closing waits for a blow to reach it, rather than sharing in it at once. */
static bool relays(const pmj_point *point) {
    return point->restitution > 0 && point->links[0] != 0 && point->links[1] != 0;
}

/* Aims the first round, and returns whether any point waits for a later one. */
static bool aim_first_round(pmj_solver *solver, bool last) {
    const mjData *d = &solver->model.d;
    bool waiting = false;
    for (int i = 0; i < d->ncon; i++) {
        pmj_aim *aim = &solver->aims.items[i];
        if (!touches_after_path(solver, i)) {
            aim->target = unconstrained;
            continue;
        }
        const double before = d->efc_vel[d->contact[i].efc_address];
        aim->waits = !last && aim->rebound == 0 && relays(&solver->rows.points.items[i]);
        aim->target = aim->rebound > 0         ? aim->rebound
                      : aim->waits             ? unconstrained
                      : before > settled_speed ? -before
                                               : lesser(aim->target, kept_push_speed);
        waiting |= aim->waits;
    }
    return waiting;
}

/* Aims a round that starts from the last one's velocities, and returns whether it has anything to do. A point that
 * closes too slowly to bounce waits no more. */
static bool aim_later_round(pmj_solver *solver, bool last) {
    bool closing = false;
    for (int i = 0; i < solver->model.d.ncon; i++) {
        pmj_aim *aim = &solver->aims.items[i];
        if (!touches_after_path(solver, i)) {
            continue;
        }
        const pmj_point *point = &solver->rows.points.items[i];
        const double before = parting_speed(solver, i);
        aim->waits |= aim->rebound > 0 && relays(point);
        if (before <= -PHY_BOUNCE_SPEED) {
            aim->target = -point->restitution * before;
        } else if (before < -settled_speed) {
            aim->target = 0;
            aim->waits = false;
        } else {
            aim->target = aim->waits && !last ? unconstrained : -greater(before, 0);
        }
        aim->rebound = 0;
        closing |= before < -settled_speed;
    }
    return closing;
}

/* Where a rebound reverses a slip, friction can do work. The round's forces are then weakened until it gains
 * no energy. */
static void solve_round(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    pmj_solver_meet_aims(solver);
    double normal_work = 0, friction_work = 0, slope = 0; /* the last is how their sum grows with the forces' scale */
    for (int row = solver->constraints.row_count; row < d->nefc; row++) {
        const double before = d->efc_vel[row] + h * (d->efc_b[row] + d->efc_aref[row]);
        const double after = pmj_row_velocity(solver, row, h);
        *(d->contact[d->efc_id[row]].efc_address == row ? &normal_work : &friction_work) +=
            d->efc_force[row] * (before + after);
        slope += d->efc_force[row] * (after - before);
    }
    const double gain = lesser(normal_work, 0) + friction_work;
    if (gain <= 0 || gain >= slope) {
        return;
    }
    const double scale = 1 - gain / slope;
    for (int dof = 0; dof < solver->model.m.nv; dof++) {
        d->qacc[dof] = d->qacc_smooth[dof] + scale * (d->qacc[dof] - d->qacc_smooth[dof]);
        d->qfrc_constraint[dof] *= scale;
    }
    mju_scl(d->efc_force, d->efc_force, scale, d->nefc);
    mj_mulJacVec(&solver->model.m, d, solver->accelerations.items, d->qacc);
}

/* Makes the last solution the free motion of the next. Joints keep their speeds, and have spent their
 * bounded forces. */
static void start_from_solution(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const int nv = (int)solver->model.m.nv;
    mju_copy(d->qacc_smooth, d->qacc, nv);
    mju_addTo(d->qfrc_smooth, d->qfrc_constraint, nv);
    for (int row = 0; row < solver->constraints.row_count; row++) {
        const double acceleration = solver->accelerations.items[row];
        d->efc_aref[row] = row < d->ne + d->nf ? acceleration : lesser(d->efc_aref[row], acceleration);
        d->efc_frictionloss[row] = 0;
    }
}

/* Leaves the sum of all rounds' forces in efc_force, and the free motion as it was. */
static void solve_later_rounds(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const int nv = (int)solver->model.m.nv;
    PMJ_RESERVE(solver->model.allocator, solver->rounds, 2 * nv + d->nefc);
    double *free_acceleration = solver->rounds.items, *free_force = free_acceleration + nv, *forces = free_force + nv;
    mju_copy(free_acceleration, d->qacc_smooth, nv);
    mju_copy(free_force, d->qfrc_smooth, nv);
    mju_copy(forces, d->efc_force, d->nefc);
    for (int round = 2; round <= most_rounds && aim_later_round(solver, round == most_rounds); round++) {
        start_from_solution(solver);
        solve_round(solver);
        mju_addTo(forces, d->efc_force, d->nefc);
    }
    mju_copy(d->qacc_smooth, free_acceleration, nv);
    mju_copy(d->qfrc_smooth, free_force, nv);
    mju_copy(d->efc_force, forces, d->nefc);
}

/* Returns whether that is worth a solve. */
static bool aim_to_drop_pushes(pmj_solver *solver) {
    bool differs = false;
    for (int i = 0; i < solver->model.d.ncon; i++) {
        pmj_aim *aim = &solver->aims.items[i];
        if (solver->model.d.contact[i].efc_address >= 0) {
            differs |= aim->target > 2 * kept_push_speed;
            aim->target = lesser(aim->target, kept_push_speed);
        }
    }
    return differs;
}

void pmj_solve_bounces(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    for (int i = 0; i < d->ncon; i++) {
        solver->aims.items[i].parting = d->contact[i].efc_address >= 0 ? parting_speed(solver, i) : 0;
    }
    if (!find_rebounds(solver)) {
        if (aim_to_drop_pushes(solver)) {
            pmj_solver_meet_aims(solver);
        }
        return;
    }
    const bool one_round = solver->model.m.opt.solver != mjSOL_NEWTON || solver->may_relax;
    const bool waiting = aim_first_round(solver, one_round);
    solve_round(solver);
    if (waiting) {
        solve_later_rounds(solver);
    }
}
