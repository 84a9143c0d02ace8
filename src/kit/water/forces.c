#include "kit/water/forces.h"

#include <physics/physics.h>

#include <float.h>

/* Of the drag coefficient: the drag along a face, which is about that of a turbulent boundary layer on both sides. */
static const double SKIN_FRICTION = 0.01;

/* 9 sqrt(2 pi), which makes the viscous drag of a sphere Stokes's 6 pi mu r v. */
static const double STOKES_FACTOR = 22.559654;

/* A small body may settle more slowly than the world's rule for sleep allows. So a free one is kept awake while its net
 * force is over the first of these shares of its weight, or its torque over the second times its radius of gyration r,
 * and it is giving way to them at over the third times sqrt(g r). */
static const double FORCE_BALANCE = 0.005, TORQUE_BALANCE = 0.0005, SETTLING_SPEED = 1e-4;

/* Touching parts hide each other's faces. So their frontal area along each axis is held to that of the box around them
 * all, and a hull that is made of slices has the drag of a whole one. */
static void hide_inner_faces(phyi_wet_part *parts, size_t count) {
    vec lower = vec_splat(INFINITY), upper = vec_splat(-INFINITY), sum = {0, 0, 0};
    for (const phyi_wet_part *part = parts; part < parts + count; part++) {
        if (!part->is_band) {
            const vec square = vec_max(vec_scale(part->spread.diagonal, 3), vec_splat(0));
            const vec half = {sqrt(square.x), sqrt(square.y), sqrt(square.z)};
            lower = vec_min(lower, vec_sub(part->center, half));
            upper = vec_max(upper, vec_add(part->center, half));
            sum = vec_add(sum, part->area.diagonal);
        }
    }
    const vec size = vec_sub(upper, lower), most = tensor_outer(size).across;
    const tensor scale =
        tensor_outer((vec){sum.x > most.x ? sqrt(most.x / sum.x) : 1, sum.y > most.y ? sqrt(most.y / sum.y) : 1,
                           sum.z > most.z ? sqrt(most.z / sum.z) : 1});
    for (phyi_wet_part *part = parts; part < parts + count; part++) {
        part->area =
            (tensor){vec_times(part->area.diagonal, scale.diagonal), vec_times(part->area.across, scale.across)};
    }
}

/* The pressure drag of a part is this times |v| v: rho C T / 2, with skin friction. */
static tensor pressure_drag(const phyi_wet_part *part) {
    const tensor area =
        tensor_along(tensor_uniform(SKIN_FRICTION * tensor_trace(part->area)), part->area, 1 - SKIN_FRICTION);
    return tensor_scale(area, part->is_band ? 0 : 0.5 * part->water->density * part->water->drag);
}

/* N/m, along the surface's normal. */
static double stiffness_of(const phyi_wet_part *part, double gravity) {
    return part->water->density * gravity * part->stiff_area;
}

/* All of a part's resistance that does not grow with speed. The waves that it makes take 2 zeta sqrt(k m) from its
 * heave, where k is its stiffness and m the mass that it displaces, and from other motion in proportion to area. */
static tensor linear_drag(const phyi_wet_part *part, double gravity, double dt) {
    const phy_water_settings *water = part->water;
    const tensor upward = tensor_outer(part->up);
    const double stiffness = dt * stiffness_of(part, gravity), area = tensor_trace(part->area);
    if (part->is_band || !(area > 0)) {
        return tensor_scale(upward, stiffness);
    }
    const double waves = 2.0 * water->damping * water->density * sqrt(gravity * part->volume * part->waterplane);
    return tensor_along(tensor_scale(part->area, waves / area + STOKES_FACTOR * water->viscosity / sqrt(area)), upward,
                        stiffness + waves * (1 - tensor_form(part->area, part->up) / area));
}

/* The force and torque that resist a motion, where `motion` is given at the part's centre. The drag G is spread over
 * the part's points, whose covariance is C, so it resists spin as well: with the mean of r x G (w x r), which is
 * ((tr C tr G - tr CG) I - C tr G - G tr C + CG + GC) w. */
static spatial resistance(const phyi_wet_part *part, tensor drag, spatial motion) {
    const tensor spread = part->spread;
    const double of_drag = tensor_trace(drag), of_spread = tensor_trace(spread);
    const double of_both = vec_dot(drag.diagonal, spread.diagonal) + 2 * vec_dot(drag.across, spread.across);
    const vec spin = motion.angular, dragged = tensor_apply(drag, spin), spreaded = tensor_apply(spread, spin);
    vec torque = vec_add(tensor_apply(spread, dragged), tensor_apply(drag, spreaded));
    torque = vec_along(vec_along(torque, dragged, -of_spread), spreaded, -of_drag);
    torque = vec_along(torque, spin, of_spread * of_drag - of_both);
    const vec force = tensor_apply(drag, motion.linear);
    return (spatial){force, vec_add(torque, vec_cross(part->center, force))};
}

static spatial motion_through(const phyi_floater *floater, const phyi_wet_part *part) {
    const spatial own = {spatial_velocity_at(floater->velocity, part->center), floater->velocity.angular};
    return spatial_along(own, part->flow, -1);
}

/* The root mean square over its points. */
static double speed_of(const phyi_wet_part *part, spatial motion) {
    const double turning =
        tensor_trace(part->spread) * vec_square(motion.angular) - tensor_form(part->spread, motion.angular);
    return sqrt(vec_square(motion.linear) + greater(turning, 0));
}

/* A body in its parts' water, for one step. */
typedef struct balance {
    const phyi_floater *floater;
    const phyi_wet_part *parts;
    size_t count;
    double dt, gravity;
    spatial still, drag; /* buoyancy with weight; and all that depends on velocity */
    double pendulum;     /* N m/rad: the stiffness that comes of buoyancy acting above the centre of mass */
    double stiffness;    /* N/m: in heave */
    double reach;        /* m: about how far its parts are from its centre of mass */
    double gain;         /* m/s: the most speed that `still` can add in the step */
    double terminal;     /* m/s: the speed at which pressure drag would match `still` */
    double trace;        /* at least that of dt M^-1 A, which is at least its greatest eigenvalue */
    bool is_stirred, is_in_waves;
} balance;

static spatial free_part(const phyi_floater *floater, spatial load) {
    const rigid_frame *axes = &floater->frame;
    if (floater->locks == 0) {
        return load;
    }
    return (spatial){
        frame_local_direction(axes, vec_times(frame_direction(axes, load.linear), free_axes(floater->locks))),
        frame_local_direction(axes, vec_times(frame_direction(axes, load.angular), free_axes(floater->locks >> 3)))};
}

static double least_of(vec v) {
    return -vec_largest(vec_negate(v));
}

static void add_buoyancy(balance *b) {
    const phyi_floater *floater = b->floater;
    b->still.linear = vec_scale(floater->gravity, floater->mass);
    for (const phyi_wet_part *part = b->parts; part < b->parts + b->count; part++) {
        const vec lift = vec_scale(floater->gravity, part->is_band ? 0 : -part->water->density * part->volume);
        b->still = spatial_along(b->still, spatial_force_at(lift, part->center), 1);
        b->pendulum += vec_dot(lift, part->center);
        b->stiffness += stiffness_of(part, b->gravity);
        b->is_stirred |= part->is_stirred;
        b->is_in_waves |= part->is_in_waves;
    }
    b->pendulum = greater(b->pendulum, 0);
    b->still = free_part(floater, b->still);
    b->gain = b->dt * vec_length(b->still.linear) / floater->mass;
}

static void add_drag(balance *b) {
    const phyi_floater *floater = b->floater;
    const double least_inertia = least_of(floater->inertia);
    if (b->pendulum > 0) {
        const vec up = vec_unit(floater->gravity), spin = floater->velocity.angular;
        b->drag.angular = vec_scale(vec_along(spin, up, -vec_dot(spin, up)), -b->dt * b->pendulum);
        b->trace = b->dt * b->dt * b->pendulum / least_inertia;
    }
    for (const phyi_wet_part *part = b->parts; part < b->parts + b->count; part++) {
        const spatial motion = motion_through(floater, part);
        const tensor pressure = pressure_drag(part), linear = linear_drag(part, b->gravity, b->dt);
        const double speed = speed_of(part, motion), reach = vec_square(part->center) + tensor_trace(part->spread);
        b->drag = spatial_along(b->drag, resistance(part, tensor_along(linear, pressure, speed), motion), -1);
        b->trace += b->dt * (tensor_trace(linear) + 2 * (speed + b->gain) * tensor_trace(pressure)) *
                    (1 / floater->mass + reach / least_inertia);
        b->reach = greater(b->reach, sqrt(reach));
    }
    b->drag = free_part(floater, b->drag);
}

/* What A holds, for a bound on it. */
typedef enum terms {
    STIFFNESS_ALONE,
    AT_THIS_SPEED,
    AT_THE_SPEED_TO_COME
} terms;

/* The slope of a part's resistance. That of a drag c |v| v is 2 c |v|. */
static tensor slope_of(const balance *b, const phyi_wet_part *part, terms kind) {
    if (kind == STIFFNESS_ALONE) {
        return tensor_scale(tensor_outer(part->up), b->dt * stiffness_of(part, b->gravity));
    }
    const double now = speed_of(part, motion_through(b->floater, part));
    const double speed = kind == AT_THIS_SPEED ? now : greater(now, lesser(now + b->gain, b->terminal));
    return tensor_along(linear_drag(part, b->gravity, b->dt), pressure_drag(part), 2 * speed);
}

static vec reciprocal_root(vec v) {
    return (vec){1 / sqrt(v.x), 1 / sqrt(v.y), 1 / sqrt(v.z)};
}

static vec share_within_one(vec sums) {
    return (vec){1 / greater(sums.x, 1), 1 / greater(sums.y, 1), 1 / greater(sums.z, 1)};
}

/* For each axis, the share of a force that is stable: 1 over the row's absolute sum in dt M^-1/2 A M^-1/2, or 1. */
static spatial stable_share(const balance *b, terms kind) {
    const spatial root = {reciprocal_root(vec_splat(b->floater->mass)), reciprocal_root(b->floater->inertia)};
    const spatial units[6] = {{.linear.x = root.linear.x},   {.linear.y = root.linear.y},
                              {.linear.z = root.linear.z},   {.angular.x = root.angular.x},
                              {.angular.y = root.angular.y}, {.angular.z = root.angular.z}};
    spatial columns[6] = {0};
    for (const phyi_wet_part *part = b->parts; part < b->parts + b->count; part++) {
        const tensor slope = slope_of(b, part, kind);
        for (int i = 0; i < 6; i++) {
            const spatial motion = {spatial_velocity_at(units[i], part->center), units[i].angular};
            columns[i] = spatial_along(columns[i], resistance(part, slope, motion), 1);
        }
    }
    spatial sums = {.angular = vec_scale(root.angular, b->dt * b->dt * b->pendulum)};
    for (int i = 0; i < 6; i++) {
        sums = spatial_along(sums, (spatial){vec_abs(columns[i].linear), vec_abs(columns[i].angular)}, b->dt);
    }
    sums = spatial_times(sums, root);
    return (spatial){share_within_one(sums.linear), share_within_one(sums.angular)};
}

/* It allows for the rounding of the body's pose. */
static bool is_settling(const balance *b) {
    const phyi_floater *floater = b->floater;
    const double weight = floater->mass * b->gravity, rounding = 4 * FLT_EPSILON * b->stiffness;
    const double height = fabs(vec_dot(floater->frame.origin, frame_direction(&floater->frame, b->parts[0].up)));
    const double radius = sqrt(lesser(least_of(floater->inertia) / floater->mass, b->reach * b->reach));
    const double force = vec_length(b->still.linear), torque = vec_length(b->still.angular);
    const double speed = SETTLING_SPEED * sqrt(b->gravity * radius);
    return (force > FORCE_BALANCE * weight + rounding * height &&
            vec_dot(b->still.linear, floater->velocity.linear) > speed * force) ||
           (torque > TORQUE_BALANCE * weight * radius + rounding * b->reach * (b->reach + height) &&
            radius * vec_dot(b->still.angular, floater->velocity.angular) > speed * torque);
}

/* What the game and any wheels have applied so far. */
static spatial other_loads(const phyi_floater *floater) {
    const vec force = vec_from(phy_body_applied_force(floater->world, floater->body));
    const vec torque = vec_from(phy_body_applied_torque(floater->world, floater->body));
    return free_part(floater, (spatial){frame_local_direction(&floater->frame, force),
                                        frame_local_direction(&floater->frame, torque)});
}

/* A body that something else holds, such as a buoy on a chain or a raft under cargo, is at rest with a net force from
 * the water. So that force is scaled only as far as its own stiffness needs, and not for a speed that will not come. */
static spatial stable_load(balance b, bool held) {
    const spatial others = other_loads(b.floater);
    b.still = spatial_along(b.still, others, 1);
    b.gain = b.dt * vec_length(b.still.linear) / b.floater->mass;
    double frontal = 0;
    for (const phyi_wet_part *part = b.parts; part < b.parts + b.count; part++) {
        frontal += tensor_form(pressure_drag(part), vec_unit(b.still.linear));
    }
    b.terminal = frontal > 0 ? sqrt(vec_length(b.still.linear) / frontal) : INFINITY;
    const spatial for_drag = stable_share(&b, held ? AT_THIS_SPEED : AT_THE_SPEED_TO_COME);
    const spatial for_still = held ? stable_share(&b, STIFFNESS_ALONE) : for_drag;
    return spatial_along(spatial_along(spatial_times(b.still, for_still), spatial_times(b.drag, for_drag), 1), others,
                         -1);
}

phyi_buoyant_load phyi_buoy(const phyi_floater *floater, phyi_wet_part *parts, size_t count, double dt) {
    if (count > 1) {
        hide_inner_faces(parts, count);
    }
    balance b = {.floater = floater, .parts = parts, .count = count, .dt = dt, .gravity = vec_length(floater->gravity)};
    add_buoyancy(&b);
    add_drag(&b);
    const bool is_restless = b.is_stirred || is_settling(&b), is_stiff = b.trace > 1;
    const bool held = (is_restless || is_stiff) && phyi_is_held(floater->world, floater->body);
    const spatial net = is_stiff ? stable_load(b, held) : spatial_along(b.still, b.drag, 1);
    const vec force = vec_along(net.linear, floater->gravity, -floater->mass);
    return (phyi_buoyant_load){floater->body, vec_rounded(frame_direction(&floater->frame, force)),
                               vec_rounded(frame_direction(&floater->frame, net.angular)),
                               b.is_in_waves || (is_restless && !held)};
}
