#include "dynamics.h"

/* Below this turn in a substep, in radians, explicit velocity products gain under 1e-5 of the energy. */
static const double negligible_turn = 0.004;

/* Two corrections make the midpoint rule lose a little energy rather than gain it, up to a turn of 2 rad. */
static const int midpoint_corrections = 2;

/* Past this turn in a substep, in radians, velocity products are scaled down to stay inside that range. */
static const double widest_turn = 1.0;

/* An explicit step of a spring is stable while h * h * stiffness / inertia is under 4. */
static const double stable_stiffness = 2.0;

void pmj_update_poses(pmj_model *model) {
    mj_kinematics(&model->m, &model->d);
    mj_comPos(&model->m, &model->d);
}

void pmj_update_inertia(pmj_model *model) {
    mj_makeM(&model->m, &model->d);
    mj_factorM(&model->m, &model->d);
}

/* About the centre of mass of the link's tree. */
static pmj_spatial momentum_of(const pmj_model *model, int link, pmj_spatial velocity) {
    const pmj_quat rotation = quat_load(model->d.xquat + 4 * link);
    const pmj_vec inertia = vec_load(model->m.body_inertia + 3 * link);
    const pmj_spatial own = {vec_scale(velocity.linear, model->m.body_mass[link]),
                             quat_rotate(rotation, vec_multiply(inertia, quat_unrotate(rotation, velocity.angular)))};
    return wrench_from(own, pmj_link_offset(model, link));
}

/* Turns each link's scratch into the sum over its subtree. */
static void sum_subtrees(pmj_model *model) {
    pmj_link *links = model->links.items;
    for (int link = (int)model->m.nbody - 1; link > 0; link--) {
        pmj_link *parent = &links[model->m.body_parentid[link]];
        parent->scratch = spatial_add_scaled(parent->scratch, links[link].scratch, 1);
    }
}

static void update_velocities(pmj_model *model) {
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
        links[link].scratch = momentum_of(model, link, links[link].velocity);
    }
    sum_subtrees(model);
    for (int dof = 0; dof < m->nv; dof++) {
        const double of_links = spatial_dot(spatial_load(d->cdof + 6 * dof), links[m->dof_bodyid[dof]].scratch);
        d->qvel[dof] = of_links + m->dof_armature[dof] * d->qvel[dof];
    }
    mj_solveM(m, d, d->qvel, d->qvel, 1);
    mj_comVel(m, d);

    /* What the projection changed, the joints did. */
    for (int link = 1; link < m->nbody; link++) {
        const pmj_spatial velocity = pmj_link_velocity(model, link);
        links[link].scratch = momentum_of(model, link, spatial_add_scaled(velocity, links[link].velocity, -1));
        links[link].velocity = velocity;
    }
    sum_subtrees(model);
    for (int link = 1; link < m->nbody; link++) {
        links[link].support = links[link].scratch;
    }
}

double pmj_fastest_turn(const pmj_model *model, double time) {
    const mjModel *m = &model->m;
    double fastest = 0;
    for (int dof = 0; dof < m->nv; dof++) {
        if (model->links.items[m->dof_bodyid[dof]].jointed && pmj_dof_turns(m, dof)) {
            fastest = greater(fastest, fabs(model->d.qvel[dof] + (time > 0 ? time * model->d.qacc[dof] : 0)));
        }
    }
    return fastest;
}

/* Stores for each degree of freedom the factor on its speed in velocity products, and returns the widest turn. */
static double scale_fast_trees(const pmj_model *model, double *scales) {
    const mjModel *m = &model->m;
    double widest = 0;
    for (int tree = 0; tree < m->ntree; tree++) {
        const int first = m->tree_dofadr[tree], end = first + m->tree_dofnum[tree];
        double turn = 0;
        for (int dof = first; dof < end; dof++) {
            turn = pmj_dof_turns(m, dof) ? greater(turn, fabs(model->d.qvel[dof]) * m->opt.timestep) : turn;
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

static void apply_loads(pmj_model *model) {
    for (int link = 1; link < model->m.nbody; link++) {
        const pmj_link *own = &model->links.items[link];
        const pmj_spatial total = spatial_add_scaled(own->applied, own->load, 1);
        vec_store(model->d.xfrc_applied + 6 * link, total.linear);
        vec_store(model->d.xfrc_applied + 6 * link + 3, total.angular);
    }
}

/* Centrifugal, Coriolis and gyroscopic forces taken at the start of a step feed energy into anything that turns fast.
 * Taken at the velocity halfway through it, they do no work. */
void pmj_accelerate_freely(pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    double *scales = model->scratch.items;
    const int corrections = scale_fast_trees(model, scales) > negligible_turn ? midpoint_corrections : 0;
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
    apply_loads(model);
    mj_fwdAcceleration(m, d);
}

void pmj_find_reactions(pmj_model *model) {
    apply_loads(model);
    model->d.ncon = model->d.ne = 0; /* the loads stand for them */
    at_midpoint(model, mj_rnePostConstraint);
    for (int link = 1; link < model->m.nbody; link++) {
        model->links.items[link].support = spatial_load(model->d.cfrc_int + 6 * link);
    }
}

static pmj_vec anchor_of(const pmj_model *model, int link) {
    const mjModel *m = &model->m;
    return vec_load(m->body_jntnum[link] ? model->d.xanchor + 3 * m->body_jntadr[link] : model->d.xpos + 3 * link);
}

/* A force F that pulls on a lever r resists turning about an axis like a spring of stiffness F . r, taking only the
 * part of r that is square to the axis. */
static void add_tension(pmj_model *model, int link, pmj_vec force, pmj_vec point) {
    const mjModel *m = &model->m;
    const pmj_vec lever = vec_sub(point, vec_load(model->d.xpos + 3 * link));
    for (int dof = m->body_dofadr[link]; dof < m->body_dofadr[link] + m->body_dofnum[link]; dof++) {
        model->scratch.items[dof] += vec_dot(force, vec_reject(lever, vec_load(model->d.cdof + 6 * dof)));
    }
}

/* A light link between heavy ones would whip about faster than a step can follow. An implicit step of that spring is
 * the same as more inertia, h * h * stiffness, and only what the joint does not have already is added. */
bool pmj_stiffen_joints(pmj_model *model) {
    mjModel *m = &model->m;
    const mjData *d = &model->d;
    const pmj_link *links = model->links.items;
    mju_zero(model->scratch.items, (int)m->nv);
    for (int link = 1; link < m->nbody; link++) {
        if (links[link].joint != PHY_NO_SLOT) {
            const pmj_vec force = links[link].support.linear;
            add_tension(model, link, force, anchor_of(model, link));
            add_tension(model, m->body_weldid[m->body_parentid[link]], vec_scale(force, -1), anchor_of(model, link));
        }
    }
    bool unstable = false;
    for (int dof = 0; dof < m->nv; dof++) {
        if (links[m->dof_bodyid[dof]].joint != PHY_NO_SLOT && pmj_dof_turns(m, dof)) {
            const double needed = m->opt.timestep * m->opt.timestep * model->scratch.items[dof];
            const double inertia = 1 / d->qLDiagInv[dof];
            unstable |= needed > stable_stiffness * inertia;
            m->dof_armature[dof] = greater(0, needed - (inertia - m->dof_armature[dof]));
        }
    }
    return unstable;
}

/* Whether a tree has several links and no joint that holds its root. */
static bool floats(const pmj_model *model, int tree) {
    const pmj_link *root = &model->links.items[model->m.tree_bodyadr[tree]];
    return model->m.tree_bodynum[tree] > 1 && root->joint == PHY_NO_SLOT && root->body != PHY_NO_SLOT;
}

static pmj_spatial tree_momentum(const pmj_model *model, int tree) {
    pmj_spatial sum = {PMJ_ZERO, PMJ_ZERO};
    const int root = model->m.tree_bodyadr[tree];
    for (int link = root; link < root + model->m.tree_bodynum[tree]; link++) {
        sum = spatial_add_scaled(sum, momentum_of(model, link, model->links.items[link].velocity), 1);
    }
    return sum;
}

/* What a tree's momentum must be after this substep, by the forces on it from outside. */
static pmj_spatial expected_momentum(const pmj_model *model, int tree) {
    const mjModel *m = &model->m;
    const int root = m->tree_bodyadr[tree];
    pmj_spatial force = model->links.items[root].support;
    force.linear = vec_add_scaled(force.linear, vec_load(m->opt.gravity), m->body_subtreemass[root]);
    for (int link = root; link < root + m->tree_bodynum[tree]; link++) {
        force = spatial_add_scaled(force, spatial_load(model->d.cfrc_ext + 6 * link), 1);
    }
    return spatial_add_scaled(tree_momentum(model, tree), force, m->opt.timestep);
}

/* Joint coordinates conserve momentum only to first order. The root takes up the rest, and the tree with it. */
static void restore_momentum(pmj_model *model, int tree, pmj_spatial expected) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    const int first = m->tree_dofadr[tree], count = m->body_dofnum[m->tree_bodyadr[tree]];
    const pmj_spatial missing = spatial_add_scaled(expected, tree_momentum(model, tree), -1);
    double inertia[36], change[6];
    for (int i = 0; i < count; i++) {
        mju_copy(inertia + i * count, d->M + m->M_rowadr[first + i], i + 1);
        change[i] = spatial_dot(spatial_load(d->cdof + 6 * (first + i)), missing);
    }
    mju_cholFactor(inertia, count, mjMINVAL);
    mju_cholSolve(change, inertia, change, count);
    mju_addTo(d->qvel + first, change, count);
}

/* Semi-implicit Euler, as mj_Euler, but with the positions on their own path. */
static void advance(pmj_model *model) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    /* With nothing to hold it, a body turns at its mean spin, which keeps its angular momentum pointing one way. */
    const bool unconstrained = d->nefc == 0 && m->nbody == 2 && !model->links.items[1].jointed;
    for (int dof = 0; dof < m->nv; dof++) {
        const double share = unconstrained && pmj_dof_turns(m, dof) ? 0.5 : 1;
        model->scratch.items[dof] = d->qvel[dof] + share * m->opt.timestep * model->path.items[dof];
        d->qvel[dof] += m->opt.timestep * d->qacc[dof];
    }
    mj_integratePos(m, d->qpos, model->scratch.items, m->opt.timestep);
}

void pmj_integrate(pmj_model *model) {
    const mjModel *m = &model->m;
    bool any_floats = false;
    for (int tree = 0; tree < m->ntree; tree++) {
        if (floats(model, tree)) {
            model->links.items[m->tree_bodyadr[tree]].scratch = expected_momentum(model, tree);
            any_floats = true;
        }
    }
    advance(model);
    pmj_update_poses(model);
    update_velocities(model);
    if (!any_floats) {
        return;
    }
    mj_makeM(m, &model->d);
    for (int tree = 0; tree < m->ntree; tree++) {
        if (floats(model, tree)) {
            restore_momentum(model, tree, model->links.items[m->tree_bodyadr[tree]].scratch);
        }
    }
    update_velocities(model);
}
