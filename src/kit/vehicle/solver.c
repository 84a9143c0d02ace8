#include "kit/vehicle/solver.h"

enum {
    MAX_ITERATIONS = 24,
    PROJECTION_ITERATIONS = 4
};

/* Of a tyre's grip: the most that traction control or anti-lock brakes ask of it, and the least that they leave for
 * driving or braking while it corners. */
static const double MOST_USE = 0.95, LEAST_USE = 0.3;

/* A limited-slip differential: friction between the mean spins of two sets of driven wheels. */
typedef struct coupling {
    uint32_t own, other; /* wheels, or for a centre differential the first driven wheels of axles */
    bool is_center;
    double own_share, other_share; /* of the drive */
    double mobility;
    double locking; /* the most friction, for each unit of the drive's torque */
} coupling;

typedef struct iteration {
    phyi_vehicle_solver *solver;
    coupling couplings[PHY_MAX_WHEELS];
    uint32_t coupling_count;
    double shaft_mobility;
    double change; /* N s: the greatest so far */
} iteration;

static void push(iteration *it, const phyi_tread_row *row, double impulse) {
    it->solver->velocity = spatial_along(it->solver->velocity, row->response, impulse);
    it->change = greater(it->change, fabs(impulse));
}

static void push_tire(iteration *it, phyi_solver_wheel *wheel, const phyi_tread_row *row, double impulse) {
    push(it, row, impulse);
    if (wheel->ground) {
        wheel->ground->change = spatial_along(wheel->ground->change, row->ground_response, -impulse);
    }
}

static void turn(iteration *it, phyi_solver_wheel *wheel, double impulse) {
    wheel->spin += impulse / wheel->inertia;
    it->change = greater(it->change, fabs(impulse) / wheel->radius);
}

static void solve_suspension(iteration *it, phyi_suspension *s) {
    phyi_tread_row *row = &s->row;
    const double speed = phyi_row_speed(row, it->solver->velocity) - row->mobility * row->impulse;
    const double by_spring = (s->spring - s->damping * (speed - s->start_speed)) / (1 + s->damping * row->mobility);
    const double by_stop = (s->stop_speed - speed) / (row->mobility + s->stop_softness);
    const double impulse = greater(greater(by_spring, by_stop), 0);
    push(it, row, impulse - row->impulse);
    row->impulse = impulse;
}

/* A tyre's two rows with its own impulses taken out. */
typedef struct tire_problem {
    double error[2], mobility[2];
    double limit;
} tire_problem;

/* Minimises the sum of a_i (J_i - J*_i)^2 within the circle of friction. Then J_i = a_i J*_i / (a_i + m), where m
 * comes from Newton's method on 1 / |J|. That makes the force oppose the sliding, though the rows differ in mass. */
static bool find_tire_impulses(const tire_problem *p, double tread_speed, double wheel_mobility, double impulses[2]) {
    const double a = p->mobility[0] + wheel_mobility, b = p->mobility[1];
    const double along = tread_speed - p->error[0], across = -p->error[1];
    double x = along / a, y = across / b, size = x * x + y * y;
    const bool slides = size > p->limit * p->limit;
    if (slides) {
        size = sqrt(size);
        for (double m = 0, i = 0; i < PROJECTION_ITERATIONS && p->limit > 0 && size > 1.001 * p->limit; i++) {
            m += (size / p->limit - 1) * size * size / (x * x / (a + m) + y * y / (b + m));
            x = along / (a + m);
            y = across / (b + m);
            size = sqrt(x * x + y * y);
        }
        x *= p->limit / size;
        y *= p->limit / size;
    }
    impulses[0] = x;
    impulses[1] = y;
    return slides;
}

/* How much torque a wheel at this free spin has, toward `direction`, beyond what its tyre has grip to spare for. */
static double excess_torque(const phyi_solver_wheel *wheel, const tire_problem *p, double spin, double direction) {
    const double side = p->error[1] / p->mobility[1], limit = p->limit;
    const double spare = MOST_USE * sqrt(greater(limit * limit - side * side, LEAST_USE * LEAST_USE * limit * limit));
    const double mobility = p->mobility[0] + wheel->radius * wheel->radius / wheel->inertia;
    return (direction * (spin * wheel->radius - p->error[0]) - spare * mobility) * wheel->inertia / wheel->radius;
}

static tire_problem problem_of(const iteration *it, const phyi_solver_wheel *wheel) {
    const phyi_tire *tire = &wheel->tire;
    tire_problem p = {.limit = tire->grip * wheel->suspension.row.impulse};
    for (int i = 0; i < 2; i++) {
        const phyi_tread_row *row = &tire->rows[i];
        p.error[i] = phyi_row_speed(row, it->solver->velocity) + tire->bias[i] - row->mobility * row->impulse -
                     (wheel->ground ? spatial_dot(row->ground_jacobian, wheel->ground->change) : 0);
        p.mobility[i] = row->mobility + tire->compliance[i];
    }
    return p;
}

/* The tyre and the brake are solved as one, since the wheel between them is too light to iterate through. The wheel
 * goes on turning against the full brake, or is locked, or turns the other way. */
static void solve_wheel(iteration *it, phyi_solver_wheel *wheel) {
    const phyi_vehicle_solver *solver = it->solver;
    phyi_tread_row *rows = wheel->tire.rows;
    const tire_problem p = problem_of(it, wheel);
    const double radius = wheel->radius, lightness = 1 / wheel->inertia;
    const double way = wheel->spin != 0 ? copysign(1, wheel->spin) : copysign(1, -wheel->brake);
    double spin = wheel->spin + (radius * rows[0].impulse - wheel->brake + solver->direction * wheel->cut) * lightness;
    double most = wheel->most_brake;
    wheel->cut = 0;
    if (solver->controls_traction && solver->drive > 0) {
        wheel->cut = clamped(excess_torque(wheel, &p, spin, solver->direction) - most, 0, wheel->share * solver->drive);
        spin -= solver->direction * wheel->cut * lightness;
    }
    if (wheel->releasable_brake > 0) {
        const double backward = -copysign(1, wheel->rolling_spin);
        most -= clamped(most + excess_torque(wheel, &p, spin, backward), 0, wheel->releasable_brake);
    }

    double impulses[2], brake = -way * most;
    const double mobility = radius * radius * lightness;
    bool slides = find_tire_impulses(&p, (spin + brake * lightness) * radius, mobility, impulses);
    wheel->spin = spin + (brake - radius * impulses[0]) * lightness;
    if (way * wheel->spin < 0) {
        slides = find_tire_impulses(&p, 0, 0, impulses);
        brake = radius * impulses[0] - spin * wheel->inertia;
        wheel->spin = 0;
        if (fabs(brake) > most) {
            brake = copysign(most, brake);
            slides = find_tire_impulses(&p, (spin + brake * lightness) * radius, mobility, impulses);
            wheel->spin = spin + (brake - radius * impulses[0]) * lightness;
        }
    }
    wheel->brake = brake;
    wheel->tire.is_sliding = slides;
    for (int i = 0; i < 2; i++) {
        push_tire(it, wheel, &rows[i], impulses[i] - rows[i].impulse);
        rows[i].impulse = impulses[i];
    }
}

static void solve_wheel_in_air(const phyi_vehicle_solver *solver, phyi_solver_wheel *wheel) {
    const double direction = solver->direction;
    double momentum = wheel->spin * wheel->inertia - wheel->brake + direction * wheel->cut;
    const double excess = direction * (momentum - wheel->rolling_spin * wheel->inertia) - wheel->most_brake;
    wheel->cut = solver->controls_traction ? clamped(excess, 0, wheel->share * solver->drive) : 0;
    momentum -= direction * wheel->cut;
    wheel->brake = clamped(-momentum, -wheel->most_brake, wheel->most_brake);
    wheel->spin = (momentum + wheel->brake) / wheel->inertia;
}

static void turn_shaft(iteration *it, double impulse) {
    const phyi_vehicle_solver *solver = it->solver;
    for (uint32_t i = 0; impulse != 0 && i < solver->wheel_count; i++) {
        turn(it, &solver->wheels[i], solver->direction * solver->wheels[i].share * impulse);
    }
}

/* Open differentials give each wheel its share of the torque. The engine gives all that it has, up to its rev limit. */
static void solve_engine(iteration *it) {
    phyi_vehicle_solver *solver = it->solver;
    double spin = 0;
    for (uint32_t i = 0; i < solver->wheel_count; i++) {
        spin += solver->wheels[i].share * solver->wheels[i].spin;
    }
    const double drive = clamped(solver->drive + (solver->top_spin - solver->direction * spin) / it->shaft_mobility, 0,
                                 solver->most_drive);
    turn_shaft(it, drive - solver->drive);
    solver->drive = drive;
}

/* A wheel's entry in a coupling's Jacobian. */
static double weight_in(const coupling *c, const phyi_solver_wheel *wheels, uint32_t i) {
    if (!c->is_center) {
        return (i == c->own) - (i == c->other);
    }
    return wheels[i].axle == wheels[c->own].axle     ? wheels[i].share / c->own_share
           : wheels[i].axle == wheels[c->other].axle ? -wheels[i].share / c->other_share
                                                     : 0;
}

static void turn_coupling(iteration *it, const coupling *c, double impulse) {
    for (uint32_t i = c->other; impulse != 0 && i < (c->is_center ? it->solver->wheel_count : c->own + 1); i++) {
        turn(it, &it->solver->wheels[i], weight_in(c, it->solver->wheels, i) * impulse);
    }
}

static double most_friction(const phyi_vehicle_solver *solver, const coupling *c) {
    return c->locking < INFINITY ? c->locking * solver->drive : INFINITY;
}

static void solve_coupling(iteration *it, const coupling *c) {
    phyi_solver_wheel *wheels = it->solver->wheels;
    double difference = 0;
    for (uint32_t i = c->other; i < (c->is_center ? it->solver->wheel_count : c->own + 1); i++) {
        difference += weight_in(c, wheels, i) * wheels[i].spin;
    }
    const double most = most_friction(it->solver, c), old = wheels[c->own].differential;
    wheels[c->own].differential = clamped(old - difference / c->mobility, -most, most);
    turn_coupling(it, c, wheels[c->own].differential - old);
}

static double axle_share(const phyi_vehicle_solver *solver, uint32_t axle) {
    double share = 0;
    for (uint32_t i = axle; i < solver->wheel_count; i++) {
        share += solver->wheels[i].axle == axle ? solver->wheels[i].share : 0;
    }
    return share;
}

/* Friction of (b - 1) / (b + 1) of each side's torque makes the two sides' torques differ by the bias b. */
static void add_coupling(iteration *it, uint32_t own, uint32_t other, bool is_center) {
    const phyi_vehicle_solver *solver = it->solver;
    phyi_solver_wheel *wheels = solver->wheels;
    const double bias = is_center ? solver->center_bias : solver->axle_bias;
    coupling c = {own,
                  other,
                  is_center,
                  is_center ? axle_share(solver, wheels[own].axle) : wheels[own].share,
                  is_center ? axle_share(solver, wheels[other].axle) : wheels[other].share,
                  0,
                  0};
    c.locking = bias < INFINITY ? (bias - 1) / (bias + 1) * lesser(c.own_share, c.other_share) : INFINITY;
    if (bias == 1 || (bias < INFINITY && solver->most_drive == 0)) {
        wheels[own].differential = 0;
        return;
    }
    for (uint32_t i = other; i < solver->wheel_count; i++) {
        const double weight = weight_in(&c, wheels, i);
        c.mobility += weight * weight / wheels[i].inertia;
    }
    wheels[own].differential = clamped(wheels[own].differential, -most_friction(solver, &c), most_friction(solver, &c));
    turn_coupling(it, &c, wheels[own].differential);
    it->couplings[it->coupling_count++] = c;
}

/* Ties each driven wheel to the one before it on its axle, and each driven axle to the one before it. */
static void start_drivetrain(iteration *it) {
    phyi_vehicle_solver *solver = it->solver;
    uint32_t latest[PHY_MAX_WHEELS], last_axle = 0; /* these count wheels from 1 */
    for (uint32_t i = 0; i < solver->wheel_count; i++) {
        phyi_solver_wheel *wheel = &solver->wheels[i];
        latest[i] = 0;
        if (wheel->share > 0) {
            it->shaft_mobility += wheel->share * wheel->share / wheel->inertia;
            const bool is_first = latest[wheel->axle] == 0;
            if (!is_first || last_axle != 0) {
                add_coupling(it, i, (is_first ? last_axle : latest[wheel->axle]) - 1, is_first);
            }
            last_axle = is_first ? i + 1 : last_axle;
            latest[wheel->axle] = i + 1;
        }
    }
    turn_shaft(it, solver->drive);
}

static void start_wheel(iteration *it, phyi_solver_wheel *wheel) {
    turn(it, wheel, wheel->brake - it->solver->direction * wheel->cut);
    if (wheel->on_ground) {
        push(it, &wheel->suspension.row, wheel->suspension.row.impulse);
        turn(it, wheel, -wheel->radius * wheel->tire.rows[PHYI_FORWARD].impulse);
        for (int i = 0; i < 2; i++) {
            push_tire(it, wheel, &wheel->tire.rows[i], wheel->tire.rows[i].impulse);
        }
    }
}

void phyi_vehicle_solve(phyi_vehicle_solver *solver) {
    phyi_solver_wheel *wheels = solver->wheels, *end = wheels + solver->wheel_count;
    iteration it; /* the couplings are set as they are needed */
    it.solver = solver;
    it.coupling_count = 0;
    it.shaft_mobility = it.change = 0;
    start_drivetrain(&it);
    for (phyi_solver_wheel *wheel = wheels; wheel < end; wheel++) {
        start_wheel(&it, wheel);
    }
    for (int count = 0; count < MAX_ITERATIONS && (count == 0 || it.change > solver->tolerance); count++) {
        it.change = 0;
        for (uint32_t i = 0; i < it.coupling_count; i++) {
            solve_coupling(&it, &it.couplings[i]);
        }
        for (phyi_solver_wheel *wheel = wheels; wheel < end; wheel++) {
            if (wheel->on_ground) {
                solve_suspension(&it, &wheel->suspension);
            }
        }
        for (phyi_solver_wheel *wheel = wheels; wheel < end; wheel++) {
            if (wheel->on_ground) {
                solve_wheel(&it, wheel);
            } else {
                solve_wheel_in_air(solver, wheel);
            }
        }
        if (solver->most_drive > 0) { /* after the tyres have taken up its torque, which would overspeed light wheels */
            solve_engine(&it);
        }
    }
}
