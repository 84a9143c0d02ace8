#include "kit/report.h"

#include <inttypes.h>

phy_status phyi_kit_report(const phy_world *world, const char *kind, const char *name) {
    const phy_status status = phyi_error_prefix(kind, name);
    return phy_report_error(world, status, phy_last_error().message);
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
