/* A library that fails to be a backend, in the way that a macro chooses. */
#include <physics/backend.h>

#ifdef NO_ENTRY
#define ENTRY phy_something_else
#else
#define ENTRY phy_backend_entry
#endif

PHY_API const phy_backend *ENTRY(void);

const phy_backend *ENTRY(void) {
#ifdef FUTURE
    static const phy_backend backend = {.contract_version = 9999, .name = "future", .engine_version = "1"};
    return &backend;
#else
    return NULL;
#endif
}
