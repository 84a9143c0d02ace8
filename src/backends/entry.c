/* The name that phy_backend_load looks up. Each backend's loadable file gets this, and its static library does not,
 * because two of those in one program would clash. The build defines BACKEND_FUNCTION. */
#include <physics/backend.h>

const phy_backend *BACKEND_FUNCTION(void);
PHY_API const phy_backend *phy_backend_entry(void);

const phy_backend *phy_backend_entry(void) {
    return BACKEND_FUNCTION();
}
