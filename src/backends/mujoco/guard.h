/* Turns MuJoCo's errors and warnings, and our own failures, into a status. */
#ifndef PMJ_GUARD_H
#define PMJ_GUARD_H

#include <physics/error.h>

#include <stdbool.h>

enum {
    PMJ_MESSAGE_SIZE = 256
};

typedef struct pmj_failure {
    phy_status status;
    bool arena_full; /* MuJoCo needs a larger arena; the same work may then succeed */
    char message[PMJ_MESSAGE_SIZE];
} pmj_failure;

/* Runs `work`, and abandons it at the first error or warning on this thread. Guards nest. The work must own nothing
 * that only its stack refers to. Returns whether it finished. */
bool pmj_guard(void (*work)(void *context), void *context, pmj_failure *failure);

/* Abandons the work of the innermost guard. */
_Noreturn void pmj_fail(phy_status status, const char *message);

#endif
