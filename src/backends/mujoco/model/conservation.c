#include "backends/mujoco/model/conservation.h"

#include "backends/mujoco/model/integrator.h"

/* The error in a tree's energy swings both ways, so up to these shares of it are left on account. More is put right, by
 * speeding the joints up by at most this factor in a substep. */
static const double tolerated_loss = 0.01, tolerated_gain = 0.002, most_speed_up = 1.2;

/* What cannot be paid at once, because the joints are nearly still, is owed up to this share of the tree's energy. */
static const double max_deficit = 0.2;

static pmj_link *root_of(const pmj_model *model, int tree) {
    return &model->links.items[model->m.tree_bodyadr[tree]];
}

static bool is_articulated(const pmj_model *model, int tree) {
    return model->m.tree_bodynum[tree] > 1 || root_of(model, tree)->joint != PHY_NO_SLOT;
}

static bool has_floating_base(const pmj_model *model, int tree) {
    const pmj_link *root = root_of(model, tree);
    return model->m.tree_bodynum[tree] > 1 && root->joint == PHY_NO_SLOT && root->body != PHY_NO_SLOT;
}

/* The first link that is a body. */
static pmj_link *first_body_link(const pmj_model *model, int tree) {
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
    pmj_spatial force = model->links.items[root].joint_wrench;
    force.linear = vec_along(force.linear, vec_load(m->opt.gravity), m->body_subtreemass[root]);
    for (int link = root; link < root + m->tree_bodynum[tree]; link++) {
        force = spatial_along(force, spatial_load(model->d.cfrc_ext + 6 * link), 1);
    }
    return spatial_along(tree_momentum(model, tree), force, m->opt.timestep);
}

/* A tree in free flight moves at its velocity of halfway through the substep. At that of the end it would drift towards
 * turning about its heaviest axis. `products` is the acceleration that velocity products take away. */
static void use_midpoint_in_flight(pmj_model *model, const double *products) {
    for (int tree = 0; model->d.nefc == 0 && tree < model->m.ntree; tree++) {
        if (has_floating_base(model, tree)) {
            const int first = model->m.tree_dofadr[tree];
            mju_addToScl(model->qacc_position.items + first, products + first, 0.5, model->m.tree_dofnum[tree]);
        }
    }
}

/* Gives the links the velocities that the substep's true forces would, leaving out velocity products, which do
 * no work. */
static void kick_links(pmj_model *model) {
    mjModel *m = &model->m;
    mjData *d = &model->d;
    double *kicked = model->scratch.items, *const velocity = d->qvel;
    m->opt.disableflags |= mjDSBL_GRAVITY;
    d->qvel = model->midpoint.items;
    mj_rne(m, d, 0, kicked);
    m->opt.disableflags &= ~mjDSBL_GRAVITY;
    mj_solveM(m, d, kicked, kicked, 1);
    use_midpoint_in_flight(model, kicked);
    for (int dof = 0; dof < m->nv; dof++) {
        kicked[dof] = velocity[dof] + m->opt.timestep * (d->qacc[dof] + kicked[dof]);
    }
    d->qvel = kicked;
    pmj_update_velocities(model);
    d->qvel = velocity;
}

/* The work that steady forces have done on a tree, from some zero, if its links went on for a time as they
 * are going. */
static double constant_force_work(const pmj_model *model, int tree, double time) {
    const mjModel *m = &model->m;
    double work = 0;
    for (int i = m->tree_bodyadr[tree]; i < m->tree_bodyadr[tree] + m->tree_bodynum[tree]; i++) {
        const pmj_link *link = &model->links.items[i];
        const vec force = vec_along(link->applied.linear, vec_load(m->opt.gravity), m->body_mass[i]);
        work += vec_dot(force, vec_along(vec_load(model->d.xpos + 3 * i), link->velocity.linear, time));
    }
    return work;
}

/* Whether a tree hangs from the world, and nothing moves it but its velocity. */
static bool has_fixed_base(const pmj_model *model, int tree) {
    const int first = model->m.tree_dofadr[tree];
    bool plain = root_of(model, tree)->joint != PHY_NO_SLOT;
    for (int dof = first; dof < first + model->m.tree_dofnum[tree]; dof++) {
        plain = plain && model->qacc_position.items[dof] == model->d.qacc[dof];
    }
    return plain;
}

static void begin_budget(pmj_model *model, int tree) {
    pmj_tree_budget *budget = &model->budgets.items[tree];
    const double h = model->m.opt.timestep, last = first_body_link(model, tree)->energy_error.last_substep;
    if (has_floating_base(model, tree)) {
        budget->momentum = expected_momentum(model, tree);
    }
    budget->has_fixed_base = has_fixed_base(model, tree);
    budget->allowed = budget->has_fixed_base && last > 0
                          ? constant_force_work(model, tree, last / 2) - constant_force_work(model, tree, h / 2)
                          : 0;
}

/* Semi-implicit Euler's velocities are those of half a substep ago, and so is the height that goes with them. A
 * swinging tree is held to the energy at that height, which also stops it losing some whenever the substep changes. */
static void begin_budgets(pmj_model *model) {
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            begin_budget(model, tree);
        }
    }
    kick_links(model);
    for (int link = 1; link < model->m.nbody; link++) {
        model->links.items[link].kicked = model->links.items[link].velocity;
    }
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            pmj_tree_budget *budget = &model->budgets.items[tree];
            const double energy = tree_energy(model, tree), most = max_deficit * fabs(energy);
            budget->allowed += energy + clamped(first_body_link(model, tree)->energy_error.deficit, -most, most);
            budget->allowed -= budget->has_fixed_base ? constant_force_work(model, tree, model->m.opt.timestep / 2) : 0;
        }
    }
}

/* Turns impulses on the degrees of freedom of a floating tree's root into the velocities that they give the tree as one
 * rigid body. */
static void solve_composite_inertia(const pmj_model *model, int tree, double *impulses) {
    const mjModel *m = &model->m;
    const int first = m->tree_dofadr[tree], count = m->body_dofnum[m->tree_bodyadr[tree]];
    const int root = m->tree_bodyadr[tree];
    double sum[6] = {0}; /* xx, yy, zz, xy, xz and yz, about the tree's centre of mass */
    for (int link = root; link < root + m->tree_bodynum[tree]; link++) {
        mju_addTo(sum, model->d.cinert + 10 * link, 6);
    }
    const vec rows[3] = {{sum[0], sum[3], sum[4]}, {sum[3], sum[1], sum[5]}, {sum[4], sum[5], sum[2]}};
    double inertia[36];
    for (int i = 0; i < count; i++) {
        const pmj_spatial axis = spatial_load(model->d.cdof + 6 * (first + i));
        const pmj_spatial momentum = {vec_scale(axis.linear, m->body_subtreemass[root]), vec_dots(rows, axis.angular)};
        for (int k = 0; k <= i; k++) {
            inertia[i * count + k] = spatial_dot(spatial_load(model->d.cdof + 6 * (first + k)), momentum);
        }
        inertia[i * count + i] += m->dof_armature[first + i];
    }
    mju_cholFactor(inertia, count, mjMINVAL);
    mju_cholSolve(impulses, inertia, impulses, count);
}

static void restore_tree_momentum(pmj_model *model, int tree) {
    const mjModel *m = &model->m;
    const int first = m->tree_dofadr[tree], count = m->body_dofnum[m->tree_bodyadr[tree]];
    const pmj_spatial missing = spatial_along(model->budgets.items[tree].momentum, tree_momentum(model, tree), -1);
    double change[6];
    for (int i = 0; i < count; i++) {
        change[i] = spatial_dot(spatial_load(model->d.cdof + 6 * (first + i)), missing);
    }
    solve_composite_inertia(model, tree, change);
    mju_addTo(model->d.qvel + first, change, count);
}

static void restore_momentum(pmj_model *model) {
    bool any_floating = false;
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (has_floating_base(model, tree)) {
            restore_tree_momentum(model, tree);
            any_floating = true;
        }
    }
    if (any_floating) {
        pmj_update_velocities(model);
    }
}

/* Whether a tree's energy is above what it is allowed by more than a share of it; or below, for a negative share. */
static bool differs_by(const pmj_model *model, int tree, double share) {
    const pmj_tree_budget *budget = &model->budgets.items[tree];
    return is_articulated(model, tree) && (budget->energy - budget->allowed) / share > fabs(budget->energy);
}

static bool has_excess_energy(const pmj_model *model, int tree) {
    return differs_by(model, tree, tolerated_gain);
}

static bool has_energy_error(const pmj_model *model, int tree) {
    return has_excess_energy(model, tree) || differs_by(model, tree, -tolerated_loss);
}

/* Carrying the kicked velocities over to the new poses can only lose energy. A tree that has too much is moved as far
 * towards that as it takes; energy is convex in the velocities, so a linear estimate goes far enough. */
static void project_excess_energy(pmj_model *model) {
    const mjModel *m = &model->m;
    double *velocity = model->d.qvel, *integrated = model->qacc_position.items;
    mju_copy(integrated, velocity, (int)m->nv);
    for (int link = 1; link < m->nbody; link++) {
        model->links.items[link].velocity = model->links.items[link].kicked;
    }
    mj_factorM(m, &model->d);
    pmj_project_velocities(model);
    restore_momentum(model);
    for (int tree = 0; tree < m->ntree; tree++) {
        const pmj_tree_budget *budget = &model->budgets.items[tree];
        double share = 1;
        if (has_excess_energy(model, tree)) {
            const double least = tree_energy(model, tree);
            share = least < budget->energy ? greater(0, (budget->allowed - least) / (budget->energy - least)) : 1;
        }
        for (int dof = m->tree_dofadr[tree]; dof < m->tree_dofadr[tree] + m->tree_dofnum[tree]; dof++) {
            velocity[dof] = integrated[dof] + (1 - share) * (velocity[dof] - integrated[dof]);
        }
    }
    pmj_update_velocities(model);
}

/* Scales the motion of a tree's joints, with the recoil of a floating root so that the momentum stays. That motion's
 * own energy is the only part that changes. `momenta` is the mass matrix times the joints' velocities. */
static void scale_tree(pmj_model *model, int tree, const double *joint_velocities, const double *momenta) {
    const mjModel *m = &model->m;
    pmj_tree_budget *budget = &model->budgets.items[tree];
    const int first = m->tree_dofadr[tree], count = m->tree_dofnum[tree];
    const int recoiling = has_floating_base(model, tree) ? m->body_dofnum[m->tree_bodyadr[tree]] : 0;
    double recoil[6];
    mju_scl(recoil, momenta + first, -1, recoiling);
    if (recoiling > 0) {
        solve_composite_inertia(model, tree, recoil);
    }
    const double energy =
        (mju_dot(joint_velocities + first, momenta + first, count) + mju_dot(recoil, momenta + first, recoiling)) / 2;
    if (energy > 0) {
        const double gain =
            lesser(sqrt(greater(0, 1 + (budget->allowed - budget->energy) / energy)), most_speed_up) - 1;
        mju_addToScl(model->d.qvel + first, joint_velocities + first, gain, count);
        mju_addToScl(model->d.qvel + first, recoil, gain, recoiling);
        budget->energy += gain * (2 + gain) * energy;
    }
}

static void scale_energy(pmj_model *model) {
    const mjModel *m = &model->m;
    double *joint_velocities = model->qacc_position.items, *momenta = model->scratch.items;
    for (int dof = 0; dof < m->nv; dof++) {
        joint_velocities[dof] = model->links.items[m->dof_bodyid[dof]].joint == PHY_NO_SLOT ? 0 : model->d.qvel[dof];
    }
    mj_mulM(m, &model->d, momenta, joint_velocities);
    for (int tree = 0; tree < m->ntree; tree++) {
        if (has_energy_error(model, tree)) {
            scale_tree(model, tree, joint_velocities, momenta);
        }
    }
    pmj_update_velocities(model);
}

static void measure_energies(pmj_model *model) {
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            model->budgets.items[tree].energy = tree_energy(model, tree);
        }
    }
}

static bool any_tree(const pmj_model *model, bool (*test)(const pmj_model *model, int tree)) {
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (test(model, tree)) {
            return true;
        }
    }
    return false;
}

/* Shedding takes a gain out of the motion that made it, where scaling would take it out of all alike. */
static void correct_energies(pmj_model *model) {
    mj_makeM(&model->m, &model->d);
    if (any_tree(model, has_excess_energy)) {
        project_excess_energy(model);
        measure_energies(model);
    }
    if (any_tree(model, has_energy_error)) {
        scale_energy(model);
    }
}

static void enforce_budgets(pmj_model *model) {
    restore_momentum(model);
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree) && model->budgets.items[tree].has_fixed_base) {
            model->budgets.items[tree].allowed += constant_force_work(model, tree, -model->m.opt.timestep / 2);
        }
    }
    measure_energies(model);
    if (any_tree(model, has_energy_error)) {
        correct_energies(model);
    }
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            const pmj_tree_budget *budget = &model->budgets.items[tree];
            first_body_link(model, tree)->energy_error.deficit = budget->allowed - budget->energy;
        }
    }
}

void pmj_integrate_conserving(pmj_model *model) {
    if (model->turns_fast) {
        begin_budgets(model);
    }
    pmj_integrate(model);
    if (model->turns_fast) {
        enforce_budgets(model);
    }
    for (int link = 1; link < model->m.nbody; link++) {
        pmj_energy_error *energy_error = &model->links.items[link].energy_error;
        *energy_error = (pmj_energy_error){model->turns_fast ? energy_error->deficit : 0, model->m.opt.timestep};
    }
}
