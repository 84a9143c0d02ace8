#include "kit/vehicle/rows.h"

#include "kit/vehicle/wheel.h"

/* The least cosine, between the ground's normal and the suspension, by which their forces and speeds are related. */
static const double LEAST_LEVERAGE = 0.5;

/* The most of a motion that dampers may take in one explicit step. Past 2 they would be unstable. */
static const double EXPLICIT_RATE = 1.25;

/* Of an error in position, what one step takes out: of a wheel past its bump stop, or a tyre that has crept. */
static const double CORRECTION = 0.3;

/* Of the mobility of a wheel's sprung mass: the least compliance of its tyre. Rigid tyres would fight each other. */
static const double SOFTNESS = 0.1;

/* Of the radius: how far a tyre rolls to forget that it has crept. */
static const double RELAXATION_LENGTH = 0.1;

/* m/s: the fastest that a bump stop lifts the body out of the ground. */
static const double MOST_RECOVERY = 1;

/* m/s: slip is a share of at least this speed, in judging how far past its peak a tyre is. */
static const double LEAST_ROLLING = 1;

/* Of the rolling speed: the slips between which grip falls from its peak to that of sliding. */
static const double PEAK_SLIP = 0.15, SLIDING_SLIP = 0.8;

/* rad: the most that a tyre's axes are turned ahead. */
static const double MOST_TURN = 0.1;

/* Of the body's mobility. Added to each row's, so that one along a locked axis can be solved. */
static const double LEAST_MOBILITY = 1e-9;

static void aim_row(const phyi_vehicle_step *step, uint32_t index, vec direction, phyi_tread_row *row) {
    row->jacobian = spatial_force_at(direction, vec_sub(step->footings[index].point, step->body.axes.origin));
    row->response = phyi_response_to(&step->body, row->jacobian);
    row->ground_speed = vec_dot(direction, step->ground_velocities[index].linear);
    row->mobility = spatial_dot(row->jacobian, row->response) + LEAST_MOBILITY / step->body.mass.mass;
    row->impulse = 0;
}

/* Returns the ground's mobility along the row, as a free body. */
static double aim_at_ground(const phyi_ground *ground, vec point, phyi_tread_row *row) {
    row->ground_jacobian = spatial_force_at(row->jacobian.linear, vec_sub(point, ground->body.axes.origin));
    const spatial response = phyi_response_to(&ground->body, row->ground_jacobian);
    row->ground_response = spatial_along((spatial){0}, response, ground->mobility);
    return spatial_dot(row->ground_jacobian, response);
}

/* A force is steady over a step while the vehicle turns. So the tyre's axes are those of the middle of the step, and
 * the bias takes its slip on to those of the end. */
void phyi_aim_rows(phyi_vehicle_step *step, uint32_t index) {
    const phyi_footing *footing = &step->footings[index];
    phyi_solver_wheel *wheel = &step->wheels[index];
    phyi_tread_row *rows = wheel->tire.rows;
    const vec normal = footing->normal, heading = vec_unit_or(vec_cross(normal, footing->axle), step->forward);
    const double yaw = vec_height(step->body.velocity.angular, step->ground_velocities[index].angular, normal);
    const double turn = clamped(yaw * step->dt / 2, -MOST_TURN, MOST_TURN);
    const vec forward = vec_unit(vec_along(heading, vec_cross(normal, heading), turn));
    aim_row(step, index, normal, &wheel->suspension.row);
    aim_row(step, index, forward, &rows[PHYI_FORWARD]);
    aim_row(step, index, vec_cross(forward, normal), &rows[PHYI_SIDEWAYS]);
    for (int i = 0; wheel->ground && i < 2; i++) {
        rows[i].mobility += wheel->ground->mobility * aim_at_ground(wheel->ground, footing->point, &rows[i]);
    }
    const double speed = phyi_row_speed(&rows[PHYI_FORWARD], step->body.velocity);
    wheel->rolling_spin = speed / wheel->radius;
    wheel->tire.bias[PHYI_FORWARD] = 0;
    wheel->tire.bias[PHYI_SIDEWAYS] = turn * speed;
}

static double spring_rate(const phy_wheel *wheel) {
    return wheel->sprung_mass * phyi_wheel_pulsation(wheel) * phyi_wheel_pulsation(wheel);
}

/* N s/m: the damper, and the springs for as far as they look ahead. */
static double damping_of(const phy_wheel *wheel, double look_ahead) {
    return 2.0 * wheel->damping_ratio * wheel->sprung_mass * phyi_wheel_pulsation(wheel) +
           look_ahead * (1.0 + wheel->anti_roll) * spring_rate(wheel);
}

static double leverage_at(const phyi_vehicle_step *step, uint32_t index) {
    return greater(vec_dot(step->footings[index].normal, step->up), LEAST_LEVERAGE);
}

/* N. Bars of rate b_i pull an axle's wheels toward their mean compression, weighted by b, so they lift nothing. */
static double anti_roll_force(const phyi_vehicle_step *step, uint32_t index) {
    const phyi_wheel_record *wheels = step->vehicle->wheels;
    double rates = 0, forces = 0;
    for (uint32_t i = wheels[index].axle; i < step->vehicle->head.wheel_count; i++) {
        if (wheels[i].axle == wheels[index].axle) {
            const double rate = wheels[i].def.anti_roll * spring_rate(&wheels[i].def);
            rates += rate;
            forces += rate * (step->footings[index].compression - step->footings[i].compression);
        }
    }
    return rates > 0 ? wheels[index].def.anti_roll * spring_rate(&wheels[index].def) * forces / rates : 0;
}

/* A damper would shake a ground that is light beside it. So it feels a running mean of that ground's rise, and only as
 * much of the rest as would stop the ground in one step. */
static void feel_ground(phyi_vehicle_step *step, uint32_t index, double damping) {
    const phyi_wheel_record *record = &step->vehicle->wheels[index];
    const phyi_ground *ground = step->wheels[index].ground;
    phyi_suspension *s = &step->wheels[index].suspension;
    const double mobility = ground->wheel_count * aim_at_ground(ground, step->footings[index].point, &s->row);
    s->stop_softness = ground->mobility * mobility;
    const double rise = s->row.ground_speed, share = 1 / greater(step->dt * damping * mobility, 1);
    const double mean = record->ground.id == ground->body.handle.id ? record->motion.tread.ground_rise : rise;
    s->row.ground_speed = mean + share * (rise - mean);
    step->treads[index].ground_rise = (float)(mean + share * (rise - mean) / 4);
}

/* Gershgorin's bound on the greatest eigenvalue of dt C W, for the dampers C and the body's mobility W among them. */
static double damping_rate(const phyi_vehicle_step *step) {
    const uint32_t count = step->vehicle->head.wheel_count;
    const phyi_solver_wheel *wheels = step->wheels;
    double dampings[PHY_MAX_WHEELS], trace = 0, rate = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (wheels[i].on_ground) {
            const double leverage = leverage_at(step, i);
            dampings[i] = step->dt * damping_of(&step->vehicle->wheels[i].def, step->dt) / (leverage * leverage);
            trace += dampings[i] * wheels[i].suspension.row.mobility;
        }
    }
    for (uint32_t i = 0; trace > EXPLICIT_RATE && i < count; i++) {
        double sum = 0;
        for (uint32_t j = 0; wheels[i].on_ground && j < count; j++) {
            if (wheels[j].on_ground) {
                sum += dampings[j] *
                       fabs(spatial_dot(wheels[i].suspension.row.jacobian, wheels[j].suspension.row.response));
            }
        }
        rate = greater(rate, sum);
    }
    return trace > EXPLICIT_RATE ? lesser(rate, trace) : trace;
}

/* A spring and damper, F = k (x + sag) + c x', by the theta method. Theta is just implicit enough to be stable, and is
 * 0 for most vehicles. An implicit force has to guess at loads that it cannot see, such as cargo, and sags too far
 * under them. */
void phyi_set_suspensions(phyi_vehicle_step *step) {
    const phyi_vehicle *vehicle = step->vehicle;
    const double dt = step->dt, theta = 1 - EXPLICIT_RATE / greater(damping_rate(step), EXPLICIT_RATE);
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        if (!step->wheels[i].on_ground) {
            continue;
        }
        const phy_wheel *wheel = &vehicle->wheels[i].def;
        phyi_suspension *s = &step->wheels[i].suspension;
        const double compression = step->footings[i].compression, leverage = leverage_at(step, i);
        const double damping = damping_of(wheel, dt * (1 + theta) / 2) / (leverage * leverage);
        const double force =
            spring_rate(wheel) * (compression + phyi_wheel_sag(&vehicle->head, wheel)) + anti_roll_force(step, i);
        const double past_stop = (compression - wheel->travel) / dt;
        s->stop_softness = 0;
        if (step->wheels[i].ground) {
            feel_ground(step, i, damping);
        }
        s->start_speed = phyi_row_speed(&s->row, step->body.velocity);
        s->spring = dt * (force / leverage - damping * s->start_speed);
        s->damping = dt * theta * damping;
        s->stop_speed = leverage * (past_stop < 0 ? past_stop : lesser(CORRECTION * past_stop, MOST_RECOVERY));
        s->row.impulse = dt * greater(vehicle->wheels[i].motion.tread.load, 0);
    }
}

static double grip_of(const phy_tire *tire, double friction, double slip) {
    const double fading = clamped((slip - PEAK_SLIP) / (SLIDING_SLIP - PEAK_SLIP), 0, 1);
    return friction * (tire->peak + (1 - tire->peak) * fading);
}

/* How far a tread slipped in the last step, from its slip now. On a ground that has moved, the poses tell it more
 * exactly, since a backend's path between two velocities is its own. They are not believed across a teleport. */
static void find_creep(const phyi_vehicle_step *step, uint32_t index, const double slip[2], double creep[2]) {
    const phyi_vehicle_head *head = &step->vehicle->head;
    const phyi_solver_wheel *wheel = &step->wheels[index];
    const phy_pose before = step->vehicle->wheels[index].motion.tread.ground_pose,
                   now = step->treads[index].ground_pose;
    const double dt = step->dt;
    creep[PHYI_FORWARD] = dt * slip[PHYI_FORWARD];
    creep[PHYI_SIDEWAYS] = dt * slip[PHYI_SIDEWAYS];
    if (step->vehicle->wheels[index].ground.id != step->footings[index].hit.body.id || phyi_same_pose(before, now)) {
        return;
    }
    const phyi_footing *footing = &step->footings[index];
    const vec left_at = phyi_carry(phyi_carry(footing->point, step->body.pose, head->motion.pose), before, now);
    const vec moved = vec_along(vec_sub(footing->point, left_at), footing->surface_velocity, -dt);
    for (int i = 0; i < 2; i++) {
        const double rolled = i == PHYI_FORWARD ? dt * wheel->spin * wheel->radius : 0;
        const double measured = vec_dot(moved, wheel->tire.rows[i].jacobian.linear) - rolled;
        creep[i] = fabs(measured - creep[i]) < head->gravity * dt * dt ? measured : creep[i];
    }
}

/* The force is -C u / |v| for a tread that slips at u while the wheel rolls at v, within the circle of friction. It is
 * solved as u + (|v| / C) F = 0, which at a standstill is plain static friction. The distance by which the tread misses
 * that law is added up and taken back, as by a stiff spring, so that it cannot creep under any force. */
void phyi_set_tire(phyi_vehicle_step *step, uint32_t index) {
    const phyi_wheel_record *record = &step->vehicle->wheels[index];
    const phyi_tread_state *last = &record->motion.tread;
    phyi_solver_wheel *wheel = &step->wheels[index];
    phyi_tire *tire = &wheel->tire;
    phyi_tread_state *tread = &step->treads[index];
    const double dt = step->dt, speed = fabs(wheel->rolling_spin) * wheel->radius;
    const double rest_load = (double)record->def.sprung_mass * step->vehicle->head.gravity;
    const double stiffness[2] = {record->def.tire.slip_stiffness * rest_load,
                                 record->def.tire.cornering_stiffness * rest_load};
    const double slip[2] = {(wheel->rolling_spin - wheel->spin) * wheel->radius,
                            phyi_row_speed(&tire->rows[PHYI_SIDEWAYS], step->body.velocity) -
                                tire->bias[PHYI_SIDEWAYS]};
    const bool is_same_ground = record->ground.id == step->footings[index].hit.body.id;
    const double memory = is_same_ground ? 1 / (1 + speed * dt / (RELAXATION_LENGTH * wheel->radius)) : 0;
    const double least_compliance = SOFTNESS * dt / record->def.sprung_mass;
    double creep[2];
    find_creep(step, index, slip, creep);
    for (int i = 0; i < 2; i++) {
        const double compliance = speed / stiffness[i];
        const double held = greater(least_compliance - compliance, 0) * last->force[i] * dt / CORRECTION;
        const double drift =
            memory * (last->is_sliding != 0 ? -held : last->drift[i] + creep[i] + dt * compliance * last->force[i]);
        tire->compliance[i] = greater(compliance, least_compliance) / dt;
        tire->bias[i] += CORRECTION * drift / dt;
        tire->rows[i].impulse = dt * last->force[i];
        tread->drift[i] = (float)drift;
        tread->slip[i] = (float)slip[i];
    }
    tire->grip = grip_of(&record->def.tire, step->footings[index].friction,
                         sqrt(slip[0] * slip[0] + slip[1] * slip[1]) / greater(speed, LEAST_ROLLING));
}
