/* The backends under test, and the sets of options that they are tried with. */
#ifndef TRUST_BACKENDS_H
#define TRUST_BACKENDS_H

#include <physics/builtin.h>
#include <physics/bullet.h>
#include <physics/mujoco.h>

enum {
    OPTION_SETS = 4 /* the first is the defaults, and the one after the last is refused */
};

typedef union backend_options {
    phy_backend_options base;
    phy_builtin_options builtin;
    phy_bullet_options bullet;
    phy_mujoco_options mujoco;
} backend_options;

/* Loads the named backend, and another to mix with it: the same again if there is no other. */
void choose_backends(const char *name, const phy_backend *backends[2]);

backend_options options_for(const phy_backend *backend, unsigned set);

/* NULL for a backend whose options are not known here. */
static inline const phy_backend_options *options_base(const backend_options *options) {
    return options->base.size > 0 ? &options->base : NULL;
}

#endif
