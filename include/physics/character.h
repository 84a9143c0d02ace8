/* A character controller: a capsule that the game steers, and that walks, climbs steps, falls and rides platforms.
 *
 * It is a kinematic body whose origin is at its feet and whose own Y axis is its up. Its state is saved and restored
 * with the world, and its handle works wherever that body's does. Destroying the body destroys it. Any call on a
 * character whose state a restored snapshot has damaged fails with PHY_ERROR_FORMAT. */
#ifndef PHYSICS_CHARACTER_H
#define PHYSICS_CHARACTER_H

#include <physics/query.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_MAX_CHARACTER_SPEED = 1000, /* m/s, of any velocity that a character is given */
    PHY_MAX_CHARACTER_HITS = 8      /* kept from one move */
};

typedef struct phy_character {
    uint64_t id;
} phy_character;

typedef struct phy_character_settings {
    float radius;         /* 0.3 m; from 1 cm to 100 m */
    float height;         /* 1.8 m, from feet to crown; at least twice the radius */
    float step_height;    /* 0.3 m: the highest ledge that it walks onto; not negative */
    float snap_distance;  /* 0.3 m: the deepest drop that it walks down without falling; not negative */
    float max_slope;      /* pi/4 rad: the steepest ground; from 0.01 to 1.5 */
    float gravity_scale;  /* 1; not negative. At 0 it flies, swims or climbs: no ground, and motion along all axes */
    float max_fall_speed; /* 55 m/s; positive, and infinite for no limit */
    float mass;           /* 80 kg; not negative. At 0 it weighs nothing, and no dynamic body moves it */
    float push_force;     /* 500 N: the most that it pushes a dynamic body with; not negative */
    phy_filter filter;    /* 1, all */
} phy_character_settings;

typedef struct phy_character_def {
    uint32_t size;
    phy_pose pose; /* of its feet, in the world */
    phy_character_settings settings;
    const char *name; /* its body's; copied */
    uint64_t user_data;
} phy_character_def;

PHY_API void phy_character_def_init(phy_character_def *def, size_t size);
static inline phy_character_def phy_character_def_default(void) {
    phy_character_def def;
    phy_character_def_init(&def, sizeof def);
    return def;
}

/* Creates a character, with a body and a capsule. Its first move finds the ground and leaves any overlap. */
PHY_API phy_character phy_character_create(phy_world *world, const phy_character_def *def);
PHY_API phy_status phy_character_destroy(phy_world *world, phy_character character);

/* Records no error for a stale handle. */
PHY_API bool phy_character_is_valid(const phy_world *world, phy_character character);

/* The body that triggers, events and queries report. Draw the character at phy_body_interpolated_pose. */
PHY_API phy_body phy_character_body(const phy_world *world, phy_character character);

/* The character whose body this is, or none. Finding nothing is no error. */
PHY_API phy_character phy_body_character(const phy_world *world, phy_body body);

/* A change of size keeps the feet in place: ask phy_character_fits before standing up from a crouch. */
PHY_API phy_status phy_character_set_settings(phy_world *world, phy_character character,
                                              phy_character_settings settings);
PHY_API phy_character_settings phy_character_settings_of(const phy_world *world, phy_character character);

/* Whether there is room for it to be this tall where it stands. It clears this thread's error, as a query does. */
PHY_API bool phy_character_fits(const phy_world *world, phy_character character, float height);

/* Moves it through the `dt` seconds, from 0 to 1, that the world is about to simulate. Call it before every step, even
 * to stand still: before_step suits that. `velocity` is how it tries to walk, in m/s, relative to its ground; the
 * part along its up is left out unless it flies. Gravity, platforms and belts add to that. It clears this thread's
 * error, as a query does. Refused: a body that was disabled or given another type, and a velocity out of a 2D world's
 * plane. */
PHY_API phy_status phy_character_move(phy_world *world, phy_character character, phy_vec3 velocity, double dt);

/* If it is on the ground, leaves it with the ground's velocity plus `speed` m/s upward, which is positive. Returns
 * whether it jumped; being in the air is no error. */
PHY_API bool phy_character_jump(phy_world *world, phy_character character, float speed);

/* Throws it from wherever it is: a jump pad, a second jump, a blast. The velocity, in m/s, replaces that of any jump or
 * fall and lasts until it lands. */
PHY_API phy_status phy_character_launch(phy_world *world, phy_character character, phy_vec3 velocity);

/* Puts its feet at a world pose at once, at rest and off its ground. */
PHY_API phy_status phy_character_teleport(phy_world *world, phy_character character, phy_pose pose);

/* Turns it about its feet, keeping its motion: to face where it walks, or to give it another up. */
PHY_API phy_status phy_character_set_rotation(phy_world *world, phy_character character, phy_quat rotation);

/* Where the last move left a character. */
typedef struct phy_character_state {
    uint32_t size;
    phy_pose pose;     /* of its feet; its body arrives there in the next step */
    phy_vec3 velocity; /* m/s: how it really moved, in world axes */
    bool on_ground;
    phy_hit ground;           /* what it stands on; zero in the air */
    phy_vec3 ground_velocity; /* m/s: of the platform or belt under its feet */
    float turn;               /* rad: how far the ground turned it about its up, for a camera to follow */
    float landing_speed;      /* m/s: how fast it came down on the ground, if it landed; otherwise 0 */
    bool crushed;             /* it has no room, such as between a lift and a ceiling */
    phy_vec3 free_velocity;   /* m/s: of its jump or fall or, on the ground, of its skid after a shove */
    float shove_speed;        /* m/s: how much dynamic bodies changed its velocity */
    bool skidding;            /* its free_velocity came from a shove */
} phy_character_state;

PHY_API void phy_character_read_state(const phy_world *world, phy_character character, phy_character_state *state,
                                      size_t size);
static inline phy_character_state phy_character_state_of(const phy_world *world, phy_character character) {
    phy_character_state state;
    phy_character_read_state(world, character, &state, sizeof state);
    return state;
}

/* Puts it at once in a state that was read after a step, in this world or another, such as a server's. It finds its
 * ground again where `on_ground` is set, so it uses no handle: only that, `skidding`, the pose and the three
 * velocities. */
PHY_API phy_status phy_character_set_state(phy_world *world, phy_character character, const phy_character_state *state);

/* The walls, ceilings and steep slopes that were in the way of its last move, each with a distance of 0. Returns how
 * many there are, and stores the first `capacity`. */
PHY_API size_t phy_character_hits(const phy_world *world, phy_character character, phy_hit *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
