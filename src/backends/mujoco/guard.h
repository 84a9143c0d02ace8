/* Turns MuJoCo's errors and warnings, and our own failures, into a status. */
#ifndef PHYSICS_BACKENDS_MUJOCO_GUARD_H
#define PHYSICS_BACKENDS_MUJOCO_GUARD_H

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

/* Runs `work`, and abandons it at the first error on this thread. Guards nest. The work must own nothing
 * that only its stack refers to. Returns whether it finished. */
bool pmj_guard(void (*work)(void *context), void *context, pmj_failure *failure);

/* Abandons the work if MuJoCo has warned. A jump out of the warning itself would leave MuJoCo dropping all later
 * messages on the thread, errors too, so this is called after each stage that can warn. */
void pmj_check_warnings(void);

/* Abandons the work of the innermost guard. */
_Noreturn void pmj_fail(phy_status status, const char *message);

#endif
