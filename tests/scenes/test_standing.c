/* Every built-in scene, played to its end on the backend that the argument names. */
#include "backend_argument.h"
#include "scene.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const phy_backend *backend;

/* A third of the size that is shown keeps this quick under the sanitizers. */
static scene_instance build(const scene_type *scene) {
    phy_world_def def = phy_world_def_default(backend);
    def.dimension = scene->dimension;
    phy_world *world = phy_world_create(&def);
    assert_non_null(world);
    scene_instance instance;
    if (scene_build(&instance, scene, world, (scene->default_size + 2) / 3) != PHY_OK) {
        fail_msg("%s", instance.error);
    }
    return instance;
}

static void a_scene_in_which_nothing_has_moved_passes_only_if_it_was_built_at_rest(void **state) {
    const scene_type *scene = *state;
    const char *const at_rest[] = {"stacks", "pyramid", "sleepers", "dancer"};
    bool is_at_rest = false;
    for (size_t index = 0; index < sizeof at_rest / sizeof *at_rest; ++index) {
        is_at_rest = is_at_rest || strcmp(scene->name, at_rest[index]) == 0;
    }
    const scene_instance instance = build(scene);
    const bool is_standing = scene_is_standing(&instance);
    phy_world_destroy(instance.world);
    assert_int_equal(is_standing, is_at_rest);
}

static void the_scene_ends_as_mechanics_would_leave_it(void **state) {
    const scene_type *scene = *state;
    const scene_instance instance = build(scene);
    phy_world *world = instance.world;
    while (phy_world_time(world) < scene->seconds) {
        scene_control(&instance);
        if (phy_world_step(world) != PHY_OK) {
            fail_msg("%s", phy_last_error().message);
        }
    }
    const bool is_standing = scene_is_standing(&instance);
    phy_world_destroy(world);
    assert_true(is_standing);
}

int main(int argc, char **argv) {
    backend = backend_from_arguments(argc, argv);
    int failures = 0;
    for (size_t index = 0; index < scene_count(); ++index) {
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(the_scene_ends_as_mechanics_would_leave_it, (void *)scene_at(index)),
            cmocka_unit_test_prestate(a_scene_in_which_nothing_has_moved_passes_only_if_it_was_built_at_rest,
                                      (void *)scene_at(index)),
        };
        failures += cmocka_run_group_tests_name(scene_at(index)->name, tests, NULL, NULL);
    }
    return failures;
}
