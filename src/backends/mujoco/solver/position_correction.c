#include "backends/mujoco/solver/position_correction.h"

#include "backends/mujoco/model/integrator.h"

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

void pmj_correct_positions(pmj_solver *solver, double reach) {
    const double widest_turn = 0.5; /* rad */
    pmj_model *model = &solver->model;
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    const int nv = (int)m->nv;
    const double h = m->opt.timestep;

    pmj_rows_activate_all(&solver->rows, model);
    resist_turning(model, reach);
    pmj_update_inertia(model);
    mju_zero(d->qfrc_smooth, nv);
    mju_zero(d->qacc_smooth, nv);
    pmj_solver_write(solver, PMJ_POSITION_SOLVE);
    for (int row = 0; row < d->nefc; row++) {
        const int id = d->efc_id[row];
        const bool is_point = row >= solver->constraints.row_count;
        const double move =
            is_point ? -greater(solver->rows.points.items[id].gap, 0) : solver->rows.rows.items[id].correction;
        d->efc_aref[row] = move / (h * h);
    }
    pmj_solver_run(solver);

    double time = h * h;
    for (int dof = 0; dof < nv; dof++) {
        time = pmj_dof_is_angular(m, dof) && time * fabs(d->qacc[dof]) > widest_turn ? widest_turn / fabs(d->qacc[dof])
                                                                                     : time;
    }
    for (int link = 1; link < m->nbody; link++) {
        pmj_model_set_inertia(model, link, model->links.items[link].scratch.angular);
    }
    mj_integratePos(m, d->qpos, d->qacc, time);
    for (int row = solver->constraints.row_count; row < d->nefc; row++) {
        solver->rows.points.items[d->efc_id[row]].gap += time * solver->accelerations.items[row];
    }
}
