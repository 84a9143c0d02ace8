/* Runs one scene on every backend, and prints the outcomes side by side. Usage: demo [SCENE] */
#include "scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* In m. A body that ends this much lower than it began has been knocked down. */
#define KNOCKED_DOWN_DROP 0.3f

static const char *const backend_names[] = {"builtin", "bullet", "mujoco"};

enum {
    BACKEND_COUNT = sizeof backend_names / sizeof backend_names[0]
};

typedef enum figure {
    BODIES,
    FIRST_FALL,
    KNOCKED_DOWN,
    CONTACTS,
    ASLEEP,
    JOINT_GAP,
    MEAN_STEP,
    LONGEST_STEP,
    FIGURE_COUNT
} figure;

static const struct {
    const char *label;
    int decimals;
} rows[FIGURE_COUNT] = {
    [BODIES] = {"dynamic bodies", 0},     [FIRST_FALL] = {"first one falls at (s)", 2},
    [KNOCKED_DOWN] = {"knocked down", 0}, [CONTACTS] = {"contacts begun", 0},
    [ASLEEP] = {"asleep at the end", 0},  [JOINT_GAP] = {"widest joint gap (mm)", 2},
    [MEAN_STEP] = {"mean step (ms)", 3},  [LONGEST_STEP] = {"longest step (ms)", 3},
};

typedef struct outcome {
    const phy_backend *backend;
    double figures[FIGURE_COUNT];
    bool as_expected;
} outcome;

typedef struct cast {
    phy_body *bodies;
    float *start_heights;
    size_t count;
} cast;

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "demo: %s\n", message);
    exit(EXIT_FAILURE);
}

static cast list_cast(const phy_world *world) {
    cast all;
    all.bodies = scene_list_bodies(world, &all.count);
    all.start_heights = calloc(all.count + 1, sizeof *all.start_heights);
    if (!all.bodies || !all.start_heights) {
        fail("out of memory");
    }
    for (size_t index = 0; index < all.count; ++index) {
        all.start_heights[index] = phy_body_pose(world, all.bodies[index]).position.y;
    }
    return all;
}

static void observe_bodies(const phy_world *world, const cast *all, double *figures) {
    figures[BODIES] = figures[KNOCKED_DOWN] = figures[ASLEEP] = 0;
    for (size_t index = 0; index < all->count; ++index) {
        const phy_body body = all->bodies[index];
        if (phy_body_type_of(world, body) == PHY_DYNAMIC) {
            figures[BODIES] += 1;
            figures[KNOCKED_DOWN] +=
                phy_body_pose(world, body).position.y < all->start_heights[index] - KNOCKED_DOWN_DROP;
            figures[ASLEEP] += !phy_body_is_awake(world, body);
        }
    }
    if (figures[KNOCKED_DOWN] > 0 && figures[FIRST_FALL] == 0) {
        figures[FIRST_FALL] = phy_world_time(world);
    }
}

static void observe_step(const phy_world *world, double *figures) {
    for (size_t index = 0; index < phy_world_event_count(world); ++index) {
        figures[CONTACTS] += phy_world_event(world, index)->type == PHY_CONTACT_BEGIN;
    }
    const double milliseconds = 1e3 * phy_world_stats(world).step_seconds;
    figures[MEAN_STEP] += (milliseconds - figures[MEAN_STEP]) / (double)phy_world_step_count(world);
    figures[LONGEST_STEP] = fmax(figures[LONGEST_STEP], milliseconds);
    figures[JOINT_GAP] = fmax(figures[JOINT_GAP], 1e3 * scene_worst_joint_gap(world));
}

static outcome play(const scene_type *scene, const phy_backend *backend) {
    phy_world_def def = phy_world_def_default(backend);
    def.dimension = scene->dimension;
    phy_world *world = phy_world_create(&def);
    if (!world) {
        fail(phy_last_error().message);
    }
    scene_instance instance;
    if (scene_build(&instance, scene, world, scene->default_size) != PHY_OK) {
        fail(instance.error);
    }

    outcome result = {.backend = backend};
    const cast all = list_cast(world);
    phy_status status = phy_world_update(world, 0); /* so that building the engine's model is not timed as a step */
    while (status == PHY_OK && phy_world_time(world) < scene->seconds) {
        scene_control(&instance);
        status = phy_world_step(world);
        observe_step(world, result.figures);
        observe_bodies(world, &all, result.figures);
    }
    if (status != PHY_OK) {
        fail(phy_last_error().message);
    }
    result.as_expected = scene_is_standing(&instance);

    free(all.bodies);
    free(all.start_heights);
    phy_world_destroy(world);
    return result;
}

static void print_table(const outcome *outcomes, int count) {
    printf("%-26s", "");
    for (int column = 0; column < count; ++column) {
        printf("%12s", phy_backend_name(outcomes[column].backend));
    }
    printf("\n%-26s", "engine version");
    for (int column = 0; column < count; ++column) {
        printf("%12s", phy_backend_engine_version(outcomes[column].backend));
    }
    for (int row = 0; row < FIGURE_COUNT; ++row) {
        printf("\n%-26s", rows[row].label);
        for (int column = 0; column < count; ++column) {
            printf("%12.*f", rows[row].decimals, outcomes[column].figures[row]);
        }
    }
    printf("\n%-26s", "ends as it should");
    for (int column = 0; column < count; ++column) {
        printf("%12s", outcomes[column].as_expected ? "yes" : "NO");
    }
    printf("\n");
}

int main(int argc, char **argv) {
    const scene_type *scene = scene_find(argc > 1 ? argv[1] : "wrecking-ball");
    if (!scene) {
        fprintf(stderr, "demo: there is no scene \"%s\". The scenes are:\n", argv[1]);
        for (size_t index = 0; index < scene_count(); ++index) {
            fprintf(stderr, "  %-14s %s\n", scene_at(index)->name, scene_describe(scene_at(index)).text);
        }
        return EXIT_FAILURE;
    }

    outcome outcomes[BACKEND_COUNT];
    bool as_expected = true;
    int count = 0;
    for (int index = 0; index < BACKEND_COUNT; ++index) {
        const phy_backend *backend = phy_backend_load(backend_names[index]);
        if (backend) {
            outcomes[count] = play(scene, backend);
            as_expected &= outcomes[count++].as_expected;
        } else {
            fprintf(stderr, "demo: leaving out %s\n", phy_last_error().message);
        }
    }
    if (count == 0) {
        fail("there is no backend to run on");
    }

    printf("\n%s: %g s at 60 Hz\n\n", scene_describe(scene).text, scene->seconds);
    print_table(outcomes, count);
    return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
