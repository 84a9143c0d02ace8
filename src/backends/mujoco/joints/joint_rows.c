/* Each row has a target velocity. Rigid locks and limits use Baumgarte stabilization, and a limit that has not been
 * reached is speculative: it may be reached within the substep, but not passed. Springs and drives are implicit
 * dampers. The coordinates and their Jacobians come from <physics/backend/coordinates.h>. */
#include "backends/mujoco/joints/joint_rows.h"

#include "backends/mujoco/joints/breaking.h"
#include "backends/mujoco/joints/geometric_stiffness.h"
#include "backends/mujoco/joints/springs.h"
#include "backends/mujoco/model/kinematic_trees.h"

/* The fraction of a position error that one substep removes. A straight step leaves a curved constraint, and
 * removing nearly all of that error supplies the centripetal force without losing energy. A row that follows its
 * curvature has much less error, and is steadier with the second. */
static const double baumgarte_factor = 0.8, curved_baumgarte_factor = 0.5;

/* In m/s or rad/s. It bounds the fight between joints that cannot all be satisfied. */
static const double max_correction_speed = 5;

/* Baumgarte stabilization of an error that an edit made would leave speed in the bodies. So after an edit, position
 * correction removes it instead, at this rate in 1/s. That applies to an error of more than this many metres or
 * radians plus this fraction of a step's motion. */
static const double correction_rate = 40, resting_error = 0.001, moving_error_fraction = 0.25;

/* A limit is left out of the solve if reaching it in the substep would take more than twice the coordinate's speed,
 * plus this many m/s or rad/s, plus this multiple of the fastest contact's speed. A wrong guess costs a second
 * solve. */
static const double inactive_speed = 1, inactive_speed_per_contact_speed = 5;

/* A coordinate of a joint, ready to have rows put on it. */
typedef struct coordinate {
    uint32_t joint, jacobian;
    phy_dof dof;
    bool wraps; /* it is an angle in [-pi, pi], with no count of whole turns */
    bool is_angle;
    double value;
    double kinematic_velocity; /* the rate that kinematic bodies give it */
    double rate;               /* now */
    double armature;           /* what its own row of armature adds to its inertia */
    double motion;             /* the sum of the magnitudes of its terms' rates */
} coordinate;

/* A joint's two bodies, and its frames measured from body b's centre. */
typedef struct placement {
    pmj_body_state states[2];
    phy_joint_placement at;
} placement;

static placement place_joint(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    placement self = {.states = {pmj_body_state_of(context, joint->body_a), pmj_body_state_of(context, joint->body_b)}};
    self.at = pmj_place_joint(context, slot, self.states[0].frame, self.states[1].frame);
    return self;
}

/* Stores the two terms of a Jacobian row times a factor, and adds their parts to the coordinate's three rates. */
static void take_terms(const placement *place, const phy_joint_row *row, double factor, pmj_term terms[2],
                       coordinate *own) {
    const pmj_spatial weights[2] = {{vec_from(row->linear_a), vec_from(row->angular_a)},
                                    {vec_from(row->linear_b), vec_from(row->angular_b)}};
    const phy_vec3 levers[2] = {phy_vec3_sub(place->at.frame_a.position, place->at.center_a),
                                phy_vec3_sub(place->at.frame_b.position, place->at.center_b)};
    for (int side = 0; side < 2; side++) {
        const pmj_spatial velocity = place->states[side].velocity;
        const pmj_spatial scaled = {vec_scale(weights[side].linear, factor), vec_scale(weights[side].angular, factor)};
        terms[side] = (pmj_term){place->states[side].link, scaled, vec_from(levers[side])};
        own->rate += spatial_dot(scaled, velocity);
        own->kinematic_velocity += terms[side].link == 0 ? spatial_dot(scaled, velocity) : 0;
        own->motion += sqrt(vec_square(scaled.linear) * vec_square(velocity.linear)) +
                       sqrt(vec_square(scaled.angular) * vec_square(velocity.angular));
    }
}

/* Whether a revolute or prismatic joint's coordinate is a dof of a tree. */
static bool is_dof(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    const pmj_joint *joint = &context->world->joints.items[slot];
    const bool moves =
        pmj_body_state_of(context, record->body_a).link != 0 || pmj_body_state_of(context, record->body_b).link != 0;
    return (record->type == PHY_REVOLUTE || record->type == PHY_PRISMATIC) && moves && joint->in_tree &&
           !(joint->tree_locks & 1u << phy_joint_own_axis(record));
}

static coordinate measure(const pmj_island_context *context, uint32_t slot, const placement *place, phy_dof dof,
                          phy_joint_row row) {
    const phy_joint_type type = phy_scene_joint_at(context->scene, slot)->type;
    coordinate own = {.joint = slot, .dof = dof, .is_angle = dof >= PHY_DOF_RX, .value = row.value};
    own.wraps = own.is_angle && type != PHY_REVOLUTE;
    pmj_term terms[2];
    take_terms(place, &row, 1, terms, &own);
    own.jacobian = pmj_rows_add_jacobian(&context->solver->rows, context->model, terms, 2, type != PHY_PULLEY);
    return own;
}

static double inverse_mass_of(const pmj_island_context *context, const coordinate *own) {
    const double without_armature = pmj_rows_inverse_mass(&context->solver->rows, context->model, own->jacobian);
    return without_armature / (1 + own->armature * without_armature);
}

/* In a pile, a second solve would cost more than the rows that are saved. */
static bool is_far_from_limit(const pmj_island_context *context, const coordinate *own, double target) {
    const double impact_speed = inactive_speed_per_contact_speed * context->solver->max_contact_speed;
    return context->method == mjSOL_NEWTON && -target > 2 * fabs(own->rate) + inactive_speed + impact_speed;
}

/* Adds a row that drives `sign` times the coordinate's rate toward a target. */
static pmj_row *add_row(const pmj_island_context *context, const coordinate *own, pmj_row_kind kind, double sign,
                        double target, double damping) {
    pmj_rows *rows = &context->solver->rows;
    pmj_row *row = PMJ_APPEND(context->world->allocator, rows->rows);
    *row = (pmj_row){.kind = kind,
                     .jacobian = own->jacobian,
                     .sign = sign,
                     .target = target - sign * own->kinematic_velocity,
                     .damping = damping,
                     .inactive = kind == PMJ_ROW_ONE_SIDED && is_far_from_limit(context, own, target),
                     .joint = own->joint,
                     .drive = -1};
    if (!row->inactive) {
        pmj_rows_inverse_mass(rows, context->model, own->jacobian);
    }
    return row;
}

/* Whether a row's target allows for curvature; see curvature.h. */
static bool is_curved(const pmj_island_context *context, const coordinate *own, pmj_row_kind kind) {
    const pmj_joint *joint = &context->world->joints.items[own->joint];
    return !joint->in_tree && !joint->yields &&
           phy_joint_term_count(phy_scene_joint_at(context->scene, own->joint)) == 0 &&
           (kind == PMJ_ROW_EQUALITY || !own->is_angle);
}

/* For the row that was added last. */
static void follow_curvature(const pmj_island_context *context, const coordinate *own, bool is_armature) {
    pmj_rows *rows = &context->solver->rows;
    *PMJ_APPEND(context->world->allocator, rows->curved) =
        (pmj_curved_row){.row = rows->rows.count - 1,
                         .dof = own->dof,
                         .is_armature = is_armature,
                         .value = own->value,
                         .kinematic_velocity = own->kinematic_velocity};
}

/* Adds a row that keeps `error` at zero, or at or above zero if it is one-sided. The error is sign * (coordinate -
 * bound). */
static void add_rigid_row(pmj_island_context *context, const coordinate *own, pmj_row_kind kind, double sign,
                          double error) {
    const double h = context->model->m.opt.timestep;
    const double expected = resting_error + moving_error_fraction * context->world->dt * own->motion;
    const bool slack = kind == PMJ_ROW_ONE_SIDED && error > 0;
    const bool displaced = context->edited && !slack && fabs(error) > expected;
    const bool curved = is_curved(context, own, kind);
    const double factor = curved ? curved_baumgarte_factor : baumgarte_factor;
    const double fastest = displaced ? resting_error / context->world->dt : max_correction_speed;
    const double target = slack ? -error / h : clamped(-factor * error / h, -fastest, fastest);
    pmj_row *row = add_row(context, own, kind, sign, target, INFINITY);
    row->positional = true;
    row->correction = slack ? -error : -error * lesser(1, correction_rate * context->world->dt);
    const pmj_rows *rows = &context->solver->rows;
    if (curved && (row->inactive || rows->jacobians.items[own->jacobian].inverse_mass > 0)) {
        follow_curvature(context, own, false);
    }
    if (displaced && rows->jacobians.items[own->jacobian].inverse_mass > 0) {
        context->needs_correction = true;
        context->max_position_error = greater(context->max_position_error, own->is_angle ? 0 : fabs(error));
    }
}

static void add_limit(pmj_island_context *context, const coordinate *own, pmj_row_kind kind, double sign, double error,
                      phy_spring spring) {
    if (!phy_spring_is_set(spring)) {
        add_rigid_row(context, own, kind, sign, error);
        return;
    }
    const double h = context->model->m.opt.timestep;
    const pmj_spring_weights weights =
        pmj_weigh_spring(context, own->jacobian, spring.stiffness, inverse_mass_of(context, own));
    const double damping = spring.damping + h * spring.stiffness * weights.after;
    const double force = -spring.stiffness * (error - h * weights.before * sign * own->rate);
    const bool slack = kind == PMJ_ROW_ONE_SIDED && error > 0;
    add_row(context, own, kind, sign, slack ? -error / h : force / damping, damping);
}

static void add_limits(pmj_island_context *context, const coordinate *own, const phy_scene_axis *axis) {
    const double lower = axis->limits.lower, upper = axis->limits.upper;
    if (lower == upper) {
        const double error = own->wraps ? phy_angle_wrap((float)(own->value - lower)) : own->value - lower;
        add_limit(context, own, PMJ_ROW_EQUALITY, 1, error, axis->limit_spring);
        return;
    }
    const bool is_length = own->dof == PHY_DOF_MAIN && !own->is_angle; /* which is never negative anyway */
    if (isfinite(lower) && (!is_length || lower > 0)) {
        add_limit(context, own, PMJ_ROW_ONE_SIDED, 1, own->value - lower, axis->limit_spring);
    }
    if (isfinite(upper)) {
        add_limit(context, own, PMJ_ROW_ONE_SIDED, -1, upper - own->value, axis->limit_spring);
    }
}

static void add_drive(pmj_island_context *context, const coordinate *own, const phy_scene_axis *axis) {
    const double in_trees = inverse_mass_of(context, own);
    const double inverse_mass =
        axis->model == PHY_DRIVE_FORCE
            ? in_trees
            : pmj_rows_constrained_inverse_mass(&context->solver->rows, context->model, own->jacobian, in_trees);
    const double scale = axis->model == PHY_DRIVE_FORCE ? 1 : inverse_mass > 0 ? 1 / inverse_mass : 0;
    const double h = context->model->m.opt.timestep, stiffness = scale * axis->stiffness;
    const pmj_spring_weights weights = pmj_weigh_spring(context, own->jacobian, stiffness, inverse_mass);
    const double offset = axis->target.position - own->value;
    const double error = own->wraps ? phy_angle_wrap((float)offset) : offset;
    const double force = stiffness * (error + h * weights.before * own->rate) +
                         scale * axis->damping * axis->target.velocity + axis->target.effort;
    const double damping = scale * axis->damping + h * stiffness * weights.after;
    pmj_row *row = NULL;
    if (damping > 0 && inverse_mass > 0 && axis->max_force > 0) {
        row = add_row(context, own, isinf(axis->max_force) ? PMJ_ROW_EQUALITY : PMJ_ROW_BOUNDED, 1, force / damping,
                      damping);
        row->bound = isinf(axis->max_force) ? 0 : axis->max_force;
    } else {
        row = add_row(context, own, PMJ_ROW_CONSTANT, 1, 0, 0);
        row->force = clamped(force, -axis->max_force, axis->max_force);
    }
    row->drive = (int)own->dof;
    if (isfinite(axis->max_velocity) && axis->max_force > 0) {
        add_row(context, own, PMJ_ROW_EQUALITY, 1, 0, (double)axis->max_force / axis->max_velocity)->drive =
            (int)own->dof;
    }
}

static bool does_nothing(const phy_scene_axis *axis) {
    return isinf(axis->limits.lower) && isinf(axis->limits.upper) && axis->friction == 0 && !axis->driven;
}

/* The row of a coordinate, with a revolute joint's whole turns. */
static coordinate measure_axis(const pmj_island_context *context, uint32_t slot, const placement *place, phy_dof dof) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    coordinate own = measure(context, slot, place, dof, phy_joint_coordinate_row(record, &place->at, dof));
    if (own.is_angle && !own.wraps) {
        double *angle = &context->world->joints.items[slot].angles[0];
        own.value = *angle = phy_angle_unwrap(own.value, *angle);
    }
    const bool in_tree = is_dof(context, slot);
    context->solver->rows.jacobians.items[own.jacobian].in_tree = in_tree;
    own.armature = in_tree ? 0 : record->armature;
    return own;
}

/* The coordinate of a gear or a tendon. The last joint's terms come first, so that for a gear, as in every other row,
 * the second term is on body b. */
static coordinate measure_sum(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    const uint32_t count = phy_joint_term_count(record);
    double *angles = context->world->joints.items[slot].angles;
    coordinate own = {.joint = slot, .is_angle = true, .armature = record->armature};
    pmj_term terms[PMJ_MAX_TERMS];
    bool in_tree = true;
    for (uint32_t i = 0; i < count; i++) {
        const phy_scene_term term = phy_joint_term(record, i);
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, term.joint);
        const placement place = place_joint(context, term.joint);
        const phy_joint_row row = phy_joint_coordinate_row(joint, &place.at, phy_joint_own_axis(joint));
        angles[i] = joint->type == PHY_REVOLUTE ? phy_angle_unwrap(row.value, angles[i]) : row.value;
        own.value += term.coefficient * angles[i];
        take_terms(&place, &row, term.coefficient, terms + 2 * (count - 1 - i), &own);
        in_tree = in_tree && is_dof(context, term.joint);
    }
    own.jacobian = pmj_rows_add_jacobian(&context->solver->rows, context->model, terms, 2 * (int)count, true);
    context->solver->rows.jacobians.items[own.jacobian].in_tree = in_tree;
    return own;
}

/* Armature that no dof holds is a row that keeps the coordinate's rate, with a force of armature times the
 * acceleration. */
static void add_armature(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    if (record->armature == 0 || is_dof(context, slot)) {
        return;
    }
    const placement place = place_joint(context, slot);
    const coordinate own = record->type == PHY_TENDON ? measure_sum(context, slot)
                                                      : measure_axis(context, slot, &place, phy_joint_own_axis(record));
    const double rate = context->time == 0 ? pmj_armature_rate(context, slot) : own.rate;
    add_row(context, &own, PMJ_ROW_EQUALITY, 1, rate, record->armature / context->model->m.opt.timestep);
    if (!context->solver->rows.jacobians.items[own.jacobian].in_tree) {
        follow_curvature(context, &own, true);
    }
}

static void add_locks(pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    const pmj_joint *joint = &context->world->joints.items[slot];
    uint32_t locked = 0;
    for (int dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        locked |= phy_axis_is_locked(&record->axes[dof]) ? 1u << dof : 0;
    }
    locked &= joint->in_tree ? ~joint->tree_locks : ~0u;
    if (locked == 0) {
        return;
    }
    if (phy_joint_term_count(record) > 0) {
        const coordinate own = measure_sum(context, slot);
        add_rigid_row(context, &own, PMJ_ROW_EQUALITY, 1, own.value - record->axes[PHY_DOF_MAIN].limits.lower);
        return;
    }
    const placement place = place_joint(context, slot);
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        if (!(locked & 1u << dof)) {
            continue;
        }
        if (record->type == PHY_REVOLUTE && dof == PHY_DOF_RX) {
            const coordinate own = measure_axis(context, slot, &place, dof);
            add_rigid_row(context, &own, PMJ_ROW_EQUALITY, 1, own.value - record->axes[dof].limits.lower);
        } else {
            const coordinate own = measure(context, slot, &place, dof, phy_joint_lock_row(record, &place.at, dof));
            add_rigid_row(context, &own, PMJ_ROW_EQUALITY, 1, own.value);
        }
    }
}

/* Limits, friction and drives, on the coordinates that are not locked. */
static void add_limits_and_drives(pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
    uint32_t acting = 0;
    for (int dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        acting |= phy_axis_is_locked(&record->axes[dof]) || does_nothing(&record->axes[dof]) ? 0 : 1u << dof;
    }
    if (acting == 0 && isinf(record->swing_limit)) {
        return;
    }
    const placement place = place_joint(context, slot);
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        const phy_scene_axis *axis = &record->axes[dof];
        if (!(acting & 1u << dof)) {
            continue;
        }
        const coordinate own =
            record->type == PHY_TENDON ? measure_sum(context, slot) : measure_axis(context, slot, &place, dof);
        add_limits(context, &own, axis);
        if (axis->friction > 0) {
            add_row(context, &own, PMJ_ROW_BOUNDED, 1, 0, INFINITY)->bound = axis->friction;
        }
        if (axis->driven) {
            add_drive(context, &own, axis);
        }
    }
    if (isfinite(record->swing_limit)) {
        const coordinate swing = measure(context, slot, &place, PHY_DOF_RY, phy_joint_cone_row(&place.at));
        add_limit(context, &swing, PMJ_ROW_ONE_SIDED, -1, record->swing_limit - swing.value, record->swing_spring);
    }
}

/* A body with exactly one axis of rotation locked has a ball joint in its tree, and this row locks that axis. */
static void add_rotation_lock(const pmj_island_context *context, uint32_t body) {
    const uint32_t locks = phy_scene_body_at(context->scene, body)->locks & (PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ);
    for (int axis = 0; locks && axis < 3; axis++) {
        if (locks == (uint32_t)PHY_LOCK_RX << axis) {
            const pmj_term term = {context->world->bodies.items[body].link, {PMJ_ZERO, vec_axis(axis)}, PMJ_ZERO};
            const coordinate own = {.joint = PHY_NO_SLOT,
                                    .jacobian =
                                        pmj_rows_add_jacobian(&context->solver->rows, context->model, &term, 1, false)};
            add_row(context, &own, PMJ_ROW_EQUALITY, 1, 0, INFINITY)->positional = true;
        }
    }
}

void pmj_add_joint_rows(pmj_island_context *context) {
    pmj_rows_clear(&context->solver->rows);
    context->needs_correction = false;
    context->max_position_error = 0;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        add_locks(context, context->joints[i]);
    }
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        add_rotation_lock(context, context->bodies[i]);
    }
    pmj_rows *rows = &context->solver->rows;
    rows->lock_count = rows->rows.count;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        add_armature(context, context->joints[i]);
    }
    rows->armature_count = rows->rows.count - rows->lock_count;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        add_limits_and_drives(context, context->joints[i]);
    }
    pmj_bound_yielding_rows(context);
    pmj_add_tension_dampers(context);
}
