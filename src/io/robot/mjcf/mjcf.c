#include "io/robot/mjcf/mjcf.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/mjcf/couplings.h"
#include "io/robot/mjcf/keyframe.h"
#include "io/robot/mjcf/shapes.h"

static bool is_enabled(const mjModel *compiled, mjtDisableBit part) {
    return !(compiled->opt.disableflags & (int)part);
}

static void read_body(robot_model *model, const mjModel *compiled, int id) {
    robot_link *link = robot_add_link(model, robot_mjcf_name(compiled, mjOBJ_BODY, id));
    const phy_pose inertial = robot_mjcf_pose(compiled->body_ipos, compiled->body_iquat, id);
    link->parent = (size_t)compiled->body_parentid[id];
    link->pose = robot_mjcf_pose(compiled->body_pos, compiled->body_quat, id);
    link->mass = (phy_mass_properties){(float)compiled->body_mass[id], inertial.position,
                                       robot_mjcf_vector(compiled->body_inertia + 3 * id), inertial.rotation};
    link->gravity_scale = (float)(1 - compiled->body_gravcomp[id]);
    link->is_kinematic = compiled->body_mocapid[id] >= 0;
    link->is_free = model->base == PHY_ROBOT_BASE_FLOATING && id != ROBOT_WORLD && link->parent == ROBOT_WORLD &&
                    compiled->body_jntnum[id] == 0 && !link->is_kinematic;
}

static void read_free_joint(const robot_model *model, const mjModel *compiled, int id) {
    const int dof = compiled->jnt_dofadr[id];
    robot_link_at(model, (size_t)compiled->jnt_bodyid[id])->is_free = model->base != PHY_ROBOT_BASE_FIXED;
    if (compiled->jnt_stiffness[id] != 0 || compiled->dof_damping[dof] != 0 || compiled->dof_armature[dof] != 0 ||
        compiled->dof_frictionloss[dof] != 0) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT,
                    "a free joint's spring, damping, friction and armature have no effect");
    }
}

/* Returns the index of its axis. */
static size_t read_joint(robot_model *model, const mjModel *compiled, int id) {
    static const phy_joint_type types[] = {
        [mjJNT_BALL] = PHY_SPHERICAL, [mjJNT_SLIDE] = PHY_PRISMATIC, [mjJNT_HINGE] = PHY_REVOLUTE};
    robot_mjcf_at(model->job, compiled, mjOBJ_JOINT, id);
    if (compiled->jnt_type[id] == mjJNT_FREE) {
        read_free_joint(model, compiled, id);
        return IMPORT_NONE;
    }
    const int dof = compiled->jnt_dofadr[id], position = compiled->jnt_qposadr[id];
    robot_axis *axis = robot_add_axis(model, robot_mjcf_name(compiled, mjOBJ_JOINT, id), types[compiled->jnt_type[id]],
                                      (size_t)compiled->jnt_bodyid[id]);
    axis->anchor = robot_mjcf_vector(compiled->jnt_pos + 3 * id);
    if (axis->type != PHY_SPHERICAL) {
        axis->direction = robot_mjcf_vector(compiled->jnt_axis + 3 * id);
        axis->start = axis->reference = (float)compiled->qpos0[position];
        axis->rest_position = (float)compiled->qpos_spring[position];
    }
    if (is_enabled(compiled, mjDSBL_LIMIT) && is_enabled(compiled, mjDSBL_CONSTRAINT)) {
        axis->range = robot_mjcf_range(compiled->jnt_limited, compiled->jnt_range, id);
    }
    axis->stiffness = is_enabled(compiled, mjDSBL_SPRING) ? (float)compiled->jnt_stiffness[id] : 0;
    axis->damping = is_enabled(compiled, mjDSBL_DAMPER) ? (float)compiled->dof_damping[dof] : 0;
    axis->friction = is_enabled(compiled, mjDSBL_FRICTIONLOSS) ? (float)compiled->dof_frictionloss[dof] : 0;
    axis->armature = (float)compiled->dof_armature[dof];
    if (robot_mjcf_any(compiled->jnt_stiffnesspoly + mjNPOLY * id, mjNPOLY) ||
        robot_mjcf_any(compiled->dof_dampingpoly + mjNPOLY * dof, mjNPOLY)) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED, "its spring and damping keep only their linear terms");
    }
    return model->axes.count - 1;
}

static void read_options(robot_model *model, const mjModel *compiled) {
    model->name = compiled->names; /* the model's own comes first */
    model->has_gravity = true;
    model->gravity = is_enabled(compiled, mjDSBL_GRAVITY) ? robot_mjcf_vector(compiled->opt.gravity) : phy_vec3_zero();
    model->contact = (robot_contact_rules){.with_parent = !is_enabled(compiled, mjDSBL_FILTERPARENT),
                                           .with_fixed_parent = true,
                                           .with_grandparent = true,
                                           .when_close = true};
    import_at(model->job, "<option>");
    if (compiled->opt.density > 0 || compiled->opt.viscosity > 0) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT, "the medium's density and viscosity give no drag or lift");
    }
}

void robot_read_mjcf(robot_model *model, const mjModel *compiled) {
    const int key = robot_find_mjcf_keyframe(model, compiled);
    read_options(model, compiled);
    for (int id = 0; id < compiled->nbody; id++) {
        read_body(model, compiled, id);
    }
    size_t *axes = import_allocate(model->job, (size_t)compiled->njnt, sizeof *axes);
    for (int id = 0; id < compiled->njnt; id++) {
        axes[id] = read_joint(model, compiled, id);
    }
    const mjcf_reader reader = {model, compiled, key, axes};
    robot_read_mjcf_keyframe(&reader);
    robot_sort_tree(model);
    robot_read_mjcf_shapes(model, compiled);
    robot_read_mjcf_couplings(model, compiled, axes, key);
}
