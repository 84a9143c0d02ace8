/* A backend that passes its calls on to another, and can be told to declare otherwise or to fail. There is one, for
 * one thread. */
#ifndef CONTRACT_PROXY_BACKEND_H
#define CONTRACT_PROXY_BACKEND_H

#include <physics/backend.h>

typedef struct proxy_backend {
    phy_backend backend;
    const phy_backend *real;
    phy_capabilities capabilities; /* what it declares */
    phy_status commit_result;      /* unless this is PHY_OK, a commit that adds a body fails with it */
    phy_status step_result;        /* unless this is PHY_OK, a step runs and then fails with it */
    bool returns_nan;              /* a step succeeds, with NaN in its first body's pose */
} proxy_backend;

/* Starts afresh, as a faithful copy. */
proxy_backend *make_proxy_backend(const phy_backend *real, const phy_backend_options *options);

#endif
