/* Only the diagonal of the geometric stiffness matrix is used: a stiffness k for each angular dof, which backward
 * Euler turns into an inertia of h^2 k. */
#include "backends/mujoco/solver/geometric_stiffness.h"

/* An explicit step of a spring is stable while h^2 k / inertia < 4. This leaves a margin of two. */
static const double stable_stiffness = 2.0;

/* In a chain's highest mode, a zigzag, each link has this fraction of the inertia that it has when it rotates alone. */
static const double zigzag_fraction = 0.25;

/* A force F at a lever arm r resists rotation about an axis with stiffness F . r, counting only the part of r that
 * is perpendicular to the axis. Each dof's stiffness is summed in the model's scratch. */
static void add_tension(pmj_model *model, int pulled, vec force, vec point) {
    const mjModel *m = &model->m;
    const int link = m->body_weldid[pulled];
    const vec lever = vec_sub(point, vec_load(model->d.xpos + 3 * link));
    pmj_link *own = &model->links.items[link];
    own->geometric_stiffness += vec_dot(force, lever);
    own->tension = vec_along(own->tension, force, vec_dot(force, own->tension) < 0 ? -1 : 1);
    for (int dof = m->body_dofadr[link]; dof < m->body_dofadr[link] + m->body_dofnum[link]; dof++) {
        model->scratch.items[dof] += vec_dot(force, vec_reject(lever, vec_load(model->d.cdof + 6 * dof)));
    }
}

static void find_tensions(pmj_model *model, const pmj_rows *rows) {
    const mjModel *m = &model->m;
    const pmj_link *links = model->links.items;
    mju_zero(model->scratch.items, (int)m->nv);
    for (int link = 0; link < m->nbody; link++) {
        model->links.items[link].geometric_stiffness = 0;
        model->links.items[link].tension = PMJ_ZERO;
    }
    for (int link = 1; link < m->nbody; link++) {
        if (links[link].joint != PHY_NO_SLOT) {
            const vec force = links[link].joint_wrench.linear, anchor = pmj_link_anchor(model, link);
            add_tension(model, link, force, anchor);
            add_tension(model, m->body_parentid[link], vec_scale(force, -1), anchor);
        }
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        const pmj_jacobian *jacobian = &rows->jacobians.items[row->jacobian];
        for (int k = 0; row->force != 0 && k < jacobian->term_count; k++) {
            const pmj_term *term = &jacobian->terms[k];
            add_tension(model, term->link, vec_scale(term->weights.linear, row->sign * row->force),
                        vec_add(vec_load(model->d.xpos + 3 * term->link), term->lever));
        }
    }
}

/* Adds only as much of h^2 k as the dof's own inertia lacks. Unlike real armature, the added inertia starts each
 * substep at rest, so it damps. */
bool pmj_add_geometric_stiffness(pmj_model *model, const pmj_rows *rows) {
    const mjModel *m = &model->m;
    find_tensions(model, rows);
    bool unstable = false;
    for (int dof = 0; dof < m->nv; dof++) {
        if (pmj_dof_is_angular(m, dof)) {
            double *added = &model->tension_armature.items[dof];
            const double needed = m->opt.timestep * m->opt.timestep * model->scratch.items[dof];
            const double inertia = 1 / model->d.qLDiagInv[dof], zigzag_inertia = zigzag_fraction * (inertia - *added);
            const double lacking = greater(0, needed - zigzag_inertia);
            unstable |= needed > stable_stiffness * (zigzag_inertia + *added);

            pmj_model_add_armature(model, dof, lacking - *added);
            *added = lacking;
        }
    }
    return unstable;
}
