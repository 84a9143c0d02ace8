/* The world's present poses, velocities and targets, in a compiled copy. */
#include "backends/mujoco/native/copy.h"

/* Joint velocities are central differences of the coordinates over this time, in s. In doubles, that is exact to about
 * nine digits. */
static const double instant = 1e-6;

/* How far a static or locked body may be from where the model can put it, in m or rad. */
static const double tolerance = 1e-4;

/* A body's pose after moving at its present velocity. A mocap body has no velocity. */
static pmj_frame pose_after(const phy_scene *scene, uint32_t slot, double time) {
    const phy_body_state state = phy_scene_body_state(scene, slot);
    if (!pmj_slot_is_dynamic(scene, slot)) {
        return frame_from(state.pose);
    }
    const pmj_frame center = {vec_from(phy_scene_body_at(scene, slot)->mass.center), PMJ_NO_ROTATION};
    const pmj_spatial velocity = {vec_from(state.linear_velocity), vec_from(state.angular_velocity)};
    return frame_multiply(frame_advance(frame_multiply(frame_from(state.pose), center), velocity, time),
                          frame_inverse(center));
}

pmj_frame pmj_relative_frame(const pmj_copy *copy, const pmj_attachment *attachment, double time) {
    const phy_scene *scene = copy->world->scene;
    const pmj_frame a = frame_multiply(pose_after(scene, attachment->bodies[0], time), attachment->frames[0]);
    const pmj_frame b = frame_multiply(pose_after(scene, attachment->bodies[1], time), attachment->frames[1]);
    return frame_multiply(frame_inverse(a), b);
}

pmj_chain pmj_present_chain(const pmj_copy *copy, const pmj_attachment *attachment) {
    pmj_chain chain = pmj_chain_at(&attachment->freedom, pmj_relative_frame(copy, attachment, 0));
    const phy_scene_joint *joint =
        attachment->joint == PHY_NO_SLOT ? NULL : phy_scene_joint_at(copy->world->scene, attachment->joint);
    pmj_motion *twist = &chain.motions[chain.count - 1];
    if (joint && joint->type == PHY_REVOLUTE && twist->free) {
        twist->value = phy_angle_unwrap(twist->value, joint->angle);
    }
    return chain;
}

bool pmj_copy_fits(const pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        const phy_scene_body *record = phy_scene_body_at(scene, slot);
        if (record->active && record->type == PHY_STATIC) {
            const pmj_frame moved =
                frame_multiply(frame_inverse(copy->bodies.items[slot].pose), frame_from(record->state.pose));
            if (vec_length(moved.position) + vec_length(moved.rotation.v) > tolerance * tolerance) {
                return false;
            }
        }
    }
    for (uint32_t i = 0; i < copy->attachments.count; i++) {
        const pmj_attachment *attachment = &copy->attachments.items[i];
        if (attachment->joint == PHY_NO_SLOT && !attachment->free_joint) {
            const pmj_chain chain = pmj_present_chain(copy, attachment);
            if (pmj_chain_error(&chain, pmj_relative_frame(copy, attachment, 0)) > tolerance) {
                return false;
            }
        }
    }
    return true;
}

static double *position_of(const pmj_copy *copy, double *qpos, const mjsJoint *joint) {
    return qpos + copy->model->jnt_qposadr[mjs_getId(joint->element)];
}

static void write_attachment(const pmj_copy *copy, const pmj_attachment *attachment, double time, double *qpos) {
    if (attachment->free_joint) {
        const pmj_frame pose = pose_after(copy->world->scene, attachment->bodies[1], time);
        vec_store(position_of(copy, qpos, attachment->free_joint), pose.position);
        quat_store(position_of(copy, qpos, attachment->free_joint) + 3, pose.rotation);
        return;
    }
    const pmj_chain now = pmj_present_chain(copy, attachment);
    const pmj_chain then = pmj_chain_at(&attachment->freedom, pmj_relative_frame(copy, attachment, time));
    for (int i = 0; i < then.count; i++) {
        const pmj_motion *motion = &then.motions[i];
        if (motion->type == mjJNT_BALL) {
            const pmj_quat turn = attachment->child ? motion->turn : quat_inverse(motion->turn);
            const pmj_quat from_rest = quat_multiply(quat_inverse(attachment->ball_rest), turn);
            quat_store(
                position_of(copy, qpos, attachment->joints[i]),
                quat_multiply(quat_inverse(attachment->ball_frame), quat_multiply(from_rest, attachment->ball_frame)));
        } else if (motion->free) {
            *position_of(copy, qpos, attachment->joints[i]) =
                motion->type == mjJNT_HINGE ? phy_angle_unwrap(motion->value, now.motions[i].value) : motion->value;
        }
    }
}

static void write_positions(const pmj_copy *copy, double time, double *qpos) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t i = 0; i < copy->attachments.count; i++) {
        write_attachment(copy, &copy->attachments.items[i], time, qpos);
    }
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        const phy_scene_joint *tendon = phy_scene_joint_at(scene, slot);
        if (copy->joints.items[slot].rotor) {
            *position_of(copy, qpos, copy->joints.items[slot].rotor) =
                phy_joint_coordinate(scene, tendon, PHY_DOF_MAIN) +
                time * phy_joint_coordinate_rate(scene, tendon, PHY_DOF_MAIN);
        }
    }
}

void pmj_copy_state(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    mjModel *m = copy->model;
    mjData *d = copy->data;
    mj_resetData(m, d);
    PMJ_RESIZE(copy->world->allocator, copy->numbers, m->nq + 1);
    write_positions(copy, -instant, copy->numbers.items);
    write_positions(copy, instant, d->qpos);
    mj_differentiatePos(m, d->qvel, 2 * instant, copy->numbers.items, d->qpos);
    write_positions(copy, 0, d->qpos);
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        const phy_scene_body *record = phy_scene_body_at(scene, slot);
        if (record->active && record->type == PHY_KINEMATIC) {
            const ptrdiff_t mocap = m->body_mocapid[mjs_getId(copy->bodies.items[slot].body->element)];
            vec_store(d->mocap_pos + 3 * mocap, vec_from(record->state.pose.position));
            quat_store(d->mocap_quat + 4 * mocap, quat_from(record->state.pose.rotation));
        }
    }
    for (uint32_t i = 0; i < copy->axes.count; i++) {
        const pmj_copied_axis *axis = &copy->axes.items[i];
        if (axis->actuator) {
            m->actuator_biasprm[(ptrdiff_t)mjNBIAS * mjs_getId(axis->actuator->element)] =
                pmj_actuator_bias(copy, axis);
        }
    }
    vec_store(m->opt.gravity, vec_from(scene->gravity));
}
