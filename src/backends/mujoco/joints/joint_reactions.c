/* A joint's reaction is the wrench on its body b, about the origin of its frame b. */
#include "backends/mujoco/joints/joint_reactions.h"

void pmj_begin_joint_reactions(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const phy_scene_joint *record = phy_scene_joint_at(context->scene, context->joints[i]);
        pmj_joint *joint = &context->world->joints.items[context->joints[i]];
        joint->angles[0] = record->angle;
        for (uint32_t k = 0; k < phy_joint_term_count(record); k++) {
            joint->angles[k] = phy_scene_joint_at(context->scene, phy_joint_term(record, k).joint)->angle;
        }
        joint->swing_stiffness = 0;
        joint->broken = false;
        joint->impulse = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
        mju_zero(joint->drive_impulses, PHY_DOF_COUNT);
    }
}

/* Adds a wrench on body b, stated about `center`, to a joint's impulse. */
static void add_impulse(const pmj_island_context *context, uint32_t slot, pmj_spatial wrench, const vec *center,
                        double factor) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    const pmj_body_state b = pmj_body_state_of(context, record->body_b);
    const vec local = context->world->joints.items[slot].frames[1].position;
    const vec lever = vec_sub(center ? *center : b.frame.position, frame_apply(b.frame, local));
    pmj_spatial *impulse = &context->world->joints.items[slot].impulse;
    *impulse = spatial_along(*impulse, wrench_from(wrench, lever), factor);
}

void pmj_add_tree_reactions(const pmj_island_context *context, double factor) {
    const pmj_model *model = context->model;
    for (int i = 1; i < model->m.nbody; i++) {
        const pmj_link *link = &model->links.items[i];
        if (link->joint != PHY_NO_SLOT) {
            const vec center = pmj_link_tree_center(model, i);
            const bool on_b = phy_scene_joint_at(context->scene, link->joint)->body_b == link->body;
            add_impulse(context, link->joint, link->joint_wrench, &center, on_b ? factor : -factor);
        }
    }
}

static bool is_tendon(const pmj_island_context *context, uint32_t slot) {
    return phy_scene_joint_at(context->scene, slot)->type == PHY_TENDON;
}

pmj_spatial pmj_row_reaction(const pmj_island_context *context, const pmj_row *row) {
    return is_tendon(context, row->joint) ? (pmj_spatial){vec_axis(0), PMJ_ZERO}
                                          : pmj_row_terms(&context->solver->rows, row)[1].weights;
}

void pmj_add_row_reactions(const pmj_island_context *context) {
    const pmj_rows *rows = &context->solver->rows;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        const double impulse = row->sign * row->force * context->model->m.opt.timestep;
        if (row->joint == PHY_NO_SLOT || impulse == 0) {
            continue;
        }
        if (is_tendon(context, row->joint)) {
            context->world->joints.items[row->joint].impulse.linear.x += impulse;
        } else {
            add_impulse(context, row->joint, pmj_row_reaction(context, row), NULL, impulse);
        }
        if (row->drive >= 0) {
            context->world->joints.items[row->joint].drive_impulses[row->drive] += impulse;
        }
    }
}

void pmj_report_joints(const pmj_island_context *context) {
    const double rate = 1 / context->world->dt;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const pmj_joint *joint = &context->world->joints.items[context->joints[i]];
        phy_joint_report *report = &context->world->joint_reports.items[context->island->joints.first + i];
        const pmj_spatial impulse = joint->broken ? joint->breaking_impulse : joint->impulse;
        report->joint = context->joints[i];
        report->force = vec_rounded(vec_scale(impulse.linear, rate));
        report->torque = vec_rounded(vec_scale(impulse.angular, rate));
        for (int dof = 0; dof < PHY_DOF_COUNT; dof++) {
            report->drive_force[dof] = (float)(joint->drive_impulses[dof] * rate);
        }
    }
}
