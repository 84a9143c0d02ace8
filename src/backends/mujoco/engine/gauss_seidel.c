/* Since J M^-1 J' = Y Y', the solver keeps u = Y' f beside the forces f, and never forms the matrix. A row's update
 * is
 *
 *    f_i = clamp(f_i - (b_i + R_i f_i + Y_i u) / (Y_i Y_i' + R_i)),   b = J qacc_smooth - aref
 *
 * Between iterations it extrapolates as the nonsmooth nonlinear conjugate gradient method (NNCG) does. */
#include "backends/mujoco/engine/gauss_seidel.h"

/* This many iterations cost about as much as a hard solve by Newton's method. */
static const int max_iterations = 60;

/* `unknowns` holds f and then u. `earlier` is their value before this iteration, and `momentum` the search
 * direction. */
typedef struct pgs_context {
    pmj_pgs *pgs;
    pmj_model *model;
    int count;
    double *unknowns, *earlier, *momentum;
    double *scales;  /* D^-1/2 */
    double *columns; /* three zeros for each dof; a user must zero them again */
} pgs_context;

void pmj_pgs_release(pmj_pgs *pgs, const phy_allocator *allocator) {
    PMJ_RELEASE(allocator, pgs->blocks);
    PMJ_RELEASE(allocator, pgs->factor_columns);
    PMJ_RELEASE(allocator, pgs->numbers);
}

static void find_factor_columns(const pgs_context *self, pmj_pgs_block *block) {
    const mjModel *m = &self->model->m;
    const mjData *d = &self->model->d;
    pmj_pgs *pgs = self->pgs;
    const int count = d->efc_J_rownnz[block->row], *dofs = d->efc_J_colind + d->efc_J_rowadr[block->row];
    const double *values = d->efc_J + d->efc_J_rowadr[block->row];
    for (int k = 0; k < block->size; k++) {
        for (int i = 0; i < count; i++) {
            self->columns[3 * dofs[i] + k] = values[k * count + i];
        }
    }
    PMJ_RESERVE(self->model->allocator, pgs->factor_columns, pgs->factor_columns.count + (size_t)m->nv);
    block->first_column = (int)pgs->factor_columns.count;
    for (int dof = dofs[count - 1]; dof >= 0; dof--) {
        const vec column = vec_load(self->columns + 3 * dof);
        if (column.x == 0 && column.y == 0 && column.z == 0) {
            continue;
        }
        vec_store(self->columns + 3 * dof, PMJ_ZERO);
        for (int k = m->M_rowadr[dof]; k < m->M_rowadr[dof] + m->M_rownnz[dof] - 1; k++) {
            double *ancestor = self->columns + 3 * m->M_colind[k];
            vec_store(ancestor, vec_along(vec_load(ancestor), column, -d->qLD[k]));
        }
        pgs->factor_columns.items[pgs->factor_columns.count++] =
            (pmj_pgs_column){vec_scale(column, self->scales[dof]), dof};
    }
    block->column_count = (int)pgs->factor_columns.count - block->first_column;
}

static void add_block(const pgs_context *self, int row, int size) {
    const mjData *d = &self->model->d;
    const bool two_sided = row < d->ne + d->nf;
    const double upper = two_sided && row >= d->ne ? d->efc_frictionloss[row] : INFINITY;
    pmj_pgs_block *block = PMJ_APPEND(self->model->allocator, self->pgs->blocks);
    *block = (pmj_pgs_block){
        .row = row, .size = size, .response = {d->efc_R[row], 0, 0}, .lower = two_sided ? -upper : 0, .upper = upper};
    find_factor_columns(self, block);
    double yy = 0, yz = 0, zz = 0;
    for (int i = 0; i < block->column_count; i++) {
        const vec weights = self->pgs->factor_columns.items[block->first_column + i].weights;
        block->response = vec_along(block->response, weights, weights.x);
        yy += weights.y * weights.y;
        yz += weights.y * weights.z;
        zz += weights.z * weights.z;
    }
    block->mass = 1 / block->response.x;
    if (size > 1) {
        block->friction = d->contact[d->efc_id[row]].friction[0];
        block->tangent_mass = 1 / (d->efc_R[row + 1] + (yy + zz) / 2 + sqrt((yy - zz) * (yy - zz) / 4 + yz * yz));
    }
}

/* How much one iteration changed the solution. */
typedef struct residual {
    double energy; /* the sum of the changes in force times those in acceleration */
    double worst;  /* the greatest change in acceleration, squared */
} residual;

static void solve_row(const pgs_context *self, const pmj_pgs_block *block, residual *total) {
    const mjData *d = &self->model->d;
    const pmj_pgs_column *factor_columns = self->pgs->factor_columns.items + block->first_column;
    double *force = self->unknowns + block->row, *motion = self->unknowns + d->nefc;
    double error = d->efc_b[block->row] + d->efc_R[block->row] * *force;
    for (int i = 0; i < block->column_count; i++) {
        error += factor_columns[i].weights.x * motion[factor_columns[i].dof];
    }
    const double next = clamped(*force - error * block->mass, block->lower, block->upper), change = next - *force;
    if (change == 0) {
        return;
    }
    *force = next;
    for (int i = 0; i < block->column_count; i++) {
        motion[factor_columns[i].dof] += factor_columns[i].weights.x * change;
    }
    const double effect = change * block->response.x;
    total->energy += change * effect;
    total->worst = greater(total->worst, effect * effect);
}

/* Solves the normal, and then both tangents together, projected onto the friction disc. Using one mass for both
 * tangents makes a sliding point's friction converge to exactly oppose its slip. */
static void solve_contact(const pgs_context *self, const pmj_pgs_block *block, residual *total) {
    const mjData *d = &self->model->d;
    const pmj_pgs_column *factor_columns = self->pgs->factor_columns.items + block->first_column;
    double *motion = self->unknowns + d->nefc;
    const vec force = vec_load(self->unknowns + block->row);
    vec error = vec_add(vec_load(d->efc_b + block->row), vec_multiply(vec_load(d->efc_R + block->row), force));
    for (int i = 0; i < block->column_count; i++) {
        error = vec_along(error, factor_columns[i].weights, motion[factor_columns[i].dof]);
    }
    const double normal = greater(0, force.x - error.x * block->mass);
    if (normal == 0 && vec_square(force) == 0) {
        return;
    }
    error = vec_along(error, block->response, normal - force.x);
    vec next = vec_limit((vec){0, force.y - error.y * block->tangent_mass, force.z - error.z * block->tangent_mass},
                         block->friction * normal);
    next.x = normal;
    vec_store(self->unknowns + block->row, next);
    const vec change = vec_sub(next, force);
    for (int i = 0; i < block->column_count; i++) {
        motion[factor_columns[i].dof] += vec_dot(factor_columns[i].weights, change);
    }
    const double tangent_response = 1 / block->tangent_mass;
    const vec effect = vec_multiply(change, (vec){block->response.x, tangent_response, tangent_response});
    total->energy += vec_dot(change, effect);
    total->worst = greater(total->worst, vec_square(effect));
}

static residual iterate(const pgs_context *self) {
    residual total = {0, 0};
    for (size_t i = 0; i < self->pgs->blocks.count; i++) {
        const pmj_pgs_block *block = &self->pgs->blocks.items[i];
        if (block->size == 1) {
            solve_row(self, block, &total);
        } else {
            solve_contact(self, block, &total);
        }
    }
    return total;
}

/* `share` is the Fletcher-Reeves coefficient: the ratio of this iteration's residual to the last one's. */
static void extrapolate(const pgs_context *self, double share) {
    for (int i = 0; i < self->count; i++) {
        const double carried = share * self->momentum[i];
        self->momentum[i] = carried + (self->unknowns[i] - self->earlier[i]);
        self->earlier[i] = self->unknowns[i] += carried;
    }
}

static bool converge(const pgs_context *self, double tolerance) {
    double last_energy = INFINITY;
    for (int i = 0; i < max_iterations; i++) {
        const residual total = iterate(self);
        if (total.worst < tolerance * tolerance) {
            return true;
        }
        extrapolate(self, total.energy < last_energy ? total.energy / last_energy : 0);
        if (total.energy >= last_energy) {
            mju_zero(self->momentum, self->count);
        }
        last_energy = total.energy;
    }
    return false;
}

static void warm_start(const pgs_context *self) {
    const mjData *d = &self->model->d;
    double *motion = self->unknowns + d->nefc;
    for (size_t i = 0; i < self->pgs->blocks.count; i++) {
        const pmj_pgs_block *block = &self->pgs->blocks.items[i];
        const pmj_pgs_column *factor_columns = self->pgs->factor_columns.items + block->first_column;
        const double *warm_force = d->efc_force + block->row;
        const vec force = block->size > 1 ? vec_load(warm_force) : (vec){*warm_force, 0, 0};
        for (int k = 0; force.x != 0 && k < block->column_count; k++) {
            motion[factor_columns[k].dof] += vec_dot(factor_columns[k].weights, force);
        }
    }
    mju_copy(self->unknowns, d->efc_force, d->nefc);
    mju_copy(self->earlier, self->unknowns, self->count);
}

/* qacc = qacc_smooth + L^-1 D^-1/2 u */
static void find_accelerations(const pgs_context *self) {
    const mjModel *m = &self->model->m;
    mjData *d = &self->model->d;
    for (int dof = 0; dof < m->nv; dof++) {
        double value = self->unknowns[d->nefc + dof] * self->scales[dof];
        for (int k = m->M_rowadr[dof]; k < m->M_rowadr[dof] + m->M_rownnz[dof] - 1; k++) {
            value -= d->qLD[k] * d->qacc[m->M_colind[k]];
        }
        d->qacc[dof] = value;
    }
    mju_addTo(d->qacc, d->qacc_smooth, (int)m->nv);
}

bool pmj_pgs_solve(pmj_pgs *pgs, pmj_model *model, double tolerance) {
    mjData *d = &model->d;
    const int nv = (int)model->m.nv, count = d->nefc + nv, total = 3 * count + 4 * nv;
    PMJ_RESERVE(model->allocator, pgs->numbers, total);
    double *numbers = pgs->numbers.items;
    mju_zero(numbers, total);
    const pgs_context self = {.pgs = pgs,
                              .model = model,
                              .count = count,
                              .unknowns = numbers,
                              .earlier = numbers + count,
                              .momentum = numbers + 2 * count,
                              .scales = numbers + 3 * count,
                              .columns = numbers + 3 * count + nv};
    for (int dof = 0; dof < nv; dof++) {
        self.scales[dof] = sqrt(d->qLDiagInv[dof]);
    }
    mj_mulJacVec(&model->m, d, d->efc_b, d->qacc_smooth);
    mju_subFrom(d->efc_b, d->efc_aref, d->nefc);
    pgs->blocks.count = pgs->factor_columns.count = 0;
    for (int row = 0; row < d->nefc; row += d->efc_J_rowsuper[row] + 1) {
        add_block(&self, row, d->efc_J_rowsuper[row] + 1);
    }
    warm_start(&self);
    const bool converged = converge(&self, tolerance);
    find_accelerations(&self);
    mju_copy(d->efc_force, self.unknowns, d->nefc);
    return converged;
}
