#include "io/robot/mjcf/couplings.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/mjcf/passive.h"

#include <physics/backend/coordinates.h>

/* A loop joint that is not yet in the model, named after the job's present place. */
static robot_loop_joint make_loop_joint(import_job *job, phy_joint_type type, int body_a, int body_b) {
    return (robot_loop_joint){.name = import_format(job, "%s", job->place),
                              .link_a = (size_t)body_a,
                              .link_b = (size_t)body_b,
                              .def = phy_joint_def_default(type),
                              .axis = IMPORT_NONE};
}

static void add_loop_joint(robot_model *model, const robot_loop_joint *loop) {
    if (robot_loop_joint_acts(model, loop)) {
        *IMPORT_APPEND(model->job, &model->loop_joints, robot_loop_joint) = *loop;
    }
}

static robot_loop_joint join_sites(const mjcf_reader *reader, phy_joint_type type, int a, int b) {
    const mjModel *compiled = reader->compiled;
    robot_loop_joint loop =
        make_loop_joint(reader->model->job, type, compiled->site_bodyid[a], compiled->site_bodyid[b]);
    loop.def.frame_a = robot_mjcf_pose(compiled->site_pos, compiled->site_quat, a);
    loop.def.frame_b = robot_mjcf_pose(compiled->site_pos, compiled->site_quat, b);
    return loop;
}

/* Terms of one joint add up, and go if they cancel. False if there are too many. */
static bool add_term(robot_loop_joint *tendon, size_t axis, mjtNum coefficient) {
    phy_joint_def *def = &tendon->def;
    uint32_t i = 0;
    while (i < def->term_count && tendon->term_axes[i] != axis) {
        i++;
    }
    if (i == PHY_MAX_TENDON_TERMS) {
        return false;
    }
    def->terms[i].coefficient = (float)coefficient + (i < def->term_count ? def->terms[i].coefficient : 0);
    def->term_count += i == def->term_count;
    tendon->term_axes[i] = axis;
    if (def->terms[i].coefficient == 0) {
        def->terms[i] = def->terms[--def->term_count];
        tendon->term_axes[i] = tendon->term_axes[def->term_count];
    }
    return true;
}

/* Adds `scale` times a fixed tendon. False if it is a spatial one, or there are too many terms. */
static bool add_terms_of(const mjcf_reader *reader, robot_loop_joint *sum, int tendon, mjtNum scale) {
    const mjModel *compiled = reader->compiled;
    bool fits = sum->def.type == PHY_TENDON;
    for (int i = 0; i < compiled->tendon_num[tendon] && fits; i++) {
        const int wrap = compiled->tendon_adr[tendon] + i;
        fits = compiled->wrap_type[wrap] == mjWRAP_JOINT &&
               add_term(sum, reader->joint_axes[compiled->wrap_objid[wrap]], scale * compiled->wrap_prm[wrap]);
    }
    return fits;
}

/* The joint whose coordinate is a tendon's length. False if the library has none. */
static bool find_length(const mjcf_reader *reader, int tendon, robot_loop_joint *loop) {
    const mjModel *compiled = reader->compiled;
    const int path = compiled->tendon_adr[tendon];
    if (compiled->wrap_type[path] == mjWRAP_SITE && compiled->tendon_num[tendon] == 2) {
        *loop = join_sites(reader, PHY_DISTANCE, compiled->wrap_objid[path], compiled->wrap_objid[path + 1]);
        return true;
    }
    *loop = make_loop_joint(reader->model->job, PHY_TENDON, ROBOT_WORLD, ROBOT_WORLD);
    return add_terms_of(reader, loop, tendon, 1);
}

static mjcf_passive tendon_passive(const mjModel *compiled, int id) {
    return (mjcf_passive){
        .limits = robot_mjcf_range(compiled->tendon_limited, compiled->tendon_range, id),
        .margin = compiled->tendon_margin[id],
        .limit_softness = robot_mjcf_softness(compiled->tendon_solref_lim, compiled->tendon_solimp_lim, id),
        .friction = compiled->tendon_frictionloss[id],
        .friction_softness = robot_mjcf_softness(compiled->tendon_solref_fri, compiled->tendon_solimp_fri, id),
        .stiffness = compiled->tendon_stiffness[id],
        .stiffness_terms = compiled->tendon_stiffnesspoly + mjNPOLY * id,
        .damping = compiled->tendon_damping[id],
        .damping_terms = compiled->tendon_dampingpoly + mjNPOLY * id,
        .armature = compiled->tendon_armature[id],
        .inverse_mass = compiled->tendon_invweight0[id]};
}

/* Returns the index of its axis. A tendon that only measures needs none. */
static size_t read_tendon(const mjcf_reader *reader, int id, bool is_actuated) {
    robot_model *model = reader->model;
    const mjModel *compiled = reader->compiled;
    const mjcf_passive passive = tendon_passive(compiled, id);
    robot_mjcf_at(model->job, compiled, mjOBJ_TENDON, id);
    robot_axis axis = robot_default_axis(robot_mjcf_name(compiled, mjOBJ_TENDON, id), PHY_TENDON);
    robot_read_mjcf_passive(reader, &passive, &axis);
    const bool is_passive =
        isfinite(axis.range.upper) || axis.friction > 0 || axis.stiffness > 0 || axis.damping > 0 || axis.armature > 0;
    robot_loop_joint loop;
    if (!find_length(reader, id, &loop)) {
        if (is_passive) {
            robot_mjcf_defer(reader, mjOBJ_TENDON, id, "a tendon that bends, branches or has over 16 joints");
        }
        if (axis.armature > 0) {
            import_note(model->job, PHY_IMPORT_LEFT_OUT, "its armature has no effect");
        }
        return IMPORT_NONE;
    }
    if (!(is_passive || is_actuated) || !robot_loop_joint_acts(model, &loop)) {
        return IMPORT_NONE;
    }
    axis.type = loop.def.type;
    axis.rest =
        (phy_range){(float)compiled->tendon_lengthspring[2 * id], (float)compiled->tendon_lengthspring[2 * id + 1]};
    axis.actuator_range = robot_mjcf_range(compiled->tendon_actfrclimited, compiled->tendon_actfrcrange, id);
    axis.loop_joint = model->loop_joints.count;
    loop.axis = model->axes.count;
    *IMPORT_APPEND(model->job, &model->axes, robot_axis) = axis;
    add_loop_joint(model, &loop);
    return loop.axis;
}

void robot_read_mjcf_tendons(const mjcf_reader *reader) {
    const mjModel *compiled = reader->compiled;
    bool *is_actuated = import_allocate(reader->model->job, (size_t)compiled->ntendon, sizeof *is_actuated);
    for (int id = 0; id < robot_mjcf_actuator_count(compiled); id++) {
        if (compiled->actuator_trntype[id] == mjTRN_TENDON) {
            is_actuated[compiled->actuator_trnid[2 * id]] = true;
        }
    }
    for (int id = 0; id < compiled->ntendon; id++) {
        reader->tendon_axes[id] = read_tendon(reader, id, is_actuated[id]);
    }
}

static mjcf_softness equality_softness(const mjModel *compiled, int id) {
    return robot_mjcf_softness(compiled->eq_solref, compiled->eq_solimp, id);
}

/* A weld's angular error is half the angle times its torquescale, so a scale under 1 makes it softer in turning. */
static void soften_connection(const mjcf_reader *reader, int id, mjtNum torque_scale, robot_loop_joint *loop) {
    const mjtNum *a = reader->compiled->body_invweight0 + 2 * loop->link_a;
    const mjtNum *b = reader->compiled->body_invweight0 + 2 * loop->link_b;
    const mjcf_softness softness = equality_softness(reader->compiled, id);
    const phy_spring linear = robot_mjcf_spring(reader, softness, a[0] + b[0], "softness");
    const bool has_weak_torque = torque_scale != 0 && fabs(torque_scale) < 1;
    if (has_weak_torque) {
        import_note(reader->model->job, PHY_IMPORT_APPROXIMATED, "its torquescale became a linear spring and damper");
    } else if (!phy_spring_is_set(linear)) {
        return;
    }
    loop->def.type = PHY_GENERIC;
    for (phy_dof dof = PHY_DOF_X; dof <= (torque_scale != 0 ? PHY_DOF_RZ : PHY_DOF_Z); dof++) {
        loop->def.limits[dof] = (phy_range){0, 0};
        loop->def.limit_springs[dof] =
            dof < PHY_DOF_RX
                ? linear
                : robot_mjcf_equivalent_spring(softness, 4 * (a[1] + b[1]) / (torque_scale * torque_scale));
    }
}

/* A connect's data is its anchor in each body. A weld's has the second body's first, then that body's rotation, then
 * its torquescale. */
static void read_connect_or_weld(const mjcf_reader *reader, int id) {
    const mjModel *compiled = reader->compiled;
    const mjtNum *data = compiled->eq_data + mjNEQDATA * id;
    const bool is_weld = compiled->eq_type[id] == mjEQ_WELD;
    const mjtNum torque_scale = is_weld ? data[10] : 0;
    const phy_joint_type type = torque_scale != 0 ? PHY_FIXED : PHY_SPHERICAL;
    const int a = compiled->eq_obj1id[id], b = compiled->eq_obj2id[id];
    robot_loop_joint loop;
    if (compiled->eq_objtype[id] == mjOBJ_SITE) {
        loop = join_sites(reader, type, a, b);
    } else {
        loop = make_loop_joint(reader->model->job, type, a, b);
        loop.def.frame_a.position = robot_mjcf_vector(is_weld ? data + 3 : data);
        loop.def.frame_b.position = robot_mjcf_vector(is_weld ? data : data + 3);
        loop.def.frame_a.rotation = is_weld ? robot_mjcf_rotation(data + 6) : phy_quat_identity();
    }
    loop.def.enabled = compiled->eq_active0[id];
    soften_connection(reader, id, torque_scale, &loop);
    add_loop_joint(reader->model, &loop);
}

/* Joint and tendon equalities say y - y0 = a0 + a1 (x - x0) + ..., where y0 and x0 are the reference values and x may
 * be absent. Their linear part is y = offset + multiplier * x. */
typedef struct linear_law {
    mjtNum multiplier, offset;
    phy_spring spring; /* zero if it is rigid */
} linear_law;

static mjtNum reference_value(const mjModel *compiled, bool is_joint, int id) {
    return id < 0 ? 0 : is_joint ? compiled->qpos0[compiled->jnt_qposadr[id]] : compiled->tendon_length0[id];
}

static mjtNum inverse_mass(const mjModel *compiled, bool is_joint, int id) {
    return id < 0 ? 0 : is_joint ? compiled->dof_invweight0[compiled->jnt_dofadr[id]] : compiled->tendon_invweight0[id];
}

static linear_law read_law(const mjcf_reader *reader, int id) {
    const mjModel *compiled = reader->compiled;
    const mjtNum *terms = compiled->eq_data + mjNEQDATA * id;
    const bool is_joint = compiled->eq_type[id] == mjEQ_JOINT;
    const int y = compiled->eq_obj1id[id], x = compiled->eq_obj2id[id];
    if (x >= 0 && robot_mjcf_any(terms + 2, 3)) {
        import_note(reader->model->job, PHY_IMPORT_APPROXIMATED, "its polynomial keeps only its linear terms");
    }
    return (linear_law){
        x >= 0 ? terms[1] : 0,
        reference_value(compiled, is_joint, y) + terms[0] - terms[1] * reference_value(compiled, is_joint, x),
        robot_mjcf_spring(reader, equality_softness(compiled, id),
                          inverse_mass(compiled, is_joint, y) + inverse_mass(compiled, is_joint, x), "softness")};
}

static void hold(const mjcf_reader *reader, robot_loop_joint *loop, linear_law law) {
    loop->def.limits[PHY_DOF_MAIN] = (phy_range){(float)law.offset, (float)law.offset};
    loop->def.limit_springs[PHY_DOF_MAIN] = law.spring;
    add_loop_joint(reader->model, loop);
}

/* A rigid one is a gear, which more backends have than tendons. */
static void read_joint_equality(const mjcf_reader *reader, int id) {
    robot_model *model = reader->model;
    const linear_law law = read_law(reader, id);
    const size_t follower = reader->joint_axes[reader->compiled->eq_obj1id[id]];
    const size_t leader = law.multiplier != 0 ? reader->joint_axes[reader->compiled->eq_obj2id[id]] : follower;
    if (phy_spring_is_set(law.spring) && robot_can_have_tendons(model)) {
        robot_loop_joint tendon = make_loop_joint(model->job, PHY_TENDON, ROBOT_WORLD, ROBOT_WORLD);
        add_term(&tendon, follower, 1);
        add_term(&tendon, leader, -law.multiplier);
        hold(reader, &tendon, law);
        return;
    }
    if (phy_spring_is_set(law.spring)) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT,
                    "its spring needs a tendon, which the backend lacks, so it is rigid");
    }
    *IMPORT_APPEND(model->job, &model->couplings, robot_coupling) =
        (robot_coupling){follower, leader, (float)law.multiplier, (float)law.offset};
}

static void read_tendon_equality(const mjcf_reader *reader, int id) {
    const linear_law law = read_law(reader, id);
    robot_loop_joint loop;
    if (find_length(reader, reader->compiled->eq_obj1id[id], &loop) &&
        (law.multiplier == 0 || add_terms_of(reader, &loop, reader->compiled->eq_obj2id[id], -law.multiplier))) {
        hold(reader, &loop, law);
    } else {
        robot_mjcf_defer(reader, mjOBJ_EQUALITY, id, "an equality of spatial tendons, or of over 16 joints,");
    }
}

void robot_read_mjcf_equalities(const mjcf_reader *reader) {
    const mjModel *compiled = reader->compiled;
    for (int id = 0; id < compiled->neq && robot_mjcf_enabled(compiled, mjDSBL_EQUALITY | mjDSBL_CONSTRAINT); id++) {
        const int type = compiled->eq_type[id];
        robot_mjcf_at(reader->model->job, compiled, mjOBJ_EQUALITY, id);
        if (type == mjEQ_CONNECT || type == mjEQ_WELD) {
            read_connect_or_weld(reader, id);
        } else if (compiled->eq_active0[id]) { /* the other types need deformable bodies, which were refused */
            (type == mjEQ_JOINT ? read_joint_equality : read_tendon_equality)(reader, id);
        }
    }
}
