#include "conservation.h"

#include "integrator.h"

/* The error in a tree's energy swings both ways, and cutting off only the gains would damp it. So a tree may win back
 * what it lost, up to this share of what it has. */
static const double most_credit = 0.1;

static pmj_link *root_of(const pmj_model *model, int tree) {
    return &model->links.items[model->m.tree_bodyadr[tree]];
}

static bool is_articulated(const pmj_model *model, int tree) {
    return model->m.tree_bodynum[tree] > 1 || root_of(model, tree)->joint != PHY_NO_SLOT;
}

static bool floats(const pmj_model *model, int tree) {
    const pmj_link *root = root_of(model, tree);
    return model->m.tree_bodynum[tree] > 1 && root->joint == PHY_NO_SLOT && root->body != PHY_NO_SLOT;
}

/* The first link that is a body. */
static pmj_link *holder_of(const pmj_model *model, int tree) {
    return root_of(model, tree) + (root_of(model, tree)->body == PHY_NO_SLOT);
}

static pmj_spatial tree_momentum(const pmj_model *model, int tree) {
    pmj_spatial sum = {PMJ_ZERO, PMJ_ZERO};
    const int root = model->m.tree_bodyadr[tree];
    for (int link = root; link < root + model->m.tree_bodynum[tree]; link++) {
        sum = spatial_along(sum, pmj_link_momentum(model, link, model->links.items[link].velocity), 1);
    }
    return sum;
}

/* The kinetic energy. On a kinematic base it is what stays constant there: that seen by an observer who travels with
 * the base, less the base's spin times the angular momentum about it. */
static double tree_energy(const pmj_model *model, int tree) {
    const int root = model->m.tree_bodyadr[tree];
    const pmj_spatial still = {PMJ_ZERO, PMJ_ZERO};
    const pmj_spatial base = root_of(model, tree)->body == PHY_NO_SLOT ? root_of(model, tree)->velocity : still;
    double energy = 0;
    for (int link = root; link < root + model->m.tree_bodynum[tree]; link++) {
        pmj_spatial velocity = model->links.items[link].velocity;
        velocity.linear = vec_sub(velocity.linear, base.linear);
        const pmj_spatial momentum = pmj_link_own_momentum(model, link, velocity);
        const vec lever = vec_sub(vec_load(model->d.xpos + 3 * link), vec_load(model->d.xpos + 3 * root));
        energy += spatial_dot(momentum, velocity) / 2 - vec_dot(base.angular, wrench_from(momentum, lever).angular);
    }
    return energy;
}

static pmj_spatial expected_momentum(const pmj_model *model, int tree) {
    const mjModel *m = &model->m;
    const int root = m->tree_bodyadr[tree];
    pmj_spatial force = model->links.items[root].support;
    force.linear = vec_along(force.linear, vec_load(m->opt.gravity), m->body_subtreemass[root]);
    for (int link = root; link < root + m->tree_bodynum[tree]; link++) {
        force = spatial_along(force, spatial_load(model->d.cfrc_ext + 6 * link), 1);
    }
    return spatial_along(tree_momentum(model, tree), force, m->opt.timestep);
}

/* Gives the links the velocities that the substep's true forces would, leaving out velocity products, which do no work.
 */
static void kick_links(pmj_model *model) {
    mjModel *m = &model->m;
    mjData *d = &model->d;
    double *kicked = model->scratch.items, *const velocity = d->qvel;
    m->opt.disableflags |= mjDSBL_GRAVITY;
    d->qvel = model->midpoint.items;
    mj_rne(m, d, 0, kicked);
    m->opt.disableflags &= ~mjDSBL_GRAVITY;
    mj_solveM(m, d, kicked, kicked, 1);
    for (int dof = 0; dof < m->nv; dof++) {
        kicked[dof] = velocity[dof] + m->opt.timestep * (d->qacc[dof] + kicked[dof]);
    }
    d->qvel = kicked;
    pmj_update_velocities(model);
    d->qvel = velocity;
}

void pmj_open_accounts(pmj_model *model) {
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (floats(model, tree)) {
            model->accounts.items[tree].momentum = expected_momentum(model, tree);
        }
    }
    kick_links(model);
    for (int link = 1; link < model->m.nbody; link++) {
        model->links.items[link].kicked = model->links.items[link].velocity;
    }
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            model->accounts.items[tree].allowed = tree_energy(model, tree) + holder_of(model, tree)->energy_credit;
        }
    }
}

/* The root takes up what is missing, and the tree with it. */
static void restore_tree_momentum(pmj_model *model, int tree) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    const int first = m->tree_dofadr[tree], count = m->body_dofnum[m->tree_bodyadr[tree]];
    const pmj_spatial missing = spatial_along(model->accounts.items[tree].momentum, tree_momentum(model, tree), -1);
    double inertia[36], change[6];
    for (int i = 0; i < count; i++) {
        mju_copy(inertia + i * count, d->M + m->M_rowadr[first + i], i + 1);
        change[i] = spatial_dot(spatial_load(d->cdof + 6 * (first + i)), missing);
    }
    mju_cholFactor(inertia, count, mjMINVAL);
    mju_cholSolve(change, inertia, change, count);
    mju_addTo(d->qvel + first, change, count);
}

static void restore_momentum(pmj_model *model) {
    bool any_floats = false;
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (floats(model, tree)) {
            restore_tree_momentum(model, tree);
            any_floats = true;
        }
    }
    if (any_floats) {
        pmj_update_velocities(model);
    }
}

/* Carrying the kicked velocities over to the new poses can only lose energy. A tree that has too much is moved as far
 * towards that as it takes; energy is convex in the velocities, so a linear estimate goes far enough. */
static void shed_energy(pmj_model *model) {
    const mjModel *m = &model->m;
    double *velocity = model->d.qvel, *integrated = model->path.items;
    mju_copy(integrated, velocity, (int)m->nv);
    for (int link = 1; link < m->nbody; link++) {
        model->links.items[link].velocity = model->links.items[link].kicked;
    }
    mj_factorM(m, &model->d);
    pmj_project_velocities(model);
    restore_momentum(model);
    for (int tree = 0; tree < m->ntree; tree++) {
        const pmj_account *account = &model->accounts.items[tree];
        double share = 1;
        if (is_articulated(model, tree) && account->energy > account->allowed) {
            const double least = tree_energy(model, tree);
            share = least < account->energy ? greater(0, (account->allowed - least) / (account->energy - least)) : 1;
        }
        for (int dof = m->tree_dofadr[tree]; dof < m->tree_dofadr[tree] + m->tree_dofnum[tree]; dof++) {
            velocity[dof] = integrated[dof] + (1 - share) * (velocity[dof] - integrated[dof]);
        }
    }
    pmj_update_velocities(model);
}

void pmj_settle_accounts(pmj_model *model) {
    const double rounding = 1e-9;
    mj_makeM(&model->m, &model->d);
    restore_momentum(model);
    bool overdrawn = false;
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            pmj_account *account = &model->accounts.items[tree];
            account->energy = tree_energy(model, tree);
            overdrawn |= account->energy - account->allowed > rounding * fabs(account->energy);
            holder_of(model, tree)->energy_credit =
                clamped(account->allowed - account->energy, 0, most_credit * fabs(account->energy));
        }
    }
    if (overdrawn) {
        shed_energy(model);
    }
}
