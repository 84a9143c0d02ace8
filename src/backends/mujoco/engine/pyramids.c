/* A row of friction t with coefficient mu becomes the two edges n + mu t and n - mu t, where n is the normal. */
#include "backends/mujoco/engine/pyramids.h"

/* The arrays of mjData that hold the constraints as they were written. */
typedef struct written_rows {
    int count;
    const int *types, *ids, *entry_counts, *first_entries, *columns;
    const double *values, *regularizers, *bounds, *references;
} written_rows;

/* Adds the row `first` + `weight` * `second`. The two have the same columns. */
static void add_sum(pmj_constraints *edges, pmj_model *model, const written_rows *from, int first, int second,
                    double weight, int sharing) {
    const int count = from->entry_counts[first];
    const mjtConstraint type = sharing > 1 ? mjCNSTR_CONTACT_PYRAMIDAL : (mjtConstraint)from->types[first];
    const int row = pmj_constraints_add_row(edges, model, type, (size_t)from->ids[first], count, 0,
                                            sharing * from->regularizers[first]);
    mjData *d = &model->d;
    d->efc_frictionloss[row] = from->bounds[first];
    d->efc_aref[row] = from->references[first] + weight * from->references[second];
    for (int k = 0; k < count; k++) {
        edges->columns.items[d->efc_J_rowadr[row] + k] = from->columns[from->first_entries[first] + k];
        edges->values.items[d->efc_J_rowadr[row] + k] =
            from->values[from->first_entries[first] + k] + weight * from->values[from->first_entries[second] + k];
    }
}

static int dimension_at(const mjData *d, int row) {
    return d->efc_type[row] == mjCNSTR_CONTACT_ELLIPTIC ? d->contact[d->efc_id[row]].dim : 1;
}

static void write_edges(pmj_constraints *edges, pmj_model *model) {
    mjData *d = &model->d;
    const written_rows from = {d->nefc,         d->efc_type, d->efc_id, d->efc_J_rownnz,     d->efc_J_rowadr,
                               d->efc_J_colind, d->efc_J,    d->efc_R,  d->efc_frictionloss, d->efc_aref};
    pmj_constraints_begin(edges, model, 2 * (size_t)from.count);
    for (int row = 0; row < from.count; row++) {
        if (from.types[row] != mjCNSTR_CONTACT_ELLIPTIC) {
            add_sum(edges, model, &from, row, row, 0, 1);
            continue;
        }
        const mjContact *contact = &d->contact[from.ids[row]];
        const int edge_count = 2 * (contact->dim - 1);
        for (int i = 0; i < edge_count; i++) {
            add_sum(edges, model, &from, row, row + 1 + i / 2, (i % 2 ? -1 : 1) * contact->friction[i / 2], edge_count);
            d->efc_J_rowsuper[d->nefc - 1] = edge_count - 1 - i;
        }
        row += contact->dim - 1;
    }
    pmj_constraints_bind(edges, d);
}

static void read_forces(mjData *d, const double *edge_forces) {
    for (int row = 0; row < d->nefc; row += dimension_at(d, row)) {
        const int dimension = dimension_at(d, row);
        if (dimension == 1) {
            d->efc_force[row] = *edge_forces++;
        } else {
            mju_decodePyramid(d->efc_force + row, edge_forces, d->contact[d->efc_id[row]].friction, dimension);
            edge_forces += 2 * (dimension - 1);
        }
    }
}

void pmj_solve_with_pyramids(const pmj_constraints *written, pmj_constraints *edges, pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    const int row_count = d->nefc, entry_count = d->nJ;
    write_edges(edges, model);
    d->parena = 0;
    mj_projectConstraint(m, d);
    pmj_check_warnings();
    mj_fwdConstraint(m, d);

    const double *edge_forces = d->efc_force;
    pmj_constraints_bind(written, d);
    d->nefc = row_count;
    d->nJ = entry_count;
    read_forces(d, edge_forces);
    mj_mulJacVec(m, d, d->efc_b, d->qacc_smooth);
    mju_subFrom(d->efc_b, d->efc_aref, row_count);
}
