/* Recording why a call failed. */
#ifndef PHYSICS_CORE_FAIL_H
#define PHYSICS_CORE_FAIL_H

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

#endif
