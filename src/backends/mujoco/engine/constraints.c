/* Fills in the sparse Jacobian, the regularizers and the mjContacts. Rows go in the order that MuJoCo's solvers
 * expect: equalities, friction loss (used here for any bounded force), limits, then contacts with elliptic cones. A
 * contact has 1 row without friction, 3 with it, and 6 with rolling resistance too. */
#include "backends/mujoco/engine/constraints.h"

enum {
    MAX_POINT_ROWS = 6,
    ROW_INTEGER_ARRAYS = 6,
    ROW_NUMBER_ARRAYS = 7
};

/* No row is stiffer than this, relative to its links as free bodies, so that the Hessian keeps its rank in doubles. */
static const double max_stiffness = 1e8;

/* A lock's bound is lower. A chain that is stretched straight would otherwise need infinite tension to carry any
 * sideways load. */
static const double max_lock_stiffness = 1e5;

void pmj_constraints_release(pmj_constraints *constraints, const phy_allocator *allocator) {
    PMJ_RELEASE(allocator, constraints->contacts);
    PMJ_RELEASE(allocator, constraints->row_integers);
    PMJ_RELEASE(allocator, constraints->columns);
    PMJ_RELEASE(allocator, constraints->row_numbers);
    PMJ_RELEASE(allocator, constraints->values);
}

void pmj_constraints_bind(const pmj_constraints *constraints, mjData *d) {
    const size_t most = constraints->most_rows;
    int **const integers[ROW_INTEGER_ARRAYS] = {&d->efc_type,     &d->efc_id,         &d->efc_J_rownnz,
                                                &d->efc_J_rowadr, &d->efc_J_rowsuper, &d->efc_state};
    double **const numbers[ROW_NUMBER_ARRAYS] = {&d->efc_frictionloss, &d->efc_D, &d->efc_R,    &d->efc_vel,
                                                 &d->efc_aref,         &d->efc_b, &d->efc_force};
    for (size_t i = 0; i < ROW_INTEGER_ARRAYS; i++) {
        *integers[i] = constraints->row_integers.items + i * most;
    }
    for (size_t i = 0; i < ROW_NUMBER_ARRAYS; i++) {
        *numbers[i] = constraints->row_numbers.items + i * most;
    }
    d->efc_J = constraints->values.items;
    d->efc_J_colind = constraints->columns.items;
}

void pmj_constraints_begin(pmj_constraints *constraints, pmj_model *model, size_t most_rows) {
    constraints->most_rows = most_rows + 1;
    PMJ_RESERVE(model->allocator, constraints->row_integers, ROW_INTEGER_ARRAYS * constraints->most_rows);
    PMJ_RESERVE(model->allocator, constraints->row_numbers, ROW_NUMBER_ARRAYS * constraints->most_rows);
    pmj_constraints_bind(constraints, &model->d);
    model->d.nefc = model->d.nJ = 0;
}

int pmj_constraints_add_row(pmj_constraints *constraints, pmj_model *model, mjtConstraint type, size_t id,
                            int entry_count, int followers, double regularizer) {
    mjData *d = &model->d;
    const int row = d->nefc++;
    d->efc_type[row] = (int)type;
    d->efc_id[row] = (int)id;
    d->efc_J_rowadr[row] = d->nJ;
    d->efc_J_rownnz[row] = entry_count;
    d->efc_J_rowsuper[row] = followers;
    d->efc_R[row] = regularizer;
    d->efc_D[row] = 1 / regularizer;
    d->efc_frictionloss[row] = d->efc_vel[row] = 0;
    d->nJ += entry_count;
    PMJ_RESERVE(model->allocator, constraints->values, d->nJ);
    PMJ_RESERVE(model->allocator, constraints->columns, d->nJ);
    return row;
}

/* An implicit damper with coefficient c gives a force of h c for each unit of acceleration that the row falls short,
 * so its R is 1 / (h c). The bounds on stiffness keep R above zero for a rigid row. */
static double row_regularizer(const pmj_row *row, const pmj_jacobian *jacobian, const pmj_stiffness *stiffness,
                              double h) {
    const double rigid =
        jacobian->inverse_mass / (row->kind == PMJ_ROW_ONE_SIDED ? stiffness->limit : stiffness->joint);
    const bool lock = row->positional && row->kind == PMJ_ROW_EQUALITY;
    return greater(1 / (h * row->damping),
                   greater(rigid, jacobian->free_inverse_mass / (lock ? max_lock_stiffness : max_stiffness)));
}

static int write_rows(pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows,
                      const pmj_stiffness *stiffness, pmj_solve_kind solve_kind, pmj_row_kind kind) {
    static const mjtConstraint types[] = {mjCNSTR_EQUALITY, mjCNSTR_FRICTION_DOF, mjCNSTR_LIMIT_JOINT};
    mjData *d = &model->d;
    const int first = d->nefc;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        const pmj_jacobian *jacobian = &rows->jacobians.items[row->jacobian];
        if (row->kind != kind || row->inactive || jacobian->inverse_mass == 0 ||
            (solve_kind == PMJ_POSITION_SOLVE && !row->positional)) {
            continue;
        }
        const double regularizer = row_regularizer(row, jacobian, stiffness, model->m.opt.timestep);
        const int address =
            pmj_constraints_add_row(constraints, model, types[kind], i, jacobian->entry_count, 0, regularizer);
        d->efc_frictionloss[address] = row->bound;
        for (int k = 0; k < jacobian->entry_count; k++) {
            const pmj_entry entry = rows->entries.items[jacobian->first_entry + k];
            constraints->columns.items[d->efc_J_rowadr[address] + k] = entry.dof;
            constraints->values.items[d->efc_J_rowadr[address] + k] = row->sign * entry.value;
            d->efc_vel[address] += row->sign * entry.value * d->qvel[entry.dof];
        }
    }
    return d->nefc - first;
}

/* How many degrees of freedom move one of two links but not the other. */
static int count_separate_dofs(const mjModel *m, const int links[2]) {
    int cursors[2] = {pmj_link_last_dof(m, links[0]), pmj_link_last_dof(m, links[1])};
    int count = 0;
    for (; cursors[0] != cursors[1]; count++) {
        const int side = cursors[1] > cursors[0];
        cursors[side] = m->dof_parentid[cursors[side]];
    }
    return count;
}

static void store_column(double *values, int stride, vec column) {
    values[0] = column.x;
    values[stride] = column.y;
    values[2 * stride] = column.z;
}

/* Fills in a contact's Jacobian and efc_vel: the relative velocity along the contact frame's axes, then the relative
 * angular velocity about them. */
static void write_point_jacobian(pmj_constraints *constraints, pmj_model *model, const pmj_contact_point *point,
                                 const mjContact *contact) {
    const mjModel *m = &model->m;
    const mjData *d = &model->d;
    const int row = contact->efc_address, dim = contact->dim, count = d->efc_J_rownnz[row];
    const vec axes[3] = {vec_load(contact->frame), vec_load(contact->frame + 3), vec_load(contact->frame + 6)};
    double *values = constraints->values.items + d->efc_J_rowadr[row];
    int *columns = constraints->columns.items + d->efc_J_rowadr[row];
    int cursors[2];
    vec levers[2];
    for (int side = 0; side < 2; side++) {
        cursors[side] = pmj_link_last_dof(m, point->links[side]);
        levers[side] = vec_add(pmj_link_offset(model, point->links[side]), point->offsets[side]);
    }
    vec velocity = vec_dots(axes, point->kinematic_velocity.linear),
        spin = vec_dots(axes, point->kinematic_velocity.angular);
    for (int entry = count - 1; entry >= 0; entry--) {
        const int side = cursors[1] > cursors[0], dof = cursors[side];
        const double sign = side ? 1 : -1, speed = d->qvel[dof];
        const pmj_spatial axis = spatial_load(d->cdof + 6 * dof);
        const vec travel = vec_scale(vec_dots(axes, velocity_at(axis, levers[side])), sign);
        velocity = vec_along(velocity, travel, speed);
        if (dim == 1) {
            values[entry] = travel.x;
        } else {
            store_column(values + entry, count, travel);
        }
        if (dim == MAX_POINT_ROWS) {
            const vec turn = vec_scale(vec_dots(axes, axis.angular), sign);
            spin = vec_along(spin, turn, speed);
            store_column(values + 3 * count + entry, count, turn);
        }
        columns[entry] = dof;
        cursors[side] = m->dof_parentid[dof];
    }
    const double velocities[MAX_POINT_ROWS] = {velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z};
    for (int k = 0; k < dim; k++) {
        d->efc_vel[row + k] = velocities[k];
    }
    for (int entry = count; entry < dim * count; entry++) {
        columns[entry] = columns[entry - count];
    }
}

static double point_regularizer(const mjModel *m, const pmj_contact_point *point, const pmj_stiffness *stiffness) {
    double inverse_mass = 0;
    for (int side = 0; side < 2; side++) {
        inverse_mass += point->links[side] ? 1 / m->body_mass[point->links[side]] : 0;
    }
    return greater(lesser(inverse_mass, 1 / stiffness->least_mass) / stiffness->contact, inverse_mass / max_stiffness);
}

/* A pyramid has one regularizer for its normal and its friction. As in mj_makeImpedance, that is chosen to make the
 * friction as stiff as an elliptic cone's. The bounds keep the normal from being far too stiff, or any softer.
 * Only Newton's method converges on such rows. */
static double pyramid_softness(const pmj_contact_point *point, const pmj_stiffness *stiffness) {
    const double least = 0.02;
    return clamped(point->friction * point->friction / 2 / stiffness->friction, least, 1);
}

/* MuJoCo's elliptic cone needs R * friction^2 to be the same in every row of friction. */
void pmj_constraints_set_friction(mjData *d, mjContact *contact, double friction) {
    contact->friction[0] = contact->friction[1] = friction;

    for (int k = 1; k < contact->dim; k++) {
        const int row = contact->efc_address + k;
        const double ratio = contact->mu / contact->friction[k - 1];
        d->efc_R[row] = d->efc_R[contact->efc_address] * ratio * ratio;
        d->efc_D[row] = 1 / d->efc_R[row];
    }
}

void pmj_constraints_set_regularizer(mjData *d, mjContact *contact, double regularizer) {
    d->efc_R[contact->efc_address] = regularizer;
    d->efc_D[contact->efc_address] = 1 / regularizer;
    pmj_constraints_set_friction(d, contact, contact->friction[0]);
}

static void write_point(pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows, size_t index,
                        const pmj_stiffness *stiffness, pmj_solve_kind solve_kind) {
    const pmj_contact_point *point = &rows->points.items[index];
    mjContact *contact = &model->d.contact[index];
    const int entry_count = count_separate_dofs(&model->m, point->links);
    contact->efc_address = entry_count > 0 ? model->d.nefc : -1;
    if (entry_count == 0) {
        return;
    }
    const bool has_friction = solve_kind == PMJ_VELOCITY_SOLVE && point->friction >= mjMINMU;
    const vec tangent = vec_tangent(point->normal);
    contact->dim = !has_friction ? 1 : point->rolling >= mjMINMU ? MAX_POINT_ROWS : 3;
    vec_store(contact->frame, point->normal);
    vec_store(contact->frame + 3, tangent);
    vec_store(contact->frame + 6, vec_cross(point->normal, tangent));

    const mjtConstraint type = has_friction ? mjCNSTR_CONTACT_ELLIPTIC : mjCNSTR_CONTACT_FRICTIONLESS;
    const bool pyramidal = has_friction && mj_isPyramidal(&model->m) && model->m.opt.solver == mjSOL_NEWTON;
    const double regularizer =
        point_regularizer(&model->m, point, stiffness) * (pyramidal ? pyramid_softness(point, stiffness) : 1);
    for (int k = 0; k < contact->dim; k++) {
        pmj_constraints_add_row(constraints, model, type, index, entry_count, contact->dim - 1 - k, regularizer);
    }
    contact->friction[2] = contact->friction[3] = contact->friction[4] = point->rolling;
    contact->mu = point->friction / sqrt(stiffness->friction);
    pmj_constraints_set_friction(&model->d, contact, point->friction);
    write_point_jacobian(constraints, model, point, contact);
}

void pmj_constraints_write(pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows,
                           const pmj_stiffness *stiffness, pmj_solve_kind solve_kind) {
    mjData *d = &model->d;
    pmj_constraints_begin(constraints, model, rows->rows.count + MAX_POINT_ROWS * rows->points.count);
    PMJ_RESERVE(model->allocator, constraints->contacts, rows->points.count);
    d->contact = constraints->contacts.items;
    d->ncon = (int)rows->points.count;
    d->ne = write_rows(constraints, model, rows, stiffness, solve_kind, PMJ_ROW_EQUALITY);
    d->nf = write_rows(constraints, model, rows, stiffness, solve_kind, PMJ_ROW_BOUNDED);
    d->nl = write_rows(constraints, model, rows, stiffness, solve_kind, PMJ_ROW_ONE_SIDED);
    constraints->row_count = d->nefc;
    for (size_t i = 0; i < rows->points.count; i++) {
        write_point(constraints, model, rows, i, stiffness, solve_kind);
    }
    pmj_constraints_bind(constraints, d);
}

void pmj_constraints_apply_forces(const pmj_constraints *constraints, pmj_model *model, pmj_rows *rows) {
    const mjData *d = &model->d;
    pmj_link *links = model->links.items;
    for (int row = 0; row < constraints->row_count; row++) {
        rows->rows.items[d->efc_id[row]].force = d->efc_force[row];
    }
    pmj_rows_apply_forces(rows, model);
    for (int i = 0; i < d->ncon; i++) {
        const mjContact *contact = &d->contact[i];
        const pmj_contact_point *point = &rows->points.items[i];
        if (contact->efc_address < 0 || !(links[point->links[0]].jointed || links[point->links[1]].jointed)) {
            continue;
        }
        pmj_spatial wrench = {PMJ_ZERO, PMJ_ZERO};
        for (int k = 0; k < contact->dim; k++) {
            vec *part = k < 3 ? &wrench.linear : &wrench.angular;
            *part = vec_along(*part, vec_load(contact->frame + 3 * (k % 3)), d->efc_force[contact->efc_address + k]);
        }
        for (int side = 0; side < 2; side++) {
            pmj_spatial *constraint_wrench = &links[point->links[side]].constraint_wrench;
            *constraint_wrench =
                spatial_along(*constraint_wrench, wrench_from(wrench, point->offsets[side]), side ? 1 : -1);
        }
    }
}

void pmj_constraints_write_warm_forces(const pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows) {
    mjData *d = &model->d;
    for (int row = 0; row < constraints->row_count; row++) {
        d->efc_force[row] = rows->rows.items[d->efc_id[row]].warm_force;
    }
    for (int i = 0; i < d->ncon; i++) {
        if (d->contact[i].efc_address >= 0) {
            double warm_force[3];
            vec_store(warm_force, rows->points.items[i].warm_force);
            mju_copy(d->efc_force + d->contact[i].efc_address, warm_force, d->contact[i].dim);
        }
    }
}

void pmj_constraints_read_warm_forces(const pmj_constraints *constraints, const pmj_model *model, pmj_rows *rows) {
    const mjData *d = &model->d;
    for (int row = 0; row < constraints->row_count; row++) {
        rows->rows.items[d->efc_id[row]].warm_force = d->efc_force[row];
    }
    for (int i = 0; i < d->ncon; i++) {
        if (d->contact[i].efc_address >= 0) {
            const double *force = d->efc_force + d->contact[i].efc_address;
            rows->points.items[i].warm_force = d->contact[i].dim > 1 ? vec_load(force) : (vec){*force, 0, 0};
        }
    }
}
