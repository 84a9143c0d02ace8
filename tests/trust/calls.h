/* The calls that the player chooses from, with a file for each topic. */
#ifndef TRUST_CALLS_H
#define TRUST_CALLS_H

#include "arguments.h"

typedef struct call_topic {
    const random_call *calls;
    size_t count;
    unsigned rarity; /* it is taken once in this many times that it is drawn */
} call_topic;

extern const call_topic node_calls, body_calls, motion_calls, collider_calls, joint_calls, query_calls, world_calls,
    character_calls, rig_calls, ragdoll_calls, vehicle_calls, worker_calls;

extern const call_topic *const call_topics[];
extern const unsigned call_topic_count;

const random_call *call_named(const char *name);

/* A topic lists its functions that take a world and return a status as X(weight, function, other arguments), and
 * expands that list with each of these. */
#define DEFINE_CALL(weight, function, ...)                                                                             \
    static phy_status call_##function(player *p) {                                                                     \
        return function(world(p), __VA_ARGS__);                                                                        \
    }
#define LIST_CALL(weight, function, ...) {#function, call_##function, weight, 0},

/* Lists one that is written out. */
#define CALL(weight, function, traits)                                                                                 \
    { #function, function, weight, traits }

static inline phy_status recorded(void) {
    return phy_last_error().status;
}

/* Remembers the handle that a call has made, and returns the call's status. */
phy_status created(player *p, handle_kind kind, uint64_t id);

/* Judges one of several getters that share their arguments, and leaves its error for the last of them. */
#define READ(getter) (phy_clear_error(), (void)(getter), judge_getter(p, #getter))
void judge_getter(const player *p, const char *text);

#endif
