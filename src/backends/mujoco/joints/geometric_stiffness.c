#include "backends/mujoco/joints/geometric_stiffness.h"

#include "backends/mujoco/engine/dof_tension.h"

/* A distance joint as it is now. */
typedef struct rod {
    pmj_body_state ends[2];
    vec levers[2];
    vec direction; /* from a to b */
    double length;
} rod;

static rod rod_of(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    rod self = {.ends = {pmj_body_state_of(context, joint->body_a), pmj_body_state_of(context, joint->body_b)}};
    for (int side = 0; side < 2; side++) {
        self.levers[side] =
            quat_rotate(self.ends[side].frame.rotation, context->world->joints.items[slot].frames[side].position);
    }
    const vec span = vec_add(vec_sub(self.ends[1].frame.position, self.ends[0].frame.position),
                             vec_sub(self.levers[1], self.levers[0]));
    self.length = vec_length(span);
    self.direction = self.length > 0 ? vec_scale(span, 1 / self.length) : vec_axis(0);
    return self;
}

static vec swing_velocity(const rod *self) {
    return vec_reject(vec_sub(velocity_at(self->ends[1].velocity, self->levers[1]),
                              velocity_at(self->ends[0].velocity, self->levers[0])),
                      self->direction);
}

double pmj_swing_speed(const pmj_island_context *context, uint32_t joint) {
    const rod self = rod_of(context, joint);
    const float longest = phy_scene_joint_at(context->scene, joint)->axes[PHY_DOF_MAIN].limits.upper;
    return longest > 0 ? vec_length(swing_velocity(&self)) / longest : 0;
}

/* A body's mass is shared among the taut rods on it, by their stiffness. Half of it counts where the other end can
 * swing the opposite way. */
static double rod_inertia(const pmj_model *model, const rod *self, double stiffness) {
    double least = INFINITY;
    for (int side = 0; side < 2; side++) {
        const int link = self->ends[side].link;
        if (link != 0) {
            const vec moments = pmj_link_inertia(model, link);
            const vec lever = quat_unrotate(self->ends[side].frame.rotation, self->levers[side]);
            const vec squares = vec_multiply(lever, lever);
            const double inverse_mass = 1 / pmj_link_mass(model, link) + (squares.y + squares.z) / moments.x +
                                        (squares.z + squares.x) / moments.y + (squares.x + squares.y) / moments.z;
            least = lesser(least, stiffness / model->links.items[link].swing_stiffness / inverse_mass);
        }
    }
    return self->ends[0].link != 0 && self->ends[1].link != 0 ? least / 2 : least;
}

static double rod_damping(const pmj_island_context *context, uint32_t slot, const rod *self, double h) {
    const double stiffness = context->world->joints.items[slot].swing_stiffness;
    return pmj_tension_damping(stiffness, rod_inertia(context->model, self, stiffness), h);
}

static bool is_taut_rod(const pmj_island_context *context, uint32_t slot) {
    return context->world->joints.items[slot].swing_stiffness > 0;
}

static void find_rod_tensions(const pmj_island_context *context) {
    const double shortest = 1e-4; /* m */
    const pmj_rows *rows = &context->solver->rows;
    pmj_joint *joints = context->world->joints.items;
    for (int link = 0; link < context->model->m.nbody; link++) {
        context->model->links.items[link].swing_stiffness = 0;
    }
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        joints[context->joints[i]].swing_stiffness = 0;
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        if (row->joint != PHY_NO_SLOT && phy_scene_joint_at(context->scene, row->joint)->type == PHY_DISTANCE) {
            joints[row->joint].swing_stiffness -= row->sign * row->force;
        }
    }
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        if (is_taut_rod(context, context->joints[i])) {
            const rod self = rod_of(context, context->joints[i]);
            const double stiffness = joints[context->joints[i]].swing_stiffness /= greater(self.length, shortest);
            context->model->links.items[self.ends[0].link].swing_stiffness += stiffness;
            context->model->links.items[self.ends[1].link].swing_stiffness += stiffness;
        }
    }
}

/* A straight link that is pressed on a round body of radius R rocks with a stiffness of F R, because the contact point
 * moves along it. Contacts are found once in a step, so that is integrated over the whole step. */
static void add_rocking(const pmj_island_context *context, const pmj_manifold *manifold, int side, size_t first_point) {
    const double max_radius_per_reach = 10; /* on anything flatter, the point soon runs off the link's end */
    pmj_model *model = context->model;
    const pmj_body *body = &context->world->bodies.items[manifold->bodies[side]];
    const phy_shape *own = &phy_scene_collider_at(context->scene, manifold->colliders[side])->shape;
    const double radius = phy_rolling_radius(&phy_scene_collider_at(context->scene, manifold->colliders[!side])->shape);
    if (!body->dynamic || !model->links.items[body->link].jointed || own->type == PHY_SPHERE || isinf(radius)) {
        return;
    }
    const vec straight =
        quat_rotate(context->world->collider_frames.items[manifold->colliders[side]].rotation, vec_axis(1));
    const double arm = lesser(radius, max_radius_per_reach * body->reach) * model->step / model->m.opt.timestep;
    for (size_t i = first_point; i < first_point + manifold->point_count; i++) {
        pmj_add_dof_rocking(model, body->link, context->solver->rows.points.items[i].normal,
                            pmj_solver_normal_force(context->solver, i) * arm,
                            isinf(phy_rolling_radius(own)) ? NULL : &straight);
    }
}

static void find_rocking(const pmj_island_context *context) {
    size_t first_point = 0;
    for (uint32_t i = 0; i < pmj_island_manifold_count(context); i++) {
        const pmj_manifold *manifold = pmj_island_manifold(context, i);
        add_rocking(context, manifold, 0, first_point);
        add_rocking(context, manifold, 1, first_point);
        first_point += manifold->point_count;
    }
}

bool pmj_find_geometric_stiffness(const pmj_island_context *context) {
    pmj_model *model = context->model;
    const double h = model->m.opt.timestep;
    pmj_find_dof_tensions(model, &context->solver->rows);
    find_rod_tensions(context);
    find_rocking(context);
    bool unstable = pmj_dofs_are_unstable(model);
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        if (is_taut_rod(context, context->joints[i])) {
            const pmj_joint *joint = &context->world->joints.items[context->joints[i]];
            const rod self = rod_of(context, context->joints[i]);
            unstable |= pmj_tension_is_unstable(
                joint->swing_stiffness, rod_inertia(model, &self, joint->swing_stiffness), joint->swing_damping, h);
        }
    }
    return unstable;
}

double pmj_tension_damping_power(const pmj_island_context *context, double h) {
    double power = pmj_dof_damping_power(context->model, h);
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        if (is_taut_rod(context, context->joints[i])) {
            const rod self = rod_of(context, context->joints[i]);
            power += rod_damping(context, context->joints[i], &self, h) * vec_square(swing_velocity(&self));
        }
    }
    return power;
}

double pmj_tension_damper_work(const pmj_island_context *context) {
    const pmj_model *model = context->model;
    const pmj_rows *rows = &context->solver->rows;
    double work = pmj_dof_damper_work(model);
    for (size_t i = rows->lock_count; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        work += row->joint == PHY_NO_SLOT && row->kind == PMJ_ROW_EQUALITY ? pmj_row_work(rows, model, row, 0) : 0;
    }
    return work;
}

static void damp_rod(const pmj_island_context *context, uint32_t slot) {
    const rod self = rod_of(context, slot);
    const double damping = rod_damping(context, slot, &self, context->model->m.opt.timestep);
    context->world->joints.items[slot].swing_damping = damping;
    const vec first = vec_tangent(self.direction), axes[2] = {first, vec_cross(self.direction, first)};
    for (int i = 0; damping > 0 && i < 2; i++) {
        pmj_term terms[2];
        double target = 0;
        for (int side = 0; side < 2; side++) {
            const pmj_spatial force = {vec_scale(axes[i], side ? 1 : -1), PMJ_ZERO};
            terms[side] = (pmj_term){self.ends[side].link, wrench_from(force, self.levers[side]), self.levers[side]};
            target -= terms[side].link == 0 ? spatial_dot(terms[side].weights, self.ends[side].velocity) : 0;
        }
        pmj_rows_add_plain(&context->solver->rows, context->model, terms, 2, PMJ_ROW_EQUALITY, target, damping);
    }
}

void pmj_add_tension_dampers(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        context->world->joints.items[context->joints[i]].swing_damping = 0;
        if (is_taut_rod(context, context->joints[i])) {
            damp_rod(context, context->joints[i]);
        }
    }
}
