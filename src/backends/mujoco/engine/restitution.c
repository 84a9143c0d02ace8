/* Newton's law of restitution, solved in rounds so that an impact travels along touching bodies.
 *
 * An impulse p changes the energy by p (v0 + v1) / 2, with v0 and v1 the separating speeds before and after. So a
 * point that was already separating at v0 is given the target -v0 and no more, and then no normal impulse adds
 * energy. */
#include "backends/mujoco/engine/restitution.h"

#include "backends/mujoco/engine/targets.h"

/* In m/s. Bodies keep up to this much of the speed that pushes them out of overlap. The rest only moves their
 * positions. */
static const double kept_push_out_speed = 0.25;

/* An impact passes along touching elastic bodies one contact per round, as in Newton's cradle. The last round solves
 * all points at once, and piles and ragdolls get only that one. There are two rounds for each body, within these
 * limits. They end early when no point approaches faster than this, in m/s. */
static const int min_round_limit = 24, max_round_limit = 128;
static const double settled_speed = 0.002;

/* A landing gets a second solve if it leaves a body approaching at more than this many m/s, and this share of the
 * speed that it came with. */
static const double least_unfinished_speed = PHY_SLEEP_SPEED, least_unfinished_share = 0.05;

/* The fraction of its speed that a rebound may lose to the softness of its contact, and the most solves that are
 * spent on that. */
static const double tolerated_shortfall = 0.001;
static const int max_raises = 3;

/* A target that constrains nothing; m/s. */
static const double unconstrained = -1e9;

static double solved_normal_speed(const pmj_solver *solver, int point) {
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
        const pmj_contact_point *point = &solver->rows.points.items[i];
        if (row >= 0 && d->efc_force[row] > 0 && fabs(d->efc_vel[row]) < kept_push_out_speed) {
            const int upper = vec_dot(point->normal, vec_load(solver->model.m.opt.gravity)) < 0;
            links[point->links[upper]].supported = true;
        }
    }
}

/* The pair's relative acceleration along the normal if this contact did not act. A body that rests on something else
 * is taken not to fall. */
static double free_acceleration(const pmj_solver *solver, const pmj_contact_point *point, int row) {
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

static bool touches_after_move(const pmj_solver *solver, int point) {
    const double travel = solver->model.m.opt.timestep * solver->targets.items[point].separating_speed;
    return solver->model.d.contact[point].efc_address >= 0 &&
           solver->rows.points.items[point].gap + travel < PHY_TOUCH_DISTANCE;
}

/* The slowest impact that bounces at a point that gravity closes, or else a greater `pull`. */
static double bounce_speed(const pmj_solver *solver, const pmj_contact_point *point, double pull) {
    const double by_gravity = fabs(vec_dot(point->normal, vec_load(solver->model.m.opt.gravity)));
    return phy_bounce_speed(solver->min_bounce_speed, (float)greater(by_gravity, pull), (float)solver->model.step);
}

static bool is_impact(const pmj_solver *solver, int point) {
    const mjData *d = &solver->model.d;
    const int row = d->contact[point].efc_address;
    return row >= 0 && solver->rows.points.items[point].restitution > 0 &&
           (d->efc_force[row] > 0 || touches_after_move(solver, point)) &&
           d->efc_vel[row] <= -bounce_speed(solver, &solver->rows.points.items[point], 0) / 2;
}

/* The separating speed after an impact, or 0 below the restitution threshold. The speed at the moment of impact
 * comes from v^2 = v0^2 - 2 a gap. The terms in h correct for semi-implicit Euler, whose velocities lag its
 * positions by half a substep; without them a bouncing ball would gain or lose height. */
static double rebound_speed(const pmj_solver *solver, int index) {
    const pmj_contact_point *point = &solver->rows.points.items[index];
    const int row = solver->model.d.contact[index].efc_address;
    const double h = solver->model.m.opt.timestep, velocity = solver->model.d.efc_vel[row];
    const double acceleration = free_acceleration(solver, point, row);
    const double squared = velocity * (velocity + acceleration * h) - 2 * acceleration * greater(point->gap, 0);
    const double slowest = bounce_speed(solver, point, -acceleration);
    return squared < slowest * slowest ? 0 : greater(0, point->restitution * sqrt(squared) - acceleration * h / 2);
}

/* Sets the points' rebounds, and returns whether there are any. */
static bool find_rebounds(pmj_solver *solver) {
    bool any = false, marked = false;
    for (int i = 0; i < solver->model.d.ncon; i++) {
        pmj_contact_target *target = &solver->targets.items[i];
        target->rebound = 0;
        if (is_impact(solver, i)) {
            if (!marked) {
                mark_supported_links(solver);
                marked = true;
            }
            target->rebound = rebound_speed(solver, i);
            any |= target->rebound > 0;
        }
    }
    return any;
}

/* The target for the velocity of a point that does not bounce. One that has landed stops. */
static double resting_speed(const pmj_solver *solver, int point) {
    const mjData *d = &solver->model.d;
    const double speed = solver->targets.items[point].speed;
    return clamped(speed, d->efc_force[d->contact[point].efc_address] > 0 ? 0 : speed, kept_push_out_speed);
}

/* Whether a point that is not approaching waits for the impact to reach it in a later round. */
static bool can_defer(const pmj_contact_point *point) {
    return point->restitution > 0 && point->links[0] != 0 && point->links[1] != 0;
}

/* Link 0, the world, ties no impacts together. */
static void find_first_impacts(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    pmj_link *links = solver->model.links.items;
    for (int link = 0; link < solver->model.m.nbody; link++) {
        links[link].first_impact = INFINITY;
    }
    for (int i = 0; i < d->ncon; i++) {
        const pmj_contact_point *point = &solver->rows.points.items[i];
        for (int side = 0; side < 2 && solver->targets.items[i].rebound > 0 && !point->was_missed; side++) {
            double *first = &links[point->links[side]].first_impact;
            *first = lesser(*first, greater(point->gap, 0) / -d->efc_vel[d->contact[i].efc_address]);
        }
    }
    links[0].first_impact = INFINITY;
}

/* An impact that comes after another on the same body waits for a later round, since the first may prevent it. */
static bool comes_later(const pmj_solver *solver, const pmj_contact_point *point, double speed) {
    const pmj_link *links = solver->model.links.items;
    const double first = lesser(links[point->links[0]].first_impact, links[point->links[1]].first_impact);
    return isfinite(first) && (point->was_missed || point->gap + first * speed > PHY_TOUCH_DISTANCE);
}

/* Returns whether any point is deferred to a later round. */
static bool set_first_round_targets(pmj_solver *solver, bool last) {
    const mjData *d = &solver->model.d;
    bool any_deferred = false;
    for (int i = 0; i < d->ncon; i++) {
        pmj_contact_target *target = &solver->targets.items[i];
        if (!touches_after_move(solver, i)) {
            target->speed = unconstrained;
            continue;
        }
        const double before = d->efc_vel[d->contact[i].efc_address];
        const pmj_contact_point *point = &solver->rows.points.items[i];
        target->deferred = !last && (target->rebound > 0 ? comes_later(solver, point, before) : can_defer(point));
        target->rebound = target->deferred ? 0 : target->rebound;
        target->speed = target->rebound > 0      ? target->rebound
                        : target->deferred       ? unconstrained
                        : before > settled_speed ? -before
                                                 : resting_speed(solver, i);
        any_deferred |= target->deferred;
    }
    return any_deferred;
}

/* Sets the targets for a round that starts from the last one's velocities, and returns whether any point still
 * approaches. A point that approaches too slowly to bounce is no longer deferred. */
static bool set_later_round_targets(pmj_solver *solver, bool last) {
    bool closing = false;
    for (int i = 0; i < solver->model.d.ncon; i++) {
        pmj_contact_target *target = &solver->targets.items[i];
        if (!touches_after_move(solver, i)) {
            continue;
        }
        const pmj_contact_point *point = &solver->rows.points.items[i];
        const double before = solved_normal_speed(solver, i);
        target->deferred |= target->rebound > 0 && can_defer(point);
        if (before <= -bounce_speed(solver, point, 0)) {
            target->speed = -point->restitution * before;
        } else if (before < -settled_speed) {
            target->speed = 0;
            target->deferred = false;
        } else {
            target->speed = target->deferred && !last ? unconstrained : -greater(before, 0);
        }
        target->rebound = 0;
        closing |= before < -settled_speed;
    }
    return closing;
}

/* A soft contact falls short of its target, which takes energy from a bounce. This adds each shortfall to its target:
 * one step of the augmented Lagrangian method. Returns whether any is worth another solve. */
static bool raise_soft_targets(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    bool any = false;
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        pmj_contact_target *target = &solver->targets.items[i];
        if (row >= 0 && solver->rows.points.items[i].restitution > 0 && target->speed > unconstrained) {
            const double shortfall = solver->model.m.opt.timestep * d->efc_R[row] * d->efc_force[row] - target->raised;
            any |= target->speed > settled_speed && shortfall > tolerated_shortfall * target->speed;
            target->raised += shortfall;
            target->speed += shortfall;
        }
    }
    return any;
}

/* Where a rebound reverses a slip, friction can add energy, as in Kane's example. The round's forces are then scaled
 * down until it adds none. */
static void solve_round(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const double h = solver->model.m.opt.timestep;
    pmj_solver_meet_targets(solver);
    for (int i = 0; i < d->ncon; i++) {
        solver->targets.items[i].raised = 0;
    }
    for (int pass = 0; pass < max_raises && raise_soft_targets(solver); pass++) {
        pmj_solver_meet_targets(solver);
    }
    double normal_work = 0, friction_work = 0, slope = 0; /* `slope`: how the work grows with the forces' scale */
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

/* Makes the last solution the unconstrained motion of the next round. Joint rows keep their speeds, and bounded rows
 * have no force left. */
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

/* Leaves the sum of all rounds' forces in efc_force, and restores qacc_smooth and qfrc_smooth. */
static void solve_later_rounds(pmj_solver *solver) {
    mjData *d = &solver->model.d;
    const int nv = (int)solver->model.m.nv;
    PMJ_RESERVE(solver->model.allocator, solver->rounds, 2 * nv + d->nefc);
    double *free_acceleration = solver->rounds.items, *free_force = free_acceleration + nv, *forces = free_force + nv;
    mju_copy(free_acceleration, d->qacc_smooth, nv);
    mju_copy(free_force, d->qfrc_smooth, nv);
    mju_copy(forces, d->efc_force, d->nefc);
    const int last = (int)clamped(2 * (double)solver->model.m.nbody, min_round_limit, max_round_limit);
    for (int round = 2; round <= last && set_later_round_targets(solver, round == last); round++) {
        start_from_solution(solver);
        solve_round(solver);
        mju_addTo(forces, d->efc_force, d->nefc);
    }
    mju_copy(d->qacc_smooth, free_acceleration, nv);
    mju_copy(d->qfrc_smooth, free_force, nv);
    mju_copy(d->efc_force, forces, d->nefc);
}

/* Whether a point lands in this substep with much of its approach left. The impact then ends here, so that one step
 * reports all of it. */
static bool lands_unfinished(const pmj_solver *solver, int point) {
    const mjData *d = &solver->model.d;
    const int row = d->contact[point].efc_address;
    const double left = -solver->targets.items[point].separating_speed;
    return d->efc_force[row] > 0 && left > least_unfinished_speed && left > least_unfinished_share * -d->efc_vel[row];
}

/* Sets the targets for velocities when nothing bounces. Returns whether any differs enough from that for positions to
 * be worth a second solve. */
static bool set_resting_targets(pmj_solver *solver) {
    bool differs = false;
    for (int i = 0; i < solver->model.d.ncon; i++) {
        pmj_contact_target *target = &solver->targets.items[i];
        if (solver->model.d.contact[i].efc_address >= 0) {
            differs |= target->speed > 2 * kept_push_out_speed || lands_unfinished(solver, i);
            target->speed = resting_speed(solver, i);
        }
    }
    return differs;
}

/* A pile's contacts are soft, and give under a blow. This raises each target by the speed at which its point still
 * closes, and returns whether any closes fast enough to be worth another solve. */
static bool stiffen_against_blow(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    double fastest = 0;
    for (int i = 0; i < d->ncon; i++) {
        const int row = d->contact[i].efc_address;
        pmj_contact_target *target = &solver->targets.items[i];
        if (row >= 0 && d->efc_force[row] > 0 && target->speed >= 0) {
            const double closing = greater(0, -solved_normal_speed(solver, i));
            target->speed += closing;
            fastest = greater(fastest, closing);
        }
    }
    return fastest > least_unfinished_speed;
}

void pmj_solve_restitution(pmj_solver *solver) {
    const mjData *d = &solver->model.d;
    for (int i = 0; i < d->ncon; i++) {
        solver->targets.items[i].separating_speed = d->contact[i].efc_address >= 0 ? solved_normal_speed(solver, i) : 0;
    }
    if (!find_rebounds(solver)) {
        if (set_resting_targets(solver)) {
            pmj_solver_meet_targets(solver);
            if (solver->model.m.opt.solver != mjSOL_NEWTON && stiffen_against_blow(solver)) {
                pmj_solver_meet_targets(solver);
            }
        }
        return;
    }
    const bool one_round = solver->model.m.opt.solver != mjSOL_NEWTON || solver->may_use_pgs;
    find_first_impacts(solver);
    const bool any_deferred = set_first_round_targets(solver, one_round);
    solve_round(solver);
    if (any_deferred) {
        solve_later_rounds(solver);
    }
}
