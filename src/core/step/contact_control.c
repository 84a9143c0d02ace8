#include "core/step/contact_control.h"

#include "base/check.h"
#include "core/scene/report.h"
#include "core/store/error_prefix.h"
#include "core/store/planar.h"

#include <stdio.h>

/* For one step. */
typedef struct control {
    phy_contact_control services; /* first, so that its functions can find the rest */
    phy_world *world;
    /* The first failure. It is kept here since a later callback may clear the thread's error. */
    phy_status status;
    char message[PHYI_MESSAGE_SIZE];
} control;

static control *control_of(const phy_scene *scene) {
    return (control *)scene->control;
}

static void keep_failure(control *self) {
    self->status = phyi_last_status();
    snprintf(self->message, sizeof self->message, "%s", phy_last_error().message);
}

/* Verdicts are kept with the lower slot as collider a. */
static phy_contact_verdict reversed_if(bool reversed, phy_contact_verdict verdict) {
    if (reversed && (verdict.changes & PHY_VERDICT_SURFACE_VELOCITY)) {
        verdict.surface_velocity = phy_vec3_negate(verdict.surface_velocity);
    }
    return verdict;
}

static uint32_t find_pair(const phyi_table *table, uint32_t a, uint32_t b) {
    return phyi_table_find(table, a < b ? a : b, a < b ? b : a);
}

static bool recall(const phy_scene *scene, uint32_t a, uint32_t b, phy_contact_verdict *verdict) {
    const phy_world *world = control_of(scene)->world;
    const uint32_t index = find_pair(&world->decided_pairs, a, b);
    if (index != PHY_NO_SLOT) {
        *verdict = reversed_if(a > b, world->verdicts.items[index]);
    }
    return index != PHY_NO_SLOT;
}

static bool touched(const phy_scene *scene, uint32_t a, uint32_t b) {
    return find_pair(&control_of(scene)->world->store.contacts.table, a, b) != PHY_NO_SLOT;
}

/* Whether b is the one that the game is told of first, by the callback that `bit` opts in to. */
static bool b_leads(const phy_scene_collider *a, const phy_scene_collider *b, uint32_t bit) {
    return !(a->contact_control & bit) || ((b->contact_control & bit) && b->id < a->id);
}

static bool is_vetoed(const phy_world *world, const phy_scene_collider *a, const phy_scene_collider *b) {
    const phy_contact_callbacks *game = &world->def.contact_callbacks;
    if (!game->accept_pair || !((a->contact_control | b->contact_control) & PHY_CONTROL_PAIRS)) {
        return false;
    }
    const bool swapped = b_leads(a, b, PHY_CONTROL_PAIRS);
    return !game->accept_pair(world, (phy_collider){(swapped ? b : a)->id}, (phy_collider){(swapped ? a : b)->id},
                              game->context);
}

static phy_vec3 belt_velocity(const phyi_store *store, const phy_scene_collider *collider,
                              const phy_material *material) {
    return phy_quat_rotate(phyi_collider_pose(store, collider).rotation, material->surface_velocity);
}

static void describe(const phyi_store *store, const phy_scene_collider *own, const phy_scene_collider *other,
                     const phy_contact_report *nearest, phy_pending_contact *contact) {
    const phy_material *a = phyi_collider_material(own, nearest->triangle),
                       *b = phyi_collider_material(other, nearest->triangle);
    *contact = (phy_pending_contact){.collider = {own->id},
                                     .other_collider = {other->id},
                                     .body = {store->scene_bodies.items[own->body].id},
                                     .other_body = {store->scene_bodies.items[other->body].id},
                                     .point = nearest->point,
                                     .normal = nearest->normal,
                                     .separation = nearest->separation,
                                     .surface = a->surface,
                                     .other_surface = b->surface,
                                     .triangle = nearest->triangle,
                                     .friction = phy_pair_friction(a, b),
                                     .restitution = phy_pair_restitution(a, b),
                                     .enabled = true};
    if (store->dimension == PHY_2D) {
        const phy_contact_report told = phyi_contact_in_plane(store, *nearest);
        contact->point = told.point;
        contact->triangle = told.triangle;
    }
    if (!phyi_is_zero(a->surface_velocity) || !phyi_is_zero(b->surface_velocity)) {
        contact->surface_velocity = phy_vec3_sub(belt_velocity(store, own, a), belt_velocity(store, other, b));
    }
}

static bool check_verdict(const phy_contact_verdict *verdict) {
    return (!(verdict->changes & PHY_VERDICT_FRICTION) ||
            phyi_check_not_negative("the friction from modify_contact", verdict->friction)) &&
           phyi_check_range("the restitution from modify_contact", verdict->restitution, 0, 1) &&
           phyi_check_vector("the surface_velocity from modify_contact", verdict->surface_velocity);
}

/* Only what the game has changed goes in the verdict, so that each manifold keeps the rest of its own material. */
static phy_contact_verdict modify(control *self, const phy_contact_report *nearest) {
    const phy_world *world = self->world;
    const phy_scene_collider *a = &world->store.scene_colliders.items[nearest->collider_a],
                             *b = &world->store.scene_colliders.items[nearest->collider_b];
    const phy_contact_callbacks *game = &world->def.contact_callbacks;
    if (!game->modify_contact || !((a->contact_control | b->contact_control) & PHY_CONTROL_CONTACTS)) {
        return (phy_contact_verdict){0};
    }
    const bool swapped = b_leads(a, b, PHY_CONTROL_CONTACTS);
    phy_pending_contact contact;
    describe(&world->store, swapped ? b : a, swapped ? a : b, nearest, &contact);
    contact.normal = swapped ? phy_vec3_negate(contact.normal) : contact.normal;
    const float friction = contact.friction, restitution = contact.restitution;
    const phy_vec3 surface_velocity = contact.surface_velocity;
    game->modify_contact(world, &contact, game->context);
    if (!contact.enabled) {
        return (phy_contact_verdict){.changes = PHY_VERDICT_DISABLED};
    }
    const uint32_t changes =
        (contact.friction == friction ? 0u : PHY_VERDICT_FRICTION) |
        (contact.restitution == restitution ? 0u : PHY_VERDICT_RESTITUTION) |
        (phyi_same_vector(contact.surface_velocity, surface_velocity) ? 0u : PHY_VERDICT_SURFACE_VELOCITY);
    if (changes == 0) {
        return (phy_contact_verdict){0};
    }
    const phy_contact_verdict verdict = {changes, contact.friction, contact.restitution, contact.surface_velocity};
    if (!check_verdict(&verdict)) {
        phyi_error_prefix_object(&world->store, PHYI_COLLIDER, swapped ? nearest->collider_b : nearest->collider_a);
        keep_failure(self);
        return (phy_contact_verdict){0};
    }
    return reversed_if(!swapped, verdict);
}

static bool make_room(phy_world *world) {
    const size_t wanted = (size_t)world->decided_pairs.used + 1;
    return (wanted <= world->verdicts.capacity && wanted <= world->decided_pairs.entries.capacity &&
            wanted <= world->decided_pairs.bucket_count) ||
           (phyi_table_reserve(&world->decided_pairs, &world->allocator, 1) &&
            PHYI_RESERVE(&world->allocator, world->verdicts, wanted));
}

static phy_contact_verdict decide(const phy_scene *scene, const phy_contact_report *nearest) {
    control *self = control_of(scene);
    phy_world *world = self->world;
    const uint32_t a = nearest->collider_a, b = nearest->collider_b;
    phy_contact_verdict verdict = {0};
    if (recall(scene, a, b, &verdict) || self->status != PHY_OK) {
        return verdict;
    }
    if (!make_room(world)) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for the answers of the contact callbacks");
        keep_failure(self);
        return verdict;
    }
    const phy_scene_collider *colliders = world->store.scene_colliders.items;
    verdict = is_vetoed(world, &colliders[a], &colliders[b]) ? (phy_contact_verdict){.changes = PHY_VERDICT_DISABLED}
                                                             : modify(self, nearest);
    phy_contact_verdict *kept =
        &world->verdicts.items[phyi_table_add(&world->decided_pairs, a < b ? a : b, a < b ? b : a)];
    if (verdict.changes == 0) { /* most pairs, for which a copy of the whole verdict would be a tenth of the cost */
        kept->changes = 0;
        return (phy_contact_verdict){0};
    }
    *kept = reversed_if(a > b, verdict);
    return verdict;
}

phy_status phyi_step_with_control(phy_world *world, const phy_step_input *input, phy_step_output *output) {
    const phy_contact_callbacks *game = &world->def.contact_callbacks;
    if (!game->accept_pair && !game->modify_contact) {
        return phyi_binding_step(world->binding, &world->store, NULL, input, output);
    }
    control self = {.services = {decide, recall, touched}, .world = world};
    phyi_table_clear(&world->decided_pairs);
    world->locked = true;
    const phy_status status = phyi_binding_step(world->binding, &world->store, &self.services, input, output);
    world->locked = false;
    if (self.status == PHY_OK) {
        return status;
    }
    phyi_binding_discard_instance(world->binding); /* it is a step ahead of the store */
    return phyi_fail(self.status, "%s", self.message);
}

phy_status phy_world_set_contact_callbacks(phy_world *world, phy_contact_callbacks callbacks) {
    const phy_status status = phy_world_check_editable(world);
    if (status == PHY_OK) {
        world->def.contact_callbacks = callbacks;
    }
    return status;
}
