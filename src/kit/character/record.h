/* A character's state, as it is kept in its node's attachment. */
#ifndef PHYSICS_KIT_CHARACTER_RECORD_H
#define PHYSICS_KIT_CHARACTER_RECORD_H

#include <physics/character.h>

/* The last byte is the version of the record's layout. */
#define PHYI_CHARACTER_TAG 0x80434801u

/* A phy_hit without its distance. */
typedef struct phyi_character_contact {
    phy_body body; /* none if there is no contact */
    phy_collider collider;
    phy_vec3 point, normal;
    uint32_t triangle, surface;
} phyi_character_contact;

/* It has no padding and no bool, so that equal states are equal bytes and any bytes can be checked. */
typedef struct phyi_character_record {
    phy_collider capsule;
    phyi_character_contact ground;
    phyi_character_contact hits[PHY_MAX_CHARACTER_HITS];
    uint32_t hit_count, crushed;
    phy_character_settings settings;
    phy_vec3 position;      /* where it was left; found elsewhere, it has been teleported */
    phy_pose ground_pose;   /* where its ground's body was expected to be by the next move */
    phy_vec3 free_velocity; /* of its jump or fall */
    phy_vec3 velocity, ground_velocity;
    float step_base; /* the height above its feet that steps are measured from */
    float turn, landing_speed;
    uint32_t unused;
} phyi_character_record;

/* A character during one call. */
typedef struct phyi_character {
    phy_body body;
    phy_node node;
    phy_pose pose;
    phyi_character_record record; /* a copy */
} phyi_character;

/* Each records the field, the value and the rule. */
bool phyi_character_check_settings(const phy_character_settings *settings);
bool phyi_character_check_velocity(const phy_world *world, phy_vec3 velocity);

/* The character's capsule, thinner all round by a margin. */
phy_shape phyi_character_capsule(const phy_character_settings *settings, float margin);

/* Whether every value of a record is in its range. One that is not may not be stored. */
bool phyi_character_record_is_valid(const phyi_character_record *record);

/* Reports a NULL world or a stale handle. */
phy_status phyi_character_check_handle(const phy_world *world, phy_character handle);

/* Reads and checks a character, or reports why it cannot. */
phy_status phyi_character_load(const phy_world *world, phy_character handle, phyi_character *character);

/* Stores the record, and notes the pose in it. */
void phyi_character_store(phy_world *world, phyi_character *character);

/* Leaves the character at rest, touching nothing. */
void phyi_character_forget_motion(phyi_character_record *record);

/* Reports the recorded failure under the character's name. */
phy_status phyi_character_report(const phy_world *world, const phyi_character *character);

phyi_character_contact phyi_character_contact_of(const phy_hit *hit);
phy_hit phyi_character_hit_of(const phyi_character_contact *contact);

#endif
