#include "report.h"

#include "fail.h"

#include <stdio.h>

phy_status phyi_kit_report(const phy_world *world, const char *kind, const char *name) {
    const phy_error reason = phy_last_error();
    char message[PHYI_MESSAGE_SIZE];
    if (name && *name) {
        snprintf(message, sizeof message, "%s \"%.120s\": %s", kind, name, reason.message);
    } else {
        snprintf(message, sizeof message, "%s: %s", kind, reason.message);
    }
    return phy_report_error(world, reason.status, message);
}
