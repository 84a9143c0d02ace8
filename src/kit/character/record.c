#include "kit/character/record.h"

#include "base/check.h"
#include "kit/report.h"

#include <physics/physics.h>

#include <string.h>

_Static_assert(sizeof(phyi_character_contact) == 48 && sizeof(phyi_character_record) == 600,
               "a new layout needs a new PHYI_CHARACTER_TAG");

enum {
    VERSION_1_SIZE = 584
};

/* Of the radius. The scene graph's rounding moves a character less than this. */
static const float TELEPORT_SHARE = 1.0f / 16;

bool phyi_character_check_settings(const phy_character_settings *settings) {
    return phyi_check_range("radius", settings->radius, 0.01f, 100) && phyi_check_number("height", settings->height) &&
           (settings->height >= 2 * settings->radius ||
            PHYI_REFUSE("height is %g; it must be at least twice the radius, %g", (double)settings->height,
                        (double)settings->radius)) &&
           phyi_check_not_negative("step_height", settings->step_height) &&
           phyi_check_not_negative("snap_distance", settings->snap_distance) &&
           phyi_check_range("max_slope, in radians,", settings->max_slope, 0.01f, 1.5f) &&
           phyi_check_not_negative("gravity_scale", settings->gravity_scale) &&
           phyi_check_positive_limit("max_fall_speed", settings->max_fall_speed) &&
           phyi_check_not_negative("mass", settings->mass) &&
           phyi_check_not_negative("push_force", settings->push_force);
}

bool phyi_character_check_velocity(const phy_world *world, phy_vec3 velocity) {
    return phyi_check_vector("the velocity", velocity) &&
           phyi_check_range("the speed", phy_vec3_length(velocity), 0, PHY_MAX_CHARACTER_SPEED) &&
           (velocity.z == 0 || phy_world_definition(world).dimension != PHY_2D ||
            PHYI_REFUSE("the velocity has a z of %g; in a 2D world it must be 0", (double)velocity.z));
}

phy_shape phyi_character_capsule(const phy_character_settings *settings, float margin) {
    const float radius = settings->radius - margin;
    const float half_height = settings->height / 2 - settings->radius;
    return half_height > 0 ? phy_shape_capsule(radius, half_height) : phy_shape_sphere(radius);
}

static bool is_contact(const phyi_character_contact *contact) {
    return phyi_is_vector(contact->point) && fabsf(phy_vec3_length(contact->normal) - 1) < 1e-3f;
}

bool phyi_character_record_is_valid(const phyi_character_record *record) {
    if (record->hit_count > PHY_MAX_CHARACTER_HITS) {
        return false;
    }
    for (uint32_t i = 0; i < record->hit_count; i++) {
        if (!is_contact(&record->hits[i])) {
            return false;
        }
    }
    return (record->ground.body.id == 0 || (is_contact(&record->ground) && phyi_is_pose(record->ground_pose))) &&
           phyi_is_vector(record->position) && phyi_is_vector(record->free_velocity) &&
           phyi_is_vector(record->velocity) && phyi_is_vector(record->ground_velocity) &&
           phyi_is_number(record->step_base) && phyi_is_number(record->turn) && phyi_is_number(record->landing_speed) &&
           phyi_is_number(record->shove_speed) && record->fastest_approach >= 0 &&
           phyi_is_vector(record->inertial_force) && phyi_character_check_settings(&record->settings);
}

/* A node's record of either version, or NULL. `size` is 0 if that is not the size of its version. */
static const phyi_character_record *find_record(const phy_world *world, phy_node node, size_t *size) {
    const void *present = phy_node_attachment(world, node, PHYI_CHARACTER_TAG, size);
    const void *bytes = present ? present : phy_node_attachment(world, node, PHYI_CHARACTER_TAG_1, size);
    *size = bytes && *size == (present ? sizeof(phyi_character_record) : VERSION_1_SIZE) ? *size : 0;
    return bytes;
}

bool phy_character_is_valid(const phy_world *world, phy_character character) {
    const phy_body body = {character.id};
    size_t size = 0;
    return phy_body_is_valid(world, body) && find_record(world, phy_body_node(world, body), &size);
}

phy_character phy_body_character(const phy_world *world, phy_body body) {
    const phy_character character = {body.id};
    return phy_body_node(world, body).id != 0 && phy_character_is_valid(world, character) ? character
                                                                                          : (phy_character){0};
}

bool phyi_character_is_movable(const phy_world *world, phy_body body) {
    size_t size = 0;
    const phyi_character_record *record = find_record(world, phy_body_node(world, body), &size);
    return size > 0 && record->settings.mass > 0 && record->settings.mass <= PHYI_LARGEST;
}

phy_status phyi_character_check_handle(const phy_world *world, phy_character handle) {
    return phyi_kit_check_handle(world, "character", handle.id, phy_character_is_valid(world, handle));
}

phy_status phyi_character_load(const phy_world *world, phy_character handle, phyi_character *character) {
    *character = (phyi_character){.body = {handle.id}, .pose = phy_pose_identity()};
    const phy_status status = phyi_character_check_handle(world, handle);
    if (status != PHY_OK) {
        return status;
    }
    character->node = phy_body_node(world, character->body);
    size_t size = 0;
    const void *bytes = find_record(world, character->node, &size);
    phyi_character_record *record = &character->record;
    memcpy(record, bytes, size);
    if (size == 0 || !phyi_character_record_is_valid(record)) {
        *record = (phyi_character_record){0};
        phyi_fail(PHY_ERROR_FORMAT, "its saved state is damaged; destroy it and create it again");
        return phyi_character_report(world, character);
    }
    character->pose = phy_node_world_pose(world, character->node);
    if (phy_vec3_distance(character->pose.position, record->position) > TELEPORT_SHARE * record->settings.radius) {
        phyi_character_forget_motion(record);
    }
    return PHY_OK;
}

phy_status phyi_character_open_to_edit(phy_world *world, phy_character handle, phyi_character *character) {
    phy_status status = phyi_character_load(world, handle, character);
    status = status == PHY_OK ? phy_world_check_editable(world) : status;
    if (status == PHY_OK && !phy_node_attachment(world, character->node, PHYI_CHARACTER_TAG, NULL)) {
        status = phy_node_attach(world, character->node, PHYI_CHARACTER_TAG, sizeof character->record);
        if (status == PHY_OK) {
            memcpy(phy_node_attachment(world, character->node, PHYI_CHARACTER_TAG, NULL), &character->record,
                   sizeof character->record);
        }
    }
    return status;
}

void phyi_character_store(phy_world *world, phyi_character *character) {
    character->record.position = character->pose.position;
    memcpy(phy_node_attachment(world, character->node, PHYI_CHARACTER_TAG, NULL), &character->record,
           sizeof character->record);
}

void phyi_character_forget_motion(phyi_character_record *record) {
    *record = (phyi_character_record){.capsule = record->capsule, .settings = record->settings};
}

phy_status phyi_character_report(const phy_world *world, const phyi_character *character) {
    return phyi_kit_report(world, "character", phy_node_name(world, character->node));
}

phyi_character_contact phyi_character_contact_of(const phy_hit *hit) {
    return (phyi_character_contact){hit->body, hit->collider, hit->point, hit->normal, hit->triangle, hit->surface};
}

phy_hit phyi_character_hit_of(const phyi_character_contact *contact) {
    return (phy_hit){contact->body,     contact->collider, contact->point, contact->normal, 0,
                     contact->triangle, contact->surface};
}
