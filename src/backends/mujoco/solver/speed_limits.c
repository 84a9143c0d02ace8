#include "backends/mujoco/solver/speed_limits.h"

#include "backends/mujoco/engine/integrator.h"

/* A row brakes only along the motion that it was made for. What is left may be this many times the limit. */
static const double tolerated_excess = 1.01;

void pmj_limit_loose_speeds(const pmj_island_context *context) {
    pmj_model *model = context->model;
    for (int link = 1; link < model->m.nbody; link++) {
        if (model->links.items[link].body != PHY_NO_SLOT && !model->links.items[link].jointed) {
            const phy_scene_body *record = phy_scene_body_at(context->scene, model->links.items[link].body);
            pmj_clamp_link_speeds(model, link, record->max_linear_speed, record->max_angular_speed);
        }
    }
}

/* The greatest speed that a link would have if it were fixed to a kinematic body that the island is joined to. No brake
 * can hold it below that. */
static double carried_speed(const pmj_island_context *context, int link, bool angular) {
    double fastest = 0;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, context->joints[i]);
        for (int side = 0; side < 2; side++) {
            const pmj_body_state base = pmj_body_state_of(context, side ? joint->body_b : joint->body_a);
            if (base.link == 0) {
                const vec offset = vec_sub(pmj_link_frame(context->model, link).position, base.frame.position);
                fastest =
                    greater(fastest, vec_length(angular ? base.velocity.angular : velocity_at(base.velocity, offset)));
            }
        }
    }
    return fastest;
}

static bool add_brake(const pmj_island_context *context, int link, vec velocity, double limit, bool angular) {
    if (!(vec_square(velocity) > tolerated_excess * tolerated_excess * limit * limit)) {
        return false;
    }
    const double speed = vec_length(velocity), most = greater(limit, carried_speed(context, link, angular));
    if (speed <= tolerated_excess * most) {
        return false;
    }
    const vec back = vec_scale(velocity, -1 / speed);
    const pmj_term term = {link, {angular ? PMJ_ZERO : back, angular ? back : PMJ_ZERO}, PMJ_ZERO};
    pmj_rows_add_plain(&context->solver->rows, context->model, &term, 1, PMJ_ROW_ONE_SIDED, -most, INFINITY);
    return true;
}

bool pmj_add_speed_limit_rows(const pmj_island_context *context) {
    pmj_model *model = context->model;
    pmj_predict_velocities(model);
    bool any = false;
    for (int i = 1; i < model->m.nbody; i++) {
        const pmj_link *link = &model->links.items[i];
        if (link->jointed) {
            const phy_scene_body *record = phy_scene_body_at(context->scene, link->body);
            const vec linear = velocity_at(link->scratch, pmj_link_offset(model, i));
            any |= add_brake(context, i, linear, record->max_linear_speed, false);
            any |= add_brake(context, i, link->scratch.angular, record->max_angular_speed, true);
        }
    }
    return any;
}
