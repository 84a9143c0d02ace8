#include "backends/mujoco/guard.h"

#include <mujoco/mujoco.h>

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* MuJoCo exports this for its language bindings. The public handler is process-wide, and belongs to the game. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
MJAPI mjfLogHandler _mjPRIVATE_setTlsLogHandler(mjfLogHandler handler);

typedef struct guard {
    jmp_buf exit;
    pmj_failure *failure;
} guard;

static _Thread_local guard *innermost;

static void record(phy_status status, const char *message) {
    innermost->failure->status = status;
    snprintf(innermost->failure->message, PMJ_MESSAGE_SIZE, "%.*s", (int)strcspn(message, "\n"), message);
}

_Noreturn void pmj_fail(phy_status status, const char *message) {
    record(status, message);
    longjmp(innermost->exit, 1);
}

void pmj_check_warnings(void) {
    if (innermost->failure->status != PHY_OK) {
        longjmp(innermost->exit, 1);
    }
}

static void on_message(const mjLogMessage *message) {
    if (message->level == mjLOG_ERROR || message->level == mjLOG_WARNING) {
        innermost->failure->arena_full = strstr(message->subject, "memory") != NULL;
        record(innermost->failure->arena_full ? PHY_ERROR_OUT_OF_MEMORY : PHY_ERROR_DIVERGED, message->subject);
    }
    if (message->level == mjLOG_ERROR) {
        longjmp(innermost->exit, 1);
    }
}

bool pmj_guard(void (*work)(void *context), void *context, pmj_failure *failure) {
    guard self;
    guard *const outer = innermost;
    const mjfLogHandler outer_handler = _mjPRIVATE_setTlsLogHandler(on_message);
    self.failure = failure;
    failure->status = PHY_OK;
    failure->arena_full = false;
    innermost = &self;
    if (setjmp(self.exit) == 0) {
        work(context);
    }
    innermost = outer;
    _mjPRIVATE_setTlsLogHandler(outer_handler);
    return failure->status == PHY_OK;
}
