/* A seeded player that makes random calls on a world, valid and not, and holds the library to a simple model. */
#ifndef TRUST_PLAYER_H
#define TRUST_PLAYER_H

#include <physics/physics.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    REMEMBERED = 24,
    MAX_OPEN = 4096,
    MAX_HELD_MESHES = 64,
    BONES = 6 /* in each of its rigs */
};

typedef enum handle_kind {
    NODE,
    BODY,
    COLLIDER,
    JOINT,
    CHARACTER,
    RIG,
    RAGDOLL,
    VEHICLE,
    WATER,
    KIND_COUNT
} handle_kind;

typedef struct player player;

/* How a call departs from the common rules. */
enum {
    ADVANCES = 1,  /* a callback may not make it */
    WORLDLESS = 2, /* it has no on_error to tell */
    READS_BYTES = 4,
    ANIMATES = 8 /* it works bone by bone, and stops at one that would leave the range of numbers */
};

typedef struct random_call {
    const char *name;
    phy_status (*make)(player *p); /* returns the call's status, or the recorded one if it has none */
    unsigned weight, traits;
} random_call;

/* The call under way. */
typedef struct attempt {
    const random_call *call;
    bool spoils;    /* its arguments may be bad */
    bool must_fail; /* one of them is a stale handle or a NULL pointer */
    bool unheard;   /* on_error will not be told */
    bool audited;
    uint64_t fingerprint, step_count, calls; /* from before it */
    unsigned errors_heard;
} attempt;

/* Where it is made from. */
typedef enum origin {
    FROM_GAME,
    FROM_WORKER,
    FROM_STEP,
    FROM_CONTACT,
    FROM_ON_ERROR
} origin;

/* A contact that has begun, or a body that has entered a trigger. */
typedef struct open_event {
    uint64_t a, b;
} open_event;

/* Plain data: a copy taken at a save makes the same calls again after the restore. */
struct player {
    phy_world *world;
    phy_allocator allocator;
    const phy_backend *backend;
    unsigned options; /* which of the backend's sets it runs with; 0 is the defaults */
    phy_step_fn before_step, after_step;
    bool controls_contacts;

    uint64_t seed, random, calls;
    bool is_flat;
    bool is_calm;     /* its bodies are damped and its steps come in runs, so that islands fall asleep by themselves */
    bool lends_tasks; /* its next world gets a job system */
    bool plays_in_callbacks;
    bool audits_all;    /* checks every failure for changes, and not only those that it provokes */
    bool owes_restore;  /* of a light snapshot, whose meshes it must not release */
    bool is_in_library; /* making a call, and not checking one */
    attempt now;
    origin origin;
    unsigned errors_heard, out_of_memory;

    uint64_t handles[KIND_COUNT][REMEMBERED];
    phy_mesh *meshes[MAX_HELD_MESHES]; /* made for the calls under way */
    size_t mesh_count;
    uint64_t history; /* a hash of every status, answer and event */
    size_t open_count;
    open_event open[MAX_OPEN];
};

/* Makes a world with a floor. False if that fails for lack of memory. */
bool player_start(player *p, const phy_backend *backend, uint64_t seed, phy_allocator allocator);

/* An empty world with the player's backend, options and callbacks. */
phy_world *player_create_world(player *p);

/* Makes a call and checks it: a random one, or a given one with good arguments. Each returns its status. */
phy_status player_call(player *p);
phy_status player_make(player *p, const random_call *call);

/* Makes a random call from inside one of the library's. */
void player_call_from(player *p, origin from);

/* The step callback, which may make a call. */
void player_visit_step(phy_world *world, double dt, void *context);

/* None, unless it controls contacts. They give random answers, and may make a call. */
phy_contact_callbacks player_contact_callbacks(player *p);

/* Starts the judging of a call afresh, once other calls have prepared its arguments. */
void player_get_set(player *p);

/* Fails the test, with what is needed to repeat it. */
void player_expect(const player *p, bool condition, const char *rule);

/* Adds bytes, which have no padding, to what a replay must match. */
void player_note(player *p, const void *bytes, size_t size);
void player_note_event(player *p, const phy_event *event);
void player_read_events(player *p);

/* A remembered handle, mostly a valid one. */
uint64_t some_id(player *p, handle_kind kind);
void remember(player *p, handle_kind kind, uint64_t id);

/* A hash of all that the getters say about the world. Fails the test if any state is not finite. */
uint64_t fingerprint(const player *p);

#endif
