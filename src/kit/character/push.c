#include "kit/character/push.h"

#include "base/values.h"
#include "kit/character/assembly.h"

/* It weighs on a body with at most this many times that body's mass, which solvers hold without sinking. */
static const float MAX_MASS_RATIO = 10;

/* The share of the last step's inertial force that the next starts from. The rest damps it. */
static const float WARM_START = 0.95f;

static float borne_mass(const phyi_mover *mover) {
    const phy_body ground = mover->ground.body;
    return phyi_mover_is_grounded(mover) && phy_body_type_of(mover->world, ground) == PHY_DYNAMIC
               ? fminf(mover->settings.mass, MAX_MASS_RATIO * phy_body_mass(mover->world, ground))
               : 0;
}

/* A point constraint, given one iteration a step. It solves K P = slip by Cramer's rule, where K is the response of the
 * ground's point plus that of the character. Without the warm start, a light ground would run ahead in every step. */
void phyi_mover_grip_ground(phyi_mover *mover, phy_world *world, phy_vec3 lead, phy_vec3 force) {
    const float mass = borne_mass(mover);
    if (mass == 0) {
        return;
    }
    const phy_vec3 slip = phy_vec3_add_scaled(lead, force, -mover->dt / mass);
    phy_vec3 k[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}; /* the columns of m K */
    for (int i = 0; i < 3; i++) {
        k[i] =
            phy_vec3_add_scaled(k[i], phyi_body_response(world, mover->ground.body, mover->ground.point, k[i]), mass);
    }
    const phy_vec3 minors = {phy_vec3_dot(slip, phy_vec3_cross(k[1], k[2])),
                             phy_vec3_dot(slip, phy_vec3_cross(k[2], k[0])),
                             mover->planar ? 0 : phy_vec3_dot(slip, phy_vec3_cross(k[0], k[1]))};
    const phy_vec3 impulse = phy_vec3_scale(minors, mass / phy_vec3_dot(k[0], phy_vec3_cross(k[1], k[2])));
    if (phyi_is_vector(impulse)) {
        const float weight = mass * mover->settings.gravity_scale * phy_vec3_length(phy_world_gravity(world));
        phyi_body_load(world, phy_body_apply_impulse_at, mover->ground.body, impulse, mover->ground.point);
        force = phy_vec3_scale(phy_vec3_add_scaled(force, impulse, 1 / mover->dt), WARM_START);
        mover->inertial_force = phyi_clamp_length(force, fminf(weight, PHYI_LARGEST / 2));
    }
}

phy_vec3 phyi_mover_push_point(const phyi_mover *mover, const phy_hit *hit) {
    const float feet = phyi_mover_height(mover, mover->position);
    const float middle = phyi_mover_height(mover, phy_body_center_of_mass(mover->world, hit->body));
    const float height = fminf(fmaxf(middle, feet), feet + mover->settings.height);
    return phy_vec3_add_scaled(hit->point, mover->up, height - phyi_mover_height(mover, hit->point));
}

/* Pushes with the force that brings the body to the character's speed in one step and overcomes the friction of its
 * material, F = m (dv / dt + mu g), up to push_force. */
static void push_body(const phyi_mover *mover, phy_world *world, const phy_hit *hit, phy_vec3 velocity, float dt) {
    const phy_vec3 direction = phy_vec3_normalize(phyi_mover_horizontal(mover, phy_vec3_negate(hit->normal)));
    const phy_vec3 point = phyi_mover_push_point(mover, hit);
    const float speed = phy_vec3_dot(velocity, direction);
    const float lag = speed - phy_vec3_dot(phy_body_velocity_at(world, hit->body, point), direction);
    const float drag =
        phy_collider_definition(world, hit->collider).material.friction * phy_vec3_length(phy_world_gravity(world));
    const float wanted =
        (lag / dt + drag) / phy_vec3_dot(phyi_body_response(world, hit->body, point, direction), direction);
    if (speed > 0 && wanted > 0) {
        phyi_body_load(world, phy_body_apply_force_at, hit->body,
                       phy_vec3_scale(direction, fminf(wanted, mover->settings.push_force)), point);
    }
}

/* Whether a hit is the first on a dynamic body other than its ground. */
static bool is_pushed(const phyi_mover *mover, uint32_t index) {
    const phy_body body = mover->hits[index].body;
    for (uint32_t i = 0; i < index; i++) {
        if (mover->hits[i].body.id == body.id) {
            return false;
        }
    }
    return body.id != mover->ground.body.id && phy_body_type_of(mover->world, body) == PHY_DYNAMIC;
}

void phyi_mover_push(const phyi_mover *mover, phy_world *world, phy_vec3 velocity) {
    const phy_world_def settings = phy_world_definition(world);
    const float weight = borne_mass(mover) * mover->settings.gravity_scale;
    phyi_body_load(world, phy_body_apply_force_at, mover->ground.body,
                   phy_vec3_add_scaled(mover->inertial_force, settings.gravity, weight), mover->stance);
    for (uint32_t i = 0; i < mover->hit_count; i++) {
        if (is_pushed(mover, i)) {
            push_body(mover, world, &mover->hits[i], velocity, fmaxf(mover->dt, (float)settings.fixed_dt));
        }
    }
}
