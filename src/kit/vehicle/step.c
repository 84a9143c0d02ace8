/* phy_vehicle_before_step: read `drive`, near the end. Nothing is stored or applied until all is worked out. */
#include "base/check.h"
#include "kit/vehicle/drivetrain.h"
#include "kit/vehicle/rows.h"
#include "kit/vehicle/wheel.h"

#include <stdio.h>

/* Of the impulse of the vehicle's weight: the change at which the solver has converged. */
static const double TOLERANCE = 1e-4;

/* m/s: a wheel that turns, or a ground that moves, faster than this is not at rest. */
static const double REST_SPEED = PHY_SLEEP_SPEED;

/* m/s: the speeds below which these aids do nothing. */
static const double LEAST_ANTI_LOCK_SPEED = 1, LEAST_STABILITY_SPEED = 5;

/* Of the radius: how far the ground may move under a sleeping vehicle. */
static const double SLEEPING_PLAY = 0.01;

static const double TWO_PI = 6.28318530717958647692;

/* The rest of what one call needs. */
typedef struct surroundings {
    phy_world *world;
    phy_world_def settings;
    phy_body_def body;
    phyi_caster caster;
    phyi_grounds grounds;
    bool is_on_mover; /* a wheel is on a belt or a moving kinematic body */
} surroundings;

static void start_afresh(phyi_vehicle *vehicle) {
    vehicle->head.next_step = 0;
    vehicle->head.gear = 0;
    vehicle->head.motion = (phyi_vehicle_motion){0};
    for (phyi_wheel_record *wheel = vehicle->wheels; wheel < vehicle->wheels + vehicle->head.wheel_count; wheel++) {
        *wheel = (phyi_wheel_record){.axle = wheel->axle, .brake_bias = wheel->brake_bias, .def = wheel->def};
    }
}

static bool ground_has_moved(const phy_world *world, const phyi_wheel_record *wheel) {
    const phyi_tread_state *tread = &wheel->motion.tread;
    if (!phy_collider_is_valid(world, wheel->collider) || !phy_body_is_valid(world, wheel->ground) ||
        !phy_body_is_enabled(world, wheel->ground)) {
        return true;
    }
    const vec point = vec_from(tread->point);
    const vec moved = phyi_carry(point, tread->ground_pose, phy_body_pose(world, wheel->ground));
    return vec_length(vec_sub(moved, point)) > SLEEPING_PLAY * wheel->def.radius ||
           phy_vec3_length(phy_body_velocity_at(world, wheel->ground, tread->point)) > REST_SPEED;
}

/* Every wheel checks that its ground is still there. One in turn is cast, to find any other change. */
static bool is_disturbed(surroundings *around, const phyi_vehicle *vehicle, uint64_t step_count) {
    for (const phyi_wheel_record *wheel = vehicle->wheels; wheel < vehicle->wheels + vehicle->head.wheel_count;
         wheel++) {
        if (wheel->ground.id != 0 && ground_has_moved(around->world, wheel)) {
            return true;
        }
    }
    const uint32_t count = vehicle->head.wheel_count;
    const phyi_wheel_record *wheel = &vehicle->wheels[count > 1 ? step_count % count : 0];
    const phyi_footing footing = phyi_cast_wheel(&around->caster, wheel);
    return vehicle->head.controls.throttle != 0 || footing.on_ground != (wheel->ground.id != 0) ||
           (footing.on_ground &&
            (fabs(footing.compression - wheel->motion.next_compression) > SLEEPING_PLAY * wheel->def.radius ||
             (float)footing.friction != wheel->motion.tread.friction || vec_square(footing.surface_velocity) > 0));
}

static void find_ground(phyi_vehicle_step *step, surroundings *around, uint32_t index) {
    const phyi_wheel_record *record = &step->vehicle->wheels[index];
    phyi_footing *footing = &step->footings[index];
    phyi_solver_wheel *wheel = &step->wheels[index];
    *footing = phyi_cast_wheel(&around->caster, record);
    step->treads[index] = (phyi_tread_state){0};
    wheel->on_ground = footing->on_ground;
    wheel->ground = NULL;
    wheel->radius = record->def.radius;
    if (!footing->on_ground) {
        return;
    }
    const phy_body ground = footing->hit.body;
    const phy_body_type type = phy_body_type_of(around->world, ground);
    spatial velocity = {.linear = footing->surface_velocity};
    step->treads[index].ground_pose = phy_body_pose(around->world, ground);
    if (type != PHY_STATIC) {
        velocity.linear = vec_add(velocity.linear,
                                  vec_from(phy_body_velocity_at(around->world, ground, vec_rounded(footing->point))));
        velocity.angular = vec_from(phy_body_angular_velocity(around->world, ground));
    }
    if (type == PHY_DYNAMIC) {
        wheel->ground = phyi_grounds_add(&around->grounds, around->world, step->vehicle, ground,
                                         around->settings.dimension == PHY_2D);
    }
    around->is_on_mover |= vec_square(type == PHY_DYNAMIC ? footing->surface_velocity : velocity.linear) > 0;
    step->ground_velocities[index] = velocity;
    const vec own = spatial_velocity_at(step->body.velocity, vec_sub(footing->point, step->body.axes.origin));
    phyi_look_ahead(&around->caster, record, vec_scale(vec_sub(own, velocity.linear), step->dt), footing);
    phyi_aim_rows(step, index);
}

/* Also gives each wheel its spin and its share of the drive. A wheel in the air would roll at the others' speed. */
static phyi_shaft gather_shaft(phyi_vehicle_step *step, bool is_fresh) {
    const phyi_vehicle *vehicle = step->vehicle;
    double drive = 0, speed = 0, standing = 0;
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        drive += vehicle->wheels[i].def.drive;
        if (step->wheels[i].on_ground) {
            speed += vec_height(step->body.velocity.linear, step->ground_velocities[i].linear, step->forward);
            standing++;
        }
    }
    phyi_shaft shaft = {.speed = standing > 0 ? speed / standing : vec_dot(step->body.velocity.linear, step->forward)};
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        phyi_solver_wheel *wheel = &step->wheels[i];
        wheel->rolling_spin = wheel->on_ground ? wheel->rolling_spin : shaft.speed / wheel->radius;
        wheel->spin = is_fresh ? wheel->rolling_spin : vehicle->wheels[i].motion.spin;
        wheel->share = drive > 0 ? vehicle->wheels[i].def.drive / drive : 0;
        shaft.spin += wheel->share * wheel->spin;
        shaft.rolling_spin += wheel->share * wheel->rolling_spin;
        shaft.on_ground |= wheel->on_ground && wheel->share > 0;
    }
    return shaft;
}

/* How far the tail has swung out, from -1 for far to the left to 1: the slip angle of the wheels that do not steer,
 * past the angle at which their tyres let go. */
static double tail_slide(const phyi_vehicle_step *step, const phyi_shaft *shaft) {
    const phyi_vehicle *vehicle = step->vehicle;
    if (!(vehicle->head.settings.aids & PHY_STABILITY_CONTROL) || vehicle->head.controls.handbrake > 0 ||
        shaft->speed < LEAST_STABILITY_SPEED) {
        return 0;
    }
    double slip = 0, allowed = 0;
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        const phy_wheel *def = &vehicle->wheels[i].def;
        if (step->wheels[i].on_ground && def->steering == 0) {
            slip += phyi_row_speed(&step->wheels[i].tire.rows[PHYI_SIDEWAYS], step->body.velocity) / shaft->speed;
            allowed += step->footings[i].friction * def->tire.peak / def->tire.cornering_stiffness;
        }
    }
    return allowed > 0 ? copysign(clamped(fabs(slip) / allowed - 1, 0, 1), slip) : 0;
}

/* N: stability control takes up to all the grip of a steered wheel on the side that the tail slides to. */
static double steadying_force(const phyi_vehicle_step *step, uint32_t index, double slide) {
    const phyi_wheel_record *record = &step->vehicle->wheels[index];
    if (slide == 0 || !step->wheels[index].on_ground || record->def.steering <= 0) {
        return 0;
    }
    const double side =
        vec_height(step->footings[index].point, step->body.axes.origin, vec_cross(step->forward, step->up));
    const double grip = step->footings[index].friction * record->def.tire.peak * greater(record->motion.tread.load, 0);
    return side * slide > 0 ? fabs(slide) * grip : 0;
}

/* The engine's inertia and drag are shared among the driven wheels. In the air a wheel's bearing slows it. */
static void set_torques(phyi_vehicle_step *step, uint32_t index, const phyi_drive *drive, double slide) {
    const phyi_vehicle_head *head = &step->vehicle->head;
    const phyi_wheel_record *record = &step->vehicle->wheels[index];
    const phy_wheel *def = &record->def;
    phyi_solver_wheel *wheel = &step->wheels[index];
    const double rest_load = (double)def->sprung_mass * head->gravity, lever = step->dt * wheel->radius;
    const double pedal = lever * rest_load * def->brake * record->brake_bias * drive->brake;
    const double handbrake = lever * rest_load * head->controls.handbrake *
                             (drive->is_parked ? greater(def->handbrake, def->brake) : def->handbrake);
    const double rolling = wheel->on_ground
                               ? step->footings[index].rolling_resistance * greater(record->motion.tread.load, 0)
                               : def->tire.rolling_resistance * rest_load;
    const bool may_release = (head->settings.aids & PHY_ANTI_LOCK_BRAKES) &&
                             fabs(wheel->rolling_spin) * wheel->radius > LEAST_ANTI_LOCK_SPEED;
    wheel->axle = record->axle;
    wheel->inertia = def->inertia + wheel->share * drive->inertia;
    wheel->most_brake = pedal + handbrake + lever * (rolling + steadying_force(step, index, slide)) +
                        step->dt * wheel->share * drive->drag;
    wheel->releasable_brake = may_release ? pedal : 0;
    wheel->brake = step->dt * record->motion.brake_torque;
    wheel->cut = step->dt * record->motion.cut_torque;
    wheel->differential = step->dt * record->motion.differential_torque;
}

/* The drag is implicit: c |v| v / (1 + dt c |v| / m). */
static vec air_force(const phyi_vehicle_step *step) {
    const phy_vehicle_settings *settings = &step->vehicle->head.settings;
    const vec velocity = step->body.velocity.linear;
    const double damping = settings->drag * vec_length(velocity), speed = vec_dot(velocity, step->forward);
    return vec_along(vec_scale(velocity, -damping / (1 + step->dt * damping / step->body.mass.mass)), step->up,
                     -settings->downforce * speed * speed);
}

static phyi_vehicle_solver make_solver(phyi_vehicle_step *step, const surroundings *around, const phyi_shaft *shaft,
                                       const phyi_drive *drive, vec air) {
    const phyi_vehicle_head *head = &step->vehicle->head;
    const double dt = step->dt, mass = step->body.mass.mass;
    const vec force = vec_along(air, vec_from(around->settings.gravity), mass * around->body.gravity_scale);
    bool is_driven = false;
    for (uint32_t i = 0; i < head->wheel_count; i++) {
        is_driven |= step->wheels[i].share > 0;
    }
    const bool is_at_limit = drive->direction * shaft->spin > 0.99 * drive->top_spin;
    const double most_drive = is_driven ? dt * drive->torque : 0;
    return (phyi_vehicle_solver){
        .velocity = spatial_along(step->body.velocity, phyi_response_to(&step->body, (spatial){.linear = force}), dt),
        .wheels = step->wheels,
        .wheel_count = head->wheel_count,
        .direction = drive->direction,
        .most_drive = most_drive,
        .top_spin = drive->top_spin,
        .drive = is_at_limit ? clamped(dt * head->motion.drive_torque, 0, most_drive) : most_drive,
        .axle_bias = head->settings.axle_bias,
        .center_bias = head->settings.center_bias,
        .controls_traction = (head->settings.aids & PHY_TRACTION_CONTROL) && shaft->on_ground,
        .tolerance = TOLERANCE * dt * mass * head->gravity};
}

/* The force on the body, and its torque. */
static spatial force_of(const phyi_solver_wheel *wheel, double dt) {
    spatial force = spatial_along((spatial){0}, wheel->suspension.row.jacobian, wheel->suspension.row.impulse / dt);
    for (int i = 0; i < 2; i++) {
        force = spatial_along(force, wheel->tire.rows[i].jacobian, wheel->tire.rows[i].impulse / dt);
    }
    return force;
}

static spatial add_up_forces(const phyi_vehicle_step *step, vec air) {
    spatial total = {.linear = air};
    for (const phyi_solver_wheel *wheel = step->wheels; wheel < step->wheels + step->vehicle->head.wheel_count;
         wheel++) {
        if (wheel->on_ground) {
            const spatial force = force_of(wheel, step->dt);
            total = spatial_along(total, force, 1);
            for (int i = 0; wheel->ground && i < 2; i++) {
                const phyi_tread_row *row = &wheel->tire.rows[i];
                wheel->ground->push = spatial_along(wheel->ground->push, row->ground_jacobian, -row->impulse);
            }
            if (wheel->ground) {
                wheel->ground->force = vec_sub(wheel->ground->force, force.linear);
            }
        }
    }
    return total;
}

static void note_tread(phyi_vehicle_step *step, const phy_world *world, uint32_t index) {
    const phyi_solver_wheel *wheel = &step->wheels[index];
    const phyi_footing *footing = &step->footings[index];
    phyi_tread_state *tread = &step->treads[index];
    tread->point = vec_rounded(footing->point);
    if (wheel->ground) { /* a narrow body may lie beside the middle of the tread */
        tread->point = phy_collider_closest_point(world, footing->hit.collider, tread->point);
    }
    tread->normal = vec_rounded(footing->normal);
    tread->friction = (float)footing->friction;
    tread->load = (float)(wheel->suspension.row.impulse / step->dt);
    tread->is_sliding = wheel->tire.is_sliding;
    for (int i = 0; i < 2; i++) {
        tread->force[i] = (float)(wheel->tire.rows[i].impulse / step->dt);
    }
    if (wheel->ground) {
        phyi_ground_note(wheel->ground, vec_negate(force_of(wheel, step->dt).linear), step->up, wheel->radius, tread);
    }
}

static void note_wheel(phyi_vehicle_step *step, const phy_world *world, uint32_t index, spatial end_velocity) {
    const phyi_solver_wheel *wheel = &step->wheels[index];
    const phyi_footing *footing = &step->footings[index];
    phyi_wheel_record *record = &step->vehicle->wheels[index];
    const double dt = step->dt, angle = record->motion.angle + dt * wheel->spin;
    const double hanging = -phyi_wheel_sag(&step->vehicle->head, &record->def);
    double next = footing->compression;
    if (wheel->on_ground) {
        const double speed = (wheel->suspension.start_speed + phyi_row_speed(&wheel->suspension.row, end_velocity)) / 2;
        next =
            clamped(next - dt * speed / vec_dot(footing->normal, step->up), hanging, greater(next, record->def.travel));
        note_tread(step, world, index);
    }
    record->ground = footing->hit.body;
    record->collider = footing->hit.collider;
    record->triangle = footing->hit.triangle;
    record->surface = footing->hit.surface;
    record->motion = (phyi_wheel_motion){(float)wheel->spin,          (float)(angle - TWO_PI * floor(angle / TWO_PI)),
                                         (float)footing->compression, (float)next,
                                         (float)(wheel->brake / dt),  (float)(wheel->differential / dt),
                                         (float)(wheel->cut / dt),    step->treads[index]};
}

/* Whether a wheel turns or slides, or its spring moves. */
static bool is_moving(const phyi_vehicle_step *step) {
    for (uint32_t i = 0; i < step->vehicle->head.wheel_count; i++) {
        const phyi_solver_wheel *wheel = &step->wheels[i];
        const float *slip = step->treads[i].slip;
        if (fabs(wheel->spin) * wheel->radius > REST_SPEED ||
            (wheel->on_ground && fabs(wheel->suspension.start_speed) + fabsf(slip[0]) + fabsf(slip[1]) > REST_SPEED)) {
            return true;
        }
    }
    return false;
}

/* Works out the step's forces into the vehicle's records. Returns whether the vehicle must stay awake. */
static bool drive(phyi_vehicle_step *step, surroundings *around) {
    phyi_vehicle_head *head = &step->vehicle->head;
    const bool is_fresh = head->next_step == 0;
    for (uint32_t i = 0; i < head->wheel_count; i++) {
        find_ground(step, around, i);
    }
    const phyi_shaft shaft = gather_shaft(step, is_fresh);
    phyi_drive drive = phyi_run_drivetrain(head, &shaft, is_fresh, step->dt);
    const double slide = tail_slide(step, &shaft);
    drive.torque *= 1 - fabs(slide);
    phyi_set_suspensions(step);
    for (uint32_t i = 0; i < head->wheel_count; i++) {
        set_torques(step, i, &drive, slide);
        if (step->wheels[i].on_ground) {
            phyi_set_tire(step, i);
        }
    }
    const vec air = air_force(step);
    phyi_vehicle_solver solver = make_solver(step, around, &shaft, &drive, air);
    phyi_vehicle_solve(&solver);

    const spatial total = add_up_forces(step, air);
    head->motion.pose = step->body.pose;
    head->motion.force = vec_rounded(total.linear);
    head->motion.torque = vec_rounded(total.angular);
    head->motion.drive_torque = (float)(solver.drive / step->dt);
    for (uint32_t i = 0; i < head->wheel_count; i++) {
        note_wheel(step, around->world, i, solver.velocity);
    }
    return !drive.is_idle || around->is_on_mover || is_moving(step);
}

/* A ground that a wheel has left may have been asleep under its weight. */
static void wake_left_grounds(phy_world *world, const phy_body *before, const phyi_vehicle *vehicle) {
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        if (before[i].id != vehicle->wheels[i].ground.id) {
            phyi_wake_ground(world, before[i]);
            phyi_wake_ground(world, vehicle->wheels[i].ground);
        }
    }
}

static void warn_of_missed_steps(const surroundings *around, phy_body body) {
    if (around->settings.on_log) {
        char message[256];
        snprintf(message, sizeof message,
                 "vehicle \"%.100s\": a step was taken without phy_vehicle_before_step; call it from before_step",
                 phy_body_name(around->world, body));
        around->settings.on_log(PHY_LOG_WARNING, message, around->settings.context);
    }
}

static phy_status run(surroundings *around, phy_vehicle handle, phyi_vehicle *vehicle, const phy_body *grounds) {
    phy_world *world = around->world;
    phyi_vehicle_head *head = &vehicle->head;
    const uint64_t step_count = phy_world_step_count(world);
    if (head->next_step == 0 || step_count + 1 < head->next_step) { /* it is new, or it or its world was reset */
        start_afresh(vehicle);
    } else if (step_count > head->next_step) {
        warn_of_missed_steps(around, head->body);
    }
    phyi_vehicle_step step; /* each stage sets its part */
    step.vehicle = vehicle;
    step.body = phyi_rigid_body_of(world, head->body, &around->body, around->settings.dimension == PHY_2D);
    step.up = frame_direction(&step.body.frame, vec_from(head->up));
    step.forward = frame_direction(&step.body.frame, vec_from(head->forward));
    step.dt = around->settings.fixed_dt;
    around->caster = (phyi_caster){world, head, &step.body.frame, step.up, PHY_OK};

    const bool sleeps = !around->body.awake && !is_disturbed(around, vehicle, step_count);
    const bool stays_awake = !sleeps && drive(&step, around);
    if (around->caster.status != PHY_OK) {
        return phy_report_error(NULL, around->caster.status, "vehicle: a wheel could not be cast");
    }
    if (!phyi_vehicle_motion_is_valid(vehicle)) {
        phyi_fail(PHY_ERROR_INVALID, "its forces or speeds would pass %g; check its wheels against its body's mass",
                  (double)PHYI_LARGEST);
        return phyi_vehicle_report(world, head->body);
    }
    const phy_status status = phy_body_apply_support(world, head->body, head->motion.force, head->motion.torque);
    if (status != PHY_OK) {
        return status;
    }
    if (stays_awake || (!sleeps && !around->body.awake)) {
        phy_body_wake(world, head->body);
    }
    head->next_step = step_count + 1;
    phyi_vehicle_store(world, handle, vehicle);
    wake_left_grounds(world, grounds, vehicle);
    return phyi_press_ground(world, vehicle, stays_awake);
}

phy_status phy_vehicle_before_step(phy_world *world, phy_vehicle handle) {
    phy_clear_error();
    phyi_vehicle vehicle;
    if (phy_world_check_editable(world) != PHY_OK || phyi_vehicle_load(world, handle, &vehicle) != PHY_OK) {
        return phyi_last_status();
    }
    phy_body grounds[PHY_MAX_WHEELS];
    for (uint32_t i = 0; i < vehicle.head.wheel_count; i++) {
        grounds[i] = vehicle.wheels[i].ground;
    }
    surroundings around; /* the grounds are set as they are found */
    around.world = world;
    around.settings = phy_world_definition(world);
    around.body = phy_body_definition(world, vehicle.head.body);
    around.grounds.count = 0;
    around.is_on_mover = false;
    if (around.body.type == PHY_DYNAMIC && around.body.enabled) {
        return run(&around, handle, &vehicle, grounds);
    }
    start_afresh(&vehicle);
    phyi_vehicle_store(world, handle, &vehicle);
    wake_left_grounds(world, grounds, &vehicle);
    return PHY_OK;
}
