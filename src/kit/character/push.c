#include "kit/character/push.h"

#include "base/fail.h"
#include "base/values.h"

/* It weighs on a body with at most this many times that body's mass, which solvers hold without sinking. */
static const float MAX_MASS_RATIO = 10;

static void apply(const phyi_mover *mover, phy_world *world, phy_body body, phy_vec3 force, phy_vec3 point) {
    if (mover->planar) {
        point.z = phy_body_center_of_mass(world, body).z;
    }
    if (!phyi_is_zero(force)) { /* a force out of range is dropped, and the move still succeeds */
        phyi_error_callbacks_suspend();
        phy_body_apply_force_at(world, body, force, point);
        phyi_error_callbacks_resume();
        phy_clear_error();
    }
}

/* The effective mass of a free body at a point, along a unit direction n: 1 / (1 / m + (r x n) . I^-1 (r x n)). */
static float effective_mass(const phy_world *world, phy_body body, phy_vec3 point, phy_vec3 direction) {
    const phy_mass_properties mass = phy_body_mass_properties(world, body);
    const phy_quat axes = phy_quat_multiply(phy_body_pose(world, body).rotation, mass.inertia_rotation);
    const phy_vec3 arm = phy_vec3_sub(point, phy_body_center_of_mass(world, body));
    const phy_vec3 moment = phy_quat_unrotate(axes, phy_vec3_cross(arm, direction));
    return 1 / (1 / mass.mass + moment.x * moment.x / mass.inertia.x + moment.y * moment.y / mass.inertia.y +
                moment.z * moment.z / mass.inertia.z);
}

/* Level with the centre of mass, as far as it can reach: that slides a crate instead of tipping it. */
static phy_vec3 push_point(const phyi_mover *mover, const phy_hit *hit) {
    const float feet = phyi_mover_height(mover, mover->position);
    const float middle = phyi_mover_height(mover, phy_body_center_of_mass(mover->world, hit->body));
    const float height = fminf(fmaxf(middle, feet), feet + mover->settings.height);
    return phy_vec3_add_scaled(hit->point, mover->up, height - phyi_mover_height(mover, hit->point));
}

/* Pushes with the force that brings the body to the character's speed in one step and overcomes the friction of its
 * material, F = m (dv / dt + mu g), up to push_force. */
static void push_body(const phyi_mover *mover, phy_world *world, const phy_hit *hit, phy_vec3 velocity, float dt) {
    const phy_vec3 direction = phy_vec3_normalize(phyi_mover_horizontal(mover, phy_vec3_negate(hit->normal)));
    const phy_vec3 point = push_point(mover, hit);
    const float speed = phy_vec3_dot(velocity, direction);
    const float lag = speed - phy_vec3_dot(phy_body_velocity_at(world, hit->body, point), direction);
    const float drag =
        phy_collider_definition(world, hit->collider).material.friction * phy_vec3_length(phy_world_gravity(world));
    const float wanted = effective_mass(world, hit->body, point, direction) * (lag / dt + drag);
    if (speed > 0 && wanted > 0) {
        apply(mover, world, hit->body, phy_vec3_scale(direction, fminf(wanted, mover->settings.push_force)), point);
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
    const phy_body ground = mover->ground.body;
    if (phyi_mover_is_grounded(mover) && phy_body_type_of(world, ground) == PHY_DYNAMIC) {
        const float mass = fminf(mover->settings.mass, MAX_MASS_RATIO * phy_body_mass(world, ground));
        apply(mover, world, ground, phy_vec3_scale(settings.gravity, mass * mover->settings.gravity_scale),
              mover->ground.point);
    }
    for (uint32_t i = 0; i < mover->hit_count; i++) {
        if (is_pushed(mover, i)) {
            push_body(mover, world, &mover->hits[i], velocity, fmaxf(mover->dt, (float)settings.fixed_dt));
        }
    }
}
