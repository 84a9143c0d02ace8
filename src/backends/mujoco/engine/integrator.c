/* Semi-implicit Euler in joint coordinates, with three changes from mj_Euler.
 *
 * - The bias forces (Coriolis, centrifugal and gyroscopic) are evaluated at the midpoint velocity.
 * - Positions and velocities have separate accelerations, as with split impulses; see restitution.h.
 * - A single free body rotates by its torque-free motion; see free_rotation.h. */
#include "backends/mujoco/engine/integrator.h"

#include "backends/mujoco/engine/free_rotation.h"

/* Rotations in one substep, in radians, that set how many fixed-point iterations find the midpoint velocity. The
 * bias forces add under 1e-5 of the energy with none below the first angle, and with one below the second. With two
 * they lose a little energy rather than add it, up to 2 rad. */
static const double negligible_angle = 0.004, small_angle = 0.08;

/* Past this rotation in a substep, in radians, the velocities in the bias forces are scaled down to stay in that
 * range. */
static const double max_angle = 1.0;

void pmj_update_poses(pmj_model *model) {
    mj_kinematics(&model->m, &model->d);
    mj_comPos(&model->m, &model->d);
}

void pmj_update_inertia(pmj_model *model) {
    mj_crb(&model->m, &model->d);
    mj_factorM(&model->m, &model->d);
}

void pmj_sum_subtrees(pmj_model *model) {
    pmj_link *links = model->links.items;
    for (int link = (int)model->m.nbody - 1; link > 0; link--) {
        pmj_link *parent = &links[model->m.body_parentid[link]];
        parent->scratch = spatial_along(parent->scratch, links[link].scratch, 1);
    }
}

static void take_velocity(pmj_model *model, int link, pmj_spatial velocity) {
    pmj_link *own = &model->links.items[link];
    own->velocity = velocity;
    own->joint_rate = own->armature > 0 ? model->d.qvel[model->m.body_dofadr[link]] : 0;
}

void pmj_update_velocities(pmj_model *model) {
    mj_comVel(&model->m, &model->d);
    for (int link = 1; link < model->m.nbody; link++) {
        take_velocity(model, link, pmj_link_velocity(model, link));
    }
}

void pmj_project_velocities(pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    pmj_link *links = model->links.items;
    for (int link = 1; link < m->nbody; link++) {
        links[link].scratch = pmj_link_momentum(model, link, links[link].velocity);
    }
    pmj_sum_subtrees(model);
    for (int dof = 0; dof < m->nv; dof++) {
        const double of_links = spatial_dot(spatial_load(d->cdof + 6 * dof), links[m->dof_bodyid[dof]].scratch);
        d->qvel[dof] = of_links + (m->dof_armature[dof] - model->tension_armature.items[dof]) * d->qvel[dof];
    }
    mj_solveM(m, d, d->qvel, d->qvel, 1);
    mj_comVel(m, d);

    /* The change in each subtree's momentum is the impulse of the joint that carries it. */
    for (int link = 1; link < m->nbody; link++) {
        const pmj_spatial velocity = pmj_link_velocity(model, link);
        links[link].scratch = pmj_link_momentum(model, link, spatial_along(velocity, links[link].velocity, -1));
        take_velocity(model, link, velocity);
    }
    pmj_sum_subtrees(model);
    for (int link = 1; link < m->nbody; link++) {
        links[link].joint_wrench = links[link].scratch;
    }
}

double pmj_kinetic_energy(const pmj_model *model) {
    double energy = 0;
    for (int link = 1; link < model->m.nbody; link++) {
        const pmj_spatial velocity = model->links.items[link].velocity;
        energy += spatial_dot(pmj_link_own_momentum(model, link, velocity), velocity) / 2 +
                  pmj_link_armature_energy(&model->links.items[link]);
    }
    return energy;
}

double pmj_max_joint_speed(const pmj_model *model, double time) {
    const mjModel *m = &model->m;
    double fastest = 0;
    for (int dof = 0; dof < m->nv; dof++) {
        if (model->links.items[m->dof_bodyid[dof]].jointed && pmj_dof_is_angular(m, dof)) {
            fastest = greater(fastest, fabs(model->d.qvel[dof] + (time > 0 ? time * model->d.qacc[dof] : 0)));
        }
    }
    return fastest;
}

/* Whether a tree is one free link with finite inertia. Its gyroscopic force is left to pmj_rotate_freely, since a
 * wheel or a rod can spin by radians in a step without its island taking substeps. */
static bool is_single_free_body(const pmj_model *model, int tree) {
    const mjModel *m = &model->m;
    const int first = m->tree_dofadr[tree];
    return m->tree_dofnum[tree] == 6 && m->dof_simplenum[first] &&
           !model->links.items[m->tree_bodyadr[tree]].has_infinite_inertia;
}

/* Stores the factor on each dof's velocity in the bias forces, and returns the largest rotation in the substep. */
static double scale_fast_trees(const pmj_model *model, double *scales) {
    const mjModel *m = &model->m;
    double largest = 0;
    for (int tree = 0; tree < m->ntree; tree++) {
        const int first = m->tree_dofadr[tree], end = first + m->tree_dofnum[tree];
        if (is_single_free_body(model, tree)) {
            mju_zero(scales + first, end - first);
            continue;
        }
        double angle = 0;
        for (int dof = first; dof < end; dof++) {
            angle = pmj_dof_is_angular(m, dof) ? greater(angle, fabs(model->d.qvel[dof]) * m->opt.timestep) : angle;
        }
        for (int dof = first; dof < end; dof++) {
            scales[dof] = angle > max_angle ? sqrt(max_angle / angle) : 1;
        }
        largest = greater(largest, angle);
    }
    return largest;
}

/* Runs a stage of MuJoCo's with the midpoint velocity in place of qvel. */
static void at_midpoint(pmj_model *model, void (*stage)(const mjModel *m, mjData *d)) {
    double *const velocity = model->d.qvel;
    model->d.qvel = model->midpoint.items;
    stage(&model->m, &model->d);
    model->d.qvel = velocity;
}

static void find_bias(const mjModel *m, mjData *d) {
    mj_comVel(m, d);
    mj_rne(m, d, 0, d->qfrc_bias);
}

static void apply_wrenches(pmj_model *model) {
    for (int link = 1; link < model->m.nbody; link++) {
        const pmj_link *own = &model->links.items[link];
        const pmj_spatial total = spatial_along(own->applied, own->constraint_wrench, 1);
        vec_store(model->d.xfrc_applied + 6 * link, total.linear);
        vec_store(model->d.xfrc_applied + 6 * link + 3, total.angular);
    }
}

/* Bias forces taken at the start of a substep add energy to anything that rotates fast. Taken at the velocity
 * halfway through it, they do no work. */
void pmj_smooth_acceleration(pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    double *scales = model->scratch.items;
    const double angle = scale_fast_trees(model, scales);
    const int corrections = (angle > negligible_angle) + (angle > small_angle);
    model->turns_fast = angle * model->step > negligible_angle * m->opt.timestep;
    mju_zero(d->qacc_smooth, (int)m->nv);
    for (int pass = 0; pass <= corrections; pass++) {
        if (pass > 0) {
            mj_solveM(m, d, d->qacc_smooth, d->qfrc_bias, 1);
        }
        for (int dof = 0; dof < m->nv; dof++) {
            model->midpoint.items[dof] = scales[dof] * (d->qvel[dof] - m->opt.timestep / 2 * d->qacc_smooth[dof]);
        }
        at_midpoint(model, find_bias);
    }
    for (int dof = 0; dof < m->nv; dof++) {
        d->qfrc_applied[dof] = -model->tension_armature.items[dof] * d->qvel[dof] / m->opt.timestep;
    }
    apply_wrenches(model);
    mj_fwdAcceleration(m, d);
}

void pmj_find_reactions(pmj_model *model) {
    apply_wrenches(model);
    model->d.ncon = model->d.ne = 0; /* xfrc_applied already has their forces */
    at_midpoint(model, mj_rnePostConstraint);
    for (int link = 1; link < model->m.nbody; link++) {
        model->links.items[link].joint_wrench = spatial_load(model->d.cfrc_int + 6 * link);
    }
}

/* Rotates a single free body, and zeroes its angular part of `path_velocity` so that mj_integratePos does not rotate
 * it again. */
static void rotate_free_body(pmj_model *model, int link, double *path_velocity) {
    const mjModel *m = &model->m;
    const vec inertia = vec_load(m->body_inertia + 3 * link);
    double *rotation = model->d.qpos + m->jnt_qposadr[m->body_jntadr[link]] + 3;
    double *velocity = model->d.qvel + m->body_dofadr[link] + 3, *along_path = path_velocity + m->body_dofadr[link] + 3;
    const bool same = velocity[0] == along_path[0] && velocity[1] == along_path[1] && velocity[2] == along_path[2];
    vec spin = vec_load(along_path);
    quat_store(rotation, quat_multiply(quat_load(rotation), pmj_rotate_freely(inertia, &spin, m->opt.timestep)));
    if (!same) {
        spin = vec_load(velocity);
        pmj_rotate_freely(inertia, &spin, m->opt.timestep);
    }
    vec_store(velocity, spin);
    vec_store(along_path, PMJ_ZERO);
}

const double *pmj_predict_poses(pmj_model *model, bool solved) {
    const mjModel *m = &model->m;
    double *path_velocity = model->scratch.items;
    for (int dof = 0; dof < m->nv; dof++) {
        path_velocity[dof] = model->d.qvel[dof] + (solved ? m->opt.timestep * model->qacc_position.items[dof] : 0);
    }
    double *const now = model->d.qpos, *next = model->next_qpos.items;
    mju_copy(next, now, (int)m->nq);
    mj_integratePos(m, next, path_velocity, m->opt.timestep);
    for (int tree = 0; tree < m->ntree; tree++) {
        if (is_single_free_body(model, tree)) {
            const int link = m->tree_bodyadr[tree], address = m->jnt_qposadr[m->body_jntadr[link]] + 3;
            vec spin = vec_load(path_velocity + m->body_dofadr[link] + 3);
            const pmj_quat turn = pmj_rotate_freely(vec_load(m->body_inertia + 3 * link), &spin, m->opt.timestep);
            quat_store(next + address, quat_multiply(quat_load(now + address), turn));
        }
    }
    model->d.qpos = next;
    mj_kinematics(m, &model->d);
    for (int link = 1; link < m->nbody; link++) {
        model->links.items[link].ahead = pmj_link_frame(model, link);
    }
    model->d.qpos = now;
    mj_kinematics(m, &model->d);
    return path_velocity;
}

void pmj_predict_velocities(pmj_model *model) {
    const mjModel *m = &model->m;
    pmj_link *links = model->links.items;
    links[0].scratch = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
    for (int link = 1; link < m->nbody; link++) {
        links[link].scratch = links[m->body_parentid[link]].scratch;
        for (int dof = m->body_dofadr[link]; dof < m->body_dofadr[link] + m->body_dofnum[link]; dof++) {
            const double rate = model->d.qvel[dof] + m->opt.timestep * model->qacc_position.items[dof];
            links[link].scratch = spatial_along(links[link].scratch, spatial_load(model->d.cdof + 6 * dof), rate);
        }
    }
}

/* qpos advances by h (qvel + h qacc_position), and qvel by h qacc. */
static void advance(pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    for (int dof = 0; dof < m->nv; dof++) {
        model->scratch.items[dof] = d->qvel[dof] + m->opt.timestep * model->qacc_position.items[dof];
        d->qvel[dof] += m->opt.timestep * d->qacc[dof];
    }
    for (int tree = 0; tree < m->ntree; tree++) {
        if (is_single_free_body(model, tree)) {
            rotate_free_body(model, m->tree_bodyadr[tree], model->scratch.items);
        }
    }
    mj_integratePos(m, d->qpos, model->scratch.items, m->opt.timestep);
}

void pmj_integrate(pmj_model *model) {
    advance(model);
    pmj_update_poses(model);
    pmj_update_velocities(model);
}

static void limit_acceleration(const pmj_model *model, int link, const double limits[2], double *acceleration) {
    const mjModel *m = &model->m;
    const double *velocity = model->d.qvel;
    const double h = m->opt.timestep;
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

void pmj_clamp_link_speeds(pmj_model *model, int link, double linear, double angular) {
    const double limits[2] = {linear, angular};
    limit_acceleration(model, link, limits, model->d.qacc);
    limit_acceleration(model, link, limits, model->qacc_position.items);
}

double pmj_max_pendulum_rate(const pmj_model *model) {
    const mjModel *m = &model->m;
    double shortest = INFINITY;
    for (int tree = 0; tree < m->ntree; tree++) {
        const int root = m->tree_bodyadr[tree];
        if (model->links.items[root].joint == PHY_NO_SLOT || m->body_dofnum[root] == 0) {
            continue;
        }
        double moment = 0;
        for (int link = root; link < root + m->tree_bodynum[tree]; link++) {
            const vec lever = vec_sub(vec_load(model->d.xpos + 3 * link), pmj_link_anchor(model, root));
            moment += m->body_mass[link] * vec_square(lever) + mju_sum(m->body_inertia + 3 * link, 3) / 2;
        }
        const bool hangs = mju_dist3(model->d.subtree_com + 3 * root, model->d.xanchor + 3 * m->body_jntadr[root]) >
                           PHY_TOUCH_DISTANCE;
        shortest = hangs ? lesser(shortest, sqrt(moment / m->body_subtreemass[root])) : shortest;
    }
    return sqrt(mju_norm3(m->opt.gravity) / shortest);
}
