/* The correction, for a substep in which a tree rotates fast:
 *
 * 1. Before integrating, begin_budgets computes the momentum and energy that each tree should end with.
 * 2. Afterwards, a floating tree gets its missing momentum as a change in its rigid motion. In flight, its centre of
 *    mass is put back on its path.
 * 3. Excess energy is removed by blending toward the old pose's velocities, projected onto the new pose.
 * 4. Any error still left is removed by scaling the joint velocities, or carried to the next substep. */
#include "backends/mujoco/engine/conservation.h"

#include "backends/mujoco/engine/integrator.h"

/* A tree's energy error oscillates, so a loss or gain of up to these fractions of the energy is only carried
 * forward. A larger one is corrected, speeding the joints up by at most this factor in a substep. */
static const double tolerated_loss = 0.01, tolerated_gain = 0.002, max_speed_up = 1.2;

/* An error that cannot be corrected at once, because the joints are nearly still, is carried forward up to this
 * fraction of the tree's energy. */
static const double max_deficit = 0.2;

/* In m/s, as the root mean square over a tree's mass. */
static const double slow_speed = 0.5;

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

/* The tree's first link that is not a kinematic base. It holds the tree's energy error. */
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

/* The kinetic energy. On a kinematic base, the conserved quantity is instead the Jacobi integral: the kinetic energy
 * in a frame that translates with the base, less the base's angular velocity dotted with the angular momentum about
 * it. */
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
        energy += pmj_link_armature_energy(&model->links.items[link]);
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

/* With no constraints, a floating tree's positions advance at the midpoint velocity. At the final velocity, it would
 * drift toward spinning about its axis of greatest inertia. `products` is M^-1 times the bias forces without
 * gravity. */
static void use_midpoint_in_flight(pmj_model *model, const double *products) {
    for (int tree = 0; model->d.nefc == 0 && tree < model->m.ntree; tree++) {
        if (has_floating_base(model, tree)) {
            const int first = model->m.tree_dofadr[tree];
            mju_addToScl(model->qacc_position.items + first, products + first, 0.5, model->m.tree_dofnum[tree]);
        }
    }
}

/* Constraints act on the velocities that include the bias forces' effect, and the kick leaves that out. This takes the
 * work that they would seem to do on the difference out of the budgets. */
static void discount_constraint_work(pmj_model *model, const double *products) {
    const mjModel *m = &model->m;
    mjData *d = &model->d;
    if (d->nefc == 0) {
        return;
    }
    mj_mulJacTVec(m, d, d->qfrc_constraint, d->efc_force);
    for (int tree = 0; tree < m->ntree; tree++) {
        const int first = m->tree_dofadr[tree];
        model->budgets.items[tree].allowed -=
            m->opt.timestep * m->opt.timestep / 2 *
            mju_dot(d->qfrc_constraint + first, products + first, m->tree_dofnum[tree]);
    }
}

/* Gives the links the velocities that the substep's real forces would, at the old pose. It leaves out the Coriolis
 * and centrifugal forces, which do no work. */
static void apply_kick(pmj_model *model) {
    mjModel *m = &model->m;
    mjData *d = &model->d;
    double *kicked = model->scratch.items, *const velocity = d->qvel;
    m->opt.disableflags |= mjDSBL_GRAVITY;
    d->qvel = model->midpoint.items;
    mj_rne(m, d, 0, kicked);
    m->opt.disableflags &= ~mjDSBL_GRAVITY;
    mj_solveM(m, d, kicked, kicked, 1);
    use_midpoint_in_flight(model, kicked);
    discount_constraint_work(model, kicked);
    for (int dof = 0; dof < m->nv; dof++) {
        kicked[dof] = velocity[dof] + m->opt.timestep * (d->qacc[dof] + kicked[dof]);
    }
    d->qvel = kicked;
    pmj_update_velocities(model);
    d->qvel = velocity;
}

/* Minus the potential energy of gravity and the applied forces, with each link moved on at its velocity for `time`.
 * Only differences of it have meaning. */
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

/* Whether a tree is jointed to a fixed base, and its positions follow its velocities in this substep, with no
 * separate push out of overlap or bounce. */
static bool has_fixed_base(const pmj_model *model, int tree) {
    const int first = model->m.tree_dofadr[tree];
    bool plain = root_of(model, tree)->joint != PHY_NO_SLOT;
    for (int dof = first; dof < first + model->m.tree_dofnum[tree]; dof++) {
        plain = plain && model->qacc_position.items[dof] == model->d.qacc[dof];
    }
    return plain;
}

static vec center_of(const pmj_model *model, int tree) {
    return vec_load(model->d.subtree_com + 3 * model->m.tree_bodyadr[tree]);
}

static void begin_budget(pmj_model *model, int tree) {
    pmj_tree_budget *budget = &model->budgets.items[tree];
    const double h = model->m.opt.timestep, last = first_body_link(model, tree)->energy_error.last_substep;
    if (has_floating_base(model, tree)) {
        budget->momentum = expected_momentum(model, tree);
        budget->center = vec_along(center_of(model, tree), budget->momentum.linear,
                                   h / model->m.body_subtreemass[model->m.tree_bodyadr[tree]]);
    }
    budget->has_fixed_base = has_fixed_base(model, tree);
    budget->allowed = budget->has_fixed_base && last > 0
                          ? constant_force_work(model, tree, last / 2) - constant_force_work(model, tree, h / 2)
                          : 0;
}

/* In semi-implicit Euler the velocities lag the positions by half a substep. So a tree with a fixed base has its
 * potential energy measured half a substep back, which also stops it losing energy whenever the substep's length
 * changes. */
static void begin_budgets(pmj_model *model) {
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            begin_budget(model, tree);
        }
    }
    apply_kick(model);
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

/* Converts impulses on the dofs of a floating tree's root into velocities, by the inertia of the whole tree as one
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

/* Whether a tree's energy is above its budget by more than this fraction; or below it, for a negative fraction. */
static bool differs_by(const pmj_model *model, int tree, double fraction) {
    const pmj_tree_budget *budget = &model->budgets.items[tree];
    return is_articulated(model, tree) && (budget->energy - budget->allowed) / fraction > fabs(budget->energy);
}

static bool has_excess_energy(const pmj_model *model, int tree) {
    return differs_by(model, tree, tolerated_gain);
}

static bool has_energy_error(const pmj_model *model, int tree) {
    return has_excess_energy(model, tree) || differs_by(model, tree, -tolerated_loss);
}

/* Projecting the kicked velocities onto the new pose can only lose energy. A tree with too much is blended toward
 * that projection. Energy is convex in the velocities, so linear interpolation goes far enough. */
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
        double fraction = 1;
        if (has_excess_energy(model, tree)) {
            const double least = tree_energy(model, tree);
            fraction = least < budget->energy ? greater(0, (budget->allowed - least) / (budget->energy - least)) : 1;
        }
        for (int dof = m->tree_dofadr[tree]; dof < m->tree_dofadr[tree] + m->tree_dofnum[tree]; dof++) {
            velocity[dof] = integrated[dof] + (1 - fraction) * (velocity[dof] - integrated[dof]);
        }
    }
    pmj_update_velocities(model);
}

/* Scales a tree's joint velocities to meet its energy budget. A floating root recoils, so that momentum is unchanged
 * and only the energy of the internal motion is scaled. `momenta` is the mass matrix times the joint velocities. */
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
        const double gain = lesser(sqrt(greater(0, 1 + (budget->allowed - budget->energy) / energy)), max_speed_up) - 1;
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

/* A slow tree whose tension needs dampers keeps what it has lost. Its vibrations are too fast for a substep, so their
 * energy is mismeasured by more than the tree has, and making that up would keep a strand of hair spinning. */
static bool keeps_losses(const pmj_model *model, int tree) {
    const mjModel *m = &model->m;
    const double slow = m->body_subtreemass[m->tree_bodyadr[tree]] * slow_speed * slow_speed / 2;
    return fabs(model->budgets.items[tree].energy) < slow &&
           mju_sum(model->tension_armature.items + m->tree_dofadr[tree], m->tree_dofnum[tree]) > 0;
}

static void measure_energies(pmj_model *model) {
    for (int tree = 0; tree < model->m.ntree; tree++) {
        if (is_articulated(model, tree)) {
            pmj_tree_budget *budget = &model->budgets.items[tree];
            budget->energy = tree_energy(model, tree);
            budget->allowed = keeps_losses(model, tree) ? lesser(budget->allowed, budget->energy) : budget->allowed;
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

/* Projection comes first because it takes the excess out of the motion that gained it. Scaling takes it from all
 * joints alike. */
static void correct_energies(pmj_model *model) {
    mj_crb(&model->m, &model->d);
    if (any_tree(model, has_excess_energy)) {
        project_excess_energy(model);
        measure_energies(model);
    }
    if (any_tree(model, has_energy_error)) {
        scale_energy(model);
    }
}

/* Whether the constraint forces on a tree are all between its own links. */
static bool is_in_flight(const pmj_model *model, int tree) {
    const double rounding = 1e-5;
    vec net = PMJ_ZERO;
    double squares = 0;
    for (const pmj_link *link = root_of(model, tree); link < root_of(model, tree) + model->m.tree_bodynum[tree];
         link++) {
        net = vec_add(net, link->constraint_wrench.linear);
        squares += vec_square(link->constraint_wrench.linear);
    }
    return vec_square(net) <= rounding * rounding * squares;
}

/* The root moves in a straight line and the rest swings about it, which takes the centre of mass off its path. */
static void restore_centers(pmj_model *model) {
    const mjModel *m = &model->m;
    bool moved = false;
    for (int tree = 0; tree < m->ntree; tree++) {
        if (!has_floating_base(model, tree) || !is_in_flight(model, tree)) {
            continue;
        }
        const vec shift = vec_sub(model->budgets.items[tree].center, center_of(model, tree));
        const int root = m->tree_bodyadr[tree];
        for (int joint = m->body_jntadr[root]; joint < m->body_jntadr[root] + m->body_jntnum[root]; joint++) {
            double *position = model->d.qpos + m->jnt_qposadr[joint];
            if (m->jnt_type[joint] == mjJNT_FREE) {
                vec_store(position, vec_add(vec_load(position), shift));
            } else if (m->jnt_type[joint] == mjJNT_SLIDE) {
                *position += vec_dot(shift, vec_load(model->d.xaxis + 3 * joint));
            }
        }
        moved = true;
    }
    if (moved) {
        pmj_update_poses(model);
    }
}

static void enforce_budgets(pmj_model *model) {
    restore_centers(model);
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

/* When the substep's length changes, so does the lag of the velocities, and that changes the energy. It would always
 * be a loss, since substeps are shortest at the foot of a swing. A tree with a fixed base has this in its budget. */
static double energy_lost_to_lag(const pmj_model *model) {
    const mjModel *m = &model->m;
    double missing = 0;
    for (int tree = 0; tree < m->ntree; tree++) {
        const double last = first_body_link(model, tree)->energy_error.last_substep;
        if (last > 0 && last != m->opt.timestep && root_of(model, tree)->joint == PHY_NO_SLOT) {
            missing +=
                constant_force_work(model, tree, last / 2) - constant_force_work(model, tree, m->opt.timestep / 2);
        }
    }
    return missing;
}

static void integrate_trees(pmj_model *model) {
    if (model->turns_fast) {
        begin_budgets(model);
    }
    pmj_integrate(model);
    if (model->turns_fast) {
        enforce_budgets(model);
    }
}

static void carry_errors(pmj_model *model) {
    for (int link = 1; link < model->m.nbody; link++) {
        pmj_energy_error *energy_error = &model->links.items[link].energy_error;
        *energy_error = (pmj_energy_error){model->turns_fast ? energy_error->deficit : 0, model->m.opt.timestep};
    }
}

void pmj_integrate_conserving(pmj_model *model) {
    integrate_trees(model);
    carry_errors(model);
}

/* The spin of a link that only rows hold is not scaled. It may move no other mass and so meet no damper, and would then
 * gather all the energy that is given back. */
static bool is_scaled(const mjModel *m, int dof) {
    return !m->dof_simplenum[dof] || !pmj_dof_is_angular(m, dof);
}

void pmj_integrate_hanging(pmj_model *model, double false_work) {
    const mjModel *m = &model->m;
    double *velocity = model->d.qvel;
    integrate_trees(model);
    double energy = pmj_kinetic_energy(model);
    for (int dof = 0; dof < m->nv; dof++) {
        energy -= is_scaled(m, dof) ? 0 : (m->dof_M0[dof] - m->dof_armature[dof]) * velocity[dof] * velocity[dof] / 2;
    }
    if (energy > 0) {
        /* An island that is all but still keeps its losses, so that it comes to rest. */
        const double resting = pmj_energy_at_speed(model, PHY_SLEEP_SPEED);
        const double missing = energy_lost_to_lag(model) / energy - false_work / (energy + resting);
        const double scale = sqrt(1 + clamped(missing, -max_deficit, max_deficit));
        for (int dof = 0; dof < m->nv; dof++) {
            velocity[dof] *= is_scaled(m, dof) ? scale : 1;
        }
        pmj_update_velocities(model);
    }
    carry_errors(model);
}
