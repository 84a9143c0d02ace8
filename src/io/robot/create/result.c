#include "io/robot/create/result.h"

#include "base/values.h"
#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/create/drives.h"

#include <stdio.h>
#include <string.h>

typedef struct robot_result {
    phy_robot shown;
    import_arena memory;
    const robot_axis *axes; /* these two without their names, and in the order of the shown lists */
    const robot_actuator *actuators;
    const size_t *first_actuator, *next_actuator; /* on each joint, and after each actuator; or IMPORT_NONE */
    robot_forces *forces;                         /* or NULL */
} robot_result;

static phy_drive_target controlled_target(const robot_result *result, size_t joint, const float *controls) {
    float effort = 0;
    for (size_t i = result->first_actuator[joint]; i != IMPORT_NONE; i = result->next_actuator[i]) {
        effort += robot_effort_of(&result->actuators[i], controls[i]);
    }
    return robot_target_of(&result->axes[joint], effort);
}

static void set_drive(const robot_model *model, const robot_result *result, size_t joint) {
    import_job *job = model->job;
    const robot_axis *axis = robot_axis_at(model, joint);
    if (!robot_has_drive(axis)) {
        return;
    }
    const phy_drive_def def = robot_drive_of(axis);
    robot_at_axis(model, axis);
    const bool is_ball = axis->type == PHY_SPHERICAL;
    for (int dof = is_ball ? PHY_DOF_RX : PHY_DOF_MAIN; dof <= (is_ball ? PHY_DOF_RZ : PHY_DOF_MAIN); dof++) {
        import_check(job, phy_joint_set_drive(job->world, axis->joint, (phy_dof)dof, &def));
        import_check(job, phy_joint_set_target(job->world, axis->joint, (phy_dof)dof,
                                               controlled_target(result, joint, result->shown.controls)));
    }
}

static void keep_joints(const robot_model *model, robot_result *result) {
    const size_t count = model->axes.count;
    phy_robot_joint *joints = import_keep(model->job, count, sizeof *joints);
    robot_axis *axes = import_keep(model->job, count, sizeof *axes);
    for (size_t i = 0; i < count; i++) {
        axes[i] = *robot_axis_at(model, i);
        joints[i] = (phy_robot_joint){import_keep_text(model->job, axes[i].name), axes[i].joint, axes[i].damping,
                                      axes[i].max_force, axes[i].max_velocity};
        axes[i].name = NULL;
        result->shown.tendon_count += axes[i].link == ROBOT_WORLD;
    }
    result->shown.joints = joints;
    result->shown.joint_count = count - result->shown.tendon_count;
    result->shown.tendons = joints + result->shown.joint_count;
    result->axes = axes;
}

static void keep_actuators(const robot_model *model, robot_result *result) {
    import_job *job = model->job;
    const size_t count = model->actuators.count;
    phy_robot_actuator *shown = import_keep(job, count, sizeof *shown);
    robot_actuator *actuators = import_keep(job, count, sizeof *actuators);
    float *controls = import_keep(job, count, sizeof *controls);
    size_t *first = import_keep(job, model->axes.count, sizeof *first), *next = import_keep(job, count, sizeof *next);
    for (size_t i = 0; i < model->axes.count; i++) {
        first[i] = IMPORT_NONE;
    }
    for (size_t i = 0; i < count; i++) {
        actuators[i] = ((const robot_actuator *)model->actuators.items)[i];
        shown[i] = (phy_robot_actuator){import_keep_text(job, actuators[i].name), actuators[i].axis,
                                        actuators[i].control_range};
        actuators[i].name = NULL;
        controls[i] = actuators[i].start_control;
        if (actuators[i].axis != IMPORT_NONE) {
            next[i] = first[actuators[i].axis];
            first[actuators[i].axis] = i;
        }
    }
    result->shown.actuators = shown;
    result->shown.actuator_count = count;
    result->shown.controls = controls;
    result->actuators = actuators;
    result->first_actuator = first;
    result->next_actuator = next;
}

phy_robot *robot_finish(robot_model *model) {
    robot_result *result = import_keep(model->job, 1, sizeof *result);
    keep_joints(model, result);
    keep_actuators(model, result);
    for (size_t i = 0; i < model->axes.count; i++) {
        set_drive(model, result, i);
    }
    result->shown.root = model->job->root;
    result->shown.report = import_report(model->job);
    result->forces = model->forces;
    result->shown.needs_before_step = model->forces != NULL;
    result->memory = model->job->kept;
    return &result->shown;
}

void phy_robot_free(phy_robot *robot) {
    const robot_result *result = (const robot_result *)robot;
    if (result && result->forces) {
        result->forces->release(result->forces);
    }
    if (result) {
        import_free_arena(result->memory);
    }
}

const phy_robot_joint *phy_robot_find_joint(const phy_robot *robot, const char *name) {
    if (!robot || !name) {
        phy_report_error(NULL, PHY_ERROR_INVALID, "phy_robot_find_joint: the robot or the name is NULL");
        return NULL;
    }
    for (size_t i = 0; i < robot->joint_count + robot->tendon_count; i++) {
        if (strcmp(robot->joints[i].name, name) == 0) {
            return &robot->joints[i];
        }
    }
    return NULL;
}

static phy_status check_control(const phy_world *world, const robot_result *result, const float *controls, size_t i) {
    const phy_robot_actuator *actuator = &result->shown.actuators[i];
    const bool drives = actuator->joint != PHY_ROBOT_NO_JOINT;
    const phy_drive_target target =
        drives ? controlled_target(result, actuator->joint, controls)
               : (phy_drive_target){
                     .effort = fminf(fmaxf(controls[i], actuator->control_range.lower), actuator->control_range.upper)};
    char message[IMPORT_MESSAGE_SIZE];
    if (drives && !phy_joint_is_valid(world, result->axes[actuator->joint].joint)) {
        snprintf(message, sizeof message, "actuator %zu \"%.200s\": its joint is not in this world", i, actuator->name);
        return phy_report_error(world, PHY_ERROR_STALE_HANDLE, message);
    }
    if (isnan(controls[i]) ||
        !(fabsf(target.position) + fabsf(target.velocity) + fabsf(target.effort) <= PHYI_LARGEST)) {
        snprintf(message, sizeof message,
                 "actuator %zu \"%.200s\": its control of %g is not a number, or asks for more than 1e12", i,
                 actuator->name, controls[i]);
        return phy_report_error(world, PHY_ERROR_INVALID, message);
    }
    return PHY_OK;
}

phy_status phy_robot_set_controls(phy_world *world, const phy_robot *robot, const float *controls, size_t count) {
    if (!world || !robot || count != robot->actuator_count || (count > 0 && !controls)) {
        return phy_report_error(world, PHY_ERROR_INVALID,
                                "phy_robot_set_controls: it needs a world, a robot, and one control for each actuator");
    }
    const robot_result *result = (const robot_result *)robot;
    phy_status status = PHY_OK;
    for (size_t i = 0; i < count && status == PHY_OK; i++) {
        status = check_control(world, result, controls, i);
    }
    if (result->forces && status == PHY_OK) {
        status = result->forces->set_controls(world, result->forces, result->actuators, controls, count);
    }
    for (size_t i = 0; i < count && status == PHY_OK; i++) {
        const size_t joint = robot->actuators[i].joint;
        if (joint != PHY_ROBOT_NO_JOINT) {
            status = phy_joint_set_target(world, result->axes[joint].joint, PHY_DOF_MAIN,
                                          controlled_target(result, joint, controls));
        }
    }
    return status;
}

phy_status phy_robot_before_step(phy_world *world, const phy_robot *robot) {
    if (!world || !robot) {
        return phy_report_error(world, PHY_ERROR_INVALID, "phy_robot_before_step: the world or the robot is NULL");
    }
    robot_forces *forces = ((const robot_result *)robot)->forces;
    return forces ? forces->apply(world, forces) : PHY_OK;
}
