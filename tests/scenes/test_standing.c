/* Every built-in scene, played to its end on the backend that the argument names. */
#include "backend_argument.h"
#include "scene.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static const phy_backend *backend;

static void the_scene_ends_as_mechanics_would_leave_it(void **state) {
    const scene_type *scene = *state;
    phy_world_def def = phy_world_def_default(backend);
    def.dimension = scene->dimension;
    phy_world *world = phy_world_create(&def);
    assert_non_null(world);

    /* A third of the size that is shown keeps this quick under the sanitizers. */
    scene_instance instance;
    if (scene_build(&instance, scene, world, (scene->default_size + 2) / 3) != PHY_OK) {
        fail_msg("%s", instance.error);
    }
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
        };
        failures += cmocka_run_group_tests_name(scene_at(index)->name, tests, NULL, NULL);
    }
    return failures;
}
