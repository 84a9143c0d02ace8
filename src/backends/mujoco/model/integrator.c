#include "backends/mujoco/model/integrator.h"

#include "backends/mujoco/model/free_rotation.h"

/* Velocity products gain under 1e-5 of the energy in a substep that turns by less than the first of these, in radians,
 * or by less than the second with one correction towards the midpoint. With two they lose a little rather than gain, up
 * to a turn of 2 rad. */
static const double negligible_turn = 0.004, small_turn = 0.08;

/* Past this turn in a substep, in radians, velocity products are scaled down to stay inside that range. */
static const double widest_turn = 1.0;

void pmj_update_poses(pmj_model *model) {
    mj_kinematics(&model->m, &model->d);
    mj_comPos(&model->m, &model->d);
}

void pmj_update_inertia(pmj_model *model) {
    mj_makeM(&model->m, &model->d);
    mj_factorM(&model->m, &model->d);
}

/* Turns each link's scratch into the sum over its subtree. */
static void sum_subtrees(pmj_model *model) {
    pmj_link *links = model->links.items;
    for (int link = (int)model->m.nbody - 1; link > 0; link--) {
        pmj_link *parent = &links[model->m.body_parentid[link]];
        parent->scratch = spatial_along(parent->scratch, links[link].scratch, 1);
    }
}

void pmj_update_velocities(pmj_model *model) {
    mj_comVel(&model->m, &model->d);
    for (int link = 1; link < model->m.nbody; link++) {
        model->links.items[link].velocity = pmj_link_velocity(model, link);
    }
}

void pmj_project_velocities(pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    pmj_link *links = model->links.items;
    for (int link = 1; link < m->nbody; link++) {
        links[link].scratch = pmj_link_momentum(model, link, links[link].velocity);
    }
    sum_subtrees(model);
    for (int dof = 0; dof < m->nv; dof++) {
        const double of_links = spatial_dot(spatial_load(d->cdof + 6 * dof), links[m->dof_bodyid[dof]].scratch);
        d->qvel[dof] = of_links + (m->dof_armature[dof] - model->tension_armature.items[dof]) * d->qvel[dof];
    }
    mj_solveM(m, d, d->qvel, d->qvel, 1);
    mj_comVel(m, d);

    /* What the projection changed, the joints did. */
    for (int link = 1; link < m->nbody; link++) {
        const pmj_spatial velocity = pmj_link_velocity(model, link);
        links[link].scratch = pmj_link_momentum(model, link, spatial_along(velocity, links[link].velocity, -1));
        links[link].velocity = velocity;
    }
    sum_subtrees(model);
    for (int link = 1; link < m->nbody; link++) {
        links[link].joint_wrench = links[link].scratch;
    }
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

/* Whether a tree is one free link that can turn every way. Its gyroscopic force is left to pmj_rotate_freely, since a
 * wheel or a rod can spin by radians in a step without its island taking substeps. */
static bool is_single_free_body(const pmj_model *model, int tree) {
    const mjModel *m = &model->m;
    const int first = m->tree_dofadr[tree];
    return m->tree_dofnum[tree] == 6 && m->dof_simplenum[first] &&
           !model->links.items[m->tree_bodyadr[tree]].has_infinite_inertia;
}

/* Stores for each degree of freedom the factor on its speed in velocity products, and returns the widest turn. */
static double scale_fast_trees(const pmj_model *model, double *scales) {
    const mjModel *m = &model->m;
    double widest = 0;
    for (int tree = 0; tree < m->ntree; tree++) {
        const int first = m->tree_dofadr[tree], end = first + m->tree_dofnum[tree];
        if (is_single_free_body(model, tree)) {
            mju_zero(scales + first, end - first);
            continue;
        }
        double turn = 0;
        for (int dof = first; dof < end; dof++) {
            turn = pmj_dof_is_angular(m, dof) ? greater(turn, fabs(model->d.qvel[dof]) * m->opt.timestep) : turn;
        }
        for (int dof = first; dof < end; dof++) {
            scales[dof] = turn > widest_turn ? sqrt(widest_turn / turn) : 1;
        }
        widest = greater(widest, turn);
    }
    return widest;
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

/* Centrifugal, Coriolis and gyroscopic forces taken at the start of a step feed energy into anything that turns fast.
 * Taken at the velocity halfway through it, they do no work. */
void pmj_smooth_acceleration(pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    double *scales = model->scratch.items;
    const double turn = scale_fast_trees(model, scales);
    const int corrections = (turn > negligible_turn) + (turn > small_turn);
    model->turns_fast = corrections > 0;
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
    model->d.ncon = model->d.ne = 0; /* the loads stand for them */
    at_midpoint(model, mj_rnePostConstraint);
    for (int link = 1; link < model->m.nbody; link++) {
        model->links.items[link].joint_wrench = spatial_load(model->d.cfrc_int + 6 * link);
    }
}

/* Turns a lone link along its path, and takes that turn out of the velocity that MuJoCo will integrate. */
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

/* Semi-implicit Euler, as mj_Euler, but with the positions on their own path. */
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
