/* Rays and meshes, which are the core's work on every backend. */
#include "benchmarks.h"
#include "parts.h"

#include <stdlib.h>

/* A cube 60 m across, in which about half of the rays hit something. */
#define CLOUD_HALF_WIDTH 30.0f
#define RAY_LENGTH 60.0f

enum {
    CLOUD_BODIES = 10000,
    RAYS = 10000
};

static phy_vec3 random_point(scene_instance *instance) {
    const float x = scene_random(instance, -CLOUD_HALF_WIDTH, CLOUD_HALF_WIDTH);
    const float y = scene_random(instance, -CLOUD_HALF_WIDTH, CLOUD_HALF_WIDTH);
    const float z = scene_random(instance, -CLOUD_HALF_WIDTH, CLOUD_HALF_WIDTH);
    return (phy_vec3){x, y, z};
}

static phy_vec3 place_in_cloud(scene_instance *instance, int index) {
    (void)index;
    return random_point(instance);
}

static void build_cloud(scene_instance *instance) {
    scene_add_loose(instance, SCENE_MIXED, place_in_cloud);
}

typedef struct volley {
    const bench_run *run;
    const phy_vec3 *origins, *directions;
    int *hits; /* of the last one */
} volley;

static void cast_ours(const void *context) {
    const volley *rays = context;
    *rays->hits = 0;
    for (int ray = 0; ray < RAYS; ++ray) {
        phy_hit hit;
        *rays->hits +=
            phy_query_ray(rays->run->world, rays->origins[ray], rays->directions[ray], RAY_LENGTH, NULL, &hit);
    }
}

static void cast_plain(const void *context) {
    const volley *rays = context;
    *rays->hits = 0;
    for (int ray = 0; ray < RAYS; ++ray) {
        const phy_vec3 end = phy_vec3_add_scaled(rays->origins[ray], rays->directions[ray], RAY_LENGTH);
        *rays->hits += bench_plain_bullet_ray(rays->run->copy, rays->origins[ray], end);
    }
}

void bench_rays(void) {
    static const scene_type cloud = {.name = "cloud", .build = build_cloud};
    bench_run run = bench_start(&(bench_setup){.scene = &cloud, .size = CLOUD_BODIES, .baseline = &bench_plain_bullet});
    phy_vec3 *origins = bench_allocate(RAYS, sizeof *origins);
    phy_vec3 *directions = bench_allocate(RAYS, sizeof *directions);
    for (int ray = 0; ray < RAYS; ++ray) {
        origins[ray] = random_point(&run.instance);
        directions[ray] = phy_vec3_normalize(random_point(&run.instance));
    }

    int our_hits = 0;
    int plain_hits = 0;
    const volley ours = {&run, origins, directions, &our_hits};
    const volley plain = {&run, origins, directions, &plain_hits};
    cast_ours(&ours); /* builds the bounds tree, as adding the bodies built Bullet's */
    bench_comparison casts =
        bench_race((bench_task){cast_ours, &ours}, (bench_task){cast_plain, &plain}, 20, bench_thread_seconds);
    /* Bullet's hulls are 4 cm larger all round, so it hits a few more. */
    casts.fault = our_hits > 0 && abs(our_hits - plain_hits) < plain_hits / 10 ? NULL : "the hits differ";
    bench_report_comparison("Core: 10,000 rays among 10,000 bodies", casts, "Bullet's `rayTest`", 0.5);
    free(origins);
    free(directions);
    bench_stop(&run);
}

static void build_mesh(const void *def) {
    phy_mesh *mesh = phy_mesh_create(def);
    bench_require_ok(mesh != NULL);
    phy_mesh_release(mesh);
}

static phy_mesh_def terrain_definition(const bench_run *run) {
    phy_collider ground;
    phy_body_colliders(run->world, phy_body_find(run->world, "terrain"), &ground, 1);
    return phy_mesh_definition(phy_collider_definition(run->world, ground).shape.mesh);
}

void bench_mesh_build(void) {
    const bench_run large = bench_start(&(bench_setup){.scene = scene_find("terrain"), .size = 1000});
    const bench_run small = bench_start(&(bench_setup){.scene = scene_find("terrain"), .size = 100});
    const phy_mesh_def large_def = terrain_definition(&large);
    const phy_mesh_def small_def = terrain_definition(&small);
    const bench_comparison builds =
        bench_race((bench_task){build_mesh, &large_def}, (bench_task){build_mesh, &small_def}, 7, bench_thread_seconds);
    bench_report_comparison("Core: building a mesh of 500,000 triangles", builds, "50,000", 15);
    bench_stop(&large);
    bench_stop(&small);
}
