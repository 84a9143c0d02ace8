#include "report.h"

#include "check.h"

#include <inttypes.h>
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

bool phyi_kit_check_range(const char *field, float value, float least, float most) {
    return (value >= least && value <= most) ||
           PHYI_REFUSE("%s is %g; it must be from %g to %g", field, (double)value, (double)least, (double)most);
}

phy_status phyi_kit_check_handle(const phy_world *world, const char *kind, uint64_t id, bool valid) {
    if (valid) {
        return PHY_OK;
    }
    if (world) {
        phyi_fail(PHY_ERROR_STALE_HANDLE,
                  "the handle %" PRIu64 " is none, was destroyed, or was never issued by this world", id);
    } else {
        phyi_fail(PHY_ERROR_INVALID, "the world is NULL");
    }
    return phyi_kit_report(world, kind, NULL);
}
