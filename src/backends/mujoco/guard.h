/* Catches MuJoCo's errors and warnings, and the backend's own failures, and turns them into a status. A guard is a
 * setjmp, much like a try block. */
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

/* Runs `work`, and jumps out of it at the first error on this thread. Returns whether it finished. Guards nest. The
 * jump runs no cleanup, so the work must not keep the only pointer to an allocation on its stack. */
bool pmj_guard(void (*work)(void *context), void *context, pmj_failure *failure);

/* The same for work in which MuJoCo may raise errors or warnings. The work must not call the game's code, whose own
 * messages from MuJoCo would be caught too. */
bool pmj_guard_engine(void (*work)(void *context), void *context, pmj_failure *failure);

/* Jumps out of the work if MuJoCo has warned. Call it after each stage that can warn. The log handler cannot jump on
 * a warning itself: MuJoCo's recursion guard would stay set, and drop every later message on the thread. */
void pmj_check_warnings(void);

/* Fails the innermost guard. */
_Noreturn void pmj_fail(phy_status status, const char *message);

#endif
