/* Reading names, vectors and poses from a compiled MJCF model. */
#ifndef PHYSICS_IO_ROBOT_MJCF_VALUES_H
#define PHYSICS_IO_ROBOT_MJCF_VALUES_H

#include "io/robot/model.h"
#include "io/robot/xml.h"

#include <mujoco/mujoco.h>

/* What is left to phy_robot_before_step. The arrays are by id, and last with the result. */
typedef struct mjcf_deferred {
    bool any;
    bool *actuators, *tendons, *equalities;
} mjcf_deferred;

typedef struct mjcf_reader {
    robot_model *model;
    const mjModel *compiled;
    int key;                 /* the keyframe to start from, or -1 */
    size_t *joint_axes;      /* the index of each joint's axis; IMPORT_NONE for a free one */
    size_t *tendon_axes;     /* the same, with IMPORT_NONE for one that does not act */
    mjcf_deferred *deferred; /* NULL if nothing may be */
} mjcf_reader;

/* Leaves an object's forces to phy_robot_before_step, or else returns false with a note that names `what`. */
bool robot_mjcf_defer(const mjcf_reader *reader, mjtObj type, int id, const char *what);

/* What MuJoCo 3.12 has, or what stands for it in 3.9. */
#if mjVERSION_HEADER >= 3012000
#define MJCF_RECENT(recent, earlier) (recent)
#else
#define MJCF_RECENT(recent, earlier) (earlier)
#endif

static inline int robot_mjcf_actuator_count(const mjModel *compiled) {
    return (int)MJCF_RECENT(compiled->nactuator, compiled->nu);
}

static inline int robot_mjcf_control_address(const mjModel *compiled, int actuator) {
    return MJCF_RECENT(compiled->actuator_ctrladr[actuator], ((void)compiled, actuator));
}

static inline int robot_mjcf_output_address(const mjModel *compiled, int actuator) {
    return MJCF_RECENT(compiled->actuator_outadr[actuator], ((void)compiled, actuator));
}

/* Whether none of these mjDSBL_ flags is set. */
static inline bool robot_mjcf_enabled(const mjModel *compiled, int flags) {
    return !(compiled->opt.disableflags & flags);
}

/* An object's name, or "". */
const char *robot_mjcf_name(const mjModel *compiled, mjtObj type, int id);

/* Makes an object the place of notes and errors. */
void robot_mjcf_at(import_job *job, const mjModel *compiled, mjtObj type, int id);

static inline phy_vec3 robot_mjcf_vector(const mjtNum *v) {
    return phy_vec3_make((float)v[0], (float)v[1], (float)v[2]);
}

static inline phy_quat robot_mjcf_rotation(const mjtNum *q) {
    return phy_quat_make((float)q[1], (float)q[2], (float)q[3], (float)q[0]);
}

static inline phy_pose robot_mjcf_pose(const mjtNum *positions, const mjtNum *rotations, int id) {
    return phy_pose_make(robot_mjcf_vector(positions + 3 * id), robot_mjcf_rotation(rotations + 4 * id));
}

static inline phy_range robot_mjcf_range(const mjtBool *limited, const mjtNum *ranges, int id) {
    return limited[id] ? (phy_range){(float)ranges[2 * id], (float)ranges[2 * id + 1]}
                       : (phy_range){-INFINITY, INFINITY};
}

static inline bool robot_mjcf_any(const mjtNum *values, int count) {
    return mju_L1(values, count) != 0;
}

#endif
