/* This thread's last error. */
#include "base/fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local phy_status last_status;
static _Thread_local char last_message[PHYI_MESSAGE_SIZE];
static _Thread_local unsigned suspensions;

static void record(phy_status status, const char *format, va_list values) PHYI_PRINTF(2, 0);
static void record(phy_status status, const char *format, va_list values) {
    char message[PHYI_MESSAGE_SIZE]; /* a copy, since a value may be last_message */
    vsnprintf(message, sizeof message, format, values);
    memcpy(last_message, message, strlen(message) + 1);
    last_status = status;
}

phy_status phyi_fail(phy_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record(status, format, values);
    va_end(values);
    return status;
}

phy_error phy_last_error(void) {
    return (phy_error){last_status, last_status == PHY_OK ? "" : last_message};
}

void phy_clear_error(void) {
    last_status = PHY_OK;
}

phy_status phyi_error_prefix(const char *kind, const char *name) {
    const phy_error error = phy_last_error();
    return name && *name ? phyi_fail(error.status, "%s \"%.120s\": %s", kind, name, error.message)
                         : phyi_fail(error.status, "%s: %s", kind, error.message);
}

void phyi_error_callbacks_suspend(void) {
    suspensions++;
}

void phyi_error_callbacks_resume(void) {
    suspensions--;
}

bool phyi_error_callbacks_are_suspended(void) {
    return suspensions > 0;
}
