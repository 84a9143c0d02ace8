/* A powered ragdoll waves, is hit by a ball and recovers, goes limp, and blends back to its animation where it fell.
 * Usage: powered_ragdoll [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME (1.0 / 60)
#define DEGREES (180 / PHY_PI)

typedef struct actor {
    phy_world *world;
    phy_node stage_mark; /* the skeleton stands on it */
    phy_ragdoll ragdoll;
    phy_pose animation[PHY_HUMANOID_BONES]; /* each bone's pose, relative to its parent */
} actor;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void before_step(phy_world *world, double dt, void *context) {
    (void)dt;
    phy_ragdoll_before_step(world, ((const actor *)context)->ragdoll);
}

static phy_body add_solid(phy_world *world, phy_body_def def, phy_shape shape) {
    const phy_body body = phy_body_create(world, &def);
    const phy_collider_def collider = phy_collider_def_default(shape);
    phy_collider_create(world, body, &collider);
    return body;
}

/* A game would pass the nodes of its own skeleton to phy_humanoid_fit_parts. */
static void add_ragdoll(actor *guard) {
    const phy_node_def mark = phy_node_def_default();
    guard->stage_mark = phy_node_create(guard->world, &mark);
    phy_node bones[PHY_HUMANOID_BONES];
    phy_humanoid_create_skeleton(guard->world, guard->stage_mark, 1.8f, bones);
    for (int bone = 0; bone < PHY_HUMANOID_BONES; ++bone) {
        guard->animation[bone] = phy_node_local_pose(guard->world, bones[bone]);
    }

    phy_ragdoll_part parts[PHY_HUMANOID_PARTS];
    phy_humanoid_fit_parts(guard->world, bones, 75, parts);
    phy_ragdoll_def def = phy_ragdoll_def_default(bones, PHY_HUMANOID_BONES, parts, PHY_HUMANOID_PARTS);
    def.mode = PHY_RAGDOLL_POWERED;
    guard->ragdoll = phy_ragdoll_create(guard->world, &def);
}

/* The left arm waves, and the right one stays out. */
static void animate(actor *guard) {
    const float swing = 0.5f - 0.5f * cosf(2 * (float)phy_world_time(guard->world));
    guard->animation[PHY_HUMANOID_LEFT_UPPER_ARM].rotation = phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, swing);
    guard->animation[PHY_HUMANOID_LEFT_FOREARM].rotation = phy_quat_from_axis_angle((phy_vec3){0, -1, 0}, swing);
}

/* Runs the game's loop, and returns the most that a joint was off the animation, in degrees. */
static float play(actor *guard, double seconds) {
    float worst = 0;
    for (long frame = lround(seconds / FRAME); frame > 0; --frame) {
        animate(guard);
        phy_ragdoll_set_poses(guard->world, guard->ragdoll, guard->animation, PHY_HUMANOID_BONES, FRAME);
        phy_world_update(guard->world, FRAME);

        phy_pose skinned[PHY_HUMANOID_BONES];
        phy_ragdoll_read_poses(guard->world, guard->ragdoll, skinned, PHY_HUMANOID_BONES);
        for (int bone = 0; bone < PHY_HUMANOID_BONES; ++bone) {
            const phy_quat error = phy_pose_relative(guard->animation[bone], skinned[bone]).rotation;
            worst = fmaxf(worst, DEGREES * phy_vec3_length(phy_quat_to_rotation_vector(error)));
        }
    }
    return worst;
}

static phy_vec3 place_of(const actor *guard, phy_humanoid_bone bone) {
    return phy_body_pose(guard->world, phy_ragdoll_body(guard->world, guard->ragdoll, bone)).position;
}

int main(int argc, char **argv) {
    actor guard;
    phy_world_def def = phy_world_def_default(phy_backend_load(argc > 1 ? argv[1] : "builtin"));
    if (!def.backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    def.on_error = stop_on_error;
    def.before_step = before_step;
    def.context = &guard;
    phy_world *world = guard.world = phy_world_create(&def);
    add_solid(world, phy_body_def_default(PHY_STATIC), phy_shape_plane());
    add_ragdoll(&guard);
    const float waving = play(&guard, 2);

    phy_body_def ball = phy_body_def_default(PHY_DYNAMIC);
    ball.pose.position = phy_vec3_add(place_of(&guard, PHY_HUMANOID_RIGHT_FOREARM), (phy_vec3){-0.1f, 0, 0.5f});
    ball.linear_velocity.z = -12;
    ball.mass = 4;
    const phy_body thrown = add_solid(world, ball, phy_shape_sphere(0.12f));
    const float reeling = play(&guard, 1);
    phy_body_destroy(world, thrown);
    const float recovered = play(&guard, 0.5);
    printf("it waves within %.2f degrees; a ball knocks an arm %.0f degrees back, and 1 s later it is within %.2f\n",
           waving, reeling, recovered);

    phy_ragdoll_set_mode(world, guard.ragdoll, PHY_RAGDOLL_LIMP, 0);
    phy_ragdoll_add_velocity(world, guard.ragdoll, (phy_vec3){0, 0, 1.5f});
    play(&guard, 2);
    const float fallen = place_of(&guard, PHY_HUMANOID_HEAD).y;

    const phy_vec3 hips = place_of(&guard, PHY_HUMANOID_HIPS);
    phy_node_set_local_pose(world, guard.stage_mark, phy_pose_at(hips.x, 0, hips.z));
    phy_ragdoll_set_mode(world, guard.ragdoll, PHY_RAGDOLL_ANIMATED, 1);
    play(&guard, 1);
    const float risen = play(&guard, 0.5);
    printf("limp, its head comes down to %.2f m; blended back, it is within %.2f degrees\n", fallen, risen);

    /* What is drawn is up to a step behind, which is 0.95 degrees of the wave. */
    phy_world_destroy(world);
    return waving < 2 && reeling > 10 && recovered < 2 && fallen < 0.6f && risen < 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
