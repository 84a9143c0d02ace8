/* A character that walks a lap: up stairs, down a ramp, and back through a stack of crates. */
#include "parts.h"

#include <math.h>

#define STAIR_RISE 0.25f
#define STAIR_TREAD 0.4f
#define LANDING_HEIGHT (STAIRS * STAIR_RISE)
#define RAMP_ANGLE 0.45f
#define LAP_HALF_LENGTH 7.0f
#define LANE 2.0f /* it goes out at z = -LANE and comes back at z = LANE */
#define LAP_SECONDS 14.0
#define WALKING_SPEED 5.0f
#define JUMPING_SPEED 5.0f

enum {
    STAIRS = 6,
    CRATES = 5
};

enum {
    WALKER = SCENE_PLAYER,
    TOP_CRATE
};

static void build(scene_instance *instance) {
    scene_add_ground(instance, 15);
    for (int stair = 0; stair < STAIRS; ++stair) {
        const float half_length = 0.5f + STAIR_TREAD * (float)(STAIRS - 1 - stair) / 2;
        scene_add_static(instance, "stair", scene_box(half_length, STAIR_RISE / 2, 1.2f),
                         phy_pose_at(-half_length, STAIR_RISE * ((float)stair + 0.5f), -LANE));
    }
    const float half_ramp = LANDING_HEIGHT / sinf(RAMP_ANGLE) / 2;
    const phy_pose top_edge = {{0, LANDING_HEIGHT, -LANE}, phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, -RAMP_ANGLE)};
    scene_add_static(instance, "ramp", scene_box(half_ramp, 0.1f, 1.19f),
                     phy_pose_multiply(top_edge, phy_pose_at(half_ramp, -0.1f, 0)));
    for (int crate = 0; crate < CRATES; ++crate) {
        const phy_pose pose = phy_pose_at(0, 0.25f + 0.5f * (float)crate, LANE + 0.2f);
        instance->bodies[TOP_CRATE] = scene_add_dynamic(instance, "crate", scene_box(0.25f, 0.25f, 0.25f), pose, 4);
    }

    phy_character_def def = phy_character_def_default();
    def.name = "character";
    def.pose.position = (phy_vec3){-LAP_HALF_LENGTH, 0, 0};
    const phy_character walker = phy_character_create(instance->world, &def);
    scene_expect(instance, walker.id != 0);
    instance->bodies[WALKER] = phy_character_body(instance->world, walker);
}

/* Where it should be by now: on an oval with flattened sides. */
static phy_vec3 pace_point(const phy_world *world) {
    const float angle = 2 * PHY_PI * (float)(fmod(phy_world_time(world), LAP_SECONDS) / LAP_SECONDS);
    return (phy_vec3){-LAP_HALF_LENGTH * cosf(angle), 0, -LANE * fmaxf(-1, fminf(1, 2 * sinf(angle)))};
}

static phy_vec3 way_to_go(const scene_instance *instance) {
    const phy_vec3 feet = phy_body_pose(instance->world, instance->bodies[WALKER]).position;
    return phy_vec3_sub(pace_point(instance->world), (phy_vec3){feet.x, 0, feet.z});
}

static void play(const scene_instance *instance, const scene_keys *keys) {
    const phy_character walker = phy_body_character(instance->world, instance->bodies[WALKER]);
    if (keys->action) {
        phy_character_jump(instance->world, walker, JUMPING_SPEED);
    }
    phy_character_move(instance->world, walker, phy_vec3_scale(keys->walk, WALKING_SPEED),
                       phy_world_definition(instance->world).fixed_dt);
}

static void control(const scene_instance *instance) {
    const phy_vec3 way = way_to_go(instance);
    play(instance, &(scene_keys){.walk = phy_vec3_scale(way, 1 / fmaxf(1, phy_vec3_length(way)))});
}

/* Nothing has held it up, and the crates are down. */
static bool check(const scene_instance *instance) {
    return phy_vec3_length(way_to_go(instance)) < 1 &&
           phy_body_pose(instance->world, instance->bodies[TOP_CRATE]).position.y < 1.5f;
}

const scene_type scene_character = {
    .name = "character",
    .description = "A character climbs stairs, walks down a ramp and shoves through crates",
    .seconds = LAP_SECONDS,
    .camera = {{-4, 6, 13}, {0, 0.8f, 0}},
    .keys = "Arrows walk, Enter jumps",
    .build = build,
    .control = control,
    .play = play,
    .check = check,
};
