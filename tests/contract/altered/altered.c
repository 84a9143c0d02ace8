/* Tests the suite itself, on a real backend that is altered on its way in: altered-contract HOW FILTER BACKEND.
 * The suite must catch each flaw, and must pass a backend that only declares less. */
#include "contract.h"

#include <physics/backend.h>

#include <stdio.h>
#include <string.h>

typedef enum alteration {
    IGNORES_FRICTION,
    IGNORES_LOCKS,
    DROPS_CONTACTS,
    DECLARES_LITTLE,
    ALTERATION_COUNT
} alteration;

enum {
    MAX_SLOTS = 256,  /* the cases that run on a flawed backend are small */
    DROP_INTERVAL = 7 /* steps */
};

static alteration how;
static const phy_backend *real;
static const phy_scene *true_scene;

static bool excluded(const phy_scene *scene, uint32_t body_a, uint32_t body_b) {
    (void)scene;
    return true_scene->excluded(true_scene, body_a, body_b);
}

static const char *body_name(const phy_scene *scene, uint32_t body) {
    (void)scene;
    return true_scene->body_name(true_scene, body);
}

static const phy_scene *misread(const phy_scene *scene) {
    static phy_scene_body bodies[MAX_SLOTS];
    static phy_scene_collider colliders[MAX_SLOTS];
    static phy_scene copy;
    true_scene = scene;
    copy = *scene;
    copy.excluded = excluded;
    copy.body_name = body_name;
    copy.allow_sleep = scene->allow_sleep && how != DECLARES_LITTLE;
    if (scene->body_slots > MAX_SLOTS || scene->collider_slots > MAX_SLOTS) {
        return &copy;
    }
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        bodies[slot] = scene->bodies[slot];
        bodies[slot].locks = how == IGNORES_LOCKS ? 0 : bodies[slot].locks;
    }
    for (uint32_t slot = 0; slot < scene->collider_slots; slot++) {
        colliders[slot] = scene->colliders[slot];
        colliders[slot].material.friction = how == IGNORES_FRICTION ? 0 : colliders[slot].material.friction;
    }
    copy.bodies = bodies;
    copy.colliders = colliders;
    return &copy;
}

static phy_status commit(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes) {
    return real->world->commit(instance, misread(scene), changes);
}

static phy_status step(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                       phy_step_output *output) {
    static unsigned steps;
    const phy_status status = real->world->step(instance, misread(scene), input, output);
    if (how == DROPS_CONTACTS && ++steps % DROP_INTERVAL == 0) {
        output->contact_count = 0;
    }
    return status;
}

static phy_capabilities spheres_and_planes(const phy_backend_options *options) {
    (void)options;
    return (phy_capabilities){.shapes = 1u << PHY_SPHERE | 1u << PHY_PLANE};
}

int main(int argc, char **argv) {
    static const char *const names[] = {"ignores-friction", "ignores-locks", "drops-contacts", "declares-little"};
    while (argc == 4 && how < ALTERATION_COUNT && strcmp(argv[1], names[how]) != 0) {
        how++;
    }
    real = argc == 4 && how < ALTERATION_COUNT ? phy_backend_load(argv[3]) : NULL;
    if (!real) {
        fprintf(stderr, "usage: altered-contract HOW FILTER BACKEND\n%s\n", phy_last_error().message);
        return 2;
    }
    phy_backend altered = *real;
    phy_backend_world_table table = *real->world;
    if (how == DECLARES_LITTLE) {
        altered.capabilities = spheres_and_planes;
        altered.snapshots = NULL;
    }
    table.commit = commit;
    table.step = step;
    altered.world = &table;
    char depth[] = "--variations";
    char one[] = "1";
    char *arguments[] = {argv[0], argv[2], depth, one, NULL};
    return contract_main(4, arguments, &altered, NULL, CONTRACT_EVERYTHING);
}
