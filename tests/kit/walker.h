/* A character in a trial, and the things that it walks on. */
#ifndef KIT_WALKER_H
#define KIT_WALKER_H

#include "cases.h"

typedef struct walker {
    phy_world *world;
    phy_character character;
} walker;

/* What was seen in some steps. */
typedef struct journey {
    phy_vec3 start, end;
    float highest, lowest; /* of its feet */
    float landing_speed;   /* the greatest */
    float turn;            /* in all */
    int airborne_steps, crushed_steps;
} journey;

/* Each has had a first move, of no time. */
walker add_walker_from(phy_world *world, const phy_character_def *def);
walker add_walker(phy_world *world, phy_vec3 feet);

/* Moves it and steps its world. */
journey walk(walker who, phy_vec3 velocity, float seconds);
journey stand(walker who, float seconds);

phy_character_state state_of(walker who);
phy_vec3 feet_of(walker who);

/* A static box between two corners. */
phy_body add_block(phy_world *world, phy_vec3 lower, phy_vec3 upper);

typedef enum building {
    OF_BOXES,
    OF_TRIANGLES
} building;

#define CHOOSE_BUILDING() ((building)CHOOSE("boxes", "triangles"))

/* Static ground, 60 m wide in Z, whose outline from left to right is the x and y of the points. */
void add_profile(phy_world *world, building kind, const phy_vec3 *points, size_t count);

/* A profile that is level at y = 0 up to x = 0, then rises for 40 m. */
void add_ramp(phy_world *world, building kind, float angle);

#endif
