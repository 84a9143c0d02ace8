/* The force method of structural analysis. Any forces x in the redundant rows leave every body in balance, since the
 * tree's joints take up A x. Equally elastic joints would choose the x with the least strain energy,
 *
 *    (w - A x)' N (w - A x) + x' D x
 *
 * with w the tree's own wrenches, and N and D the compliances. Conjugate gradients find it. A is a sum over subtrees,
 * so an iteration takes linear time, and one that stops early is still in balance. */
#include "backends/mujoco/joints/load_sharing.h"

#include "backends/mujoco/engine/integrator.h"

static const int max_iterations = 500;

/* The residual at which to stop, as a fraction of the trees' own wrenches. */
static const double tolerance = 1e-3;

typedef struct structure {
    pmj_model *model;
    pmj_redundant_row *rows;
    size_t count;
    double angular_compliance; /* a joint's, where the linear one is 1; 1/m^2 */
} structure;

static bool is_redundant(const pmj_rows *rows, const pmj_row *row) {
    const pmj_jacobian *jacobian = &rows->jacobians.items[row->jacobian];
    return row->kind == PMJ_ROW_EQUALITY && jacobian->term_count == 2 && jacobian->inverse_mass == 0;
}

/* A joint bends as if it were as wide as the island's bodies are, on average. */
static double angular_compliance_of(const pmj_model *model) {
    double sum = 0;
    for (int link = 1; link < model->m.nbody; link++) {
        const double mass = pmj_link_mass(model, link);
        sum += mass > 0 ? vec_dot(pmj_link_inertia(model, link), (vec){1, 1, 1}) / mass : 0;
    }
    return (double)(model->m.nbody - 1) / sum;
}

static structure find_redundant_rows(const pmj_island_context *context) {
    pmj_rows *rows = &context->solver->rows;
    rows->redundant.count = 0;
    for (uint32_t i = 0; i < rows->lock_count; i++) {
        if (is_redundant(rows, &rows->rows.items[i])) {
            pmj_redundant_row *added = PMJ_APPEND(context->world->allocator, rows->redundant);
            *added = (pmj_redundant_row){.row = i};
            for (int side = 0; side < 2; side++) {
                const pmj_term *term = &pmj_row_terms(rows, &rows->rows.items[i])[side];
                added->links[side] = term->link;
                added->wrenches[side] = wrench_from(term->weights, pmj_link_offset(context->model, term->link));
            }
        }
    }
    return (structure){context->model, rows->redundant.items, rows->redundant.count, 0};
}

static double compliance_of(const structure *self, const pmj_redundant_row *row) {
    return vec_square(row->wrenches[1].linear) > 0 ? 1 : self->angular_compliance;
}

/* Sets the links' scratch to A times the search direction. */
static void load_trees(const structure *self) {
    pmj_link *links = self->model->links.items;
    for (int link = 0; link < self->model->m.nbody; link++) {
        links[link].scratch = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
    }
    for (const pmj_redundant_row *row = self->rows; row < self->rows + self->count; row++) {
        for (int side = 0; side < 2; side++) {
            pmj_spatial *sum = &links[row->links[side]].scratch;
            *sum = spatial_along(*sum, row->wrenches[side], row->direction);
        }
    }
    pmj_sum_subtrees(self->model);
}

/* Turns each link's scratch from the wrench in its joint into how far the tree's give moves it. */
static void deflect_trees(const structure *self) {
    pmj_link *links = self->model->links.items;
    links[0].scratch = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
    for (int i = 1; i < self->model->m.nbody; i++) {
        pmj_link *link = &links[i];
        const vec back = vec_scale(link->joint_offset, -1);
        pmj_spatial give = wrench_from(link->scratch, back);
        give.angular = vec_scale(give.angular, self->angular_compliance);
        give.linear = velocity_at(give, back);
        link->scratch = spatial_along(links[pmj_link_parent(self->model, i)].scratch, give, link->joint != PHY_NO_SLOT);
    }
}

static double misfit_of(const structure *self, const pmj_redundant_row *row) {
    const pmj_link *links = self->model->links.items;
    return spatial_dot(row->wrenches[0], links[row->links[0]].scratch) +
           spatial_dot(row->wrenches[1], links[row->links[1]].scratch);
}

/* Makes the next search direction, and returns the residual's size. `last` is the size before. */
static double turn_direction(const structure *self, double last) {
    double size = 0;
    for (const pmj_redundant_row *row = self->rows; row < self->rows + self->count; row++) {
        size += row->residual * row->residual / compliance_of(self, row);
    }
    for (pmj_redundant_row *row = self->rows; row < self->rows + self->count; row++) {
        row->direction = row->residual / compliance_of(self, row) + size / last * row->direction;
    }
    return size;
}

static void descend(const structure *self, double size) {
    load_trees(self);
    deflect_trees(self);
    double curvature = 0;
    for (pmj_redundant_row *row = self->rows; row < self->rows + self->count; row++) {
        row->response = misfit_of(self, row) + compliance_of(self, row) * row->direction;
        curvature += row->response * row->direction;
    }
    for (pmj_redundant_row *row = self->rows; row < self->rows + self->count; row++) {
        row->force += size / curvature * row->direction;
        row->residual -= size / curvature * row->response;
    }
}

/* Returns the strain energy of the trees, in the units of the residual's size. */
static double begin(const pmj_island_context *context, structure *self) {
    pmj_model *model = self->model;
    self->angular_compliance = angular_compliance_of(model);
    double energy = 0;
    for (int i = 1; i < model->m.nbody; i++) {
        pmj_link *link = &model->links.items[i];
        link->scratch = link->joint_wrench;
        if (link->joint != PHY_NO_SLOT) {
            const bool on_b = phy_scene_joint_at(context->scene, link->joint)->body_b == link->body;
            const vec local = context->world->joints.items[link->joint].frames[on_b].position;
            link->joint_offset =
                vec_add(pmj_link_offset(model, i), quat_rotate(pmj_link_frame(model, i).rotation, local));
            const pmj_spatial wrench = wrench_from(link->joint_wrench, vec_scale(link->joint_offset, -1));
            energy += vec_square(wrench.linear) + self->angular_compliance * vec_square(wrench.angular);
        }
    }
    deflect_trees(self);
    for (pmj_redundant_row *row = self->rows; row < self->rows + self->count; row++) {
        row->residual = misfit_of(self, row);
    }
    return energy;
}

void pmj_share_loads(const pmj_island_context *context) {
    structure self = find_redundant_rows(context);
    if (self.count == 0) {
        return;
    }
    const double enough = tolerance * tolerance * begin(context, &self);
    double size = turn_direction(&self, INFINITY);
    for (int i = 0; i < max_iterations && size > enough; i++) {
        descend(&self, size);
        size = turn_direction(&self, size);
    }
    for (pmj_redundant_row *row = self.rows; row < self.rows + self.count; row++) {
        context->solver->rows.rows.items[row->row].force = row->direction = row->force;
    }
    load_trees(&self);
    for (pmj_link *link = self.model->links.items; link < self.model->links.items + self.model->m.nbody; link++) {
        link->joint_wrench = spatial_along(link->joint_wrench, link->scratch, link->joint != PHY_NO_SLOT ? -1 : 0);
    }
}
