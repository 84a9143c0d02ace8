#include "backends/mujoco/engine/roots.h"

/* Infinite mass or inertia is modelled as armature of this many times a mass. Unlike inertia, armature causes no
 * gyroscopic force. */
static const double infinite_mass_factor = 1e10;

/* A hinge is held if this much of its axis lies along axes of infinite inertia. */
static const double least_held_part = 0.01;

static void add_free_joint(pmj_model *model, pmj_frame frame, pmj_spatial velocity) {
    double *position = pmj_model_add_joint(model, mjJNT_FREE, PMJ_ZERO, PMJ_ZERO);
    vec_store(position, frame.position);
    quat_store(position + 3, frame.rotation);
    vec_store(model->d.qvel + model->m.nv - 6, velocity.linear);
    vec_store(model->d.qvel + model->m.nv - 3, quat_unrotate(frame.rotation, velocity.angular));
}

/* The joints of a root with axis locks: a slide for each free axis, then a hinge or a ball. With exactly one axis of
 * rotation locked, a constraint row holds the ball. */
static void add_unlocked_joints(pmj_model *model, pmj_frame frame, pmj_spatial velocity, uint32_t locks) {
    const int free_rotations = !(locks & PHY_LOCK_RX) + !(locks & PHY_LOCK_RY) + !(locks & PHY_LOCK_RZ);
    for (int i = 0; i < 6; i++) {
        if (!(locks & 1u << i) && (i < 3 || free_rotations == 1)) {
            const vec axis = vec_axis(i % 3);
            *pmj_model_add_joint(model, i < 3 ? mjJNT_SLIDE : mjJNT_HINGE, PMJ_ZERO,
                                 quat_unrotate(frame.rotation, axis)) = 0;
            model->d.qvel[model->m.nv - 1] = vec_dot(axis, i < 3 ? velocity.linear : velocity.angular);
        }
    }
    if (free_rotations > 1) {
        quat_store(pmj_model_add_joint(model, mjJNT_BALL, PMJ_ZERO, PMJ_ZERO), PMJ_NO_ROTATION);
        vec_store(model->d.qvel + model->m.nv - 3, quat_unrotate(frame.rotation, velocity.angular));
    }
}

static void hold_infinite_axes(pmj_model *model, const phy_mass_properties *mass) {
    mjModel *m = &model->m;
    const phy_vec3 inertia = mass->inertia;
    const vec infinite = {isinf(inertia.x) != 0, isinf(inertia.y) != 0, isinf(inertia.z) != 0};
    const int last = (int)m->nv - 1;
    if (m->body_dofnum[m->nbody - 1] == 0 || !pmj_dof_is_angular(m, last)) {
        return;
    }
    if (m->jnt_type[m->njnt - 1] == mjJNT_HINGE) {
        const vec held = vec_multiply(infinite, vec_load(m->jnt_axis + 3 * (m->njnt - 1)));
        m->dof_armature[last] = vec_length(held) > least_held_part ? infinite_mass_factor * mass->mass : 0;
    } else {
        vec_store(m->dof_armature + last - 2, vec_scale(infinite, infinite_mass_factor * mass->mass));
    }
}

void pmj_add_root_joints(pmj_model *model, pmj_frame frame, const phy_scene_body *record) {
    const pmj_link *link = &model->links.items[model->m.nbody - 1];
    if (record->locks == 0) {
        add_free_joint(model, frame, link->velocity);
    } else {
        add_unlocked_joints(model, frame, link->velocity, record->locks);
    }
    if (link->has_infinite_inertia) {
        hold_infinite_axes(model, &record->mass);
    }
}

int pmj_add_kinematic_base(pmj_model *model, pmj_frame frame, pmj_spatial velocity, double carried_mass) {
    const int link = pmj_model_add_link(model, 0, frame, 0, PMJ_ZERO);
    add_free_joint(model, frame, velocity);
    mju_fill(model->m.dof_armature + model->m.nv - 6, infinite_mass_factor * carried_mass, 6);
    return link;
}
