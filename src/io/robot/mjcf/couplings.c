#include "io/robot/mjcf/couplings.h"

#include "io/common/memory.h"
#include "io/common/notes.h"

/* Named after the job's present place. */
static robot_loop_joint *add_loop_joint(robot_model *model, phy_joint_type type, int body_a, int body_b) {
    robot_loop_joint *loop = IMPORT_APPEND(model->job, &model->loop_joints, robot_loop_joint);
    *loop = (robot_loop_joint){import_format(model->job, "%s", model->job->place), (size_t)body_a, (size_t)body_b,
                               phy_joint_def_default(type)};
    return loop;
}

static robot_loop_joint *join_sites(robot_model *model, const mjModel *compiled, phy_joint_type type, int a, int b) {
    robot_loop_joint *loop = add_loop_joint(model, type, compiled->site_bodyid[a], compiled->site_bodyid[b]);
    loop->def.frame_a = robot_mjcf_pose(compiled->site_pos, compiled->site_quat, a);
    loop->def.frame_b = robot_mjcf_pose(compiled->site_pos, compiled->site_quat, b);
    return loop;
}

/* A connect's data is its anchor in each body. A weld's has the second body's first, then that body's rotation. */
static void read_connect_or_weld(robot_model *model, const mjModel *compiled, int id) {
    const mjtNum *data = compiled->eq_data + mjNEQDATA * id;
    const bool is_weld = compiled->eq_type[id] == mjEQ_WELD;
    const phy_joint_type type = is_weld && data[10] != 0 ? PHY_FIXED : PHY_SPHERICAL; /* its torquescale */
    const int a = compiled->eq_obj1id[id], b = compiled->eq_obj2id[id];
    robot_loop_joint *loop;
    if (compiled->eq_objtype[id] == mjOBJ_SITE) {
        loop = join_sites(model, compiled, type, a, b);
    } else {
        loop = add_loop_joint(model, type, a, b);
        loop->def.frame_a.position = robot_mjcf_vector(is_weld ? data + 3 : data);
        loop->def.frame_b.position = robot_mjcf_vector(is_weld ? data : data + 3);
        loop->def.frame_a.rotation = is_weld ? robot_mjcf_rotation(data + 6) : phy_quat_identity();
    }
    loop->def.enabled = compiled->eq_active0[id];
}

/* y - y0 = a0 + a1 (x - x0) + ..., where y0 and x0 are the reference positions and x may be absent. */
static void read_joint_equality(robot_model *model, const mjModel *compiled, int id, const size_t *axes) {
    const mjtNum *terms = compiled->eq_data + mjNEQDATA * id;
    const bool has_leader = compiled->eq_obj2id[id] >= 0;
    robot_coupling coupling = {.follower = axes[compiled->eq_obj1id[id]],
                               .multiplier = has_leader ? (float)terms[1] : 0};
    coupling.leader = has_leader ? axes[compiled->eq_obj2id[id]] : coupling.follower;
    coupling.offset = robot_axis_at(model, coupling.follower)->reference + (float)terms[0] -
                      coupling.multiplier * robot_axis_at(model, coupling.leader)->reference;
    if (has_leader && robot_mjcf_any(terms + 2, 3)) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED, "its polynomial keeps only its linear terms");
    }
    *IMPORT_APPEND(model->job, &model->couplings, robot_coupling) = coupling;
}

static void read_equality(robot_model *model, const mjModel *compiled, int id, const size_t *axes) {
    const int type = compiled->eq_type[id];
    robot_mjcf_at(model->job, compiled, mjOBJ_EQUALITY, id);
    if (type == mjEQ_CONNECT || type == mjEQ_WELD) {
        read_connect_or_weld(model, compiled, id);
    } else if (type == mjEQ_JOINT && compiled->eq_active0[id]) {
        read_joint_equality(model, compiled, id, axes);
    } else {
        import_note(model->job, PHY_IMPORT_LEFT_OUT, "only connect, weld and active joint equalities are held");
    }
}

/* One that runs straight between two sites is a distance joint for its limits, and another for its spring. */
static void read_tendon(robot_model *model, const mjModel *compiled, int id) {
    const int path = compiled->tendon_adr[id];
    const phy_spring spring = {(float)compiled->tendon_stiffness[id], (float)compiled->tendon_damping[id]};
    const bool is_sprung = spring.stiffness > 0 || spring.damping > 0;
    const bool is_limited = compiled->tendon_limited[id], has_friction = compiled->tendon_frictionloss[id] > 0;
    robot_mjcf_at(model->job, compiled, mjOBJ_TENDON, id);
    if (compiled->tendon_num[id] != 2 || compiled->wrap_type[path] != mjWRAP_SITE) {
        if (is_sprung || is_limited || has_friction) {
            import_note(model->job, PHY_IMPORT_LEFT_OUT, "only a tendon that runs straight between two sites acts");
        }
        return;
    }
    const int a = compiled->wrap_objid[path], b = compiled->wrap_objid[path + 1];
    if (is_limited || has_friction) {
        phy_joint_def *def = &join_sites(model, compiled, PHY_DISTANCE, a, b)->def;
        def->limits[PHY_DOF_MAIN] = robot_mjcf_range(compiled->tendon_limited, compiled->tendon_range, id);
        def->limits[PHY_DOF_MAIN].lower = fmaxf(def->limits[PHY_DOF_MAIN].lower, 0);
        def->friction[PHY_DOF_MAIN] = (float)compiled->tendon_frictionloss[id];
    }
    if (is_sprung) {
        const mjtNum *slack = compiled->tendon_lengthspring + 2 * id;
        phy_joint_def *def = &join_sites(model, compiled, PHY_DISTANCE, a, b)->def;
        def->limits[PHY_DOF_MAIN] = (phy_range){(float)slack[0], (float)slack[1]};
        def->limit_springs[PHY_DOF_MAIN] = spring;
    }
    if (compiled->tendon_armature[id] > 0 || robot_mjcf_any(compiled->tendon_stiffnesspoly + mjNPOLY * id, mjNPOLY) ||
        robot_mjcf_any(compiled->tendon_dampingpoly + mjNPOLY * id, mjNPOLY)) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED, "it has no armature, and only a linear spring and damping");
    }
}

/* Whether its force is gain * control + b0 + b1 * length + b2 * velocity on one coordinate, with feedback that is
 * stable: what a drive applies. */
static bool acts_as_drive(const mjModel *compiled, int id) {
    const int transmission = compiled->actuator_trntype[id], dynamics = compiled->actuator_dyntype[id];
    const mjtNum *bias = compiled->actuator_biasprm + mjNBIAS * id;
    if (transmission != mjTRN_JOINT && transmission != mjTRN_JOINTINPARENT) {
        return false;
    }
    const int joint_type = compiled->jnt_type[compiled->actuator_trnid[2 * id]];
    return (joint_type == mjJNT_HINGE || joint_type == mjJNT_SLIDE) &&
           compiled->actuator_gaintype[id] == mjGAIN_FIXED &&
           (dynamics == mjDYN_NONE || dynamics == mjDYN_FILTER || dynamics == mjDYN_FILTEREXACT) &&
           (compiled->actuator_biastype[id] == mjBIAS_NONE ||
            (compiled->actuator_biastype[id] == mjBIAS_AFFINE && bias[1] <= 0 && bias[2] <= 0));
}

static float symmetric_limit(import_job *job, phy_range range) {
    if (range.lower != -range.upper) {
        import_note(job, PHY_IMPORT_APPROXIMATED, "its force is limited to the larger end of its range, both ways");
    }
    return fmaxf(-range.lower, range.upper);
}

/* The actuator's length is gear * q, and the joint gets gear times its force. */
static void read_actuator(robot_model *model, const mjModel *compiled, int id, const size_t *axes, int key) {
    import_job *job = model->job;
    robot_mjcf_at(job, compiled, mjOBJ_ACTUATOR, id);
    if (!acts_as_drive(compiled, id)) {
        import_note(job, PHY_IMPORT_LEFT_OUT, "only motor, position and velocity actuators on a hinge or a slide act");
        return;
    }
    if (compiled->actuator_dyntype[id] != mjDYN_NONE || compiled->actuator_delay[id] > 0) {
        import_note(job, PHY_IMPORT_APPROXIMATED, "it follows its control at once, with no filter or delay");
    }
    const int joint = compiled->actuator_trnid[2 * id];
    const float gear = (float)compiled->actuator_gear[6 * compiled->actuator_outadr[id]];
    const phy_vec3 bias = compiled->actuator_biastype[id] == mjBIAS_NONE
                              ? phy_vec3_zero()
                              : robot_mjcf_vector(compiled->actuator_biasprm + mjNBIAS * id);
    const float limit =
        symmetric_limit(job, robot_mjcf_range(compiled->actuator_forcelimited, compiled->actuator_forcerange, id));
    const float max_force = gear == 0 ? 0 : fabsf(gear) * limit;
    robot_axis *axis = robot_axis_at(model, axes[joint]);
    if (axis->servo.present && isfinite(fminf(max_force, axis->max_force))) {
        import_note(job, PHY_IMPORT_APPROXIMATED, "the actuators of one joint share the sum of their force limits");
    }
    axis->max_force =
        fminf(axis->servo.present ? axis->max_force + max_force : max_force,
              symmetric_limit(job, robot_mjcf_range(compiled->jnt_actfrclimited, compiled->jnt_actfrcrange, joint)));
    axis->servo = (robot_servo){true, axis->servo.stiffness - gear * gear * bias.y,
                                axis->servo.damping - gear * gear * bias.z, axis->servo.bias + gear * bias.x};
    axis->damping += gear * gear * (float)compiled->actuator_damping[id];
    axis->armature += gear * gear * (float)compiled->actuator_armature[id];
    *IMPORT_APPEND(job, &model->actuators, robot_actuator) = (robot_actuator){
        robot_mjcf_name(compiled, mjOBJ_ACTUATOR, id),
        axes[joint],
        gear * (float)compiled->actuator_gainprm[mjNGAIN * id],
        robot_mjcf_range(compiled->actuator_ctrllimited, compiled->actuator_ctrlrange, compiled->actuator_ctrladr[id]),
        bias.y == 0 && bias.z == 0 ? max_force : INFINITY,
        key < 0 ? 0 : (float)compiled->key_ctrl[key * compiled->nu + compiled->actuator_ctrladr[id]]};
}

void robot_read_mjcf_couplings(robot_model *model, const mjModel *compiled, const size_t *axes, int key) {
    const int disabled = compiled->opt.disableflags;
    for (int id = 0; id < compiled->neq && !(disabled & (mjDSBL_EQUALITY | mjDSBL_CONSTRAINT)); id++) {
        read_equality(model, compiled, id, axes);
    }
    for (int id = 0; id < compiled->ntendon; id++) {
        read_tendon(model, compiled, id);
    }
    for (int id = 0; id < compiled->nactuator && !(disabled & mjDSBL_ACTUATION); id++) {
        const int group = compiled->actuator_group[id];
        if (group < 0 || group > 30 || !(compiled->opt.disableactuator >> group & 1)) {
            read_actuator(model, compiled, id, axes, key);
        }
    }
}
