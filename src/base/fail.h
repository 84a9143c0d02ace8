/* This thread's last error, which phy_last_error returns. Recording one calls nothing back: passing it on to a
 * world's on_error is a separate step, in core/scene/report.h and kit/report.h. */
#ifndef PHYSICS_BASE_FAIL_H
#define PHYSICS_BASE_FAIL_H

#include "base/printf.h"

#include <physics/error.h>

enum {
    PHYI_MESSAGE_SIZE = 1024
};

/* Records a failure for this thread, and returns `status`. The values may include the last message. */
phy_status phyi_fail(phy_status status, const char *format, ...) PHYI_PRINTF(2, 3);

/* Puts `kind` and the name before the recorded message, as in `body "crate": ...`. `name` may be NULL. Returns the
 * recorded status. */
phy_status phyi_error_prefix(const char *kind, const char *name);

static inline phy_status phyi_last_status(void) {
    return phy_last_error().status;
}

/* Between these, this thread's failures are recorded but no error callback runs. A call that is made of several uses
 * them to keep the game's code out until it has finished or rolled back. They nest. */
void phyi_error_callbacks_suspend(void);
void phyi_error_callbacks_resume(void);
bool phyi_error_callbacks_are_suspended(void);

#endif
