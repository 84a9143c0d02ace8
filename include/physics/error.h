/* Errors.
 *
 * A call that fails changes nothing, records why for this thread, tells the world's on_error, and returns a status, a
 * null handle, NULL, or a zero or identity value. These causes are common to all calls, and not repeated beside each:
 * - PHY_ERROR_INVALID: a NULL world or def, a number that is not finite or is past 1e12 in size, a zero quaternion, or
 *   a value outside its enum. Infinity is allowed only where a comment says that it means "no limit".
 * - PHY_ERROR_STALE_HANDLE: a handle that is none, destroyed or never issued.
 * - PHY_ERROR_OUT_OF_MEMORY: from any call that creates or stores something. */
#ifndef PHYSICS_ERROR_H
#define PHYSICS_ERROR_H

#include <physics/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phy_status {
    PHY_OK = 0,
    PHY_ERROR_INVALID,      /* NaN, negative size, def not from its _default() ... */
    PHY_ERROR_STALE_HANDLE, /* destroyed, or never issued */
    PHY_ERROR_UNSUPPORTED,  /* the backend does not declare it */
    PHY_ERROR_LIMIT,        /* past a documented limit */
    PHY_ERROR_BUSY,         /* step, update or restore from a step callback; any change from a contact callback */
    PHY_ERROR_OUT_OF_MEMORY,
    PHY_ERROR_DIVERGED, /* the solver failed; the world keeps its last good state */
    PHY_ERROR_FORMAT    /* bytes or a file that cannot be read */
} phy_status;

typedef struct phy_error {
    phy_status status;
    const char *message; /* never NULL; lasts until this thread's next failure */
} phy_error;

typedef void (*phy_error_fn)(phy_error error, void *context);

/* This thread's last failure. Success leaves it as it was, except that a query first clears it. */
PHY_API phy_error phy_last_error(void);

/* Resets this thread's record to PHY_OK, so that a getter's failure can be told from a zero result. */
PHY_API void phy_clear_error(void);

/* Records a failure, for code built on the library that reports errors the same way. The message is copied, up to 1023
 * bytes. If `world` is not NULL, its on_error is told. Returns `status`. */
PHY_API phy_status phy_report_error(const phy_world *world, phy_status status, const char *message);

/* "ok", "invalid", "stale handle" ... */
PHY_API const char *phy_status_name(phy_status status);

#ifdef __cplusplus
}
#endif
#endif
