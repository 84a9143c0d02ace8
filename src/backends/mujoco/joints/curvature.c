#include "backends/mujoco/joints/curvature.h"

#include "backends/mujoco/engine/integrator.h"

/* The rows may add this fraction of the kinetic energy in a substep. An island at rest counts as moving at this speed,
 * in m/s, so that a gap can still close. */
static const double tolerated_gain = 0.005, least_speed = 0.3;

static pmj_frame frame_ahead(const pmj_island_context *context, uint32_t body) {
    const pmj_body_state state = pmj_body_state_of(context, body);
    return state.link != 0 ? context->model->links.items[state.link].ahead
                           : frame_advance(state.frame, state.velocity, context->model->m.opt.timestep);
}

static double value_at(const phy_scene_joint *joint, const phy_joint_placement *at, phy_dof dof) {
    const bool is_hinge_angle = joint->type == PHY_REVOLUTE && dof == PHY_DOF_RX;
    return phy_axis_is_locked(&joint->axes[dof]) && !is_hinge_angle ? phy_joint_lock_row(joint, at, dof).value
                                                                    : phy_joint_coordinate_row(joint, at, dof).value;
}

static phy_joint_placement place_ahead(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    return pmj_place_joint(context, slot, frame_ahead(context, joint->body_a), frame_ahead(context, joint->body_b));
}

static double tendon_ahead(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *tendon = phy_scene_joint_at(context->scene, slot);
    double sum = 0;
    for (uint32_t i = 0; i < tendon->term_count; i++) {
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, tendon->terms[i].joint);
        const phy_joint_placement at = place_ahead(context, tendon->terms[i].joint);
        const double value = phy_joint_coordinate_row(joint, &at, phy_joint_own_axis(joint)).value;
        sum += tendon->terms[i].coefficient *
               (joint->type == PHY_REVOLUTE ? phy_angle_unwrap(value, context->world->joints.items[slot].angles[i])
                                            : value);
    }
    return sum;
}

double pmj_follow_curvature(const pmj_island_context *context, bool solved) {
    pmj_model *model = context->model;
    const pmj_rows *rows = &context->solver->rows;
    if (rows->curved.count == 0) {
        return 0;
    }
    const double h = model->m.opt.timestep;
    const double *velocity = pmj_predict_poses(model, solved);

    double worst = 0;
    uint32_t placed = PHY_NO_SLOT;
    phy_joint_placement at = {0};
    for (size_t i = 0; i < rows->curved.count; i++) {
        pmj_curved_row *curved = &rows->curved.items[i];
        pmj_row *row = &rows->rows.items[curved->row];
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, row->joint);
        if (row->joint != placed) {
            placed = row->joint;
            at = place_ahead(context, placed);
        }
        const double rate = pmj_rows_rate(rows, row->jacobian, velocity) + curved->kinematic_velocity;
        const double ahead =
            joint->type == PHY_TENDON ? tendon_ahead(context, row->joint) : value_at(joint, &at, curved->dof);
        const double excess = ahead - curved->value - h * rate;
        const double curvature = curved->dof >= PHY_DOF_RX ? phy_angle_unwrap(excess, 0) : excess;
        /* Armature keeps the rate that the coordinate had over the last substep, which was curved too. */
        const double change = -(curved->is_armature ? 2 : row->sign) * (curvature - curved->curvature) / h;
        curved->curvature = curvature;
        row->target += change;
        const double shortfall = row->target - row->sign * (rate - curved->kinematic_velocity);
        worst = greater(worst, row->force != 0 ? fabs(change) : shortfall);
    }
    return worst;
}

double pmj_curved_row_work(const pmj_island_context *context, bool impacts) {
    const pmj_rows *rows = &context->solver->rows;
    double sum = 0;
    for (size_t i = 0; i < rows->curved.count; i++) {
        const pmj_row *row = &rows->rows.items[rows->curved.items[i].row];
        const double work = pmj_row_work(rows, context->model, row, rows->curved.items[i].kinematic_velocity);
        sum += !rows->curved.items[i].is_armature && (impacts || row->kind == PMJ_ROW_EQUALITY) ? work : 0;
    }
    return sum;
}

/* Scales the rates that the targets ask of the coordinates. With no rate a row can only take energy, so the work is
 * then at most the factor squared times what it was. */
static void weaken_rows(const pmj_island_context *context, double factor) {
    const pmj_rows *rows = &context->solver->rows;
    for (size_t i = 0; i < rows->curved.count; i++) {
        pmj_row *row = &rows->rows.items[rows->curved.items[i].row];
        const double still = -row->sign * rows->curved.items[i].kinematic_velocity;
        if (!rows->curved.items[i].is_armature && (row->kind != PMJ_ROW_ONE_SIDED || row->target > still)) {
            row->target = still + factor * (row->target - still);
        }
    }
}

double pmj_limit_curved_row_work(const pmj_island_context *context) {
    const double work = pmj_curved_row_work(context, true);
    if (work <= 0) {
        return 0;
    }
    const double least_energy = pmj_energy_at_speed(context->model, least_speed);
    const double excess = work / (tolerated_gain * (pmj_kinetic_energy(context->model) + least_energy));
    if (excess > 1) {
        weaken_rows(context, 1 / sqrt(excess));
    }
    return excess;
}
