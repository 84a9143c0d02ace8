#ifndef TRUST_BACKENDS_H
#define TRUST_BACKENDS_H

#include <physics/capabilities.h>

/* Loads the named backend, and another to mix with it: the same again if there is no other. */
static inline void choose_backends(const char *name, const phy_backend *backends[2]) {
    backends[0] = phy_backend_load(name);
    const phy_backend *other = phy_backend_load(backends[0] == phy_backend_load("bullet") ? "mujoco" : "bullet");
    backends[1] = other ? other : backends[0];
}

#endif
