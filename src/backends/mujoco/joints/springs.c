#include "backends/mujoco/joints/springs.h"

/* A spring that turns by less than this phase in a substep, in radians, and by less than half a cycle in a step,
 * keeps its energy. A stiffer one cannot be followed or seen. */
static const double max_spring_phase = 1.5;

void pmj_find_spring_loads(const pmj_island_context *context) {
    const pmj_model *model = context->model;
    const pmj_rows *rows = &context->solver->rows;
    for (size_t i = 0; i < rows->points.count; i++) {
        const pmj_contact_point *point = &rows->points.items[i];
        for (int side = 0; side < 2 && point->gap < PHY_TOUCH_DISTANCE && point->links[1] != 0; side++) {
            pmj_link *part = &model->links.items[pmj_link_rigid_part(model, point->links[side])];
            const double mass = pmj_link_mass(model, point->links[!side]);
            if (mass > part->load_mass) {
                const vec where = vec_add(pmj_link_frame(model, point->links[side]).position, point->offsets[side]);
                part->load_mass = mass;
                part->load_direction = wrench_from((pmj_spatial){point->normal, PMJ_ZERO}, where);
            }
        }
    }
}

/* The inertia that the load on a term's link adds to the coordinate, if that link alone moves. */
static double load_inertia(const pmj_model *model, const pmj_term *term) {
    const pmj_link *part = &model->links.items[pmj_link_rigid_part(model, term->link)];
    if (part == model->links.items || part->load_mass == 0) {
        return 0;
    }
    const vec pivot = vec_add(pmj_link_frame(model, term->link).position, term->lever);
    const pmj_spatial load = wrench_from(part->load_direction, vec_scale(pivot, -1));
    const bool slides = vec_square(term->weights.linear) > 0;
    const vec weights = slides ? term->weights.linear : term->weights.angular;
    const double lever = vec_dot(weights, slides ? load.linear : load.angular) / greater(vec_square(weights), mjMINVAL);
    return part->load_mass * lever * lever;
}

/* The coordinate's two sides move against each other, so the lighter one sets its speed. */
static double loaded_inverse_mass(const pmj_island_context *context, uint32_t jacobian, double in_tree) {
    pmj_rows *rows = &context->solver->rows;
    const double in_loops = pmj_rows_constrained_inverse_mass(rows, context->model, jacobian, in_tree);
    const double unloaded = in_loops > 0 ? in_loops : in_tree;
    const pmj_jacobian *own = &rows->jacobians.items[jacobian];
    const pmj_term *terms = rows->terms.items + own->first_term;
    const bool b_is_lighter =
        terms[0].link == 0 || (terms[1].link != 0 && pmj_link_mass(context->model, terms[1].link) <
                                                         pmj_link_mass(context->model, terms[0].link));
    const double load = own->term_count == 2 ? load_inertia(context->model, &terms[b_is_lighter]) : 0;
    return unloaded / (1 + load * unloaded);
}

/* Weights of 1/4 are the trapezoidal rule, which is stable at any stiffness and keeps energy. They blend into 0 and 1,
 * backward Euler, as the spring gets too stiff. */
pmj_spring_weights pmj_weigh_spring(const pmj_island_context *context, uint32_t jacobian, double stiffness,
                                    double inverse_mass) {
    const double fastest = lesser(max_spring_phase / context->model->m.opt.timestep, mjPI / context->model->step);
    if (stiffness * inverse_mass > fastest * fastest) {
        inverse_mass = lesser(inverse_mass, loaded_inverse_mass(context, jacobian, inverse_mass));
    }
    const double kept = lesser(1, fastest * fastest / (stiffness * inverse_mass));
    return (pmj_spring_weights){kept / 4, 1 - 3 * kept / 4};
}
