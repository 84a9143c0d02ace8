/* The same bits with any vector width, any job system and after any rollback. */
#include "scene.h"
#include "worlds.h"

#include <stdlib.h>

typedef struct sample {
    const char *scene;
    int size, steps;
} sample;

/* One island that is shared by colour, many that get a thread each, a kinematic body, meshes and joints. */
static const sample samples[] = {
    {"pile", 6, 90}, {"stacks", 150, 40}, {"drum", 100, 90}, {"terrain", 60, 120}, {"ragdolls", 20, 90}};

typedef struct variant {
    phy_builtin_simd simd;
    int threads;
    phy_task_runner runner;
} variant;

static void run_backwards(phy_task_fn task, uint32_t count, void *data, void *context) {
    const uint32_t *workers = context;
    while (count-- > 0) {
        task(count, count % *workers, data);
    }
}

/* Gives neighbours different surfaces and masses, so that the patches that share a vector need different work, and
 * islands different substeps. */
static void vary_materials(phy_world *world) {
    size_t count = 0;
    phy_body *bodies = scene_list_bodies(world, &count);
    for (size_t i = 0; i < count; i++) {
        phy_collider collider;
        if (phy_body_colliders(world, bodies[i], &collider, 1) > 0) {
            phy_material material = phy_material_default();
            material.restitution = i % 7 == 3 ? 0.6f : 0;
            material.rolling_resistance = i % 5 == 2 ? 0.1f : 0;
            material.density *= i % 37 == 20 ? 40.0f : 1.0f;
            assert_int_equal(phy_collider_set_material(world, collider, material), PHY_OK);
        }
    }
    free(bodies);
}

static phy_world *start(const sample *subject, variant how) {
    phy_builtin_options options = phy_builtin_options_default();
    options.simd = how.simd;
    phy_world_def def = phy_world_def_default(phy_backend_builtin());
    def.backend_options = &options.base;
    def.threads = how.threads;
    def.task_runner = how.runner;
    phy_world *world = phy_world_create(&def);
    assert_non_null(world);
    scene_instance instance;
    assert_int_equal(scene_build(&instance, scene_find(subject->scene), world, subject->size), PHY_OK);
    vary_materials(world);
    return world;
}

static void every_width_and_thread_count_gives_the_same_bits(void **state) {
    (void)state;
    uint32_t workers = 5;
    const variant variants[] = {{PHY_BUILTIN_SIMD_BEST, 1, {0}},
                                {PHY_BUILTIN_SIMD_BEST, 2, {0}},
                                {PHY_BUILTIN_SIMD_PORTABLE, 1, {run_backwards, workers, &workers}}};
    for (size_t i = 0; i < sizeof samples / sizeof samples[0]; i++) {
        uint64_t checksums[sizeof variants / sizeof variants[0]];
        for (size_t v = 0; v < sizeof variants / sizeof variants[0]; v++) {
            phy_world *world = start(&samples[i], variants[v]);
            step(world, samples[i].steps);
            checksums[v] = phy_world_checksum(world);
            assert_int_equal(checksums[v], checksums[0]);
            phy_world_destroy(world);
        }
    }
}

/* The trees, the pairs and the pools of a world that rolls back have another history than those of one that does not.
 */
static void a_world_that_keeps_rolling_back_matches_one_that_never_does(void **state) {
    (void)state;
    const variant plain = {PHY_BUILTIN_SIMD_BEST, 1, {0}};
    const sample small[] = {{"pile", 3, 240}, {"drum", 30, 120}, {"terrain", 20, 240}, {"ragdolls", 3, 300}};
    phy_buffer snapshot = {0};
    for (size_t i = 0; i < sizeof small / sizeof small[0]; i++) {
        phy_world *straight = start(&small[i], plain), *rolling = start(&small[i], plain);
        for (int done = 0; done < small[i].steps; done += 10) {
            assert_int_equal(phy_world_save_light(rolling, &snapshot), PHY_OK);
            step(rolling, 17);
            assert_int_equal(phy_world_restore(rolling, snapshot.data, snapshot.size), PHY_OK);
            step(rolling, 10);
            step(straight, 10);
            assert_int_equal(phy_world_checksum(rolling), phy_world_checksum(straight));
        }
        phy_world_destroy(straight);
        phy_world_destroy(rolling);
    }
    phy_buffer_free(&snapshot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_and_thread_count_gives_the_same_bits),
        cmocka_unit_test(a_world_that_keeps_rolling_back_matches_one_that_never_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
