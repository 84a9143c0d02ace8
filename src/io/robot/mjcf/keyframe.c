#include "io/robot/mjcf/keyframe.h"

#include "io/common/memory.h"

#include <string.h>

enum {
    MAX_LISTED = 20 /* keyframes in a message */
};

static const char *key_name(import_job *job, const mjModel *compiled, int key) {
    const char *name = robot_mjcf_name(compiled, mjOBJ_KEY, key);
    return *name ? name : import_format(job, "%d", key);
}

int robot_find_mjcf_keyframe(const robot_model *model, const mjModel *compiled) {
    import_job *job = model->job;
    if (!model->keyframe) {
        return -1;
    }
    const int named = mj_name2id(compiled, mjOBJ_KEY, model->keyframe);
    if (named >= 0) {
        return named;
    }
    const char *list = "none";
    for (int key = 0; key < compiled->nkey; key++) {
        const char *name = key_name(job, compiled, key);
        if (strcmp(name, model->keyframe) == 0) {
            return key;
        }
        if (key < MAX_LISTED) {
            list = import_format(job, "%s%s\"%.40s\"", key > 0 ? list : "", key > 0 ? ", " : "", name);
        }
    }
    import_nowhere(job);
    import_fail(job, PHY_ERROR_INVALID, "there is no keyframe \"%.100s\"; the model has %s%s", model->keyframe, list,
                compiled->nkey > MAX_LISTED ? " and more" : "");
}

/* A keyframe's quaternion may have any length, and one of zero means no turn. */
static phy_quat unit_rotation(const mjtNum *given) {
    mjtNum rotation[4];
    mju_copy4(rotation, given);
    mju_normalize4(rotation);
    return robot_mjcf_rotation(rotation);
}

/* A free joint's linear velocity is in the world's axes. Every angular one is in the body's. */
static void read_joint_state(const mjcf_reader *reader, int id, const mjtNum *position, const mjtNum *velocity) {
    const mjModel *compiled = reader->compiled;
    if (compiled->jnt_type[id] == mjJNT_FREE) {
        robot_link *link = robot_link_at(reader->model, (size_t)compiled->jnt_bodyid[id]);
        link->pose = phy_pose_make(robot_mjcf_vector(position), unit_rotation(position + 3));
        link->start_velocity = robot_mjcf_vector(velocity);
        link->start_spin = phy_quat_rotate(link->pose.rotation, robot_mjcf_vector(velocity + 3));
        return;
    }
    robot_axis *axis = robot_axis_at(reader->model, reader->joint_axes[id]);
    if (axis->type == PHY_SPHERICAL) {
        axis->start_turn = unit_rotation(position);
        axis->start_rate = robot_mjcf_vector(velocity);
    } else {
        axis->start = (float)*position;
        axis->start_rate = phy_vec3_scale(axis->direction, (float)*velocity);
    }
}

/* Those that the keyframe moves from their reference, which wakes them. */
static const bool *find_disturbed_trees(const mjcf_reader *reader, const mjtNum *positions, const mjtNum *velocities) {
    const mjModel *compiled = reader->compiled;
    bool *is_disturbed = import_allocate(reader->model->job, (size_t)compiled->ntree, sizeof *is_disturbed);
    mjtNum *offsets = import_allocate(reader->model->job, (size_t)compiled->nv, sizeof *offsets);
    mj_differentiatePos(compiled, offsets, 1, compiled->qpos0, positions);
    for (int dof = 0; dof < compiled->nv; dof++) {
        is_disturbed[compiled->dof_treeid[dof]] |= fabs(offsets[dof]) > 1e-9 || velocities[dof] != 0;
    }
    return is_disturbed;
}

void robot_read_mjcf_keyframe(const mjcf_reader *reader) {
    const mjModel *compiled = reader->compiled;
    const ptrdiff_t key = reader->key;
    if (key < 0) {
        return;
    }
    const mjtNum *positions = compiled->key_qpos + key * compiled->nq,
                 *velocities = compiled->key_qvel + key * compiled->nv;
    for (int id = 0; id < compiled->njnt; id++) {
        read_joint_state(reader, id, positions + compiled->jnt_qposadr[id], velocities + compiled->jnt_dofadr[id]);
    }
    const bool *is_disturbed = find_disturbed_trees(reader, positions, velocities);
    for (int id = 0; id < compiled->nbody; id++) {
        if (compiled->body_treeid[id] >= 0 && is_disturbed[compiled->body_treeid[id]]) {
            robot_link_at(reader->model, (size_t)id)->starts_asleep = false;
        }
        if (compiled->body_mocapid[id] >= 0) {
            const ptrdiff_t mocap = key * compiled->nmocap + compiled->body_mocapid[id];
            robot_link_at(reader->model, (size_t)id)->pose = phy_pose_make(
                robot_mjcf_vector(compiled->key_mpos + 3 * mocap), unit_rotation(compiled->key_mquat + 4 * mocap));
        }
    }
}
