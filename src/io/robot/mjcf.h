/* MJCF, parsed and compiled by MuJoCo, and read from the compiled model. */
#ifndef ROBOT_MJCF_H
#define ROBOT_MJCF_H

#include "io/robot/model.h"
#include "io/robot/xml.h"

#include <mujoco/mujoco.h>

/* Every name that MuJoCo is given starts with this, so that it asks for the file instead of opening it. */
#define MJCF_SCHEME "scene:/"

/* Added to the name of each file that MuJoCo will parse as XML, so that it is known to need screening. */
#define MJCF_XML_MARK "#.xml"

/* How large the model is growing, over all of its files. */
typedef struct mjcf_budget {
    size_t written;
    double elements; /* with their copies */
    double copies;   /* the most times that the next file may be repeated; starts at 1 */
} mjcf_budget;

/* mjcf_screen.c. The text that MuJoCo gets for a document: line for line the same, but without what is only for looks,
 * and with no file name that leads past MJCF_SCHEME. Refuses what is not rigid, or too large. */
import_bytes robot_screen_mjcf(import_job *job, const xml_element *root, const char *file, mjcf_budget *budget);

/* mjcf_compile.c. Stores a model that the caller deletes, even if the job then fails. */
void robot_compile_mjcf(import_job *job, const xml_element *root, mjModel **compiled);

/* mjcf.c */
void robot_read_mjcf(robot_model *model, const mjModel *compiled);

/* mjcf_shapes.c */
void robot_read_mjcf_shapes(robot_model *model, const mjModel *compiled);

/* mjcf_couplings.c. `axes` has the index of each joint's axis, or IMPORT_NONE. */
void robot_read_mjcf_couplings(robot_model *model, const mjModel *compiled, const size_t *axes);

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
