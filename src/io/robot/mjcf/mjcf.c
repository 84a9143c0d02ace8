#include "io/robot/mjcf/mjcf.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/mjcf/actuators.h"
#include "io/robot/mjcf/couplings.h"
#include "io/robot/mjcf/keyframe.h"
#include "io/robot/mjcf/passive.h"
#include "io/robot/mjcf/shapes.h"

/* With both springs and dampers off, MuJoCo leaves out every passive force. */
static bool has_passive_forces(const mjModel *compiled) {
    return robot_mjcf_enabled(compiled, mjDSBL_SPRING) || robot_mjcf_enabled(compiled, mjDSBL_DAMPER);
}

static void read_body(robot_model *model, const mjModel *compiled, int id) {
    robot_link *link = robot_add_link(model, robot_mjcf_name(compiled, mjOBJ_BODY, id));
    const phy_pose inertial = robot_mjcf_pose(compiled->body_ipos, compiled->body_iquat, id);
    const int tree = compiled->body_treeid[id], sleep = tree < 0 ? mjSLEEP_AUTO : compiled->tree_sleep_policy[tree];
    link->parent = (size_t)compiled->body_parentid[id];
    link->pose = robot_mjcf_pose(compiled->body_pos, compiled->body_quat, id);
    link->mass = (phy_mass_properties){(float)compiled->body_mass[id], inertial.position,
                                       robot_mjcf_vector(compiled->body_inertia + 3 * id), inertial.rotation};
    link->gravity_scale = has_passive_forces(compiled) ? (float)(1 - compiled->body_gravcomp[id]) : 1;
    link->is_kinematic = compiled->body_mocapid[id] >= 0;
    link->is_free = model->base == PHY_ROBOT_BASE_FLOATING && id != ROBOT_WORLD && link->parent == ROBOT_WORLD &&
                    compiled->body_jntnum[id] == 0 && !link->is_kinematic;
    link->never_sleeps = sleep == mjSLEEP_NEVER;
    link->starts_asleep = sleep == mjSLEEP_INIT && (compiled->opt.enableflags & mjENBL_SLEEP);
}

static mjcf_passive joint_passive(const mjModel *compiled, int id) {
    const int dof = compiled->jnt_dofadr[id];
    phy_range limits = robot_mjcf_range(compiled->jnt_limited, compiled->jnt_range, id);
    limits.lower = compiled->jnt_type[id] == mjJNT_BALL ? -limits.upper : limits.lower;
    return (mjcf_passive){.limits = limits,
                          .margin = compiled->jnt_margin[id],
                          .limit_softness = robot_mjcf_softness(compiled->jnt_solref, compiled->jnt_solimp, id),
                          .friction = compiled->dof_frictionloss[dof],
                          .friction_softness = robot_mjcf_softness(compiled->dof_solref, compiled->dof_solimp, dof),
                          .stiffness = compiled->jnt_stiffness[id],
                          .stiffness_terms = compiled->jnt_stiffnesspoly + mjNPOLY * id,
                          .damping = compiled->dof_damping[dof],
                          .damping_terms = compiled->dof_dampingpoly + mjNPOLY * dof,
                          .armature = compiled->dof_armature[dof],
                          .inverse_mass = compiled->dof_invweight0[dof]};
}

static void read_free_joint(const mjcf_reader *reader, int id) {
    robot_model *model = reader->model;
    const mjcf_passive passive = joint_passive(reader->compiled, id);
    robot_axis unused = robot_default_axis("", PHY_GENERIC);
    robot_link_at(model, (size_t)reader->compiled->jnt_bodyid[id])->is_free = model->base != PHY_ROBOT_BASE_FIXED;
    robot_read_mjcf_passive(reader, &passive, &unused);
    if (model->base == PHY_ROBOT_BASE_FIXED) {
        return;
    }
    if (unused.stiffness > 0 || unused.damping > 0 || unused.friction > 0) {
        robot_mjcf_defer(reader, mjOBJ_JOINT, id, "a free joint's spring, damping or friction");
    }
    if (unused.armature > 0) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT, "a free joint's armature has no effect");
    }
}

/* With actuatorgravcomp, the actuators carry the compensation of gravity, and none does if they are all off. */
static void read_actuator_range(const mjcf_reader *reader, int id, robot_axis *axis) {
    const mjModel *compiled = reader->compiled;
    const bool actuates = robot_mjcf_actuator_count(compiled) > 0 && robot_mjcf_enabled(compiled, mjDSBL_ACTUATION);
    axis->actuator_range = robot_mjcf_range(compiled->jnt_actfrclimited, compiled->jnt_actfrcrange, id);
    axis->actuators_lift = compiled->jnt_actgravcomp[id];
    if (axis->actuators_lift && !actuates) {
        axis->actuator_range = (phy_range){0, 0};
    }
}

/* Returns the index of its axis. */
static size_t read_joint(const mjcf_reader *reader, int id) {
    static const phy_joint_type types[] = {
        [mjJNT_BALL] = PHY_SPHERICAL, [mjJNT_SLIDE] = PHY_PRISMATIC, [mjJNT_HINGE] = PHY_REVOLUTE};
    robot_model *model = reader->model;
    const mjModel *compiled = reader->compiled;
    robot_mjcf_at(model->job, compiled, mjOBJ_JOINT, id);
    if (compiled->jnt_type[id] == mjJNT_FREE) {
        read_free_joint(reader, id);
        return IMPORT_NONE;
    }
    robot_axis *axis = robot_add_axis(model, robot_mjcf_name(compiled, mjOBJ_JOINT, id), types[compiled->jnt_type[id]],
                                      (size_t)compiled->jnt_bodyid[id]);
    const mjcf_passive passive = joint_passive(compiled, id);
    robot_read_mjcf_passive(reader, &passive, axis);
    read_actuator_range(reader, id, axis);
    axis->anchor = robot_mjcf_vector(compiled->jnt_pos + 3 * id);
    if (axis->type != PHY_SPHERICAL) {
        axis->direction = robot_mjcf_vector(compiled->jnt_axis + 3 * id);
        axis->start = axis->reference = (float)compiled->qpos0[compiled->jnt_qposadr[id]];
        axis->rest.lower = axis->rest.upper = (float)compiled->qpos_spring[compiled->jnt_qposadr[id]];
    }
    return model->axes.count - 1;
}

static void read_options(robot_model *model, const mjModel *compiled) {
    model->name = compiled->names; /* the model's own comes first */
    model->has_gravity = true;
    model->gravity =
        robot_mjcf_enabled(compiled, mjDSBL_GRAVITY) ? robot_mjcf_vector(compiled->opt.gravity) : phy_vec3_zero();
    model->contact = (robot_contact_rules){.with_parent = !robot_mjcf_enabled(compiled, mjDSBL_FILTERPARENT),
                                           .with_fixed_parent = true,
                                           .with_grandparent = true,
                                           .when_close = true};
}

static void read_medium(const mjcf_reader *reader) {
    const mjModel *compiled = reader->compiled;
    import_at(reader->model->job, "<option>");
    if ((compiled->opt.density > 0 || compiled->opt.viscosity > 0) && has_passive_forces(compiled)) {
        robot_mjcf_defer(reader, mjOBJ_MODEL, 0, "the medium's density or viscosity");
    }
}

/* MuJoCo's own run must match the world's, so the base must be as the file has it. */
static mjcf_deferred *make_deferred(const robot_model *model, const mjModel *compiled) {
    import_job *job = model->job;
    if (!model->use_before_step || model->base != PHY_ROBOT_BASE_FROM_FILE) {
        return NULL;
    }
    mjcf_deferred *deferred = import_allocate(job, 1, sizeof *deferred);
    deferred->actuators = import_keep(job, (size_t)robot_mjcf_actuator_count(compiled), sizeof(bool));
    deferred->tendons = import_keep(job, (size_t)compiled->ntendon, sizeof(bool));
    deferred->equalities = import_keep(job, (size_t)compiled->neq, sizeof(bool));
    return deferred;
}

mjcf_reader robot_read_mjcf(robot_model *model, const mjModel *compiled) {
    const mjcf_reader reader = {.model = model,
                                .compiled = compiled,
                                .key = robot_find_mjcf_keyframe(model, compiled),
                                .joint_axes = import_allocate(model->job, (size_t)compiled->njnt, sizeof(size_t)),
                                .tendon_axes = import_allocate(model->job, (size_t)compiled->ntendon, sizeof(size_t)),
                                .deferred = make_deferred(model, compiled)};
    read_options(model, compiled);
    read_medium(&reader);
    for (int id = 0; id < compiled->nbody; id++) {
        read_body(model, compiled, id);
    }
    for (int id = 0; id < compiled->njnt; id++) {
        reader.joint_axes[id] = read_joint(&reader, id);
    }
    robot_read_mjcf_keyframe(&reader);
    robot_sort_tree(model);
    robot_read_mjcf_shapes(&reader);
    robot_read_mjcf_tendons(&reader);
    robot_read_mjcf_equalities(&reader);
    robot_read_mjcf_actuators(&reader);
    return reader;
}
