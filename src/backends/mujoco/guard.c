#include "backends/mujoco/guard.h"

#include <physics/mujoco.h>

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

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

static void on_message(const char *text, bool is_error) {
    innermost->failure->arena_full = strstr(text, "memory") != NULL;
    record(innermost->failure->arena_full ? PHY_ERROR_OUT_OF_MEMORY : PHY_ERROR_DIVERGED, text);
    if (is_error) {
        longjmp(innermost->exit, 1);
    }
}

bool pmj_guard(void (*work)(void *context), void *context, pmj_failure *failure) {
    guard self;
    guard *const outer = innermost;
    self.failure = failure;
    failure->status = PHY_OK;
    failure->arena_full = false;
    innermost = &self;
    if (setjmp(self.exit) == 0) {
        work(context);
    }
    innermost = outer;
    return failure->status == PHY_OK;
}

bool pmj_guard_engine(void (*work)(void *context), void *context, pmj_failure *failure) {
    phy_mujoco_message_fn *const outer = phy_mujoco_catch_messages(on_message);
    const bool finished = pmj_guard(work, context, failure);
    phy_mujoco_catch_messages(outer);
    return finished;
}
