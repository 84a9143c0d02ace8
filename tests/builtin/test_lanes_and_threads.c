/* The same bits with any vector width, any job system and after any rollback. */
#include "../../scenes/scene.h"
#include "cases.h"

#include <physics/builtin.h>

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

/* Gives neighbours different surfaces and masses, so that the manifolds that share a vector need different work, and
 * islands different substeps. */
static void vary_materials(phy_world *world) {
    size_t count = 0;
    phy_body *bodies = release_later(free, scene_list_bodies(world, &count));
    for (size_t i = 0; i < count; i++) {
        phy_collider collider;
        if (phy_body_colliders(world, bodies[i], &collider, 1) > 0) {
            phy_material material = phy_material_default();
            material.restitution = i % 7 == 3 ? 0.6f : 0;
            material.rolling_resistance = i % 5 == 2 ? 0.1f : 0;
            material.density *= i % 37 == 20 ? 40.0f : 1.0f;
            expect_ok(phy_collider_set_material(world, collider, material));
        }
    }
}

static phy_world *start(const sample *chosen, variant how) {
    phy_builtin_options options = phy_builtin_options_default();
    options.simd = how.simd;
    phy_world_def def = world_def();
    def.backend_options = &options.base;
    def.threads = how.threads;
    def.task_runner = how.runner;
    phy_world *world = make_world_from(&def);
    scene_instance instance;
    expect_ok(scene_build(&instance, scene_find(chosen->scene), world, chosen->size));
    vary_materials(world);
    return world;
}

static void every_width_and_thread_count_gives_the_same_bits(void) {
    uint32_t workers = 5;
    const variant variants[] = {{PHY_BUILTIN_SIMD_BEST, 1, {0}},
                                {PHY_BUILTIN_SIMD_BEST, 2, {0}},
                                {PHY_BUILTIN_SIMD_PORTABLE, 1, {run_backwards, workers, &workers}}};
    for (size_t i = 0; i < COUNT(samples); i++) {
        uint64_t checksums[COUNT(variants)];
        for (size_t v = 0; v < COUNT(variants); v++) {
            phy_world *world = start(&samples[i], variants[v]);
            step(world, samples[i].steps / SHORTENING);
            checksums[v] = phy_world_checksum(world);
            expect_equal(checksums[v], checksums[0]);
        }
    }
}

/* The trees, the pairs and the pools of a world that rolls back have another history than those of one that does not.
 */
static void a_world_that_keeps_rolling_back_matches_one_that_never_does(void) {
    const variant plain = {PHY_BUILTIN_SIMD_BEST, 1, {0}};
    const sample small[] = {{"pile", 3, 240}, {"drum", 30, 120}, {"terrain", 20, 240}, {"ragdolls", 3, 300}};
    phy_buffer *snapshot = make_buffer();
    for (size_t i = 0; i < COUNT(small); i++) {
        phy_world *straight = start(&small[i], plain), *rolling = start(&small[i], plain);
        for (int done = 0; done < small[i].steps / SHORTENING; done += 10) {
            expect_ok(phy_world_save_light(rolling, snapshot));
            step(rolling, 17);
            expect_ok(phy_world_restore(rolling, snapshot->data, snapshot->size));
            step(rolling, 10);
            step(straight, 10);
            expect_equal(phy_world_checksum(rolling), phy_world_checksum(straight));
        }
    }
}

MAIN_WITH(phy_backend_builtin(), false, CASE(every_width_and_thread_count_gives_the_same_bits),
          CASE(a_world_that_keeps_rolling_back_matches_one_that_never_does))
