/* The state of one move of a character: a mover. */
#ifndef PHYSICS_KIT_CHARACTER_STATE_H
#define PHYSICS_KIT_CHARACTER_STATE_H

#include "kit/character/record.h"

#include <physics/physics.h>

/* Which bodies stop a mover. */
typedef enum phyi_obstacles {
    PHYI_ALL_BODIES = 0,
    PHYI_STILL_BODIES, /* static ones and kinematic ones at rest, except its ground */
    PHYI_STATIC_BODIES,
    PHYI_LIGHT_BODIES, /* dynamic ones no heavier than itself */
    PHYI_FIRM_BODIES   /* all but the sides of dynamic bodies and characters, which a skid shoves along */
} phyi_obstacles;

enum {
    PHYI_MAX_NEIGHBORS = 12
};

/* A collider that may move in the coming step, and is near enough to be met in it. */
typedef struct phyi_neighbor {
    phy_hit nearest;
    phy_vec3 velocity; /* of that point */
} phyi_neighbor;

typedef struct phyi_neighbors {
    phyi_neighbor items[PHYI_MAX_NEIGHBORS]; /* the nearest, in order */
    uint32_t count;
    float fastest; /* m/s: of any dynamic body that was looked at, near enough or not, relative to the character */
} phyi_neighbors;

/* How high its feet can go before the light bodies above its head are pressed against something. */
typedef struct phyi_headroom {
    phy_hit ceiling; /* zero for no limit */
    float height, rate;
} phyi_headroom;

typedef struct phyi_mover {
    const phy_world *world;
    phy_contact_callbacks contact_callbacks;
    phy_body body;
    phy_collider capsule; /* the game may have destroyed it */
    phy_character_settings settings;
    phy_wide_filter wide_filter; /* this and the group are its capsule's */
    int32_t group;
    phy_quat rotation;
    phy_vec3 up;
    bool planar; /* in a 2D world */
    float dt;
    float floor_cosine; /* of the steepest ground */
    float skin;         /* m; also the precision of heights */
    float clearance;    /* by how much the swept capsule is thinner: the skin, or more where it is crushed */
    phyi_obstacles obstacles;
    phyi_headroom headroom;

    /* Bodies are where the last step left them, except in a fall. There each neighbor is swept in its own moving frame,
     * for a cast that starts `time` seconds into the step and lasts for `span`. */
    const phyi_neighbors *neighbors;
    float time, span;

    phy_vec3 origin;         /* where its feet were when the move began */
    phy_vec3 position;       /* of its feet */
    phy_vec3 velocity;       /* of its jump or fall; on the ground, of its skid */
    phy_hit ground;          /* zero in the air */
    float step_base;         /* the height, along up, that steps are measured from */
    phy_vec3 inertial_force; /* on a dynamic ground */
    phy_vec3 stance;         /* its point on that ground, before that carried it */
    float landing_speed, shove_speed;
    bool crushed, skidding;
    phy_hit hits[PHY_MAX_CHARACTER_HITS];
    uint32_t hit_count;
} phyi_mover;

/* An order that does not depend on the world's history. */
static inline bool phyi_hit_is_nearer(const phy_hit *a, const phy_hit *b) {
    return a->distance != b->distance ? a->distance < b->distance : a->collider.id < b->collider.id;
}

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

/* The point of it that its ground carries. Loose ground may roll under it, so there that is the point of contact. */
static inline phy_vec3 phyi_mover_stance(const phyi_mover *mover) {
    return phy_body_type_of(mover->world, mover->ground.body) == PHY_DYNAMIC ? mover->ground.point : mover->position;
}

typedef void (*phyi_overlap_fn)(const phy_hit *overlap, void *context);

#endif
