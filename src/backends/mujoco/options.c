#include "backends/mujoco/options.h"

#include <stdio.h>
#include <string.h>

#include <xxhash.h>

enum {
    OPTION_COUNT = 8
};

static const struct {
    const char *name;
    double lower, upper;
} rules[OPTION_COUNT] = {{"solver", PHY_MUJOCO_SOLVER_AUTOMATIC, PHY_MUJOCO_SOLVER_GAUSS_SEIDEL},
                         {"iterations", 1, 10000},
                         {"tolerance", 0, 1},
                         {"substeps", 1, 64},
                         {"impratio", 0.01, 1000},
                         {"noslip_iterations", 0, 1000},
                         {"soft_contacts", 0, 1},
                         {"cone", PHY_MUJOCO_CONE_ELLIPTIC, PHY_MUJOCO_CONE_PYRAMIDAL}};

typedef struct values {
    double of[OPTION_COUNT];
} values;

static values values_of(const phy_mujoco_options *options) {
    return (values){{(int)options->solver, options->iterations, options->tolerance, options->substeps,
                     options->impratio, options->noslip_iterations, options->soft_contacts, (int)options->cone}};
}

phy_mujoco_options pmj_read_options(const phy_backend_options *given) {
    phy_mujoco_options options = phy_mujoco_options_default();
    if (given) {
        memcpy(&options, given, given->size < sizeof options ? given->size : sizeof options);
    }
    return options;
}

bool pmj_check_options(const phy_mujoco_options *options, char reason[PMJ_MESSAGE_SIZE]) {
    const values given = values_of(options);
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (!(given.of[i] >= rules[i].lower && given.of[i] <= rules[i].upper)) {
            snprintf(reason, PMJ_MESSAGE_SIZE, "option %s is %g, but must be from %g to %g", rules[i].name, given.of[i],
                     rules[i].lower, rules[i].upper);
            return false;
        }
    }
    if (options->cone == PHY_MUJOCO_CONE_PYRAMIDAL && options->impratio > 1) {
        snprintf(
            reason, PMJ_MESSAGE_SIZE,
            "option impratio is %g, but must be at most 1 with the pyramidal cone, which cannot stiffen friction alone",
            options->impratio);
        return false;
    }
    return true;
}

uint64_t pmj_hash_options(const phy_backend_options *given) {
    const phy_mujoco_options options = pmj_read_options(given);
    const values all = values_of(&options);
    return XXH64(all.of, sizeof all.of, 0);
}
