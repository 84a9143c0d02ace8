/* These forces were tuned for the file's time step, and most would be unstable if held for a longer one. So MuJoCo runs
 * the file's own steps from the world's present state to the end of the coming step, and the world gets the mean of
 * each force over that run. Nothing else of the run is kept but the actuators' activations. */
#include "io/robot/mjcf/forces.h"

#include "base/values.h"
#include "io/common/memory.h"

#include <physics/mujoco.h>

#include <stdio.h>
#include <string.h>

/* The node attachment that holds the controls and then the activations, so that they are saved with the world. */
#define STATE_TAG 0x804D4A01u

enum {
    MAX_STEPS = 256,  /* of MuJoCo's, in one of the world's */
    MAX_BODY_DOFS = 6 /* MuJoCo's limit */
};

/* Where one of MuJoCo's bodies is in the world. */
typedef struct body_binding {
    phy_body body;
    phy_pose offset;
    mjtNum force[3], torque[3]; /* summed over the run, in the file's axes, about the body's centre of mass */
} body_binding;

typedef struct mjcf_forces {
    robot_forces base;
    mjModel *compiled;
    mjData *data;
    mjcf_deferred deferred;
    phy_node root, state;
    double file_step;
    body_binding *bodies;
    phy_joint *joints;     /* none for a free one */
    mjtNum *sum, *springs; /* generalized forces: all the deferred ones, and those of free joints' springs */
} mjcf_forces;

/* MuJoCo's errors. */

typedef struct message_trap {
    jmp_buf exit;
    char text[IMPORT_MESSAGE_SIZE];
} message_trap;

static _Thread_local message_trap *trap;

/* Each of its warnings means that it has dropped a force or reset its state. */
static void on_message(const char *text, bool is_error) {
    snprintf(trap->text, sizeof trap->text, "MuJoCo could not work out the robot's forces: %s", text);
    if (is_error) {
        longjmp(trap->exit, 1);
    }
}

/* False if MuJoCo had something to say, which is then in `caught`. */
static bool run_trapped(void (*work)(mjcf_forces *forces), mjcf_forces *forces, message_trap *caught) {
    caught->text[0] = '\0';
    trap = caught;
    phy_mujoco_message_fn *const outer = phy_mujoco_catch_messages(on_message);
    if (setjmp(caught->exit) == 0) {
        work(forces);
    }
    phy_mujoco_catch_messages(outer);
    trap = NULL;
    return caught->text[0] == '\0';
}

/* From the world to MuJoCo. `origin` is the pose of the file's axes. */

static void store_vector(mjtNum *to, phy_vec3 vector) {
    mju_copy3(to, (const mjtNum[]){vector.x, vector.y, vector.z});
}

static void store_rotation(mjtNum *to, phy_quat rotation) {
    mju_copy4(to, (const mjtNum[]){rotation.w, rotation.x, rotation.y, rotation.z});
}

static phy_pose pose_of(const phy_world *world, const body_binding *binding) {
    return phy_pose_multiply(phy_body_pose(world, binding->body), binding->offset);
}

static void copy_free_joint(const phy_world *world, const body_binding *binding, phy_pose origin, mjtNum *position,
                            mjtNum *velocity) {
    const phy_pose pose = pose_of(world, binding), local = phy_pose_relative(origin, pose);
    store_vector(position, local.position);
    store_rotation(position + 3, local.rotation);
    store_vector(velocity,
                 phy_quat_unrotate(origin.rotation, phy_body_velocity_at(world, binding->body, pose.position)));
    store_vector(velocity + 3, phy_quat_unrotate(pose.rotation, phy_body_angular_velocity(world, binding->body)));
}

static void copy_ball_joint(const phy_world *world, phy_joint joint, mjtNum *position, mjtNum *velocity) {
    const phy_joint_def def = phy_joint_definition(world, joint);
    const phy_pose a = phy_pose_multiply(phy_body_pose(world, def.body_a), def.frame_a);
    const phy_pose b = phy_pose_multiply(phy_body_pose(world, def.body_b), def.frame_b);
    const phy_vec3 spin =
        phy_vec3_sub(phy_body_angular_velocity(world, def.body_b), phy_body_angular_velocity(world, def.body_a));
    store_rotation(position, phy_pose_relative(a, b).rotation);
    store_vector(velocity, phy_quat_unrotate(b.rotation, spin));
}

static void copy_state(const phy_world *world, const mjcf_forces *forces, phy_pose origin) {
    const mjModel *m = forces->compiled;
    mjData *d = forces->data;
    for (int id = 0; id < m->njnt; id++) {
        mjtNum *position = d->qpos + m->jnt_qposadr[id], *velocity = d->qvel + m->jnt_dofadr[id];
        if (m->jnt_type[id] == mjJNT_FREE) {
            copy_free_joint(world, &forces->bodies[m->jnt_bodyid[id]], origin, position, velocity);
        } else if (m->jnt_type[id] == mjJNT_BALL) {
            copy_ball_joint(world, forces->joints[id], position, velocity);
        } else {
            *position = phy_joint_position(world, forces->joints[id], PHY_DOF_MAIN);
            *velocity = phy_joint_velocity(world, forces->joints[id], PHY_DOF_MAIN);
        }
    }
    for (int id = 1; id < m->nbody; id++) {
        if (m->body_mocapid[id] >= 0) {
            const phy_pose local = phy_pose_relative(origin, pose_of(world, &forces->bodies[id]));
            store_vector(d->mocap_pos + 3 * m->body_mocapid[id], local.position);
            store_rotation(d->mocap_quat + 4 * m->body_mocapid[id], local.rotation);
        }
    }
    mju_zero(d->qacc_warmstart, (int)m->nv); /* so that the result depends on the world alone */
    d->time = 0;
}

/* The deferred parts of the step that MuJoCo has just taken, as a generalized force. */

static void add_row(mjtNum *sum, const mjtNum *values, const int *columns, int first, int count, mjtNum scale) {
    for (int i = first; i < first + count; i++) {
        sum[columns[i]] += scale * values[i];
    }
}

static bool is_free(const mjModel *m, int dof) {
    return m->jnt_type[m->dof_jntid[dof]] == mjJNT_FREE;
}

static bool is_deferred_row(const mjcf_forces *forces, int row) {
    const int id = forces->data->efc_id[row];
    switch (forces->data->efc_type[row]) {
    case mjCNSTR_LIMIT_TENDON:
    case mjCNSTR_FRICTION_TENDON:
        return forces->deferred.tendons[id];
    case mjCNSTR_EQUALITY:
        return forces->deferred.equalities[id];
    case mjCNSTR_FRICTION_DOF:
        return is_free(forces->compiled, id);
    default:
        return false;
    }
}

/* It overwrites the other rows' forces, which are not needed again. */
static void set_constraint_forces(const mjcf_forces *forces) {
    const mjModel *m = forces->compiled;
    mjData *d = forces->data;
    for (int row = 0; row < d->nefc; row++) {
        d->efc_force[row] = is_deferred_row(forces, row) ? d->efc_force[row] : 0;
    }
    mju_zero(forces->sum, (int)m->nv);
    mj_mulJacTVec(m, d, forces->sum, d->efc_force);
}

/* It overwrites the sum over all actuators. */
static void add_actuator_forces(const mjcf_forces *forces) {
    const mjModel *m = forces->compiled;
    mjData *d = forces->data;
    mju_zero(d->qfrc_actuator, (int)m->nv);
    for (int id = 0; id < robot_mjcf_actuator_count(m); id++) {
        for (int i = 0; forces->deferred.actuators[id] && i < MJCF_RECENT(m->actuator_outnum[id], 1); i++) {
            const int row = robot_mjcf_output_address(m, id) + i;
            add_row(d->qfrc_actuator, d->actuator_moment, d->moment_colind, d->moment_rowadr[row],
                    d->moment_rownnz[row], d->actuator_force[row]);
        }
    }
    for (int dof = 0; dof < m->nv; dof++) {
        const mjtNum *range = m->jnt_actfrcrange + 2 * m->dof_jntid[dof];
        forces->sum[dof] += m->jnt_actfrclimited[m->dof_jntid[dof]]
                                ? mju_clip(d->qfrc_actuator[dof], range[0], range[1])
                                : d->qfrc_actuator[dof];
    }
}

/* `gains` is the stiffness and the damping. */
static mjtNum spring_force(const mjModel *m, const mjtNum gains[2], mjtNum stretch, mjtNum rate) {
    return -(robot_mjcf_enabled(m, mjDSBL_SPRING) ? fmax(gains[0], 0) * stretch : 0) -
           (robot_mjcf_enabled(m, mjDSBL_DAMPER) ? fmax(gains[1], 0) * rate : 0);
}

static void add_tendon_springs(const mjcf_forces *forces) {
    const mjModel *m = forces->compiled;
    const mjData *d = forces->data;
    for (int id = 0; id < m->ntendon; id++) {
        if (forces->deferred.tendons[id]) {
            const mjtNum *slack = m->tendon_lengthspring + 2 * id;
            const mjtNum stretch = d->ten_length[id] - mju_clip(d->ten_length[id], slack[0], slack[1]);
            add_row(forces->sum, d->ten_J, m->ten_J_colind, m->ten_J_rowadr[id], m->ten_J_rownnz[id],
                    spring_force(m, (const mjtNum[]){m->tendon_stiffness[id], m->tendon_damping[id]}, stretch,
                                 d->ten_velocity[id]));
        }
    }
}

/* It comes before the step, which moves the positions and velocities on. */
static void find_free_joint_springs(const mjcf_forces *forces) {
    const mjModel *m = forces->compiled;
    mj_differentiatePos(m, forces->springs, 1, m->qpos_spring, forces->data->qpos);
    for (int dof = 0; dof < m->nv; dof++) {
        forces->springs[dof] =
            is_free(m, dof)
                ? spring_force(m, (const mjtNum[]){m->jnt_stiffness[m->dof_jntid[dof]], m->dof_damping[dof]},
                               forces->springs[dof], forces->data->qvel[dof])
                : 0;
    }
}

/* From MuJoCo to the world. */

static void add_wrench(const mjcf_forces *forces, int body, const mjtNum wrench[6], const mjtNum about[3],
                       mjtNum sign) {
    mjtNum lever[3], moment[3];
    mju_sub3(lever, about, forces->data->xipos + 3 * body);
    mju_cross(moment, lever, wrench + 3);
    mju_addTo3(moment, wrench);
    mju_addToScl3(forces->bodies[body].torque, moment, sign);
    mju_addToScl3(forces->bodies[body].force, wrench + 3, sign);
}

/* A body's joints pass their forces f to it as any wrench w with S w = f, where the rows of S are their motions. The
 * least one is S^T (S S^T)^-1 f. Its parent gets the opposite. Like MuJoCo's spatial vectors, it is angular first. */
static void add_joint_forces(const mjcf_forces *forces, int body) {
    const mjModel *m = forces->compiled;
    const mjData *d = forces->data;
    const int first = m->body_dofadr[body], count = m->body_dofnum[body];
    const mjtNum *about = d->xipos + 3 * body;
    mjtNum motions[MAX_BODY_DOFS * 6], gram[MAX_BODY_DOFS * MAX_BODY_DOFS], weights[MAX_BODY_DOFS], wrench[6];
    for (int i = 0; i < count; i++) {
        mju_transformSpatial(motions + 6 * i, d->cdof + 6 * (first + i), 0, about,
                             d->subtree_com + 3 * m->body_rootid[body], NULL);
    }
    mju_mulMatMatT(gram, motions, motions, count, 6, count);
    mju_cholFactor(gram, count, 1e-6); /* the least pivot, which three hinges reach in gimbal lock */
    mju_cholSolve(weights, gram, forces->sum + first, count);
    mju_mulMatTVec(wrench, motions, weights, count, 6);
    add_wrench(forces, body, wrench, about, 1);
    add_wrench(forces, m->body_parentid[body], wrench, about, -1);
}

static void take_step(mjcf_forces *forces) {
    const mjModel *m = forces->compiled;
    find_free_joint_springs(forces);
    mj_step(m, forces->data); /* its forces and poses are still those from before the step */
    set_constraint_forces(forces);
    add_actuator_forces(forces);
    add_tendon_springs(forces);
    mju_addTo(forces->sum, forces->springs, (int)m->nv);
    mju_addTo(forces->sum, forces->data->qfrc_fluid, (int)m->nv);
    for (int body = 1; body < m->nbody; body++) {
        if (m->body_dofnum[body] > 0 && robot_mjcf_any(forces->sum + m->body_dofadr[body], m->body_dofnum[body])) {
            add_joint_forces(forces, body);
        }
    }
}

static phy_status apply_means(phy_world *world, const mjcf_forces *forces, phy_quat to_world, int steps) {
    phy_status status = PHY_OK;
    for (int id = 1; id < forces->compiled->nbody && status == PHY_OK; id++) {
        const body_binding *binding = &forces->bodies[id];
        const phy_vec3 force =
            phy_quat_rotate(to_world, phy_vec3_scale(robot_mjcf_vector(binding->force), 1 / (float)steps));
        const phy_vec3 torque =
            phy_quat_rotate(to_world, phy_vec3_scale(robot_mjcf_vector(binding->torque), 1 / (float)steps));
        if ((!phyi_is_zero(force) || !phyi_is_zero(torque)) && phy_body_type_of(world, binding->body) == PHY_DYNAMIC) {
            const phy_vec3 center =
                phy_pose_transform(pose_of(world, binding), robot_mjcf_vector(forces->compiled->body_ipos + 3 * id));
            const phy_vec3 lever = phy_vec3_sub(center, phy_body_center_of_mass(world, binding->body));
            status =
                phy_body_apply_support(world, binding->body, force, phy_vec3_add(torque, phy_vec3_cross(lever, force)));
        }
    }
    return status;
}

static size_t state_size(const mjModel *compiled) {
    return (size_t)(compiled->nu + compiled->na + 1) * sizeof(mjtNum); /* an attachment cannot be empty */
}

/* The controls and activations, or NULL with an error if any part of the robot has gone from the world. */
static mjtNum *find_state(const phy_world *world, const mjcf_forces *forces) {
    const mjModel *m = forces->compiled;
    size_t size = 0;
    mjtNum *state = phy_node_is_valid(world, forces->root) && phy_node_is_valid(world, forces->state)
                        ? phy_node_attachment(world, forces->state, STATE_TAG, &size)
                        : NULL;
    bool is_whole = state && size == state_size(m);
    for (int id = 1; id < m->nbody && is_whole; id++) {
        is_whole = phy_body_is_valid(world, forces->bodies[id].body);
    }
    for (int id = 0; id < m->njnt && is_whole; id++) {
        is_whole = m->jnt_type[id] == mjJNT_FREE || phy_joint_is_valid(world, forces->joints[id]);
    }
    if (!is_whole) {
        phy_report_error(world, PHY_ERROR_STALE_HANDLE,
                         "robot: one of its bodies, joints or nodes is not in this world");
    }
    return is_whole ? state : NULL;
}

static void reset_data(mjcf_forces *forces) {
    mj_resetData(forces->compiled, forces->data);
}

static phy_status apply(phy_world *world, robot_forces *base) {
    mjcf_forces *forces = (mjcf_forces *)base;
    mjModel *m = forces->compiled;
    mjtNum *state = find_state(world, forces);
    if (!state) {
        return PHY_ERROR_STALE_HANDLE;
    }
    const phy_pose origin =
        phy_pose_multiply(phy_node_world_pose(world, forces->root), phy_pose_make(phy_vec3_zero(), robot_upright()));
    const double dt = phy_world_definition(world).fixed_dt;
    const int steps = (int)fmin(fmax(ceil(dt / forces->file_step - 1e-6), 1), MAX_STEPS);
    m->opt.timestep = dt / steps;
    store_vector(m->opt.gravity, phy_quat_unrotate(origin.rotation, phy_world_gravity(world)));
    copy_state(world, forces, origin);
    mju_copy(forces->data->ctrl, state, (int)m->nu);
    mju_copy(forces->data->act, state + m->nu, (int)m->na);
    for (int id = 0; id < m->nbody; id++) {
        forces->bodies[id] = (body_binding){.body = forces->bodies[id].body, .offset = forces->bodies[id].offset};
    }
    message_trap caught;
    for (int i = 0; i < steps; i++) {
        if (!run_trapped(take_step, forces, &caught)) {
            phy_report_error(world, PHY_ERROR_DIVERGED, caught.text);
            run_trapped(reset_data, forces, &caught);
            return PHY_ERROR_DIVERGED;
        }
    }
    mju_copy(state + m->nu, forces->data->act, (int)m->na);
    return apply_means(world, forces, origin.rotation, steps);
}

/* The forces do not wake a body, so a change of the controls must. */
static phy_status set_controls(phy_world *world, robot_forces *base, const robot_actuator *actuators,
                               const float *controls, size_t count) {
    const mjcf_forces *forces = (const mjcf_forces *)base;
    mjtNum *state = find_state(world, forces);
    bool changed = false;
    for (size_t i = 0; state && i < count; i++) {
        const float control =
            fminf(fmaxf(controls[i], actuators[i].control_range.lower), actuators[i].control_range.upper);
        changed |= state[actuators[i].control] != control;
        state[actuators[i].control] = control;
    }
    for (int id = 1; changed && id < forces->compiled->nbody; id++) {
        phy_body_wake(world, forces->bodies[id].body);
    }
    return state ? PHY_OK : PHY_ERROR_STALE_HANDLE;
}

static void release(robot_forces *base) {
    mjcf_forces *forces = (mjcf_forces *)base;
    mj_deleteData(forces->data);
    mj_deleteModel(forces->compiled);
}

static void bind(const mjcf_reader *reader, mjcf_forces *forces) {
    const robot_model *model = reader->model;
    const mjModel *m = reader->compiled;
    forces->bodies = import_keep(model->job, (size_t)m->nbody, sizeof *forces->bodies);
    forces->joints = import_keep(model->job, (size_t)m->njnt, sizeof *forces->joints);
    for (int id = 1; id < m->nbody; id++) {
        const robot_link *link = robot_link_at(model, (size_t)id);
        forces->bodies[id].body = link->body;
        forces->bodies[id].offset = phy_pose_relative(robot_link_at(model, link->host)->placed, link->placed);
    }
    for (int id = 0; id < m->njnt; id++) {
        if (reader->joint_axes[id] != IMPORT_NONE) {
            forces->joints[id] = robot_axis_at(model, reader->joint_axes[id])->joint;
        }
    }
}

static phy_node create_state(const mjcf_reader *reader) {
    import_job *job = reader->model->job;
    const mjModel *m = reader->compiled;
    phy_node_def def = phy_node_def_default();
    def.parent = job->root;
    def.name = "/controls";
    const phy_node node = phy_node_create(job->world, &def);
    import_require(job, node.id != 0);
    import_check(job, phy_node_attach(job->world, node, STATE_TAG, state_size(m)));
    mjtNum *state = phy_node_attachment(job->world, node, STATE_TAG, NULL);
    if (reader->key >= 0) {
        mju_copy(state, m->key_ctrl + reader->key * m->nu, (int)m->nu);
        mju_copy(state + m->nu, m->key_act + reader->key * m->na, (int)m->na);
    }
    return node;
}

/* Takes out whatever would carry over from one run to the next, and RK4, which leaves the forces of its last stage. */
static void make_data(mjcf_forces *forces) {
    mjModel *m = forces->compiled;
    m->opt.enableflags &= ~mjENBL_SLEEP;
    m->opt.integrator = m->opt.integrator == mjINT_RK4 ? mjINT_IMPLICITFAST : m->opt.integrator;
    mju_zero(m->actuator_delay, robot_mjcf_actuator_count(m));
    forces->data = mj_makeData(m);
}

void robot_make_mjcf_forces(const mjcf_reader *reader, mjModel **compiled) {
    if (!reader->deferred || !reader->deferred->any) {
        return;
    }
    import_job *job = reader->model->job;
    import_nowhere(job);
    mjcf_forces *forces = import_keep(job, 1, sizeof *forces);
    *forces = (mjcf_forces){.base = {apply, set_controls, release},
                            .compiled = *compiled,
                            .deferred = *reader->deferred,
                            .root = job->root,
                            .state = create_state(reader),
                            .file_step = (*compiled)->opt.timestep,
                            .sum = import_keep(job, (size_t)(*compiled)->nv, sizeof(mjtNum)),
                            .springs = import_keep(job, (size_t)(*compiled)->nv, sizeof(mjtNum))};
    bind(reader, forces);
    reader->model->forces = &forces->base;
    *compiled = NULL;
    message_trap caught;
    if (!run_trapped(make_data, forces, &caught) || !forces->data) {
        import_fail(job, PHY_ERROR_OUT_OF_MEMORY, "%s", caught.text);
    }
}
