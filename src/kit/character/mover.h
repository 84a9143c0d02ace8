/* The state of one move of a character, and its queries of the world. A mover only reads the world, so a copy can try a
 * path and be thrown away. move.c has the stages of a move.
 *
 * The character rests with its full capsule touching its surroundings. It sweeps a capsule that is thinner by the skin
 * width, so that it slides along floors and walls without hitting them. */
#ifndef PHYSICS_KIT_CHARACTER_MOVER_H
#define PHYSICS_KIT_CHARACTER_MOVER_H

#include "kit/character/record.h"

#include <physics/physics.h>

/* Which bodies stop a mover. */
typedef enum phyi_obstacles {
    PHYI_ALL_BODIES = 0,
    PHYI_STILL_BODIES, /* static ones and kinematic ones at rest, except its ground */
    PHYI_STATIC_BODIES
} phyi_obstacles;

typedef struct phyi_mover {
    const phy_world *world;
    phy_body body;
    phy_character_settings settings;
    phy_quat rotation;
    phy_vec3 up;
    bool planar; /* in a 2D world */
    float dt;
    float floor_cosine; /* of the steepest ground */
    float skin;         /* m; also the precision of heights */
    float clearance;    /* by how much the swept capsule is thinner: the skin, or more where it is crushed */
    phyi_obstacles obstacles;

    phy_vec3 origin;   /* where its feet were when the move began */
    phy_vec3 position; /* of its feet */
    phy_vec3 velocity; /* of its jump or fall */
    phy_hit ground;    /* zero in the air */
    float step_base;   /* the height, along up, that steps are measured from */
    float landing_speed;
    bool crushed;
    phy_hit hits[PHY_MAX_CHARACTER_HITS];
    uint32_t hit_count;
} phyi_mover;

static inline bool phyi_mover_is_grounded(const phyi_mover *mover) {
    return mover->ground.body.id != 0;
}

static inline float phyi_mover_height(const phyi_mover *mover, phy_vec3 v) {
    return phy_vec3_dot(mover->up, v);
}

/* A vector without its part along up. */
static inline phy_vec3 phyi_mover_horizontal(const phyi_mover *mover, phy_vec3 v) {
    return phy_vec3_add_scaled(v, mover->up, -phyi_mover_height(mover, v));
}

static inline bool phyi_mover_can_stand(const phyi_mover *mover, phy_vec3 normal) {
    return phyi_mover_height(mover, normal) >= mover->floor_cosine;
}

/* The first query after an edit may need memory. Once this one has succeeded, none of a mover's can fail. */
phy_status phyi_mover_prepare_queries(const phy_world *world, phy_vec3 position);

phyi_mover phyi_mover_start(const phy_world *world, const phyi_character *character, float dt);

/* Moves it with no collision test. */
void phyi_mover_shift(phyi_mover *mover, phy_vec3 displacement);

/* Whether something stops it short of `length` along a unit direction. The hit's distance is how far it can go. */
bool phyi_mover_cast(const phyi_mover *mover, phy_vec3 direction, float length, phy_hit *hit);

/* Moves it until it is stopped. If it is, `displacement` becomes what is left. */
bool phyi_mover_advance(phyi_mover *mover, phy_vec3 *displacement, phy_hit *hit);

/* Whether a ray straight down finds ground to stand on, on one collider or, if that is none, on any. */
bool phyi_mover_find_floor(const phyi_mover *mover, phy_vec3 origin, float length, phy_collider only, phy_hit *hit);

/* Visits each obstacle that its capsule is more than `tolerance` inside, with the depth as a negative distance. */
typedef void (*phyi_overlap_fn)(const phy_hit *overlap, void *context);
void phyi_mover_overlaps(const phyi_mover *mover, float tolerance, phyi_overlap_fn visit, void *context);

/* Records a hit, for the game to read and for pushing. */
void phyi_mover_add_hit(phyi_mover *mover, const phy_hit *hit);

/* The velocity that the character inherits from what it hit: none from a dynamic body no heavier than itself. */
phy_vec3 phyi_mover_velocity_of(const phyi_mover *mover, const phy_hit *hit);

#endif
