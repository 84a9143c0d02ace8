#include "backends.h"

#include <string.h>

static bool is_named(const phy_backend *backend, const char *name) {
    return strcmp(phy_backend_name(backend), name) == 0;
}

void choose_backends(const char *name, const phy_backend *backends[2]) {
    backends[0] = phy_backend_load(name);
    /* Each backend's partner is the next, so that the three runs cover the three pairs. */
    const char *next = is_named(backends[0], "builtin")  ? "bullet"
                       : is_named(backends[0], "bullet") ? "mujoco"
                                                         : "builtin";
    const phy_backend *other = phy_backend_load(next);
    backends[1] = other ? other : phy_backend_load("builtin");
}

backend_options options_for(const phy_backend *backend, unsigned set) {
    backend_options options = {0};
    if (is_named(backend, "builtin")) {
        options.builtin = phy_builtin_options_default();
        options.builtin.simd = set == 2 ? PHY_BUILTIN_SIMD_PORTABLE : PHY_BUILTIN_SIMD_BEST;
        options.builtin.substeps = set == 1 ? 8 : set == 3 ? 1 : set == OPTION_SETS ? PHY_BUILTIN_MAX_SUBSTEPS + 1 : 0;
    } else if (is_named(backend, "bullet")) {
        options.bullet = phy_bullet_options_default();
        options.bullet.stock = set == 2;
        options.bullet.substeps = set == 1 ? 4 : set == OPTION_SETS ? PHY_BULLET_MAX_SUBSTEPS + 1 : 0;
        options.bullet.iterations = set == 3 ? 1 : 10;
    } else if (is_named(backend, "mujoco")) {
        options.mujoco = phy_mujoco_options_default();
        options.mujoco.solver = (phy_mujoco_solver)set;
        options.mujoco.soft_contacts = set == 1;
    }
    return options;
}
