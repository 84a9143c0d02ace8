/* This thread's last error. */
#include "base/fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local phy_status last_status;
static _Thread_local char last_message[PHYI_MESSAGE_SIZE];

static void record(phy_status status, const char *format, va_list values) PHYI_PRINTF(2, 0);
static void record(phy_status status, const char *format, va_list values) {
    char message[PHYI_MESSAGE_SIZE]; /* apart, since a value may be last_message */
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
