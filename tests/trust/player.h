/* A seeded player that makes random calls on a world, valid and not, and holds the library to a simple model. */
#ifndef TRUST_PLAYER_H
#define TRUST_PLAYER_H

#include <physics/physics.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    REMEMBERED = 24,
    MAX_OPEN = 4096
};
typedef enum handle_kind {
    NODE,
    BODY,
    COLLIDER,
    JOINT,
    CHARACTER,
    KIND_COUNT
} handle_kind;

/* A contact that has begun, or a body that has entered a trigger. */
typedef struct open_event {
    uint64_t a, b;
} open_event;

/* Plain data: a copy taken at a save makes the same calls again after the restore. */
typedef struct player {
    phy_world *world;
    uint64_t seed, random;
    uint64_t calls;
    const char *call_name;
    bool is_flat;
    bool spoils;         /* this call's arguments may be bad */
    bool used_stale;     /* this call was given a handle that is not valid */
    bool plays_in_steps; /* from the callbacks too */
    bool audits_all;     /* checks every failure for changes, and not only those that it provokes */
    bool in_callback;
    unsigned errors_heard, out_of_memory;
    uint64_t handles[KIND_COUNT][REMEMBERED];
    uint64_t history; /* a hash of every status and event */
    size_t open_count;
    open_event open[MAX_OPEN];
} player;

/* Makes a world with a floor. False if that fails for lack of memory. */
bool player_start(player *p, const phy_backend *backend, uint64_t seed, phy_allocator allocator);

/* Makes one call and checks it. */
void player_call(player *p);

/* A hash of all that the getters say about the world. Fails the test if any state is not finite. */
uint64_t fingerprint(const phy_world *world);

/* Fails the test, with what is needed to repeat it. */
void player_expect(const player *p, bool condition, const char *rule);

/* For calls.c. */

typedef struct random_call {
    const char *name;
    void (*make)(player *p);
    unsigned weight;
    bool advances; /* it may change the world and still fail */
} random_call;

extern const random_call random_calls[];
extern const size_t random_call_count;

unsigned pick(player *p, unsigned count);
bool chance(player *p, unsigned one_in);

/* These may be out of range, or no number, when the call spoils. */
float number(player *p, float least, float most);
phy_vec3 vector(player *p, float size);
int choice(player *p, int count);

/* A remembered handle, mostly a valid one. */
uint64_t some_id(player *p, handle_kind kind);
void remember(player *p, handle_kind kind, uint64_t id);
void read_events(player *p);

#endif
