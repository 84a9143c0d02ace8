#include "io/robot/create/drives.h"

#include "base/values.h"
#include "io/common/memory.h"
#include "io/common/notes.h"

static bool is_feedback(phy_spring gains) {
    return gains.stiffness > 0 || gains.damping > 0;
}

static float larger_end(phy_range range) {
    return fmaxf(-range.lower, range.upper);
}

static float clamp(float value, phy_range range) {
    return fminf(fmaxf(value, range.lower), range.upper);
}

static void add_to_servo(robot_axis *axis, const robot_actuator *actuator) {
    robot_servo *servo = &axis->servo;
    const float gear = actuator->gear, limit = gear == 0 ? 0 : fabsf(gear) * larger_end(actuator->force_range);
    axis->max_force =
        fminf(servo->actuator_count++ > 0 ? axis->max_force + limit : limit, larger_end(axis->actuator_range));
    servo->gains.stiffness += gear * gear * actuator->feedback.stiffness;
    servo->gains.damping += gear * gear * actuator->feedback.damping;
}

/* A drive clamps the sum of its forces, by the same amount both ways. A motor's effort is clamped before it gets there.
 */
static void note_inexact_limit(const robot_model *model, const robot_actuator *actuator) {
    const robot_axis *axis = robot_axis_at(model, actuator->axis);
    const phy_range own = actuator->force_range, shared = axis->actuator_range;
    robot_at_axis(model, axis);
    if (own.lower != -own.upper || shared.lower != -shared.upper) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED,
                    "its servo's force is limited to the larger end of its range, both ways");
    }
    if (axis->servo.actuator_count > 1 && isfinite(own.upper)) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED, "its actuators share the sum of their force limits");
    }
}

/* The mass whose weight is compensated, in and beneath a link, and its first moment about the root node. */
typedef struct lifted_mass {
    float mass;
    phy_vec3 moment;
} lifted_mass;

/* Gravity is compensated body by body, in full. Where a joint's limited actuators are to do that, its drive gives back
 * what they cannot. That share is worked out at the start, and stays right on a slide that never turns. */
static void find_lift(const robot_model *model, robot_axis *axis, lifted_mass load, bool turns) {
    import_job *job = model->job;
    if (!axis->actuators_lift || isinf(axis->actuator_range.upper) || load.mass == 0) {
        return;
    }
    robot_at_axis(model, axis);
    if (axis->type == PHY_SPHERICAL || is_feedback(axis->servo.gains)) {
        import_note(job, PHY_IMPORT_LEFT_OUT,
                    "its gravity compensation does not count toward its actuators' force limit");
        return;
    }
    if (turns) {
        import_note(job, PHY_IMPORT_APPROXIMATED,
                    "its gravity compensation counts toward its actuators' force limit as it is at the start");
    }
    const phy_vec3 up = phy_vec3_negate(phy_quat_rotate(robot_upright(), model->gravity));
    const phy_vec3 lever = phy_vec3_add_scaled(load.moment, phy_pose_transform(axis->after, axis->anchor), -load.mass);
    axis->servo.lift =
        phy_vec3_dot(phy_quat_rotate(axis->after.rotation, axis->direction),
                     axis->type == PHY_PRISMATIC ? phy_vec3_scale(up, load.mass) : phy_vec3_cross(lever, up));
}

static void find_lifts(const robot_model *model) {
    lifted_mass *loads = import_allocate(model->job, model->links.count, sizeof *loads);
    bool *turns = import_allocate(model->job, model->links.count, sizeof *turns);
    for (size_t i = model->links.count - 1; i-- > 0;) {
        const robot_link *link = robot_link_at(model, model->order[i]);
        const float mass = (1 - link->gravity_scale) * link->mass.mass;
        lifted_mass *own = &loads[model->order[i]], *above = &loads[link->parent];
        *own =
            (lifted_mass){own->mass + mass,
                          phy_vec3_add_scaled(own->moment, phy_pose_transform(link->placed, link->mass.center), mass)};
        *above = (lifted_mass){above->mass + own->mass, phy_vec3_add(above->moment, own->moment)};
    }
    for (size_t i = 0; i + 1 < model->links.count; i++) {
        const size_t index = model->order[i];
        const robot_link *link = robot_link_at(model, index);
        turns[index] = turns[link->parent] || link->is_free || link->is_kinematic;
        for (size_t n = 0; n < link->axis_count; n++) {
            robot_axis *axis = robot_axis_at(model, link->first_axis + n);
            turns[index] |= axis->type != PHY_PRISMATIC;
            find_lift(model, axis, loads[index], turns[index]);
        }
    }
}

void robot_sum_actuators(robot_model *model) {
    const robot_actuator *actuators = model->actuators.items;
    for (size_t i = 0; i < model->actuators.count; i++) {
        if (actuators[i].axis != IMPORT_NONE) {
            add_to_servo(robot_axis_at(model, actuators[i].axis), &actuators[i]);
        }
    }
    for (size_t i = 0; i < model->actuators.count; i++) {
        if (is_feedback(actuators[i].feedback)) {
            note_inexact_limit(model, &actuators[i]);
        }
    }
    find_lifts(model);
}

static bool is_clamped(const robot_axis *axis) {
    return is_feedback(axis->servo.gains) && isfinite(axis->max_force);
}

bool robot_spring_needs_joint(const robot_axis *axis) {
    return axis->stiffness > 0 && (axis->rest.lower < axis->rest.upper || is_clamped(axis));
}

bool robot_has_drive(const robot_axis *axis) {
    return axis->stiffness > 0 || axis->damping > 0 || axis->servo.actuator_count > 0 || axis->servo.lift != 0;
}

/* Where the servo's force is limited, the damping goes outside the clamp as a rated speed. */
phy_drive_def robot_drive_of(const robot_axis *axis) {
    phy_drive_def def = phy_drive_def_default();
    def.stiffness = axis->stiffness + axis->servo.gains.stiffness;
    def.damping = axis->servo.gains.damping;
    if (is_clamped(axis)) {
        def.max_force = axis->max_force;
        const float rated_speed = axis->max_force / axis->damping;
        def.max_velocity = rated_speed > 0 && rated_speed < PHYI_LARGEST ? rated_speed : INFINITY;
    } else {
        def.damping += axis->damping;
    }
    return def;
}

float robot_effort_of(const robot_actuator *actuator, float control) {
    const float force = actuator->gain * clamp(control, actuator->control_range) + actuator->bias;
    return actuator->gear * (is_feedback(actuator->feedback) ? force : clamp(force, actuator->force_range));
}

/* A servo's effort is the same force as a target for its position or velocity, which reads better and can sleep. */
phy_drive_target robot_target_of(const robot_axis *axis, float effort) {
    const phy_drive_def drive = robot_drive_of(axis);
    const float rest = axis->rest.lower, lift = axis->servo.lift;
    if (axis->servo.gains.stiffness > 0) {
        return (phy_drive_target){(axis->stiffness * rest + effort) / drive.stiffness, 0, 0};
    }
    if (axis->servo.gains.damping > 0) {
        return (phy_drive_target){rest, effort / drive.damping, 0};
    }
    return (phy_drive_target){rest, 0, clamp(effort + lift, axis->actuator_range) - lift};
}
