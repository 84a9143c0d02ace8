#include "drives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A servo's stiffness for each kg in the world, in N/m or N m/rad: all that weight would bend it by 1 mm, or on an arm
 * of 1 m by 1 mrad. It closes on its target with the time constant, in s. A motor has the same damping. */
static const float servo_stiffness = 1e4f, servo_time = 0.1f;

enum {
    NAMES_SHOWN = 40
};

static bool has_one_coordinate(phy_joint_type type) {
    return type != PHY_FIXED && type != PHY_GEAR && type != PHY_SPHERICAL && type != PHY_GENERIC;
}

static bool can_move(const phy_joint_def *def, phy_dof dof) {
    const bool exists = dof == PHY_DOF_MAIN
                            ? has_one_coordinate(def->type)
                            : def->type == PHY_GENERIC || (def->type == PHY_SPHERICAL && dof >= PHY_DOF_RX);
    const phy_spring spring = def->limit_springs[dof];
    return exists && (def->limits[dof].lower < def->limits[dof].upper || spring.stiffness + spring.damping > 0);
}

static const phy_robot_joint *robot_joint(const stage *loaded, phy_joint joint) {
    for (size_t i = 0; loaded->robot && i < loaded->robot->joint_count + loaded->robot->tendon_count; i++) {
        if (loaded->robot->joints[i].joint.id == joint.id) {
            return &loaded->robot->joints[i];
        }
    }
    return NULL;
}

coordinate *drives_list(const stage *loaded, size_t *count) {
    size_t joint_count;
    phy_joint *joints = scene_list_joints(loaded->world, &joint_count);
    coordinate *all = calloc(joint_count * PHY_DOF_COUNT + 1, sizeof *all);
    *count = 0;
    for (size_t i = 0; all && i < joint_count; i++) {
        const phy_joint_def def = phy_joint_definition(loaded->world, joints[i]);
        /* A robot has joints of the loader's making too, which its file does not name. */
        const bool is_listed =
            loaded->robot ? robot_joint(loaded, joints[i]) != NULL : def.user_data != STAGE_OWN_JOINT;
        for (int dof = 0; dof < PHY_DOF_COUNT && is_listed; dof++) {
            if (can_move(&def, (phy_dof)dof)) {
                all[(*count)++] = (coordinate){joints[i], (phy_dof)dof};
            }
        }
    }
    free(joints);
    return all;
}

const char *drives_joint_name(const stage *loaded, phy_joint joint) {
    const phy_robot_joint *named = robot_joint(loaded, joint);
    return named && *named->name ? named->name
                                 : phy_body_name(loaded->world, phy_joint_definition(loaded->world, joint).body_b);
}

const char *drives_actuator_name(const stage *loaded, size_t index) {
    const phy_robot_actuator *actuator = &loaded->robot->actuators[index];
    return *actuator->name || actuator->joint == PHY_ROBOT_NO_JOINT ? actuator->name
                                                                    : loaded->robot->joints[actuator->joint].name;
}

const char *drives_suffix(phy_dof dof) {
    static const char *const suffixes[PHY_DOF_COUNT] = {"", ":x", ":y", ":z", ":rx", ":ry", ":rz"};
    return suffixes[dof];
}

static held_target *held_for(const stage *loaded, coordinate axis) {
    for (size_t i = 0; i < loaded->held_count; i++) {
        if (loaded->held[i].axis.joint.id == axis.joint.id && loaded->held[i].axis.dof == axis.dof) {
            return &loaded->held[i];
        }
    }
    return NULL;
}

/* A robot's own drives are its joints' springs and damping, and what its actuators' controls set. */
static bool has_drive(const stage *loaded, coordinate axis, phy_drive_def *drive) {
    *drive = phy_drive_def_default();
    return (!loaded->robot || held_for(loaded, axis)) && phy_joint_drive(loaded->world, axis.joint, axis.dof, drive);
}

drive_goal drives_goal(const stage *loaded, coordinate axis, float *value) {
    phy_drive_def drive;
    if (!has_drive(loaded, axis, &drive)) {
        *value = phy_joint_position(loaded->world, axis.joint, axis.dof);
        return GOAL_POSITION;
    }
    const phy_drive_target target = phy_joint_target(loaded->world, axis.joint, axis.dof);
    *value = drive.stiffness > 0 ? target.position : drive.damping > 0 ? target.velocity : target.effort;
    return drive.stiffness > 0 ? GOAL_POSITION : drive.damping > 0 ? GOAL_SPEED : GOAL_EFFORT;
}

static float moving_mass(const phy_world *world) {
    size_t count;
    phy_body *bodies = scene_list_bodies(world, &count);
    float mass = 0;
    for (size_t i = 0; i < count; i++) {
        mass += phy_body_type_of(world, bodies[i]) == PHY_DYNAMIC ? phy_body_mass(world, bodies[i]) : 0;
    }
    free(bodies);
    return mass;
}

/* It keeps the force and speed that the file, or the drive that it replaces, is rated at. */
static phy_status fit_drive(const stage *loaded, coordinate axis, drive_goal goal) {
    const phy_robot_joint *rated = robot_joint(loaded, axis.joint);
    const float stiffness = servo_stiffness * moving_mass(loaded->world);
    phy_drive_def drive;
    if (!has_drive(loaded, axis, &drive) && rated && rated->max_force > 0) {
        drive.max_force = rated->max_force;
        drive.max_velocity = isfinite(rated->max_force) && rated->max_velocity > 0 ? rated->max_velocity : INFINITY;
    }
    drive.model = PHY_DRIVE_FORCE;
    drive.stiffness = goal == GOAL_POSITION ? stiffness : 0;
    drive.damping = goal == GOAL_EFFORT ? 0 : stiffness * servo_time;
    return phy_joint_set_drive(loaded->world, axis.joint, axis.dof, &drive);
}

static phy_status hold(stage *loaded, held_target target) {
    held_target *held = held_for(loaded, target.axis);
    if (!held) {
        held_target *grown = realloc(loaded->held, (loaded->held_count + 1) * sizeof *grown);
        if (!grown) {
            return PHY_ERROR_OUT_OF_MEMORY;
        }
        loaded->held = grown;
        held = &grown[loaded->held_count++];
    }
    *held = target;
    return PHY_OK;
}

phy_status drives_pursue(stage *loaded, coordinate axis, drive_goal goal, float value) {
    const phy_drive_target target = {goal == GOAL_POSITION ? value : 0, goal == GOAL_SPEED ? value : 0,
                                     goal == GOAL_EFFORT ? value : 0};
    phy_drive_def drive;
    float present;
    const bool is_fit = has_drive(loaded, axis, &drive) && drives_goal(loaded, axis, &present) == goal;
    phy_status status = phy_joint_set_target(loaded->world, axis.joint, axis.dof, target);
    status = status == PHY_OK && !is_fit ? fit_drive(loaded, axis, goal) : status;
    return status == PHY_OK ? hold(loaded, (held_target){axis, target}) : status;
}

phy_status drives_copy(stage *loaded, const stage *source) {
    phy_status status = PHY_OK;
    for (size_t i = 0; i < source->held_count && status == PHY_OK; i++) {
        status = hold(loaded, source->held[i]);
    }
    for (size_t i = 0; source->robot && i < source->robot->actuator_count; i++) {
        loaded->controls[i] = source->controls[i];
    }
    return status;
}

phy_status drives_set_control(stage *loaded, size_t actuator, float value) {
#ifdef PHYSICS_HAS_ROBOT
    const float before = loaded->controls[actuator];
    loaded->controls[actuator] = value;
    const phy_status status =
        phy_robot_set_controls(loaded->world, loaded->robot, loaded->controls, loaded->robot->actuator_count);
    loaded->controls[actuator] = status == PHY_OK ? value : before;
    return status;
#else
    (void)loaded;
    (void)actuator;
    (void)value;
    return PHY_ERROR_UNSUPPORTED;
#endif
}

/* An argument of the form NAME=VALUE. */
typedef struct assignment {
    const char *option, *name;
    size_t length;
    float value;
    char known[800]; /* the names that it was compared with, as far as they fit */
    size_t known_count;
} assignment;

static exit_code parse(assignment *given, const char *option, const char *text) {
    const char *equals = strrchr(text, '=');
    char *end = NULL;
    *given = (assignment){.option = option, .name = text};
    if (equals) {
        given->length = (size_t)(equals - text);
        given->value = strtof(equals + 1, &end);
    }
    if (!equals || end == equals + 1 || *end || !isfinite(given->value)) {
        return command_fail(CODE_USAGE, "--%s takes a name and a number, such as elbow=1.5, not \"%s\"", option, text);
    }
    return CODE_OK;
}

static bool names(assignment *given, const char *name, const char *suffix) {
    const size_t length = strlen(name), used = strlen(given->known);
    if (given->known_count++ < NAMES_SHOWN) {
        snprintf(given->known + used, sizeof given->known - used, "%s%s%s", used ? ", " : "", name, suffix);
    }
    return length + strlen(suffix) == given->length && strncmp(given->name, name, length) == 0 &&
           strncmp(given->name + length, suffix, given->length - length) == 0;
}

static exit_code conclude(const assignment *given, const char *kind, bool found, phy_status status) {
    if (!found) {
        return command_fail(CODE_USAGE, "--%s: no %s is called \"%.*s\"; the scene has %s%s", given->option, kind,
                            (int)given->length, given->name, given->known_count ? given->known : "none",
                            given->known_count > NAMES_SHOWN ? " and more" : "");
    }
    return status == PHY_OK
               ? CODE_OK
               : command_fail(CODE_USAGE, "--%s %s: %s", given->option, given->name, phy_last_error().message);
}

static exit_code assign_control(stage *loaded, assignment *given) {
    phy_status status = PHY_OK;
    bool found = false;
    for (size_t i = 0; loaded->robot && i < loaded->robot->actuator_count && status == PHY_OK; i++) {
        if (names(given, drives_actuator_name(loaded, i), "")) {
            status = drives_set_control(loaded, i, given->value);
            found = true;
        }
    }
    return conclude(given, "actuator", found, status);
}

static exit_code assign_goal(stage *loaded, assignment *given, drive_goal goal) {
    size_t count;
    coordinate *all = drives_list(loaded, &count);
    phy_status status = PHY_OK;
    bool found = false;
    for (size_t i = 0; i < count && status == PHY_OK; i++) {
        if (names(given, drives_joint_name(loaded, all[i].joint), drives_suffix(all[i].dof))) {
            status = drives_pursue(loaded, all[i], goal, given->value);
            found = true;
        }
    }
    free(all);
    return conclude(given, "joint that can move", found, status);
}

exit_code drives_apply_options(stage *loaded, const stage_options *options) {
    assignment given;
    exit_code code = CODE_OK;
    loaded->held_count = 0;
    for (size_t i = 0; loaded->robot && i < loaded->robot->actuator_count; i++) {
        loaded->controls[i] = loaded->robot->controls[i];
    }
    for (size_t i = 0; i < options->controls.count && code == CODE_OK; i++) {
        code = parse(&given, "control", options->controls.items[i]);
        code = code == CODE_OK ? assign_control(loaded, &given) : code;
    }
    for (size_t i = 0; i < options->targets.count && code == CODE_OK; i++) {
        code = parse(&given, "target", options->targets.items[i]);
        code = code == CODE_OK ? assign_goal(loaded, &given, GOAL_POSITION) : code;
    }
    for (size_t i = 0; i < options->speeds.count && code == CODE_OK; i++) {
        code = parse(&given, "speed", options->speeds.items[i]);
        code = code == CODE_OK ? assign_goal(loaded, &given, GOAL_SPEED) : code;
    }
    return code;
}
