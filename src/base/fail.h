/* Recording why a call failed, and telling the game. */
#ifndef PHYSICS_BASE_FAIL_H
#define PHYSICS_BASE_FAIL_H

#include <physics/error.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define PHYI_PRINTF(format_at, values_at) __attribute__((format(gnu_printf, format_at, values_at)))
#elif defined(__GNUC__)
#define PHYI_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#else
#define PHYI_PRINTF(format_at, values_at)
#endif

enum {
    PHYI_MESSAGE_SIZE = 1024
};

/* Records a failure for this thread, and returns `status`. The values may include the last message. */
phy_status phyi_fail(phy_status status, const char *format, ...) PHYI_PRINTF(2, 3);

/* Puts `kind` and the name, if there is one, before the recorded reason, and tells the world's on_error. `world` and
 * `name` may be NULL. Returns the recorded status. */
phy_status phyi_report_about(const phy_world *world, const char *kind, const char *name);

/* Between these, this thread's failures are recorded but no on_error is told. That keeps the game's code out of a call
 * that is made of several, until it has finished or undone them and reports for itself. */
void phyi_hush_begin(void);
void phyi_hush_end(void);

#endif
