/* MuJoCo bounds each row alone, but a threshold is on the length of a force or a torque. Each row of a joint is first
 * bounded by the whole threshold. If together they then pass on too much, each gets only its part of that. */
#include "backends/mujoco/joints/breaking.h"

#include "backends/mujoco/joints/joint_reactions.h"

/* No row gets less than this part, so that a slight change of direction is not taken for giving way. */
static const double least_part = 0.1;

/* A force this close to its bound is at it, and a reaction this far past a threshold is sure to break the joint. */
static const double margin = 1.001;

/* Rows that pass on more than this many times a threshold are worth another solve. */
static const double tolerated_excess = 1.02;

/* A row reaches its bound when it gives at this speed, in m/s or rad/s. Newton's method does not converge on many rows
 * that switch at once from rigid to bounded. */
static const double yield_speed = 0.03;

static bool is_overload(const pmj_island_context *context, uint32_t slot, pmj_spatial impulse) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    return vec_length(impulse.linear) > record->break_force * context->world->dt ||
           vec_length(impulse.angular) > record->break_torque * context->world->dt;
}

void pmj_begin_breaking(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        pmj_joint *joint = &context->world->joints.items[context->joints[i]];
        joint->yields = false;
        joint->overload = joint->direction = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
    }
}

/* Sets the direction of a force or a torque that has none yet and passes on too much. Returns whether it did. */
static bool direct(vec *direction, vec impulse, double most) {
    if (vec_square(*direction) > 0 || vec_length(impulse) <= tolerated_excess * most) {
        return false;
    }
    *direction = vec_scale(impulse, 1 / vec_length(impulse));
    return true;
}

bool pmj_yield_overloaded_joints(const pmj_island_context *context, bool again) {
    const double dt = context->world->dt;
    bool overloaded = false, directed = false;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const phy_scene_joint *record = phy_scene_joint_at(context->scene, context->joints[i]);
        pmj_joint *joint = &context->world->joints.items[context->joints[i]];
        if (joint->yields) {
            directed |= direct(&joint->direction.linear, joint->impulse.linear, record->break_force * dt);
            directed |= direct(&joint->direction.angular, joint->impulse.angular, record->break_torque * dt);
        } else if (is_overload(context, context->joints[i], joint->impulse)) {
            joint->yields = overloaded = true;
            joint->overload = joint->impulse;
        }
    }
    for (uint32_t i = 0; overloaded && again && i < context->island->joints.count; i++) {
        const phy_scene_joint *record = phy_scene_joint_at(context->scene, context->joints[i]);
        context->world->joints.items[context->joints[i]].yields =
            isfinite(record->break_force) || isfinite(record->break_torque);
    }
    return overloaded || directed;
}

/* The reaction on body b of a unit force in a row: a force at the joint, or else a torque. */
static pmj_spatial unit_reaction(const pmj_island_context *context, const pmj_row *row) {
    const pmj_spatial weights = pmj_row_reaction(context, row);
    return (pmj_spatial){weights.linear, vec_square(weights.linear) > 0 ? PMJ_ZERO : weights.angular};
}

/* The greatest force in a row whose reaction is `unit` for each unit of it. */
static double strength_along(vec unit, vec direction, double threshold) {
    const double scale = vec_length(unit);
    const double part = vec_square(direction) > 0 ? greater(least_part, fabs(vec_dot(unit, direction)) / scale) : 1;
    return part * threshold / scale;
}

static double strength_of(const pmj_island_context *context, const pmj_row *row) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, row->joint);
    const pmj_spatial unit = unit_reaction(context, row);
    const pmj_spatial direction = context->world->joints.items[row->joint].direction;
    return vec_square(unit.linear) > 0    ? strength_along(unit.linear, direction.linear, record->break_force)
           : vec_square(unit.angular) > 0 ? strength_along(unit.angular, direction.angular, record->break_torque)
                                          : INFINITY;
}

/* A one-sided row becomes a constant force of half its strength, plus a bounded row for as much either way. */
static void bound_row(const pmj_island_context *context, size_t index) {
    pmj_rows *rows = &context->solver->rows;
    pmj_row *row = &rows->rows.items[index];
    const double strength = greater(strength_of(context, row), mjMINVAL);
    if (isinf(strength) || row->kind == PMJ_ROW_CONSTANT || (row->kind == PMJ_ROW_BOUNDED && row->bound < strength)) {
        return;
    }
    pmj_rows_inverse_mass(rows, context->model, row->jacobian);
    row->preload = row->kind == PMJ_ROW_ONE_SIDED ? strength / 2 : 0;
    row->kind = PMJ_ROW_BOUNDED;
    row->inactive = false;
    row->strength = strength;
    row->damping = lesser(row->damping, strength / yield_speed);
    row->bound = strength - row->preload;
    if (row->preload > 0 && rows->jacobians.items[row->jacobian].inverse_mass > 0) {
        pmj_row constant = *row;
        constant.kind = PMJ_ROW_CONSTANT;
        constant.force = row->preload;
        constant.strength = 0;
        constant.positional = row->positional = false;
        *PMJ_APPEND(context->world->allocator, rows->rows) = constant;
    }
}

void pmj_bound_yielding_rows(const pmj_island_context *context) {
    const pmj_rows *rows = &context->solver->rows;
    for (size_t i = 0, count = rows->rows.count; i < count; i++) {
        const uint32_t joint = rows->rows.items[i].joint;
        if (joint != PHY_NO_SLOT && context->world->joints.items[joint].yields) {
            bound_row(context, i);
        }
    }
}

void pmj_find_broken_joints(const pmj_island_context *context) {
    const pmj_rows *rows = &context->solver->rows;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const pmj_row *row = &rows->rows.items[i];
        if (row->strength > 0 && margin * fabs(row->force + row->preload) > row->strength) {
            pmj_joint *joint = &context->world->joints.items[row->joint];
            const phy_scene_joint *record = phy_scene_joint_at(context->scene, row->joint);
            const pmj_spatial unit = unit_reaction(context, row), none = {PMJ_ZERO, PMJ_ZERO};
            const double size = vec_square(unit.linear) > 0 ? record->break_force / vec_length(unit.linear)
                                                            : record->break_torque / vec_length(unit.angular);
            const double impulse = margin * copysign(size, row->sign * row->force) * context->world->dt;
            joint->broken = true;
            joint->breaking_impulse = is_overload(context, row->joint, joint->overload)
                                          ? joint->overload
                                          : spatial_along(none, unit, impulse);
        }
    }
}
