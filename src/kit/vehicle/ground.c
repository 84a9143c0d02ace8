#include "kit/vehicle/ground.h"

#include "base/values.h"

/* The mobility falls by no more than this factor in a step, and rises at once: too high a value is the safe one. */
static const double STIFFENING = 0.25;

/* m/s^2. Wheels press down on a body, and push it along, with at most these times its mass, so that a pebble is not
 * shot away. The first is the whole weight of a vehicle 60 times as heavy. A tyre wraps round a body that is smaller
 * than itself, which gets less in proportion. */
static const double MOST_PRESSING = 600, MOST_PUSHING = 60;

/* Twice the kinetic energy of a change of velocity. An axis that cannot turn has none. */
static double energy_of(const phyi_rigid_body *body, spatial change) {
    const vec spin = frame_local_direction(&body->axes, change.angular);
    return body->mass.mass * vec_square(change.linear) +
           vec_dot(vec_times(spin, spin), vec_min(vec_from(body->mass.inertia), vec_splat(PHYI_LARGEST)));
}

static double measure_mobility(const phyi_rigid_body *body, const phyi_tread_state *last) {
    const spatial before = {vec_from(last->ground_velocity), vec_from(last->ground_spin)};
    const double answer = sqrt(energy_of(body, spatial_along(body->velocity, before, -1)));
    const double measured = last->ground_push > 0 ? 2 * answer / last->ground_push : last->ground_mobility;
    return clamped(greater(measured, STIFFENING * last->ground_mobility), 0, 1);
}

phyi_ground *phyi_grounds_add(phyi_grounds *grounds, const phy_world *world, const phyi_vehicle *vehicle, phy_body body,
                              bool is_planar) {
    phyi_ground *ground = grounds->items;
    while (ground < grounds->items + grounds->count && ground->body.handle.id != body.id) {
        ground++;
    }
    if (ground == grounds->items + grounds->count) {
        const phy_body_def def = phy_body_definition(world, body);
        *ground = (phyi_ground){.body = phyi_rigid_body_of(world, body, &def, is_planar), .mobility = 1};
        grounds->count++;
        const bool may_be_held = phyi_is_held(world, body);
        for (uint32_t i = 0; may_be_held && i < vehicle->head.wheel_count; i++) {
            if (vehicle->wheels[i].ground.id == body.id) {
                ground->mobility = measure_mobility(&ground->body, &vehicle->wheels[i].motion.tread);
                break;
            }
        }
    }
    ground->wheel_count++;
    return ground;
}

static double share_within(double value, double most) {
    return value > most ? most / value : 1;
}

void phyi_ground_note(const phyi_ground *ground, vec reaction, vec up, double radius, phyi_tread_state *tread) {
    const double gyration = sqrt(vec_largest(vec_from(ground->body.mass.inertia)) / ground->body.mass.mass);
    const double mass = ground->body.mass.mass * lesser(gyration / radius, 1), pressing = vec_dot(ground->force, up);
    const double share = share_within(vec_length(vec_along(ground->force, up, -pressing)), MOST_PUSHING * mass);
    const vec down = vec_scale(up, vec_dot(reaction, up));
    tread->reaction = vec_rounded(
        vec_along(vec_scale(vec_sub(reaction, down), share), down, share_within(fabs(pressing), MOST_PRESSING * mass)));
    tread->ground_velocity = vec_rounded(ground->body.velocity.linear);
    tread->ground_spin = vec_rounded(ground->body.velocity.angular);
    tread->ground_push =
        (float)(share * sqrt(greater(spatial_dot(ground->push, phyi_response_to(&ground->body, ground->push)), 0)));
    tread->ground_mobility = (float)ground->mobility;
}

static bool is_dynamic(const phy_world *world, phy_body body) {
    return phy_body_is_valid(world, body) && phy_body_type_of(world, body) == PHY_DYNAMIC;
}

phy_status phyi_press_ground(phy_world *world, const phyi_vehicle *vehicle, bool wakes) {
    phy_status status = PHY_OK;
    for (const phyi_wheel_record *wheel = vehicle->wheels; wheel < vehicle->wheels + vehicle->head.wheel_count;
         wheel++) {
        const phyi_tread_state *tread = &wheel->motion.tread;
        if (status == PHY_OK && !phyi_is_zero(tread->reaction) && is_dynamic(world, wheel->ground)) {
            const phy_vec3 arm = phy_vec3_sub(tread->point, phy_body_center_of_mass(world, wheel->ground));
            status =
                phy_body_apply_support(world, wheel->ground, tread->reaction, phy_vec3_cross(arm, tread->reaction));
            if (wakes) {
                phy_body_wake(world, wheel->ground);
            }
        }
    }
    return status;
}

void phyi_wake_ground(phy_world *world, phy_body ground) {
    if (is_dynamic(world, ground)) {
        phy_body_wake(world, ground);
    }
}
