/* A single body has its linear and angular speeds clamped. A tree has all its joint velocities scaled by one factor,
 * for the integration of its positions only. */
#include "backends/mujoco/solver/speed_limits.h"

/* In m/s. A link's new speed is computed only if its present speed is within this of its limit. A larger jump is
 * limited in the next substep. */
static const double watched_margin = 50;

/* For a link that moves on its own. */
static void limit_acceleration(const pmj_island_context *context, int link, double *acceleration) {
    const mjModel *m = &context->model->m;
    const double *velocity = context->model->d.qvel;
    const phy_scene_body *record = phy_scene_body_at(context->scene, context->model->links.items[link].body);
    const double limits[2] = {record->max_linear_speed, record->max_angular_speed}, h = m->opt.timestep;
    const int first = m->body_dofadr[link], end = first + m->body_dofnum[link];
    double squares[2] = {0, 0};
    for (int dof = first; dof < end; dof++) {
        const double speed = velocity[dof] + h * acceleration[dof];
        squares[pmj_dof_is_angular(m, dof)] += speed * speed;
    }
    if (squares[0] <= limits[0] * limits[0] && squares[1] <= limits[1] * limits[1]) {
        return;
    }
    for (int dof = first; dof < end; dof++) {
        const int turns = pmj_dof_is_angular(m, dof);
        if (squares[turns] > limits[turns] * limits[turns]) {
            const double speed = (velocity[dof] + h * acceleration[dof]) * limits[turns] / sqrt(squares[turns]);
            acceleration[dof] = (speed - velocity[dof]) / h;
        }
    }
}

static double speed_limit_of(const pmj_island_context *context, int link) {
    return phy_scene_body_at(context->scene, context->model->links.items[link].body)->max_linear_speed;
}

/* Scaling in joint coordinates slows the tree as a whole, and cannot pull its joints apart. */
static void limit_tree(const pmj_island_context *context, int tree) {
    const mjModel *m = &context->model->m;
    const mjData *d = &context->model->d;
    double *qacc_position = context->model->qacc_position.items;
    const double h = m->opt.timestep;
    double scale = 1;
    for (int link = m->tree_bodyadr[tree]; link < m->tree_bodyadr[tree] + m->tree_bodynum[tree]; link++) {
        const double limit = speed_limit_of(context, link);
        if (vec_length(context->model->links.items[link].velocity.linear) + watched_margin < limit) {
            continue;
        }
        pmj_spatial velocity = {PMJ_ZERO, PMJ_ZERO};
        for (int dof = pmj_link_last_dof(m, link); dof >= 0; dof = m->dof_parentid[dof]) {
            velocity = spatial_along(velocity, spatial_load(d->cdof + 6 * dof), d->qvel[dof] + h * qacc_position[dof]);
        }
        const double speed = vec_length(velocity_at(velocity, pmj_link_offset(context->model, link)));
        scale = speed > limit ? lesser(scale, limit / speed) : scale;
    }
    for (int dof = m->tree_dofadr[tree]; scale < 1 && dof < m->tree_dofadr[tree] + m->tree_dofnum[tree]; dof++) {
        qacc_position[dof] = (scale * (d->qvel[dof] + h * qacc_position[dof]) - d->qvel[dof]) / h;
    }
}

void pmj_limit_speeds(const pmj_island_context *context) {
    const mjModel *m = &context->model->m;
    for (int tree = 0; tree < m->ntree; tree++) {
        const int root = m->tree_bodyadr[tree];
        const pmj_link *link = &context->model->links.items[root];
        if (m->tree_bodynum[tree] == 1 && link->joint == PHY_NO_SLOT) {
            limit_acceleration(context, root, context->model->d.qacc);
            limit_acceleration(context, root, context->model->qacc_position.items);
        } else if (link->body != PHY_NO_SLOT) {
            limit_tree(context, tree);
        }
    }
}
