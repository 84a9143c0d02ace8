#include "backends/mujoco/engine/dof_tension.h"

/* In a chain's highest mode, a zigzag, each link has this fraction of the inertia that it has when it rotates alone. */
static const double zigzag_fraction = 0.25;

/* A force F at a lever arm r resists rotation about an axis with stiffness F . r, counting only the part of r that
 * is perpendicular to the axis. A free body that rows hold takes the bound |F| |r| instead: the joints of a net can
 * push against each other, and then the terms off the diagonal are as large. */
static void add_tension(pmj_model *model, int pulled, vec force, vec point) {
    const mjModel *m = &model->m;
    const int link = m->body_weldid[pulled];
    const vec lever = vec_sub(point, vec_load(model->d.xpos + 3 * link));
    for (int dof = m->body_dofadr[link]; dof < m->body_dofadr[link] + m->body_dofnum[link]; dof++) {
        const vec axis = vec_load(model->d.cdof + 6 * dof), arm = vec_reject(lever, axis);
        model->tension_stiffness.items[dof] +=
            m->dof_simplenum[dof] ? sqrt(vec_square(force) * vec_square(arm)) : vec_dot(force, arm);
    }
}

void pmj_find_dof_tensions(pmj_model *model, const pmj_rows *rows) {
    const mjModel *m = &model->m;
    const pmj_link *links = model->links.items;
    mju_zero(model->tension_stiffness.items, (int)m->nv);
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
            const pmj_term *term = &pmj_row_terms(rows, row)[k];
            add_tension(model, term->link, vec_scale(term->weights.linear, row->sign * row->force),
                        vec_add(vec_load(model->d.xpos + 3 * term->link), term->lever));
        }
    }
}

/* The dof's inertia is from the mass matrix's factors, without its damper. */
static double least_inertia(const pmj_model *model, int dof) {
    const double inertia = 1 / model->d.qLDiagInv[dof] - model->tension_armature.items[dof];
    return model->m.dof_simplenum[dof] ? inertia : zigzag_fraction * inertia;
}

static double dof_damping(const pmj_model *model, int dof, double h) {
    return pmj_dof_is_angular(&model->m, dof)
               ? pmj_tension_damping(model->tension_stiffness.items[dof], least_inertia(model, dof), h)
               : 0;
}

void pmj_damp_dofs(pmj_model *model) {
    const double h = model->m.opt.timestep;
    for (int dof = 0; dof < model->m.nv; dof++) {
        const double armature = h * dof_damping(model, dof, h);
        pmj_model_add_armature(model, dof, armature - model->tension_armature.items[dof]);
        model->tension_armature.items[dof] = armature;
    }
}

void pmj_add_dof_rocking(pmj_model *model, int pressed, vec normal, double stiffness, const vec *straight) {
    const mjModel *m = &model->m;
    const int link = m->body_weldid[pressed];
    for (int dof = m->body_dofadr[link]; dof < m->body_dofadr[link] + m->body_dofnum[link]; dof++) {
        const vec tilt = vec_cross(vec_load(model->d.cdof + 6 * dof), normal);
        const double along = straight ? vec_dot(tilt, *straight) : vec_length(tilt);
        model->tension_stiffness.items[dof] += stiffness * along * along;
    }
}

bool pmj_dofs_are_unstable(const pmj_model *model) {
    const double h = model->m.opt.timestep;
    bool unstable = false;
    for (int dof = 0; dof < model->m.nv; dof++) {
        unstable |= pmj_dof_is_angular(&model->m, dof) &&
                    pmj_tension_is_unstable(model->tension_stiffness.items[dof], least_inertia(model, dof),
                                            model->tension_armature.items[dof] / h, h);
    }
    return unstable;
}

double pmj_dof_damping_power(const pmj_model *model, double h) {
    double power = 0;
    for (int dof = 0; dof < model->m.nv; dof++) {
        const double rate = model->d.qvel[dof] + model->m.opt.timestep * model->d.qacc[dof];
        power += dof_damping(model, dof, h) * rate * rate;
    }
    return power;
}

double pmj_dof_damper_work(const pmj_model *model) {
    double work = 0;
    for (int dof = 0; dof < model->m.nv; dof++) {
        const double before = model->d.qvel[dof], after = before + model->m.opt.timestep * model->d.qacc[dof];
        work -= model->tension_armature.items[dof] * after * (before + after) / 2;
    }
    return work;
}
