/* Finding contacts, by trying every pair of colliders. */
#include "marbles.h"

enum {
    MAX_CONTACTS = 20000 /* more would take seconds to solve, and are refused */
};

static phy_pose collider_pose(const phy_scene *scene, const phy_scene_collider *collider, const marbles_body *body) {
    const phy_pose offset =
        phy_pose_relative(marbles_mass_frame(phy_scene_body_at(scene, collider->body)), collider->pose);
    return phy_pose_multiply(body->frame, offset);
}

/* The offset between two spheres when they will touch, or be nearest if they will not. Their present offset would give
 * a normal that bends a glancing blow, and stops a near miss. */
static phy_vec3 offset_on_meeting(phy_vec3 offset, phy_vec3 velocity, float radii) {
    const float closing = -phy_vec3_dot(offset, velocity), square = phy_vec3_dot(velocity, velocity);
    const float apart = phy_vec3_dot(offset, offset) - radii * radii;
    if (closing <= 0 || apart <= 0 || square == 0) {
        return offset;
    }
    const float time = (closing - sqrtf(fmaxf(closing * closing - square * apart, 0))) / square;
    return phy_vec3_add_scaled(offset, velocity, time);
}

void marbles_locate_contact(marbles_contact *contact, const phy_scene *scene) {
    phy_contact_report *report = &contact->report;
    const phy_scene_collider *other = phy_scene_collider_at(scene, report->collider_a);
    const phy_scene_collider *sphere = phy_scene_collider_at(scene, report->collider_b);
    const phy_pose pose = collider_pose(scene, other, contact->a);
    const phy_vec3 centre = collider_pose(scene, sphere, contact->b).position;
    const phy_vec3 between = phy_vec3_sub(centre, pose.position);
    const bool is_plane = other->shape.type == PHY_PLANE;
    if (is_plane) {
        report->normal = phy_quat_rotate(pose.rotation, phy_vec3_make(0, 1, 0));
    } else if (phy_vec3_length(between) > 0) {
        const phy_vec3 velocity = phy_vec3_sub(contact->b->velocity, contact->a->velocity);
        report->normal =
            phy_vec3_normalize(offset_on_meeting(between, velocity, sphere->shape.radius + other->shape.radius));
    } else { /* spheres at one point: each pair parts its own way, so that a crowd spreads */
        const phy_vec3 turn = phy_vec3_make((float)report->collider_a, 0, (float)report->collider_b);
        report->normal = phy_quat_rotate(phy_quat_from_rotation_vector(turn), phy_vec3_make(0, 1, 0));
    }
    report->separation =
        phy_vec3_dot(between, report->normal) - sphere->shape.radius - (is_plane ? 0 : other->shape.radius);
    report->point = phy_vec3_add_scaled(centre, report->normal, -sphere->shape.radius);
    const float reach = phy_vec3_dot(between, report->normal) - sphere->shape.radius;
    contact->point_on_a = is_plane ? report->point : phy_vec3_add_scaled(pose.position, report->normal, reach);
}

/* The most that a point of a body can move in the step, at its present motion. */
static float travel(const marbles *self, const phy_scene *scene, const marbles_body *body, phy_vec3 point) {
    const float acceleration = phy_vec3_length(scene->gravity) + body->inverse_mass * phy_vec3_length(body->force);
    const float turning = phy_vec3_length(body->spin) * phy_vec3_distance(point, body->frame.position);
    return (phy_vec3_length(body->velocity) + body->knock + turning + acceleration * self->dt) * self->dt;
}

static phy_status try_pair(marbles *self, const phy_scene *scene, uint32_t other, uint32_t sphere) {
    marbles_body *bodies = self->bodies.items;
    marbles_contact contact = {.report = {.collider_a = other, .collider_b = sphere},
                               .a = &bodies[phy_scene_collider_at(scene, other)->body],
                               .b = &bodies[phy_scene_collider_at(scene, sphere)->body]};
    marbles_locate_contact(&contact, scene);
    const phy_vec3 point = contact.report.point;
    if (contact.report.separation >
        PHY_PART_DISTANCE + travel(self, scene, contact.a, point) + travel(self, scene, contact.b, point)) {
        return PHY_OK;
    }
    if (self->contact_count == MAX_CONTACTS) {
        return self->host->fail(self->host, PHY_ERROR_LIMIT, phy_scene_collider_at(scene, sphere)->body,
                                "more than 20,000 contacts");
    }
    contact.friction = phy_pair_friction(&phy_scene_collider_at(scene, other)->material,
                                         &phy_scene_collider_at(scene, sphere)->material);
    contact.restitution = phy_pair_restitution(&phy_scene_collider_at(scene, other)->material,
                                               &phy_scene_collider_at(scene, sphere)->material);
    if (!marbles_reserve(self, &self->contacts, (self->contact_count + 1) * sizeof contact)) {
        return marbles_out_of_memory(self->host);
    }
    ((marbles_contact *)self->contacts.items)[self->contact_count++] = contact;
    return PHY_OK;
}

static phy_status try_all_pairs(marbles *self, const phy_scene *scene) {
    self->contact_count = 0;
    for (uint32_t second = 0; second < scene->collider_slots; second++) {
        for (uint32_t first = 0; first < second && phy_scene_collider_at(scene, second)->active; first++) {
            if (!phy_scene_collider_at(scene, first)->active || !phy_scene_collides(scene, first, second)) {
                continue;
            }
            /* One of the bodies is dynamic, and the core keeps planes off those. */
            const bool is_swapped = phy_scene_collider_at(scene, second)->shape.type == PHY_PLANE;
            const phy_status status = try_pair(self, scene, is_swapped ? second : first, is_swapped ? first : second);
            if (status != PHY_OK) {
                return status;
            }
        }
    }
    return PHY_OK;
}

static void expect_knock(marbles_body *body, float speed) {
    body->knock = body->inverse_mass > 0 ? fmaxf(body->knock, speed) : 0;
}

/* A ball that is struck may reach its neighbours within the same step, so the search is repeated with that speed. */
phy_status marbles_find_contacts(marbles *self, const phy_scene *scene) {
    const phy_status status = try_all_pairs(self, scene);
    const marbles_contact *contacts = self->contacts.items;
    bool any_struck = false;
    for (uint32_t i = 0; status == PHY_OK && i < self->contact_count; i++) {
        const marbles_contact *contact = &contacts[i];
        const float closing =
            phy_vec3_dot(phy_vec3_sub(contact->a->velocity, contact->b->velocity), contact->report.normal);
        if (contact->restitution > 0 && closing > scene->min_bounce_speed) {
            expect_knock(contact->a, (1 + contact->restitution) * closing);
            expect_knock(contact->b, (1 + contact->restitution) * closing);
            any_struck = true;
        }
    }
    return any_struck ? try_all_pairs(self, scene) : status;
}
