#include "io/robot/mjcf/actuators.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/mjcf/passive.h"

/* The axis of the joint or tendon that an actuator pulls on, or IMPORT_NONE. */
static size_t find_target(const mjcf_reader *reader, int id) {
    const int transmission = reader->compiled->actuator_trntype[id], target = reader->compiled->actuator_trnid[2 * id];
    return transmission == mjTRN_JOINT || transmission == mjTRN_JOINTINPARENT ? reader->joint_axes[target]
           : transmission == mjTRN_TENDON                                     ? reader->tendon_axes[target]
                                                                              : IMPORT_NONE;
}

static float gear_of(const mjModel *compiled, int id) {
    return (float)compiled->actuator_gear[6 * robot_mjcf_output_address(compiled, id)];
}

/* Its damping and armature belong to its target, whether or not the actuator is on. */
static void add_rotor(const mjcf_reader *reader, int id, size_t target) {
    const mjModel *compiled = reader->compiled;
    const float squared_gear = gear_of(compiled, id) * gear_of(compiled, id);
    const float damping = robot_mjcf_coefficient(reader, mjDSBL_DAMPER, compiled->actuator_damping[id],
                                                 compiled->actuator_dampingpoly + mjNPOLY * id);
    if (target != IMPORT_NONE) {
        robot_axis_at(reader->model, target)->damping += squared_gear * damping;
        robot_axis_at(reader->model, target)->armature += squared_gear * (float)compiled->actuator_armature[id];
    } else if (damping > 0 || compiled->actuator_armature[id] > 0) {
        import_note(reader->model->job, PHY_IMPORT_LEFT_OUT, "its damping and armature have no coordinate to act on");
    }
}

static bool is_on(const mjModel *compiled, int id) {
    enum {
        LAST_GROUP = 30
    };
    const int group = compiled->actuator_group[id];
    return robot_mjcf_enabled(compiled, mjDSBL_ACTUATION) &&
           (group < 0 || group > LAST_GROUP || !(compiled->opt.disableactuator >> group & 1));
}

/* Whether its force is gain * control + b0 + b1 * length + b2 * velocity, with feedback that is stable: what a drive
 * applies. */
static bool has_law_of_drive(const mjModel *compiled, int id) {
    const int dynamics = compiled->actuator_dyntype[id];
    const mjtNum *bias = compiled->actuator_biasprm + mjNBIAS * id;
    return compiled->actuator_gaintype[id] == mjGAIN_FIXED &&
           (dynamics == mjDYN_NONE || dynamics == mjDYN_FILTER || dynamics == mjDYN_FILTEREXACT) &&
           (compiled->actuator_biastype[id] == mjBIAS_NONE ||
            (compiled->actuator_biastype[id] == mjBIAS_AFFINE && bias[1] <= 0 && bias[2] <= 0));
}

/* A joint's limit covers what tendons' actuators put on it too, which a tendon's drive cannot heed. */
static void note_limited_terms(const robot_model *model, const robot_axis *axis) {
    const robot_loop_joint *tendon = axis->type == PHY_TENDON ? robot_loop_joint_at(model, axis->loop_joint) : NULL;
    for (uint32_t i = 0; tendon && i < tendon->def.term_count; i++) {
        if (isfinite(robot_axis_at(model, tendon->term_axes[i])->actuator_range.upper)) {
            import_note(model->job, PHY_IMPORT_APPROXIMATED,
                        "its force does not count toward the actuatorfrcrange of its tendon's joints");
            return;
        }
    }
}

/* The pointer holds until the next is added. */
static robot_actuator *add_control(const mjcf_reader *reader, int id, int control) {
    const mjModel *compiled = reader->compiled;
    robot_actuator *actuator = IMPORT_APPEND(reader->model->job, &reader->model->actuators, robot_actuator);
    *actuator = (robot_actuator){
        .name = robot_mjcf_name(compiled, mjOBJ_ACTUATOR, id),
        .axis = IMPORT_NONE,
        .control = (size_t)control,
        .control_range = robot_mjcf_enabled(compiled, mjDSBL_CLAMPCTRL)
                             ? robot_mjcf_range(compiled->actuator_ctrllimited, compiled->actuator_ctrlrange, control)
                             : (phy_range){-INFINITY, INFINITY},
        .start_control = reader->key < 0 ? 0 : (float)compiled->key_ctrl[reader->key * compiled->nu + control]};
    return actuator;
}

static void add_drive(const mjcf_reader *reader, int id, size_t target) {
    const mjModel *compiled = reader->compiled;
    const phy_vec3 bias = compiled->actuator_biastype[id] == mjBIAS_NONE
                              ? phy_vec3_zero()
                              : robot_mjcf_vector(compiled->actuator_biasprm + mjNBIAS * id);
    if (compiled->actuator_dyntype[id] != mjDYN_NONE) {
        import_note(reader->model->job, PHY_IMPORT_APPROXIMATED,
                    "it follows its control at once, with no filter or actrange");
    }
    note_limited_terms(reader->model, robot_axis_at(reader->model, target));
    robot_actuator *actuator = add_control(reader, id, robot_mjcf_control_address(compiled, id));
    actuator->axis = target;
    actuator->gear = gear_of(compiled, id);
    actuator->gain = (float)compiled->actuator_gainprm[mjNGAIN * id];
    actuator->bias = bias.x;
    actuator->feedback = (phy_spring){-bias.y, -bias.z};
    actuator->force_range = robot_mjcf_range(compiled->actuator_forcelimited, compiled->actuator_forcerange, id);
}

static bool needs_callback(const mjModel *compiled, int id) {
    return compiled->actuator_dyntype[id] == mjDYN_USER || compiled->actuator_gaintype[id] == mjGAIN_USER ||
           compiled->actuator_biastype[id] == mjBIAS_USER;
}

static void read_actuator(const mjcf_reader *reader, int id, size_t target) {
    const mjModel *compiled = reader->compiled;
    if (needs_callback(compiled, id)) {
        import_note(reader->model->job, PHY_IMPORT_LEFT_OUT,
                    "its law is a callback of the program that it was made for");
        return;
    }
    if (compiled->actuator_delay[id] > 0) {
        import_note(reader->model->job, PHY_IMPORT_APPROXIMATED, "it follows its control with no delay");
    }
    if (target != IMPORT_NONE && robot_axis_at(reader->model, target)->type != PHY_SPHERICAL &&
        has_law_of_drive(compiled, id)) {
        add_drive(reader, id, target);
    } else if (robot_mjcf_defer(reader, mjOBJ_ACTUATOR, id,
                                "an actuator that is no motor or servo on a hinge, a slide or a plain tendon")) {
        for (int i = 0; i < MJCF_RECENT(compiled->actuator_ctrlnum[id], 1); i++) {
            add_control(reader, id, robot_mjcf_control_address(compiled, id) + i);
        }
    }
}

/* A joint's drive and the deferred actuators are each held to the joint's limit apart. */
static void note_split_limits(const robot_model *model) {
    const robot_actuator *actuators = model->actuators.items;
    bool any_deferred = false;
    for (size_t i = 0; i < model->actuators.count; i++) {
        any_deferred |= actuators[i].axis == IMPORT_NONE;
    }
    for (size_t i = 0; any_deferred && i < model->actuators.count; i++) {
        if (actuators[i].axis != IMPORT_NONE &&
            isfinite(robot_axis_at(model, actuators[i].axis)->actuator_range.upper)) {
            robot_at_axis(model, robot_axis_at(model, actuators[i].axis));
            import_note(model->job, PHY_IMPORT_APPROXIMATED,
                        "its actuatorfrcrange limits its drive apart from any other actuator");
        }
    }
}

void robot_read_mjcf_actuators(const mjcf_reader *reader) {
    const mjModel *compiled = reader->compiled;
    for (int id = 0; id < robot_mjcf_actuator_count(compiled); id++) {
        const size_t target = find_target(reader, id);
        robot_mjcf_at(reader->model->job, compiled, mjOBJ_ACTUATOR, id);
        add_rotor(reader, id, target);
        if (is_on(compiled, id)) {
            read_actuator(reader, id, target);
        }
    }
    note_split_limits(reader->model);
}
