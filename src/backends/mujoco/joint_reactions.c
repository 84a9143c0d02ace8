#include "backends/mujoco/joint_reactions.h"

void pmj_begin_joints(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->joints.count; i++) {
        const phy_scene_joint *record = phy_scene_joint_at(task->scene, task->joints[i]);
        pmj_joint *joint = &task->world->joints.items[task->joints[i]];
        joint->angles[0] =
            record->type == PHY_GEAR ? phy_scene_joint_at(task->scene, record->joint_b)->angle : record->angle;
        joint->angles[1] = record->type == PHY_GEAR ? phy_scene_joint_at(task->scene, record->joint_a)->angle : 0;
        joint->impulse = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
        mju_zero(joint->drive_impulses, PHY_DOF_COUNT);
    }
}

/* Adds a wrench on body b, stated about `center`, to a joint's impulse. */
static void add_impulse(const pmj_task *task, uint32_t slot, pmj_spatial wrench, const vec *center, double factor) {
    const phy_scene_joint *record = phy_scene_joint_at(task->scene, slot);
    const pmj_stance b = pmj_stance_of(task, record->body_b);
    const vec local = task->world->joints.items[slot].frames[1].position;
    const vec lever = vec_sub(center ? *center : b.frame.position, frame_apply(b.frame, local));
    pmj_spatial *impulse = &task->world->joints.items[slot].impulse;
    *impulse = spatial_along(*impulse, wrench_from(wrench, lever), factor);
}

void pmj_collect_supports(const pmj_task *task, double factor) {
    const pmj_model *model = task->model;
    for (int i = 1; i < model->m.nbody; i++) {
        const pmj_link *link = &model->links.items[i];
        if (link->joint != PHY_NO_SLOT) {
            const vec center = vec_load(model->d.subtree_com + 3 * model->m.body_rootid[i]);
            const bool on_b = phy_scene_joint_at(task->scene, link->joint)->body_b == link->body;
            add_impulse(task, link->joint, link->support, &center, on_b ? factor : -factor);
        }
    }
}

void pmj_collect_rows(const pmj_task *task) {
    const pmj_rows *rows = &task->solver->rows;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        const double impulse = row->sign * row->force * task->model->m.opt.timestep;
        if (row->joint == PHY_NO_SLOT || impulse == 0) {
            continue;
        }
        add_impulse(task, row->joint, rows->jacobians.items[row->jacobian].terms[1].weights, NULL, impulse);
        if (row->drive >= 0) {
            task->world->joints.items[row->joint].drive_impulses[row->drive] += impulse;
        }
    }
}

void pmj_report_joints(const pmj_task *task) {
    const double rate = 1 / task->world->dt;
    for (uint32_t i = 0; i < task->island->joints.count; i++) {
        const pmj_joint *joint = &task->world->joints.items[task->joints[i]];
        phy_joint_report *report = &task->world->joint_reports.items[task->island->joints.first + i];
        report->joint = task->joints[i];
        report->force = vec_rounded(vec_scale(joint->impulse.linear, rate));
        report->torque = vec_rounded(vec_scale(joint->impulse.angular, rate));
        for (int dof = 0; dof < PHY_DOF_COUNT; dof++) {
            report->drive_force[dof] = (float)(joint->drive_impulses[dof] * rate);
        }
    }
}
