/* Springs, drives, the damping of bodies, and the timestep. Our drives are stable at any gain, whereas mj_step takes
 * stiffness explicitly, and damping too while a force is clamped. So the timestep is a whole part of the world's step
 * that is short enough for each coordinate's effective inertia, which is measured on the model, with its equalities
 * holding. */
#include "backends/mujoco/native/copy.h"

/* Gains that would need a shorter timestep than this, in s, are lowered instead. */
static const double shortest_timestep = 1e-4;

/* A drive that asks for a change of speed below this, in m/s or rad/s, may have this much h b / m; see damping_limit.
 */
static const double jerk_speed = 0.05, calm_damping_ratio = 20;

enum {
    /* Equalities and the contacts of a pile are springs with a time constant of two timesteps, so they need short ones.
     * The backend gives a loop or a spring as many. */
    SUBSTEPS_WITH_SPRINGS = 4
};

static const phy_scene_axis *settings_of(const pmj_copy *copy, const pmj_copied_axis *axis) {
    return &phy_scene_joint_at(copy->world->scene, axis->slot)->axes[axis->dof];
}

/* A dynamic body that the joint moves. */
static uint32_t moved_body(const phy_scene *scene, const phy_scene_joint *joint) {
    const phy_scene_joint *own =
        phy_joint_term_count(joint) > 0 ? phy_scene_joint_at(scene, phy_joint_term(joint, 0).joint) : joint;
    return own->body_a == PHY_NO_SLOT || pmj_slot_is_dynamic(scene, own->body_b) ? own->body_b : own->body_a;
}

/* Separate assemblies do not feel each other, so an axis of each can be measured at once. Returns how many rounds. */
static uint32_t assign_rounds(const pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        copy->bodies.items[slot].set = slot;
    }
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, slot);
        if (!joint->active) {
            continue;
        }
        if (pmj_slot_is_dynamic(scene, joint->body_a) && pmj_slot_is_dynamic(scene, joint->body_b)) {
            pmj_unite_sets(copy, joint->body_a, joint->body_b);
        }
        for (uint32_t i = 1; i < phy_joint_term_count(joint); i++) {
            pmj_unite_sets(copy, moved_body(scene, joint),
                           moved_body(scene, phy_scene_joint_at(scene, phy_joint_term(joint, i).joint)));
        }
    }
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, slot);
        const pmj_copied_joint *own = &copy->joints.items[slot];
        if (joint->active &&
            (pmj_has_frames(joint) ? !own->in_tree : own->rotor || phy_axis_is_locked(&joint->axes[PHY_DOF_MAIN]))) {
            copy->bodies.items[pmj_find_set(copy, moved_body(scene, joint))].has_loop = true;
        }
    }
    uint32_t rounds = 0;
    for (uint32_t i = 0; i < copy->axes.count; i++) {
        pmj_copied_axis *axis = &copy->axes.items[i];
        const uint32_t assembly = pmj_find_set(copy, moved_body(scene, phy_scene_joint_at(scene, axis->slot)));
        axis->round = copy->bodies.items[assembly].axis_count++;
        axis->is_near_loop = copy->bodies.items[assembly].has_loop;
        rounds = axis->round < rounds ? rounds : axis->round + 1;
    }
    return rounds;
}

static void push(const pmj_copy *copy, const pmj_copied_axis *axis, double force) {
    if (axis->joint) {
        copy->data->qfrc_applied[copy->model->jnt_dofadr[mjs_getId(axis->joint->element)]] = force;
    } else { /* by a spring that is compressed by one unit */
        const ptrdiff_t id = mjs_getId(axis->tendon->element);
        copy->model->tendon_stiffness[id] = force;
        mju_fill(copy->model->tendon_lengthspring + 2 * id, copy->model->tendon_length0[id] + 1, 2);
    }
}

static void measure_inertias(pmj_copy *copy) {
    mjModel *m = copy->model;
    mjData *d = copy->data;
    const int nv = (int)m->nv;
    m->opt.disableflags |=
        mjDSBL_CONTACT | mjDSBL_LIMIT | mjDSBL_FRICTIONLOSS | mjDSBL_GRAVITY | mjDSBL_ACTUATION | mjDSBL_WARMSTART;
    m->opt.solver = mjSOL_NEWTON; /* which is exact after one iteration, with equalities alone */
    m->opt.iterations = 1;
    m->opt.tolerance = 0;
    m->opt.noslip_iterations = 0;
    mj_resetData(m, d);
    mj_forward(m, d);
    PMJ_RESIZE(copy->world->allocator, copy->numbers, nv + 1);
    mju_copy(copy->numbers.items, d->qacc, nv);
    const uint32_t rounds = assign_rounds(copy);
    for (uint32_t round = 0; round < rounds; round++) {
        for (uint32_t i = 0; i < copy->axes.count; i++) {
            push(copy, &copy->axes.items[i], copy->axes.items[i].round == round);
        }
        mju_zero(d->qvel, nv);
        mj_forwardSkip(m, d, mjSTAGE_POS, 1);
        /* With the accelerations in place of velocities, a tendon's velocity is its acceleration. */
        mju_sub(d->qvel, d->qacc, copy->numbers.items, nv);
        mj_fwdVelocity(m, d);
        for (uint32_t i = 0; i < copy->axes.count; i++) {
            pmj_copied_axis *axis = &copy->axes.items[i];
            if (axis->round == round) {
                const double acceleration = axis->joint ? d->qvel[m->jnt_dofadr[mjs_getId(axis->joint->element)]]
                                                        : d->ten_velocity[mjs_getId(axis->tendon->element)];
                axis->inertia = 1 / greater(acceleration, mjMINVAL);
            }
        }
    }
    pmj_check_warnings();
}

static bool is_plain_spring(const pmj_copied_axis *axis) {
    return (axis->joint ? axis->joint->limited : axis->tendon->limited) != mjLIMITED_TRUE;
}

static double rated_damping(const phy_scene_axis *settings) {
    return settings->driven && isfinite(settings->max_velocity) ? (double)settings->max_force / settings->max_velocity
                                                                : 0;
}

/* With no equality holding. */
static double inverse_tree_inertia(const mjModel *m, const pmj_copied_axis *axis) {
    return axis->joint ? m->dof_invweight0[m->jnt_dofadr[mjs_getId(axis->joint->element)]]
                       : m->tendon_invweight0[mjs_getId(axis->tendon->element)];
}

/* Whether a drive asks for a speed that its coordinate is far from having. */
static bool is_jerking(const pmj_copy *copy, const pmj_copied_axis *axis) {
    const phy_scene *scene = copy->world->scene;
    const phy_scene_joint *joint = phy_scene_joint_at(scene, axis->slot);
    const double force = pmj_actuator_bias(copy, axis) -
                         axis->stiffness * phy_joint_coordinate(scene, joint, axis->dof) -
                         axis->damping * phy_joint_coordinate_rate(scene, joint, axis->dof);
    return fabs(force) > jerk_speed * axis->damping;
}

/* The most that h b may be, for a timestep h and a damping b. The constraint solver does not know of an implicit
 * damper, and so overrates its force by h b / m. That matters at once to an equality in the same assembly, and to
 * contacts and limits when the force is large. A damper also chatters against a force limit once h b > m. */
static double damping_limit(const pmj_copy *copy, const pmj_copied_axis *axis) {
    const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, axis->slot);
    const bool has_four_hinges = pmj_has_frames(joint) && pmj_freedom_of(joint).form == PMJ_CONSTANT_VELOCITY;
    const double own = has_four_hinges ? axis->inertia : 1 / inverse_tree_inertia(copy->model, axis);
    if (has_four_hinges || axis->is_near_loop || (axis->actuator && axis->actuator->forcelimited == mjLIMITED_TRUE)) {
        return own;
    }
    const bool is_passive = axis->stiffness == 0 && joint->axes[axis->dof].target.velocity == 0;
    return !axis->actuator || is_passive ? INFINITY : is_jerking(copy, axis) ? own : calm_damping_ratio * own;
}

/* The longest timestep h that follows an axis. A spring is stable while h^2 k <= m + h b. */
static double longest_timestep(const pmj_copy *copy, const pmj_copied_axis *axis) {
    const phy_spring spring = is_plain_spring(axis) ? axis->spring : (phy_spring){0, 0};
    const double k = axis->stiffness + spring.stiffness, m = axis->inertia;
    const double b = axis->damping + spring.damping + rated_damping(settings_of(copy, axis));
    const double stable = k > 0 ? (b + sqrt(b * b + 4 * k * m)) / (2 * k) : INFINITY;
    return b > 0 ? lesser(stable, damping_limit(copy, axis) / b) : stable;
}

/* A limit is a spring of stiffness k and damping b if its reference acceleration is -(k r + b v) / w, where w is the
 * inverse of its regularizer. It then adds the inertia w, which is made just enough to be stable at any gain. */
static void set_soft_limit(const pmj_copy *copy, const pmj_copied_axis *axis, double h) {
    const double inverse_mass = inverse_tree_inertia(copy->model, axis);
    const double k = axis->spring.stiffness, b = axis->spring.damping, ratio = inverse_mass * (h * b + h * h * k);
    const double impedance = clamped(ratio / (1 + ratio), mjMINIMP, mjMAXIMP);
    double *solref = axis->joint ? axis->joint->solref_limit : axis->tendon->solref_limit;
    mju_fill(axis->joint ? axis->joint->solimp_limit : axis->tendon->solimp_limit, impedance, 2);
    solref[0] = -k * inverse_mass * (1 - impedance);
    solref[1] = -b * inverse_mass * (1 - impedance);
}

static void set_axis(pmj_copy *copy, pmj_copied_axis *axis, double h) {
    const phy_scene_axis *settings = settings_of(copy, axis);
    double *stiffness = axis->joint ? axis->joint->stiffness : axis->tendon->stiffness;
    double *damping = axis->joint ? axis->joint->damping : axis->tendon->damping;
    *damping = rated_damping(settings);
    if (phy_spring_is_set(axis->spring) && is_plain_spring(axis)) {
        *stiffness = axis->spring.stiffness;
        *damping += axis->spring.damping;
        mju_fill(axis->joint ? &axis->joint->springref : axis->tendon->springlength, settings->limits.lower,
                 axis->joint ? 1 : 2);
    } else if (phy_spring_is_set(axis->spring)) {
        set_soft_limit(copy, axis, h);
    }

    const double clamp_scale = axis->damping > 0 ? lesser(damping_limit(copy, axis) / (h * axis->damping), 1) : 1;
    axis->stiffness *= clamp_scale;
    axis->damping *= clamp_scale;
    const double stable = (axis->inertia + h * (axis->damping + *damping)) / (h * h);
    const double spring_scale = stable / greater(axis->stiffness + *stiffness, stable);
    axis->stiffness *= spring_scale;
    *stiffness *= spring_scale;
    if (clamp_scale * spring_scale < 0.99) {
        pmj_add_note(copy, PMJ_NOTE_STIFF, phy_scene_joint_at(copy->world->scene, axis->slot)->body_b);
    }
    if (axis->actuator) {
        axis->actuator->gainprm[0] = axis->stiffness > 0 ? axis->stiffness : axis->damping > 0 ? axis->damping : 1;
        axis->actuator->biasprm[0] = pmj_actuator_bias(copy, axis);
        axis->actuator->biasprm[1] = -axis->stiffness;
        axis->actuator->biasprm[2] = -axis->damping;
    }
}

double pmj_actuator_bias(const pmj_copy *copy, const pmj_copied_axis *axis) {
    const phy_scene *scene = copy->world->scene;
    const phy_scene_joint *joint = phy_scene_joint_at(scene, axis->slot);
    const phy_drive_target target = joint->axes[axis->dof].target;
    double position = target.position;
    if (axis->dof >= PHY_DOF_RX && joint->type != PHY_REVOLUTE) {
        position = phy_angle_unwrap(position, phy_joint_coordinate(scene, joint, axis->dof));
    }
    const phy_scene_axis *y = &joint->axes[PHY_DOF_RY], *z = &joint->axes[PHY_DOF_RZ];
    if (axis->dof >= PHY_DOF_RY && y->driven && z->driven && pmj_freedom_of(joint).form == PMJ_CONSTANT_VELOCITY) {
        const vec angles =
            pmj_swing_angles(quat_from_rotation_vector((vec){0, y->target.position, z->target.position}));
        position = axis->dof == PHY_DOF_RY ? angles.y : angles.z;
    }
    return axis->stiffness * position + axis->damping * target.velocity + target.effort;
}

/* A damper along or about each principal axis, in proportion to the mass or the moment. An implicit step of h
 * with these gains slows the body by exactly exp(-rate h). */
static void add_body_damping(const pmj_copy *copy, uint32_t slot, double h) {
    const phy_scene_body *record = phy_scene_body_at(copy->world->scene, slot);
    const pmj_name name = pmj_part_name(copy->bodies.items[slot].name, "damping");
    pmj_add_site(copy->bodies.items[slot].body,
                 frame_from((phy_pose){record->mass.center, record->mass.inertia_rotation}), name);
    double gains[6];
    mju_fill(gains, expm1(lesser(record->linear_damping * h, 20)) / h * record->mass.mass, 3);
    vec_store(gains + 3, vec_scale(vec_from(record->mass.inertia), expm1(lesser(record->angular_damping * h, 20)) / h));
    for (int axis = 0; axis < 6; axis++) {
        if (gains[axis] > 0 && isfinite(gains[axis])) {
            mjsActuator *damper = mjs_addActuator(copy->spec, NULL);
            pmj_set_name(damper->element, pmj_part_name(name, pmj_dof_name((phy_dof)(PHY_DOF_X + axis))));
            damper->trntype = mjTRN_SITE;
            mjs_setString(damper->target, name.text);
            mju_zero(damper->gear, 6);
            damper->gear[axis] = 1;
            damper->biastype = mjBIAS_AFFINE;
            damper->biasprm[2] = -gains[axis];
            damper->group = PMJ_HIDDEN_GROUP;
        }
    }
}

void pmj_set_gains(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    const double dt = copy->world->dt;
    double substeps = copy->world->options.substeps;
    if (copy->model->neq > 0 || copy->model->ntendon > 0 || copy->is_crowded) {
        substeps = greater(substeps, SUBSTEPS_WITH_SPRINGS);
    }
    if (copy->axes.count > 0) {
        measure_inertias(copy);
    }
    for (uint32_t i = 0; i < copy->axes.count; i++) {
        pmj_copied_axis *axis = &copy->axes.items[i];
        const phy_scene_axis *settings = settings_of(copy, axis);
        if (axis->actuator) {
            const bool is_scaled = settings->model == PHY_DRIVE_ACCELERATION;
            axis->stiffness = settings->stiffness * (is_scaled ? axis->inertia : 1);
            axis->damping = settings->damping * (is_scaled ? axis->inertia : 1);
            if (is_scaled) {
                pmj_add_note(copy, PMJ_NOTE_ACCELERATION_DRIVE, phy_scene_joint_at(scene, axis->slot)->body_b);
            }
        }
        substeps = greater(substeps, SUBSTEPS_WITH_SPRINGS);
        substeps = greater(substeps, ceil(dt / greater(longest_timestep(copy, axis), shortest_timestep)));
    }
    copy->spec->option.timestep = dt / substeps;
    for (uint32_t i = 0; i < copy->axes.count; i++) {
        set_axis(copy, &copy->axes.items[i], dt / substeps);
    }
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        const phy_scene_body *record = phy_scene_body_at(scene, slot);
        if (record->active && record->type == PHY_DYNAMIC && record->linear_damping + record->angular_damping > 0) {
            add_body_damping(copy, slot, dt / substeps);
        }
    }
}
