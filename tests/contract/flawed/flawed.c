/* Runs the suite on a sound backend with one flaw added, which the suite must catch: flawed-contract FLAW BACKEND. */
#include "contract.h"

#include <physics/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum flaw {
    IGNORES_FRICTION,
    DROPS_CONTACTS,
    CLAIMS_LOCKS,
    CLAIMS_SLEEP,
    FLAW_COUNT
} flaw;

enum {
    DROP_INTERVAL = 50 /* steps; each loss makes the core see an end and a begin that did not happen */
};

/* The backend's tables take no context, and several worlds may step at once, so these are only read after main sets
 * them. */
static flaw chosen;
static const phy_backend *sound;

static phy_capabilities capabilities(const phy_backend_options *options) {
    phy_capabilities claimed = sound->capabilities(options);
    claimed.features |= chosen == CLAIMS_LOCKS ? PHY_FEATURE_AXIS_LOCKS : 0;
    claimed.features |= chosen == CLAIMS_SLEEP ? PHY_FEATURE_SLEEP : 0;
    return claimed;
}

typedef struct misread_scene {
    phy_scene scene;
    const phy_scene *original;
} misread_scene;

static bool excluded(const phy_scene *scene, uint32_t body_a, uint32_t body_b) {
    const phy_scene *original = ((const misread_scene *)scene)->original;
    return original->excluded(original, body_a, body_b);
}

static phy_status step_without_friction(phy_backend_instance *instance, const phy_scene *scene,
                                        const phy_step_input *input, phy_step_output *output) {
    phy_scene_collider *colliders = calloc(scene->collider_slots + 1, sizeof *colliders);
    if (!colliders) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    for (uint32_t slot = 0; slot < scene->collider_slots; slot++) {
        colliders[slot] = scene->colliders[slot];
        colliders[slot].material.friction = 0;
    }
    misread_scene copy = {*scene, scene};
    copy.scene.colliders = colliders;
    copy.scene.excluded = excluded;
    const phy_status status = sound->world->step(instance, &copy.scene, input, output);
    free(colliders);
    return status;
}

static phy_status step(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                       phy_step_output *output) {
    static _Thread_local unsigned steps;
    const phy_status status =
        (chosen == IGNORES_FRICTION ? step_without_friction : sound->world->step)(instance, scene, input, output);
    if (chosen == DROPS_CONTACTS && ++steps % DROP_INTERVAL == 0) {
        output->contact_count = 0;
    }
    return status;
}

int main(int argc, char **argv) {
    static struct {
        const char *name;
        char filter[24]; /* the cases that should notice */
    } flaws[] = {[IGNORES_FRICTION] = {"ignores-friction", "mechanics/friction/"},
                 [DROPS_CONTACTS] = {"drops-contacts", "rules/events/"},
                 [CLAIMS_LOCKS] = {"claims-locks", "rules/bodies/"},
                 [CLAIMS_SLEEP] = {"claims-sleep", "rules/sleep/"}};
    while (argc == 3 && chosen < FLAW_COUNT && strcmp(argv[1], flaws[chosen].name) != 0) {
        chosen++;
    }
    sound = argc == 3 && chosen < FLAW_COUNT ? phy_backend_load(argv[2]) : NULL;
    if (!sound) {
        fprintf(stderr, "usage: flawed-contract FLAW BACKEND\n%s\n", phy_last_error().message);
        return 2;
    }
    phy_backend_world_table table = *sound->world;
    table.step = step;
    phy_backend flawed = *sound;
    flawed.capabilities = capabilities;
    flawed.world = &table;
    return contract_main(2, (char *[]){argv[0], flaws[chosen].filter, NULL}, &flawed, NULL, CONTRACT_EVERYTHING);
}
