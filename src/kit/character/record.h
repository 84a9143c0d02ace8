/* A character's state, as it is kept in its node's attachment. */
#ifndef PHYSICS_KIT_CHARACTER_RECORD_H
#define PHYSICS_KIT_CHARACTER_RECORD_H

#include <physics/character.h>

/* The last byte is the version of the record's layout. Version 1 ends before shove_speed, with four zero bytes. */
#define PHYI_CHARACTER_TAG 0x80434802u
#define PHYI_CHARACTER_TAG_1 0x80434801u

/* Of the radius: 9 mm for a person. Its collider is this much thinner than it is, so that the solver does not press on
 * a crate that the character has stopped at, or on a raft that it stands on. */
#define PHYI_COLLIDER_INSET (1.0f / 32)

/* A phy_hit without its distance. */
typedef struct phyi_character_contact {
    phy_body body; /* none if there is no contact */
    phy_collider collider;
    phy_vec3 point, normal;
    uint32_t triangle, surface;
} phyi_character_contact;

enum {
    PHYI_CHARACTER_CRUSHED = 1,
    PHYI_CHARACTER_SKIDDING = 2 /* its free velocity came from a shove, and it brakes that */
};

/* It has no padding and no bool, so that equal states are equal bytes and any bytes can be checked. */
typedef struct phyi_character_record {
    phy_collider capsule;
    phyi_character_contact ground;
    phyi_character_contact hits[PHY_MAX_CHARACTER_HITS];
    uint32_t hit_count, flags;
    phy_character_settings settings;
    phy_vec3 position;      /* where it was left; found elsewhere, it has been teleported */
    phy_pose ground_pose;   /* where its ground's body was expected to be by the next move */
    phy_vec3 free_velocity; /* of its jump or fall; on the ground, of its skid */
    phy_vec3 velocity, ground_velocity;
    float step_base; /* the height above its feet that steps are measured from */
    float turn, landing_speed, shove_speed;
    phy_vec3 inertial_force; /* what it puts on a dynamic ground in the coming step, beyond its weight */
    float fastest_approach;  /* m/s: of the dynamic bodies around it, relative to it, before that step */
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

/* Whether a body is that of a character which can be shoved. It records no error. */
bool phyi_character_is_movable(const phy_world *world, phy_body body);

/* Reports a NULL world or a stale handle. */
phy_status phyi_character_check_handle(const phy_world *world, phy_character handle);

/* Reads and checks a character, or reports why it cannot. */
phy_status phyi_character_load(const phy_world *world, phy_character handle, phyi_character *character);

/* The same, before a change: it also gives a record of version 1 the present layout, which allocates. */
phy_status phyi_character_open_to_edit(phy_world *world, phy_character handle, phyi_character *character);

/* Stores the record of an opened character, and notes the pose in it. */
void phyi_character_store(phy_world *world, phyi_character *character);

/* Leaves the character at rest, touching nothing. */
void phyi_character_forget_motion(phyi_character_record *record);

/* Reports the recorded failure under the character's name. */
phy_status phyi_character_report(const phy_world *world, const phyi_character *character);

phyi_character_contact phyi_character_contact_of(const phy_hit *hit);
phy_hit phyi_character_hit_of(const phyi_character_contact *contact);

#endif
