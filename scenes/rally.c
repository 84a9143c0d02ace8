/* Cars on cast wheels, which drive themselves in rings over rolling ground. */
#include "parts.h"

#include <math.h>
#include <stdlib.h>

#define INNER_LANE 25.0f /* m from the centre */
#define LANE_WIDTH 5.0f
#define CRUISING_SPEED 10.0f
#define WHEELBASE 2.7f
#define STEERING_LOCK 0.6f /* rad */

enum {
    CARS_IN_A_LANE = 10
};

static float ground_height(float x, float z) {
    return 1 + 0.7f * sinf(0.15f * x) * cosf(0.12f * z) + 0.04f * sinf(0.9f * x + 0.7f * z);
}

static void add_ground(scene_instance *instance) {
    const int lanes = (instance->size + CARS_IN_A_LANE - 1) / CARS_IN_A_LANE;
    const float half_width = INNER_LANE + LANE_WIDTH * (float)lanes + 40;
    const size_t side = 2 * (size_t)half_width + 1;
    float *heights = malloc(side * side * sizeof *heights);
    for (size_t row = 0; heights && row < side; ++row) {
        for (size_t column = 0; column < side; ++column) {
            heights[row * side + column] = ground_height((float)column - half_width, (float)row - half_width);
        }
    }
    phy_mesh *ground = phy_mesh_create_heightfield(heights, side, side, 1);
    scene_expect(instance, ground != NULL);
    free(heights);
    scene_add_static(instance, "terrain", phy_shape_mesh(ground), phy_pose_at(-half_width, 0, -half_width));
    phy_mesh_release(ground);
}

static void build(scene_instance *instance) {
    add_ground(instance);
    for (int index = 0; index < instance->size; ++index) {
        const int lane = index / CARS_IN_A_LANE;
        const phy_quat heading =
            phy_quat_from_axis_angle((phy_vec3){0, 1, 0}, 2 * PHY_PI * (float)index / CARS_IN_A_LANE);
        phy_vec3 position = phy_quat_rotate(heading, (phy_vec3){-INNER_LANE - LANE_WIDTH * (float)lane, 0, 0});
        position.y = ground_height(position.x, position.z) + 0.8f;
        const phy_body body =
            scene_add_dynamic(instance, "car", scene_box(0.9f, 0.3f, 2.1f), phy_pose_make(position, heading), 1400);
        const phy_vehicle_def def = phy_vehicle_def_default(body);
        scene_expect(instance, phy_vehicle_create(instance->world, &def).id != 0);
        instance->bodies[SCENE_PLAYER] = index == 0 ? body : instance->bodies[SCENE_PLAYER];
    }
}

static float off_lane(phy_vec3 position) {
    const float radius = hypotf(position.x, position.z);
    return radius - INNER_LANE - LANE_WIDTH * fmaxf(roundf((radius - INNER_LANE) / LANE_WIDTH), 0);
}

/* Steers along the arc that passes through a point 6 m further round the nearest lane. */
static phy_vehicle_controls follow_lane(const phy_world *world, phy_body body) {
    const phy_pose car = phy_body_pose(world, body);
    const phy_vec3 outward = phy_vec3_normalize((phy_vec3){car.position.x, 0, car.position.z});
    const float radius = hypotf(car.position.x, car.position.z) - off_lane(car.position);
    const phy_vec3 bearing = phy_vec3_add_scaled(outward, (phy_vec3){outward.z, 0, -outward.x}, 6 / radius);
    const phy_vec3 goal = phy_vec3_add_scaled((phy_vec3){0, car.position.y, 0}, phy_vec3_normalize(bearing), radius);
    const phy_vec3 ahead = phy_pose_untransform(car, goal);
    const float steering = -2 * WHEELBASE * ahead.x / (phy_vec3_dot(ahead, ahead) * STEERING_LOCK);
    const float lag = CRUISING_SPEED - phy_vec3_length(phy_body_linear_velocity(world, body));
    return (phy_vehicle_controls){.throttle = fminf(fmaxf(0.5f * lag, 0), 1),
                                  .steering = fminf(fmaxf(steering, -1), 1)};
}

/* A key is all or nothing, so the wheel is turned toward it, and less far at speed. */
static phy_vehicle_controls follow_keys(const phy_world *world, phy_vehicle vehicle, const scene_keys *keys) {
    const phy_vehicle_state state = phy_vehicle_state_of(world, vehicle);
    const float most_turn = 4 * (float)phy_world_definition(world).fixed_dt;
    const float turn = keys->right / (1 + state.speed * state.speed / 200) - state.controls.steering;
    return (phy_vehicle_controls){.throttle = keys->forward,
                                  .steering = state.controls.steering + fminf(fmaxf(turn, -most_turn), most_turn),
                                  .handbrake = keys->action ? 1 : 0};
}

/* `keys` may be NULL. */
static void play(const scene_instance *instance, const scene_keys *keys) {
    phy_world *world = instance->world;
    for (phy_node node = phy_node_first_child(world, (phy_node){0}); node.id != 0;
         node = phy_node_next_sibling(world, node)) {
        const phy_body body = phy_node_body(world, node);
        const phy_vehicle vehicle = body.id != 0 ? phy_body_vehicle(world, body) : (phy_vehicle){0};
        if (vehicle.id != 0) {
            const bool is_played = keys && body.id == instance->bodies[SCENE_PLAYER].id;
            phy_vehicle_set_controls(world, vehicle,
                                     is_played ? follow_keys(world, vehicle, keys) : follow_lane(world, body));
            phy_vehicle_before_step(world, vehicle);
        }
    }
}

static void control(const scene_instance *instance) {
    play(instance, NULL);
}

/* Each is on its wheels, in its lane and up to speed. */
static bool check(const scene_instance *instance) {
    size_t count;
    phy_body *bodies = scene_list_bodies(instance->world, &count);
    int driving = 0;
    for (size_t index = 0; index < count; ++index) {
        const phy_vec3 position = phy_body_pose(instance->world, bodies[index]).position;
        const float speed = phy_vec3_length(phy_body_linear_velocity(instance->world, bodies[index]));
        driving += fabsf(speed - CRUISING_SPEED) < 2 && fabsf(off_lane(position)) < 1 &&
                   fabsf(position.y - ground_height(position.x, position.z) - 0.55f) < 0.15f;
    }
    free(bodies);
    return driving == instance->size;
}

const scene_type scene_rally = {
    .name = "rally",
    .description = "size cars on cast wheels drive round over rolling ground",
    .default_size = 10,
    .seconds = 8,
    .camera = {{-42, 12, 22}, {-12, 0, 4}},
    .keys = "Arrows drive and steer, Enter is the handbrake",
    .build = build,
    .control = control,
    .play = play,
    .check = check,
};
