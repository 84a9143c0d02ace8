/* A barge of half the water's density floats half under. With its load low it rights itself, and with it high it
 * capsizes, as its metacentre says. On a river with waves it rides them and drifts with the current.
 * Usage: boat [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define BEAM 3.0f
#define DEPTH 2.0f /* from keel to deck */
#define LENGTH 8.0f
#define WAVE_HEIGHT 0.4f /* above still water */

typedef struct voyage {
    phy_world *world;
    phy_water water;
    phy_body barge;
} voyage;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* The water's forces last for one step, so this is the place for them. */
static void before_step(phy_world *world, double dt, void *waves) {
    (void)dt;
    phy_water_before_step(world, waves);
}

/* 100 m from crest to crest. A game would draw its water with the same function. */
static float swell(phy_water water, phy_vec3 point, double time, void *context) {
    (void)water, (void)context;
    return WAVE_HEIGHT * (float)sin(0.0628 * point.z - 0.785 * time);
}

/* The barge starts heeled by 10 degrees, with its centre of mass this far above its middle. */
static voyage launch(const phy_backend *backend, phy_waves *waves, float current, float load_height) {
    phy_world_def world = phy_world_def_default(backend);
    world.before_step = before_step;
    world.on_error = stop_on_error;
    world.context = waves;
    voyage own = {.world = phy_world_create(&world)};

    phy_water_def water = phy_water_def_default();
    water.settings.current.x = current;
    own.water = phy_water_create(own.world, &water);

    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    body.pose.rotation = phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, 10 * PHY_PI / 180);
    own.barge = phy_body_create(own.world, &body);
    phy_collider_def hull = phy_collider_def_default(phy_shape_box((phy_vec3){BEAM / 2, DEPTH / 2, LENGTH / 2}));
    hull.material.density = water.settings.density / 2;
    phy_collider_create(own.world, own.barge, &hull);
    phy_mass_properties mass = phy_body_mass_properties(own.world, own.barge);
    mass.center.y = load_height;
    phy_body_set_mass_properties(own.world, own.barge, &mass);
    return own;
}

/* The metacentre is beam^2 / (12 draft) above the centre of buoyancy, which is half the draft down. */
static bool settle(const phy_backend *backend, float load_height) {
    const float draft = DEPTH / 2, metacentric_height = BEAM * BEAM / (12 * draft) - draft / 2 - load_height;
    const voyage own = launch(backend, NULL, 0, load_height);
    while (phy_body_is_awake(own.world, own.barge) && phy_world_time(own.world) < 60) {
        phy_world_step(own.world);
    }
    const double time = phy_world_time(own.world);
    const float under = phy_water_submersion(own.world, own.water, own.barge, NULL).fraction;
    const float up = phy_quat_rotate(phy_body_pose(own.world, own.barge).rotation, (phy_vec3){0, 1, 0}).y;
    phy_world_destroy(own.world);
    printf("GM %+.2f m: at rest after %.1f s, %.2f%% under and heeled by %.1f degrees\n", metacentric_height, time,
           100 * under, acosf(fmaxf(fminf(up, 1), -1)) * 180 / PHY_PI);
    return time < 60 && fabsf(under - 0.5f) < 0.005f && (metacentric_height > 0 ? up : -up) > 0.999f;
}

static bool drift(const phy_backend *backend, float current) {
    phy_waves waves = {swell, NULL};
    const voyage own = launch(backend, &waves, current, -0.3f);
    float highest = 0;
    while (phy_world_time(own.world) < 30) {
        phy_world_step(own.world);
        highest = phy_world_time(own.world) > 20 ? fmaxf(highest, phy_body_pose(own.world, own.barge).position.y) : 0;
    }
    const float speed = phy_body_linear_velocity(own.world, own.barge).x;
    phy_world_destroy(own.world);
    printf("on waves of %.2f m and a current of %.2f m/s: it rises %.2f m and drifts at %.2f m/s\n", WAVE_HEIGHT,
           current, highest, speed);
    return fabsf(highest / WAVE_HEIGHT - 1) < 0.1f && fabsf(speed / current - 1) < 0.02f;
}

int main(int argc, char **argv) {
    const phy_backend *backend = phy_backend_load(argc > 1 ? argv[1] : "builtin");
    if (!backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    bool passed = settle(backend, 0);
    passed &= settle(backend, 0.8f);
    passed &= drift(backend, 1.5f);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
