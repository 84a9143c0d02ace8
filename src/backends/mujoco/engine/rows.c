/* Converts a Jacobian from link velocities to joint coordinates, and computes effective masses from MuJoCo's sparse
 * factorization of the mass matrix, M = L' D L. */
#include "backends/mujoco/engine/rows.h"

/* If the trees leave a coordinate less than this fraction of its free inverse mass, it is locked, and the rest is
 * rounding error. */
static const double rank_tolerance = 1e-10;

/* Projecting out the locks costs their number times the dofs for each coordinate. This allows 24 locks with 64 dofs. */
static const size_t max_basis_numbers = 1536;

void pmj_rows_release(pmj_rows *rows, const phy_allocator *allocator) {
    PMJ_RELEASE(allocator, rows->jacobians);
    PMJ_RELEASE(allocator, rows->terms);
    PMJ_RELEASE(allocator, rows->entries);
    PMJ_RELEASE(allocator, rows->rows);
    PMJ_RELEASE(allocator, rows->curved);
    PMJ_RELEASE(allocator, rows->redundant);
    PMJ_RELEASE(allocator, rows->points);
    PMJ_RELEASE(allocator, rows->basis);
}

void pmj_rows_clear(pmj_rows *rows) {
    rows->jacobians.count = rows->terms.count = rows->entries.count = rows->rows.count = rows->curved.count = 0;
    rows->lock_count = rows->armature_count = 0;
    rows->has_basis = false;
}

/* Walks from every term's link to its root at once, last degree of freedom first. */
static void add_entries(pmj_rows *rows, const pmj_model *model, const pmj_jacobian *jacobian, bool relative) {
    const mjModel *m = &model->m;
    int cursors[PMJ_MAX_TERMS];
    pmj_spatial weights[PMJ_MAX_TERMS];
    for (int i = 0; i < jacobian->term_count; i++) {
        const pmj_term *term = &rows->terms.items[jacobian->first_term + i];
        cursors[i] = pmj_link_last_dof(m, term->link);
        weights[i] = wrench_from(term->weights, pmj_link_offset(model, term->link));
    }
    for (;;) {
        int dof = -1, sharing = 0;
        for (int i = 0; i < jacobian->term_count; i++) {
            dof = cursors[i] > dof ? cursors[i] : dof;
        }
        if (dof < 0) {
            return;
        }
        double value = 0;
        for (int i = 0; i < jacobian->term_count; i++) {
            if (cursors[i] == dof) {
                value += spatial_dot(spatial_load(model->d.cdof + 6 * dof), weights[i]);
                cursors[i] = m->dof_parentid[dof];
                sharing++;
            }
        }
        if (relative && sharing == jacobian->term_count) {
            return;
        }
        if (value != 0) {
            *PMJ_APPEND(model->allocator, rows->entries) = (pmj_entry){dof, value};
        }
    }
}

static void reverse_entries(pmj_entry *entries, int count) {
    for (int i = 0; i < count / 2; i++) {
        const pmj_entry first = entries[i];
        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = first;
    }
}

/* J M^-1 J' = |D^-1/2 L^-T J'|^2, by a back substitution that visits only the row's own ancestors. */
static double inverse_mass_in_trees(pmj_model *model, const pmj_entry *entries, int count) {
    const mjModel *m = &model->m;
    double *values = model->zeros.items;
    for (int i = 0; i < count; i++) {
        values[entries[i].dof] = entries[i].value;
    }
    double sum = 0;
    for (int i = count - 1; i >= 0; i--) {
        /* An ancestor that a later entry shares is taken up by that entry's walk. */
        const int next = i > 0 ? entries[i - 1].dof : -1;
        const int tree_start = m->tree_dofadr[m->body_treeid[m->dof_bodyid[entries[i].dof]]];
        for (int dof = entries[i].dof; dof > next && dof >= tree_start; dof--) {
            const double value = values[dof];
            if (value == 0) {
                continue;
            }
            values[dof] = 0;
            sum += value * value * model->d.qLDiagInv[dof];
            for (int k = m->M_rowadr[dof]; k < m->M_rowadr[dof] + m->M_rownnz[dof] - 1; k++) {
                values[m->M_colind[k]] -= model->d.qLD[k] * value;
            }
        }
    }
    return sum;
}

static double inverse_mass_when_free(const pmj_rows *rows, const pmj_model *model, const pmj_jacobian *jacobian) {
    double sum = 0;
    for (int i = 0; i < jacobian->term_count; i++) {
        const pmj_term *term = &rows->terms.items[jacobian->first_term + i];
        if (term->link != 0) {
            const double *inertia = model->m.body_inertia + 3 * term->link;
            const vec turn = quat_unrotate(quat_load(model->d.xquat + 4 * term->link), term->weights.angular);
            sum += vec_dot(term->weights.linear, term->weights.linear) / model->m.body_mass[term->link] +
                   turn.x * turn.x / inertia[0] + turn.y * turn.y / inertia[1] + turn.z * turn.z / inertia[2];
        }
    }
    return sum;
}

uint32_t pmj_rows_add_jacobian(pmj_rows *rows, pmj_model *model, const pmj_term *terms, int term_count, bool relative) {
    pmj_jacobian *jacobian = PMJ_APPEND(model->allocator, rows->jacobians);
    jacobian->first_term = (int)rows->terms.count;
    for (int i = 0; i < term_count; i++) {
        *PMJ_APPEND(model->allocator, rows->terms) = terms[i];
    }
    jacobian->term_count = term_count;
    jacobian->first_entry = (int)rows->entries.count;
    add_entries(rows, model, jacobian, relative);
    jacobian->entry_count = (int)rows->entries.count - jacobian->first_entry;
    jacobian->in_tree = jacobian->has_inverse_mass = false;
    if (jacobian->entry_count > 0) {
        reverse_entries(rows->entries.items + jacobian->first_entry, jacobian->entry_count);
    }
    return (uint32_t)rows->jacobians.count - 1;
}

void pmj_rows_add_plain(pmj_rows *rows, pmj_model *model, const pmj_term *terms, int term_count, pmj_row_kind kind,
                        double target, double damping) {
    const uint32_t jacobian = pmj_rows_add_jacobian(rows, model, terms, term_count, false);
    pmj_rows_inverse_mass(rows, model, jacobian);
    *PMJ_APPEND(model->allocator, rows->rows) = (pmj_row){.kind = kind,
                                                          .jacobian = jacobian,
                                                          .sign = 1,
                                                          .target = target,
                                                          .damping = damping,
                                                          .joint = PHY_NO_SLOT,
                                                          .drive = -1};
}

double pmj_rows_rate(const pmj_rows *rows, uint32_t jacobian, const double *velocity) {
    const pmj_jacobian *own = &rows->jacobians.items[jacobian];
    double rate = 0;
    for (int i = own->first_entry; i < own->first_entry + own->entry_count; i++) {
        rate += rows->entries.items[i].value * velocity[rows->entries.items[i].dof];
    }
    return rate;
}

double pmj_row_work(const pmj_rows *rows, const pmj_model *model, const pmj_row *row, double kinematic_velocity) {
    const double h = model->m.opt.timestep;
    const double rate = kinematic_velocity + pmj_rows_rate(rows, row->jacobian, model->d.qvel) +
                        h / 2 * pmj_rows_rate(rows, row->jacobian, model->d.qacc);
    return h * row->sign * row->force * rate;
}

double pmj_rows_inverse_mass(pmj_rows *rows, pmj_model *model, uint32_t jacobian) {
    pmj_jacobian *own = &rows->jacobians.items[jacobian];
    if (!own->has_inverse_mass) {
        const double inverse_mass =
            own->entry_count > 0
                ? inverse_mass_in_trees(model, rows->entries.items + own->first_entry, own->entry_count)
                : 0;
        own->free_inverse_mass = own->in_tree ? inverse_mass : inverse_mass_when_free(rows, model, own);
        own->inverse_mass = inverse_mass > rank_tolerance * own->free_inverse_mass ? inverse_mass : 0;
        own->has_inverse_mass = true;
    }
    return own->inverse_mass;
}

bool pmj_rows_violate_inactive(const pmj_rows *rows, const pmj_model *model) {
    const double h = model->m.opt.timestep;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        if (!row->inactive) {
            continue;
        }
        const double now = pmj_rows_rate(rows, row->jacobian, model->d.qvel);
        const double on_path = now + h * pmj_rows_rate(rows, row->jacobian, model->qacc_position.items);
        const double at_end = now + h * pmj_rows_rate(rows, row->jacobian, model->d.qacc);
        if (lesser(row->sign * on_path, row->sign * at_end) < row->target) {
            return true;
        }
    }
    return false;
}

void pmj_rows_activate_all(pmj_rows *rows, pmj_model *model) {
    for (size_t i = 0; i < rows->rows.count; i++) {
        rows->rows.items[i].inactive = false;
        pmj_rows_inverse_mass(rows, model, rows->rows.items[i].jacobian);
    }
}

/* A Gram-Schmidt step. A vector of the basis has D^-1/2 L^-T J', and then a number for each row of armature, in which
 * that row alone has the square root of its compliance. `own` is the index of that number, if the compliance is not 0.
 * Stores after the basis the part that is orthogonal to it, and returns that part's squared length. */
static double reject_from_basis(pmj_rows *rows, pmj_model *model, const pmj_jacobian *jacobian, size_t own,
                                double compliance) {
    const int nv = (int)model->m.nv, length = nv + (int)rows->armature_count;
    PMJ_RESERVE(model->allocator, rows->basis, rows->basis.count + 2 * (size_t)length);
    double *rest = rows->basis.items + rows->basis.count, *scales = rest + length;
    mju_zero(rest, length);
    for (int dof = 0; dof < nv; dof++) {
        scales[dof] = sqrt(model->d.qLDiagInv[dof]);
    }
    for (int i = 0; i < jacobian->entry_count; i++) {
        rest[rows->entries.items[jacobian->first_entry + i].dof] = rows->entries.items[jacobian->first_entry + i].value;
    }
    mju_copy(model->scratch.items, rest, nv);
    mj_solveM2(&model->m, &model->d, rest, model->scratch.items, scales, 1);
    if (compliance > 0) {
        rest[(size_t)nv + own] = sqrt(compliance);
    }
    for (const double *unit = rows->basis.items; unit < rest; unit += length) {
        mju_addToScl(rest, unit, -mju_dot(rest, unit, length), length);
    }
    return mju_dot(rest, rest, length);
}

static void find_basis(pmj_rows *rows, pmj_model *model) {
    const uint32_t length = (uint32_t)model->m.nv + (uint32_t)rows->armature_count;
    rows->basis.count = 0;
    for (size_t i = 0; i < rows->lock_count + rows->armature_count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        const pmj_jacobian *jacobian = &rows->jacobians.items[row->jacobian];
        const double compliance = 1 / (model->m.opt.timestep * row->damping);
        if (reject_from_basis(rows, model, jacobian, i - rows->lock_count, compliance) >
            rank_tolerance * jacobian->free_inverse_mass) {
            mju_normalize(rows->basis.items + rows->basis.count, (int)length);
            rows->basis.count += length;
        }
    }
    rows->has_basis = true;
}

double pmj_rows_constrained_inverse_mass(pmj_rows *rows, pmj_model *model, uint32_t jacobian, double fallback) {
    const size_t count = rows->lock_count + rows->armature_count;
    const pmj_jacobian *own = &rows->jacobians.items[jacobian];
    if (pmj_rows_inverse_mass(rows, model, jacobian) == 0 || count == 0 ||
        count * (size_t)model->m.nv > max_basis_numbers) {
        return fallback;
    }
    if (!rows->has_basis) {
        find_basis(rows, model);
    }
    const double constrained = reject_from_basis(rows, model, own, 0, 0);
    return constrained > rank_tolerance * own->free_inverse_mass ? constrained : 0;
}

void pmj_rows_forget_forces(pmj_rows *rows) {
    for (size_t i = 0; i < rows->rows.count; i++) {
        pmj_row *row = &rows->rows.items[i];
        row->force = row->kind == PMJ_ROW_CONSTANT ? row->force : 0;
    }
}

void pmj_rows_apply_forces(const pmj_rows *rows, pmj_model *model) {
    pmj_link *links = model->links.items;
    for (int link = 0; link < model->m.nbody; link++) {
        links[link].constraint_wrench = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        const pmj_jacobian *jacobian = &rows->jacobians.items[row->jacobian];
        const pmj_term *terms = pmj_row_terms(rows, row);
        for (int k = 0; row->force != 0 && k < jacobian->term_count; k++) {
            pmj_spatial *constraint_wrench = &links[terms[k].link].constraint_wrench;
            *constraint_wrench = spatial_along(*constraint_wrench, terms[k].weights, row->sign * row->force);
        }
    }
}
