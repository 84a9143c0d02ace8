/* Moving a stage's joints by name or by slider, with no program. */
#ifndef PHYSICS_TOOL_DRIVES_H
#define PHYSICS_TOOL_DRIVES_H

#include "stage.h"

/* The coordinates that can move, in an array for the caller to free. NULL, and a count of 0, without memory. */
coordinate *drives_list(const stage *loaded, size_t *count);

/* A robot's name for the joint, or else that of its body b. */
const char *drives_joint_name(const stage *loaded, phy_joint joint);

/* Its own, or else that of its joint. */
const char *drives_actuator_name(const stage *loaded, size_t index);

/* "" for a joint's only coordinate; otherwise ":x" to ":rz". */
const char *drives_suffix(phy_dof dof);

typedef enum drive_goal {
    GOAL_POSITION,
    GOAL_SPEED,
    GOAL_EFFORT
} drive_goal;

/* What a coordinate's drive pursues, and the value. With no drive that is the position where it stands. */
drive_goal drives_goal(const stage *loaded, coordinate axis, float *value);

/* Gives a coordinate a target, which a scene's script then leaves alone, and a drive to reach it if its own cannot.
 * These two record any error. */
phy_status drives_pursue(stage *loaded, coordinate axis, drive_goal goal, float value);
phy_status drives_set_control(stage *loaded, size_t actuator, float value);

/* Takes on the targets and controls that the user gave another stage of the same scene. */
phy_status drives_copy(stage *loaded, const stage *source);

/* Carries out --control, --target and --speed, in place of all earlier calls. Prints any error. */
exit_code drives_apply_options(stage *loaded, const stage_options *options);

#endif
