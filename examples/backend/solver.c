/* Sequential impulses in substeps. */
#include "marbles.h"

enum {
    SUBSTEPS = 8,   /* a bounce is then at most 1/480 s early at 60 Hz, which keeps its height within 2% */
    ITERATIONS = 12 /* enough for a ball wedged in a groove of 20 degrees */
};

/* The share of an overlap that one substep removes, and its top speed in m/s: half of what the rules allow, since a
 * body may be pushed by two others. */
static const float PUSH_OUT_SHARE = 0.5f;
static const float PUSH_OUT_SPEED = PHY_PUSH_OUT_SPEED / 2;

static phy_vec3 along_axes(phy_quat axes, phy_vec3 factors, phy_vec3 vector) {
    return phy_quat_rotate(axes, phy_vec3_multiply(factors, phy_quat_unrotate(axes, vector)));
}

static phy_vec3 spin_from(const marbles_body *body, phy_vec3 angular_impulse) {
    return along_axes(body->frame.rotation, body->inverse_inertia, angular_impulse);
}

static phy_vec3 at_most(phy_vec3 vector, float length) {
    const float actual = phy_vec3_length(vector);
    return actual > length ? phy_vec3_scale(vector, length / actual) : vector;
}

static phy_vec3 lever(const marbles_body *body, const marbles_contact *contact) {
    return phy_vec3_sub(body == contact->a ? contact->point_on_a : contact->report.point, body->frame.position);
}

static phy_vec3 relative_velocity(const marbles_contact *contact) {
    const marbles_body *a = contact->a;
    const marbles_body *b = contact->b;
    return phy_vec3_sub(phy_vec3_add(b->velocity, phy_vec3_cross(b->spin, lever(b, contact))),
                        phy_vec3_add(a->velocity, phy_vec3_cross(a->spin, lever(a, contact))));
}

static float parting_speed(const marbles_contact *contact) {
    return phy_vec3_dot(relative_velocity(contact), contact->report.normal);
}

/* The relative speed that a unit impulse in this direction gives: the sum of 1/m + (r x d) . I^-1 (r x d). */
static float mobility(const marbles_contact *contact, phy_vec3 direction) {
    const phy_vec3 arm_a = phy_vec3_cross(lever(contact->a, contact), direction);
    const phy_vec3 arm_b = phy_vec3_cross(lever(contact->b, contact), direction);
    return contact->a->inverse_mass + phy_vec3_dot(arm_a, spin_from(contact->a, arm_a)) + contact->b->inverse_mass +
           phy_vec3_dot(arm_b, spin_from(contact->b, arm_b));
}

static void push_body(marbles_body *body, const marbles_contact *contact, phy_vec3 impulse) {
    body->velocity = phy_vec3_add_scaled(body->velocity, impulse, body->inverse_mass);
    body->spin = phy_vec3_add(body->spin, spin_from(body, phy_vec3_cross(lever(body, contact), impulse)));
}

static void apply_impulse(const marbles_contact *contact, phy_vec3 impulse) {
    push_body(contact->a, contact, phy_vec3_negate(impulse));
    push_body(contact->b, contact, impulse);
}

/* Unless it bounces, a pair may close its gap and no more. */
static void begin_contact(marbles_contact *contact, const phy_scene *scene, float time) {
    marbles_locate_contact(contact, scene);
    contact->report.approach_speed = fmaxf(contact->report.approach_speed, -parting_speed(contact));
    contact->least_speed = -fmaxf(contact->report.separation, 0) / time;
    contact->push = 0;
    contact->drag = phy_vec3_zero();
}

static void accelerate(marbles_body *body, const phy_scene_body *record, phy_vec3 gravity, float time) {
    const phy_vec3 acceleration =
        phy_vec3_add_scaled(phy_vec3_scale(gravity, record->gravity_scale), body->force, body->inverse_mass);
    body->velocity =
        phy_vec3_scale(phy_vec3_add_scaled(body->velocity, acceleration, time), expf(-record->linear_damping * time));
    body->spin = phy_vec3_scale(phy_vec3_add_scaled(body->spin, spin_from(body, body->torque), time),
                                expf(-record->angular_damping * time));
}

static void solve_contact(marbles_contact *contact) {
    const phy_vec3 normal = contact->report.normal;
    const float push =
        fmaxf(contact->push + (contact->least_speed - parting_speed(contact)) / mobility(contact, normal), 0);
    apply_impulse(contact, phy_vec3_scale(normal, push - contact->push));
    contact->push = push;

    const phy_vec3 slip = phy_vec3_add_scaled(relative_velocity(contact), normal, -parting_speed(contact));
    const phy_vec3 sticking =
        phy_vec3_add_scaled(contact->drag, slip, -1 / mobility(contact, phy_vec3_normalize(slip)));
    const phy_vec3 drag = at_most(sticking, contact->friction * push);
    apply_impulse(contact, phy_vec3_sub(drag, contact->drag));
    contact->drag = drag;
}

/* Bounces a pair that would meet within the substep, and returns whether it did. */
static bool bounce(marbles_contact *contact, const phy_scene *scene, float dt, float time) {
    begin_contact(contact, scene, time);
    const float closing = -parting_speed(contact), gravity = phy_vec3_dot(scene->gravity, contact->report.normal);
    if (contact->restitution == 0 || closing + fabsf(gravity) * time <= -contact->least_speed ||
        closing < phy_bounce_speed(scene->min_bounce_speed, gravity, dt)) {
        return false;
    }
    contact->least_speed = contact->restitution * closing;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        solve_contact(contact);
    }
    contact->report.impulse += contact->push;
    return contact->push > 0;
}

/* Overlap is removed by moving the bodies, so that it gives them no speed. */
static void end_contact(marbles_contact *contact, float time) {
    marbles_body *a = contact->a;
    marbles_body *b = contact->b;
    const float distance = fminf(PUSH_OUT_SHARE * fmaxf(-contact->report.separation, 0), PUSH_OUT_SPEED * time);
    const phy_vec3 shift = phy_vec3_scale(contact->report.normal, distance / (a->inverse_mass + b->inverse_mass));
    a->frame.position = phy_vec3_add_scaled(a->frame.position, shift, -a->inverse_mass);
    b->frame.position = phy_vec3_add_scaled(b->frame.position, shift, b->inverse_mass);
    contact->report.impulse += contact->push;
}

static void advance(marbles_body *body, float time) {
    const phy_quat turn = phy_quat_from_rotation_vector(phy_vec3_scale(body->spin, time));
    body->frame.position = phy_vec3_add_scaled(body->frame.position, body->velocity, time);
    body->frame.rotation = phy_quat_normalize(phy_quat_multiply(turn, body->frame.rotation));
}

/* As a body turns, it is the angular momentum that stays the same, and not the spin. */
static void advance_dynamic(marbles_body *body, const phy_scene_body *record, float time) {
    body->velocity = at_most(body->velocity, record->max_linear_speed);
    body->spin = at_most(body->spin, record->max_angular_speed);
    const phy_vec3 momentum = along_axes(body->frame.rotation, record->mass.inertia, body->spin);
    advance(body, time);
    body->spin = spin_from(body, momentum);
}

static void take_substep(marbles *self, const phy_scene *scene, float time) {
    marbles_body *bodies = self->bodies.items;
    marbles_contact *contacts = self->contacts.items;
    /* One pair at a time, so that a blow passes along a row of balls. */
    bool bounced = true;
    for (int round = 0; bounced && round < ITERATIONS; round++) {
        bounced = false;
        for (uint32_t i = 0; i < self->contact_count; i++) {
            bounced = bounce(&contacts[i], scene, self->dt, time) || bounced;
        }
    }
    for (uint32_t i = 0; i < self->contact_count; i++) {
        begin_contact(&contacts[i], scene, time);
    }
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        if (marbles_is_dynamic(phy_scene_body_at(scene, slot))) {
            accelerate(&bodies[slot], phy_scene_body_at(scene, slot), scene->gravity, time);
        }
    }
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (uint32_t i = 0; i < self->contact_count; i++) {
            solve_contact(&contacts[i]);
        }
    }
    for (uint32_t i = 0; i < self->contact_count; i++) {
        end_contact(&contacts[i], time);
    }
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        if (marbles_is_dynamic(phy_scene_body_at(scene, slot))) {
            advance_dynamic(&bodies[slot], phy_scene_body_at(scene, slot), time);
        } else if (phy_scene_body_at(scene, slot)->active && phy_scene_body_at(scene, slot)->type == PHY_KINEMATIC) {
            advance(&bodies[slot], time);
        }
    }
}

void marbles_simulate(marbles *self, const phy_scene *scene) {
    for (int substep = 0; substep < SUBSTEPS; substep++) {
        take_substep(self, scene, self->dt / SUBSTEPS);
    }
}
