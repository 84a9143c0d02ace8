/* One linearized step: finds the smallest displacement dq, weighted by mass, with J dq equal to the corrections.
 * MuJoCo's solver does it, given no forces and aref = correction / h^2, so that dq = h^2 qacc. */
#include "backends/mujoco/engine/position_correction.h"

#include "backends/mujoco/engine/integrator.h"

/* The smallest displacement could rotate light links by radians, or fold a taut chain into a zigzag, where the
 * linearization fails. So each link gets extra inertia, as if the island's whole mass were at its tips and as far
 * out again as the error is large. Its true inertia is saved in its scratch. */
static void add_rotational_inertia(pmj_model *model, double max_error) {
    const double length_squared_per_inertia = 12; /* for a rod, I / m = L^2 / 12 */
    const mjModel *m = &model->m;
    for (int link = 1; link < m->nbody; link++) {
        const vec own = vec_load(m->body_inertia + 3 * link);
        const double size = m->body_mass[link] > 0 ? greater(own.x, greater(own.y, own.z)) / m->body_mass[link] : 0;
        const double added = m->body_subtreemass[0] * (length_squared_per_inertia * size + max_error * max_error);
        model->links.items[link].scratch.angular = own;
        pmj_model_set_inertia(model, link, vec_add(own, (vec){added, added, added}));
    }
}

void pmj_correct_positions(pmj_solver *solver, double max_error) {
    const double max_rotation = 0.5; /* rad */
    pmj_model *model = &solver->model;
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    const int nv = (int)m->nv;
    const double h = m->opt.timestep;

    pmj_rows_activate_all(&solver->rows, model);
    add_rotational_inertia(model, max_error);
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
        time = pmj_dof_is_angular(m, dof) && time * fabs(d->qacc[dof]) > max_rotation
                   ? max_rotation / fabs(d->qacc[dof])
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
