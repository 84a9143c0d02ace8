/* Robots from URDF and MJCF files, for any backend. Link libphysics_robot.
 *
 * The file's Z axis becomes the world's Y, and its Y the world's -Z. Each link keeps its own axes, and has a node of
 * its name. <physics/import.h> has the options, limits and errors. */
#ifndef PHYSICS_ROBOT_H
#define PHYSICS_ROBOT_H

#include <physics/import.h>
#include <physics/joint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_ROBOT_MAX_MJCF_WRITTEN = 15000,    /* elements in a model's files; MuJoCo parses them in quadratic time */
    PHY_ROBOT_MAX_MJCF_ELEMENTS = 50000,   /* once includes, attachments and replications are expanded */
    PHY_ROBOT_MAX_MJCF_KEY_DATA = 1 << 23, /* those elements times the keyframes, if a keyframe is asked for */
    PHY_ROBOT_MAX_MJCF_FILES = 128         /* XML files that one model is read from */
};

typedef enum phy_robot_base {
    /* MJCF says which it is. A URDF's root link is fixed if it is named "world", if it states a mass of 0, or if
     * neither it nor any link fixed to it has a mass. */
    PHY_ROBOT_BASE_FROM_FILE = 0,
    PHY_ROBOT_BASE_FIXED,
    PHY_ROBOT_BASE_FLOATING
} phy_robot_base;

typedef struct phy_robot_def {
    uint32_t size;
    phy_robot_base base;
    bool apply_gravity; /* false; true gives the world an MJCF file's gravity, where false notes a difference */
    phy_import_options options;
    /* NULL. Otherwise the MJCF keyframe whose positions, velocities and controls the robot starts with: its name, or
     * the index of one that has no name, such as "0". One that the file lacks is PHY_ERROR_INVALID. */
    const char *keyframe;
    /* False. True promises that the game calls phy_robot_before_step, so that an MJCF model's drag and lift, muscles
     * and other general actuators, and tendons that wrap or branch can act. Otherwise each is left out, with a note. */
    bool use_before_step;
} phy_robot_def;

/* Fills the first `size` bytes of a def with its defaults. Call phy_robot_def_default instead. */
PHY_API void phy_robot_def_init(phy_robot_def *def, size_t size);
static inline phy_robot_def phy_robot_def_default(void) {
    phy_robot_def def;
    phy_robot_def_init(&def, sizeof def);
    return def;
}

/* A revolute, prismatic or spherical joint, or an MJCF tendon, whose coordinate reads as the file's does. Its damping
 * and spring are in its drive, so a drive that replaces it should add `damping` to its own. */
typedef struct phy_robot_joint {
    const char *name; /* "" if it has none */
    phy_joint joint;
    float damping; /* N s/m or N m s/rad */
    /* What the file rates its motor at, for a phy_drive_def: N and m/s, or N m and rad/s. Infinite if not stated. */
    float max_force, max_velocity;
} phy_robot_joint;

#define PHY_ROBOT_NO_JOINT SIZE_MAX

/* An MJCF actuator. One that takes several controls is listed once for each. */
typedef struct phy_robot_actuator {
    const char *name; /* "" if it has none */
    /* An index into the robot's joints, which runs on into its tendons: the one whose drive it is. PHY_ROBOT_NO_JOINT
     * for an actuator that acts through phy_robot_before_step. */
    size_t joint;
    phy_range control_range;
} phy_robot_actuator;

typedef struct phy_robot {
    phy_node root; /* all that was made lies beneath it, so phy_node_destroy unloads the robot */
    phy_import_report report;
    const phy_robot_joint *joints; /* in the file's order */
    size_t joint_count;
    const phy_robot_actuator *actuators; /* in the file's order, without those that were left out */
    size_t actuator_count;
    const float *controls; /* those that the actuators start with: the keyframe's, or zeros */
    /* The MJCF tendons that act, as tendons or distance joints, in the file's order. They follow `joints` in one array.
     */
    const phy_robot_joint *tendons;
    size_t tendon_count;
    bool needs_before_step; /* some of its forces come from phy_robot_before_step, and so are not in a saved world */
} phy_robot;

/* Adds the robot of a URDF or MJCF file, told apart by its root element, to a world. `def` may be NULL for the
 * defaults. Returns a result for the caller to free, or NULL with the reason in phy_last_error(). Memory comes from the
 * world's allocator, except that of the parsers. */
PHY_API phy_robot *phy_robot_load(phy_world *world, const char *path, const phy_robot_def *def);

/* The same from a file's bytes, which are not used after the call. It has no folder of its own, so meshes and included
 * files come from the search paths alone. */
PHY_API phy_robot *phy_robot_load_memory(phy_world *world, const void *data, size_t size, const phy_robot_def *def);

/* Frees the result, before or after the world is destroyed. The robot stays in the world. NULL is allowed. */
PHY_API void phy_robot_free(phy_robot *robot);

/* The first joint, or else tendon, with this name, which lasts as long as the result. Finding nothing gives NULL, and
 * is no error. */
PHY_API const phy_robot_joint *phy_robot_find_joint(const phy_robot *robot, const char *name);

/* Sets the drive targets of the actuated joints from one control for each actuator, in the actuator's own units and
 * clamped to its range. Errors: PHY_ERROR_INVALID unless `count` is actuator_count and no control is NaN or past 1e12
 * in effect; PHY_ERROR_STALE_HANDLE if one of the joints is gone. */
PHY_API phy_status phy_robot_set_controls(phy_world *world, const phy_robot *robot, const float *controls,
                                          size_t count);

/* Applies the forces that `use_before_step` asked for, for one fixed step: call it in the world's before_step, or
 * before each phy_world_step. It does nothing for a robot that has none. Calls on one robot must not overlap. Errors:
 * PHY_ERROR_STALE_HANDLE if a part of the robot is gone; PHY_ERROR_DIVERGED if MuJoCo cannot work the forces out. */
PHY_API phy_status phy_robot_before_step(phy_world *world, const phy_robot *robot);

#ifdef __cplusplus
}
#endif
#endif
