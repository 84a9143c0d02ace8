/* A child, a man and a giant exercise on one leg, and a ball falls on the man. Every few seconds they faint, and then
 * blend back to the animation. */
#include "parts.h"

#include <math.h>

#define ROUND_SECONDS 6.5
#define FAINTS_AT 2.3
#define RISES_AT 4.3

enum {
    BALL = SCENE_PLAYER + 1,
    FIGURES = 3,
    SKELETONS = FIGURES /* in `ids`, the hips' nodes come after the ragdolls */
};

static const float heights[FIGURES] = {1, 1.8f, 3.6f}, places[FIGURES] = {-2, 0, 3.2f};

static void add_figure(scene_instance *instance, int index) {
    phy_world *world = instance->world;
    phy_node_def mark = phy_node_def_default();
    mark.pose.position.x = places[index];
    phy_node bones[PHY_HUMANOID_BONES];
    phy_ragdoll_part parts[PHY_HUMANOID_PARTS];
    phy_ragdoll_def def = phy_ragdoll_def_default(bones, PHY_HUMANOID_BONES, parts, PHY_HUMANOID_PARTS);
    def.mode = PHY_RAGDOLL_POWERED;
    if (phy_humanoid_create_skeleton(world, phy_node_create(world, &mark), heights[index], bones) == PHY_OK &&
        phy_humanoid_fit_parts(world, bones, 0, parts) == PHY_OK) {
        instance->ids[index] = phy_ragdoll_create(world, &def).id;
        instance->ids[SKELETONS + index] = bones[PHY_HUMANOID_HIPS].id;
    }
    scene_expect(instance, instance->ids[index] != 0);
}

static void build(scene_instance *instance) {
    scene_add_ground(instance, 12);
    for (int index = 0; index < FIGURES; ++index) {
        add_figure(instance, index);
    }
    instance->bodies[SCENE_PLAYER] =
        phy_ragdoll_body(instance->world, (phy_ragdoll){instance->ids[1]}, PHY_HUMANOID_HIPS);
    instance->bodies[BALL] = scene_add_dynamic(instance, "ball", phy_shape_sphere(0.2f), phy_pose_at(-0.45f, 9, 0), 15);
}

/* The rest pose of a skeleton whose bones are numbered depth first, as the humanoid's are. Returns the next number. */
static int read_rest_pose(const phy_world *world, phy_node bone, phy_pose *poses, int index) {
    poses[index++] = phy_node_local_pose(world, bone);
    for (phy_node child = phy_node_first_child(world, bone); child.id != 0;
         child = phy_node_next_sibling(world, child)) {
        index = read_rest_pose(world, child, poses, index);
    }
    return index;
}

static void animate(const scene_instance *instance, int index, phy_pose poses[PHY_HUMANOID_BONES]) {
    const float phase = 3 * (float)fmod(phy_world_time(instance->world), 3600) / sqrtf(heights[index]);
    const float swing = 0.5f - 0.5f * cosf(phase);
    read_rest_pose(instance->world, (phy_node){instance->ids[SKELETONS + index]}, poses, 0);
    poses[PHY_HUMANOID_SPINE].rotation = phy_quat_from_axis_angle((phy_vec3){0, 1, 0}, 0.3f * swing);
    poses[PHY_HUMANOID_LEFT_UPPER_ARM].rotation = phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, swing);
    poses[PHY_HUMANOID_RIGHT_FOREARM].rotation = phy_quat_from_axis_angle((phy_vec3){0, 1, 0}, 1.5f * swing);
    poses[PHY_HUMANOID_LEFT_THIGH].rotation = phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, -1.2f * swing);
    poses[PHY_HUMANOID_LEFT_SHIN].rotation = phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, 1.4f * swing);
}

/* The arrows push the man's chest. */
static void play(const scene_instance *instance, const scene_keys *keys) {
    phy_world *world = instance->world;
    for (int index = 0; index < FIGURES; ++index) {
        const phy_ragdoll ragdoll = {instance->ids[index]};
        phy_pose poses[PHY_HUMANOID_BONES];
        animate(instance, index, poses);
        phy_ragdoll_set_poses(world, ragdoll, poses, PHY_HUMANOID_BONES, phy_world_definition(world).fixed_dt);
        phy_ragdoll_set_mode(world, ragdoll, keys->action ? PHY_RAGDOLL_LIMP : PHY_RAGDOLL_POWERED,
                             keys->action ? 0.3f : 1.5f);
        phy_ragdoll_before_step(world, ragdoll);
    }
    phy_body_apply_force(world, phy_ragdoll_body(world, (phy_ragdoll){instance->ids[1]}, PHY_HUMANOID_CHEST),
                         phy_vec3_scale(keys->walk, 1500));
}

static void control(const scene_instance *instance) {
    const double time = fmod(phy_world_time(instance->world), ROUND_SECONDS);
    play(instance, &(scene_keys){.action = time > FAINTS_AT && time < RISES_AT});
}

/* The ball is down, and all are on their feet again. */
static bool check(const scene_instance *instance) {
    bool upright = phy_body_pose(instance->world, instance->bodies[BALL]).position.y < 1;
    for (int index = 0; index < FIGURES; ++index) {
        const phy_body head = phy_ragdoll_body(instance->world, (phy_ragdoll){instance->ids[index]}, PHY_HUMANOID_HEAD);
        const phy_vec3 expected = {places[index], 0.87f * heights[index], 0};
        upright &= phy_vec3_distance(phy_body_pose(instance->world, head).position, expected) < 0.03f * heights[index];
    }
    return upright;
}

const scene_type scene_powered_ragdolls = {
    .name = "powered-ragdolls",
    .description = "Three powered ragdolls exercise, take a hit, faint and get up",
    .seconds = ROUND_SECONDS,
    .camera = {{-1.5f, 3, 8}, {0.8f, 1.4f, 0}},
    .keys = "Arrows push, Enter makes them faint",
    .build = build,
    .control = control,
    .play = play,
    .check = check,
};
