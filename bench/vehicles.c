/* What wheels and water add to a step. */
#include "benchmarks.h"
#include "parts.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CARS = 100,
    WHEELS = 4,
    FLOATERS = 1000,
    WARM_STEPS = 240,
    TIMED_STEPS = 300
};

/* The rally's cars without their wheels, on frictionless ground. */
typedef struct sledges {
    phy_world *world;
    phy_body bodies[CARS];
    phy_wheel wheels[WHEELS];
    phy_wheel_cast cast;
    int *hits; /* of the last step */
} sledges;

/* The same cast as a wheel's, from as far above the ground. */
static bool cast_wheel(const sledges *all, phy_body body, phy_pose pose, const phy_wheel *wheel) {
    const float drop = wheel->travel + 0.25f * wheel->radius, length = drop + wheel->radius / 3;
    const phy_vec3 local = {wheel->position.x, wheel->position.y + 0.75f * wheel->radius + drop, wheel->position.z};
    const phy_pose start = phy_pose_multiply(pose, (phy_pose){local, {0, 0, 0.70710678f, 0.70710678f}});
    const phy_vec3 down = phy_quat_rotate(pose.rotation, (phy_vec3){0, -1, 0});
    phy_query_filter filter = phy_query_filter_default();
    filter.exclude = body;
    phy_hit hit;
    return all->cast == PHY_CAST_RAY
               ? phy_query_ray(all->world, start.position, down, length + 2 * wheel->radius, &filter, &hit)
               : phy_query_sweep(all->world, phy_shape_cylinder(wheel->radius, wheel->width / 2), start, down, length,
                                 &filter, &hit);
}

/* Each is pulled toward the velocity that a car has there. */
static void step_sledges(const void *context) {
    const sledges *all = context;
    *all->hits = 0;
    for (int index = 0; index < CARS; ++index) {
        const phy_body body = all->bodies[index];
        const phy_pose pose = phy_body_pose(all->world, body);
        const phy_vec3 wanted =
            phy_vec3_scale(phy_vec3_normalize((phy_vec3){pose.position.z, 0, -pose.position.x}), 10);
        const phy_vec3 lag = phy_vec3_sub(wanted, phy_body_linear_velocity(all->world, body));
        phy_body_apply_force(all->world, body, (phy_vec3){14000 * lag.x, 0, 14000 * lag.z});
        for (int wheel = 0; wheel < WHEELS; ++wheel) {
            *all->hits += cast_wheel(all, body, pose, &all->wheels[wheel]);
        }
    }
    bench_require_ok(phy_world_step(all->world) == PHY_OK);
}

static void race_cars(phy_wheel_cast cast, const char *figure) {
    const bench_setup setup = {.scene = scene_find("rally"), .size = CARS, .backend = "builtin"};
    const bench_run cars = bench_start(&setup), boxes = bench_start(&setup);
    int hits = 0;
    sledges all = {.world = boxes.world, .cast = cast, .hits = &hits};
    phy_vehicle vehicles[CARS]; /* both worlds have the same handles */
    bench_require(phy_world_vehicles(cars.world, vehicles, CARS) == CARS, "the rally has a vehicle for each car");
    for (size_t wheel = 0; wheel < WHEELS; ++wheel) {
        all.wheels[wheel] = phy_vehicle_wheel(cars.world, vehicles[0], wheel);
    }
    for (int index = 0; index < CARS; ++index) {
        phy_vehicle_settings settings = phy_vehicle_settings_of(cars.world, vehicles[index]);
        settings.cast = cast;
        all.bodies[index] = phy_vehicle_body(boxes.world, vehicles[index]);
        phy_collider shell = {0};
        phy_body_colliders(boxes.world, all.bodies[index], &shell, 1);
        bench_require_ok(phy_vehicle_set_settings(cars.world, vehicles[index], settings) == PHY_OK &&
                         phy_vehicle_destroy(boxes.world, vehicles[index]) == PHY_OK &&
                         phy_collider_set_material(boxes.world, shell, (phy_material){.density = 1000}) == PHY_OK);
    }
    for (int step = 0; step < WARM_STEPS; ++step) {
        bench_step(&cars);
        step_sledges(&all);
    }
    bench_comparison comparison =
        bench_race(bench_stepping(&cars), (bench_task){step_sledges, &all}, TIMED_STEPS, bench_thread_seconds);
    comparison.baseline_fell = hits < CARS * WHEELS / 2;
    comparison.fault = bench_is_standing(&cars) ? NULL : "not standing";
    bench_report_comparison(figure, comparison, "100 sliding boxes and 400 casts", 1.5);
    bench_stop(&cars);
    bench_stop(&boxes);
}

void bench_vehicles(void) {
    race_cars(PHY_CAST_CYLINDER, "builtin: 100 driving cars");
    race_cars(PHY_CAST_RAY, "builtin: 100 driving cars, on rays");
}

static phy_vec3 place_on_water(scene_instance *instance, int index) {
    return scene_grid_cell(index, scene_grid_side(instance->size), 3);
}

static bench_run start_loose(scene_loose_kind kind) {
    static const scene_type empty = {.name = "floaters"};
    phy_world_def def = phy_world_def_default(phy_backend_load("builtin"));
    def.allow_sleep = false;
    bench_run run = {.world = phy_world_create(&def)};
    bench_require_ok(run.world != NULL);
    run.instance = (scene_instance){.type = &empty, .world = run.world, .size = FLOATERS, .random = 1};
    scene_add_loose(&run.instance, kind, place_on_water);
    bench_require(run.instance.status == PHY_OK, run.instance.error);
    return run;
}

static void step_afloat(const void *context) {
    const bench_run *run = context;
    bench_require_ok(phy_water_before_step(run->world, NULL) == PHY_OK);
    bench_step(run);
}

/* The water is twice as dense as they are, so the surface cuts every one. */
static void race_floaters(scene_loose_kind kind, const char *name) {
    const bench_run afloat = start_loose(kind), falling = start_loose(kind);
    phy_water_def water = phy_water_def_default();
    water.settings.density = 2000;
    bench_require_ok(phy_water_create(afloat.world, &water).id != 0);
    bench_comparison comparison =
        bench_race((bench_task){step_afloat, &afloat}, bench_stepping(&falling), TIMED_STEPS, bench_thread_seconds);
    const scene_survey survey = scene_take_survey(afloat.world);
    comparison.fault = survey.lowest > -0.1f && survey.highest < 0.1f ? NULL : "not afloat";
    char figure[64];
    snprintf(figure, sizeof figure, "builtin: %d floating %s", FLOATERS, name);
    bench_report_comparison(figure, comparison, "the same, falling", 2);
    bench_stop(&afloat);
    bench_stop(&falling);
}

void bench_water(void) {
    race_floaters(SCENE_BOX, "boxes");
    race_floaters(SCENE_SPHERE, "spheres");
    race_floaters(SCENE_MIXED, "bodies of five shapes");
}
