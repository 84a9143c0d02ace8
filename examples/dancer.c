/* Hair and a skirt on a skeleton, at a rig's default settings, through seven kinds of abuse.
 * Usage: dancer [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROOT,
    HIPS,
    HEAD,
    LEG,
    LIMBS = LEG + 2,
    STRANDS = 20,
    STRAND_LINKS = 8,
    GORES = 12,
    ROWS = 6,
    SKIRT = LIMBS + STRANDS * STRAND_LINKS,
    BONES = SKIRT + GORES * ROWS
};

static const float DT = 1.0f / 60;
static const phy_vec3 X = {1, 0, 0}, Y = {0, 1, 0};

typedef struct figure {
    phy_world *world;
    phy_rig rig;
    int count; /* of the bones so far */
    phy_bone bones[BONES];
    int parents[BONES];
    phy_pose poses[BONES];  /* the animation: each bone relative to its parent */
    phy_pose bodies[BONES]; /* as simulated, relative to the root */
    phy_vec3 rest[BONES];   /* the tips of the cloth when it hangs still */
    float stretch, speed;   /* the worst since they were last cleared */
} figure;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void before_step(phy_world *world, double dt, void *context) {
    (void)dt;
    phy_rig_before_step(world, ((figure *)context)->rig);
}

static void after_step(phy_world *world, double dt, void *context) {
    (void)dt;
    phy_rig_after_step(world, ((figure *)context)->rig);
}

/* The shape hangs `length` below the bone. A game would have the nodes from its model. */
static int add_bone(figure *her, int parent, phy_bone_mode mode, phy_pose pose, phy_shape shape, float length) {
    const int index = her->count++;
    phy_node_def node = phy_node_def_default();
    node.parent = her->bones[parent].node;
    node.pose = her->poses[index] = pose;
    her->parents[index] = parent;
    her->bones[index] = phy_bone_default(phy_node_create(her->world, &node), mode, shape);
    her->bones[index].shape_pose.position.y = -length / 2;
    return index;
}

static phy_pose around(float turns, float radius, float lean) {
    const phy_pose bearing = {phy_vec3_zero(), phy_quat_from_axis_angle(Y, 2 * PHY_PI * turns)};
    return phy_pose_multiply(bearing, (phy_pose){{0, 0, radius}, phy_quat_from_axis_angle(X, -lean)});
}

/* `girth` scales the limbs, and at 1 they just clear the cloth. */
static void dress(figure *her, float girth) {
    add_bone(her, ROOT, PHY_BONE_ANIMATED, phy_pose_identity(), (phy_shape){0}, 0);
    add_bone(her, ROOT, PHY_BONE_FOLLOW, phy_pose_at(0, 1, 0), phy_shape_sphere(0.16f * girth), 0);
    add_bone(her, HIPS, PHY_BONE_FOLLOW, phy_pose_at(0, 0.65f, 0), phy_shape_capsule(0.11f * girth, 0.2f), 0.4f);
    for (int side = -1; side <= 1; side += 2) {
        add_bone(her, HIPS, PHY_BONE_FOLLOW, phy_pose_at(0.08f * (float)side, -0.05f, 0),
                 phy_shape_capsule(0.065f * girth, 0.38f), 0.95f);
    }
    const phy_shape hair = phy_shape_capsule(0.008f, 0.025f);
    for (int strand = 0; strand < STRANDS; ++strand) {
        int link = add_bone(her, HEAD, PHY_BONE_PINNED, around((float)strand / STRANDS, 0.12f, 0.1f), hair, 0.05f);
        for (int i = 1; i < STRAND_LINKS; ++i) {
            link = add_bone(her, link, PHY_BONE_SIMULATE, phy_pose_at(0, -0.05f, 0), hair, 0.05f);
        }
    }
    phy_cross_link threads[GORES * ROWS];
    for (int i = 0; i < GORES * ROWS; ++i) {
        const int gore = i / ROWS, row = i % ROWS;
        const phy_pose pose = row == 0 ? around((float)gore / GORES, 0.17f, 0.3f) : phy_pose_at(0, -0.085f, 0);
        add_bone(her, row == 0 ? HIPS : her->count - 1, PHY_BONE_SIMULATE, pose,
                 phy_shape_box((phy_vec3){0.049f + 0.0067f * (float)row, 0.0425f, 0.01f}), 0.085f);
        threads[i] = (phy_cross_link){SKIRT + (uint32_t)i, SKIRT + (uint32_t)(i + ROWS) % (GORES * ROWS), 0.4f};
    }
    phy_rig_def def = phy_rig_def_default(her->bones, BONES);
    def.links = threads;
    def.link_count = GORES * ROWS;
    her->rig = phy_rig_create(her->world, &def);
}

/* The point that is a share of the way along a bone. */
static phy_vec3 along(const figure *her, int bone, float share) {
    return phy_pose_transform(her->bodies[bone], phy_vec3_scale(her->bones[bone].shape_pose.position, 2 * share));
}

static void look(figure *her) {
    for (int i = HIPS; i < BONES; ++i) {
        const phy_vec3 before = along(her, i, 0.5f);
        const phy_body body = phy_rig_body(her->world, her->rig, (size_t)i);
        her->bodies[i] = phy_pose_relative(her->poses[ROOT], phy_body_pose(her->world, body));
        her->speed = fmaxf(her->speed, phy_vec3_distance(before, along(her, i, 0.5f)) / DT);
        if (i >= LIMBS) {
            const phy_vec3 joint = phy_pose_transform(her->bodies[her->parents[i]], her->poses[i].position);
            const float length = -2 * her->bones[i].shape_pose.position.y;
            her->stretch = fmaxf(her->stretch, phy_vec3_distance(joint, her->bodies[i].position) / length);
        }
    }
}

/* A game would go on to skin its model with the poses from phy_rig_read_poses. */
static void play(figure *her, int frames) {
    for (int frame = 0; frame < frames; ++frame) {
        phy_rig_set_poses(her->world, her->rig, her->poses, BONES, DT);
        phy_world_update(her->world, DT);
        look(her);
    }
}

static void start(figure *her, const phy_backend *backend, float girth) {
    phy_world_def def = phy_world_def_default(backend);
    def.on_error = stop_on_error;
    def.before_step = before_step;
    def.after_step = after_step;
    def.context = her;
    memset(her, 0, sizeof *her);
    her->world = phy_world_create(&def);
    dress(her, girth);
    look(her);
    her->speed = 0;
}

static float distance_from_rest(const figure *her) {
    float farthest = 0;
    for (int i = LIMBS; i < BONES; ++i) {
        farthest = fmaxf(farthest, phy_vec3_distance(along(her, i, 1), her->rest[i]));
    }
    return farthest;
}

static void note_rest(figure *her) {
    for (int i = LIMBS; i < BONES; ++i) {
        her->rest[i] = along(her, i, 1);
    }
    her->stretch = her->speed = 0;
}

static bool recover(figure *her, const char *motion) {
    play(her, 180);
    const float off = distance_from_rest(her);
    printf("%-24s stretch %.2f%%, fastest %5.2f m/s, %.2f mm from rest after 3 s\n", motion, 100 * her->stretch,
           her->speed, 1000 * off);
    const bool good = her->stretch < 0.03f && her->speed <= phy_rig_settings_of(her->world, her->rig).max_linear_speed;
    note_rest(her);
    return good && off < 0.01f;
}

static bool drag(figure *her) {
    for (int frame = 0; frame < 30; ++frame) {
        her->poses[ROOT].position.z += 20 * DT;
        play(her, 1);
    }
    return recover(her, "dragged at 20 m/s");
}

static bool teleport(figure *her) {
    her->poses[ROOT].position.x += 50;
    float change = 0;
    for (int frame = 0; frame < 10; ++frame) {
        play(her, 1);
        change = fmaxf(change, distance_from_rest(her));
    }
    printf("%-24s its shape changed by %.3f mm\n", "teleported 50 m", 1000 * change);
    return change < 0.001f;
}

static bool spin(figure *her) {
    for (int frame = 1; frame <= 180; ++frame) {
        her->poses[ROOT].rotation = phy_quat_from_axis_angle(Y, 20 * DT * (float)frame);
        play(her, 1);
    }
    const phy_vec3 hem = along(her, BONES - 1, 1), still = her->rest[BONES - 1];
    const float flare = hypotf(hem.x, hem.z) / hypotf(still.x, still.z);
    printf("%-24s the hem is %.2f times as wide\n", "spinning at 20 rad/s", flare);
    return recover(her, "after the spin") && flare > 1.25f;
}

static bool jerk(figure *her) {
    for (int jump = 1; jump <= 8; ++jump) {
        her->poses[HEAD].position.x = (float)(jump % 2);
        play(her, jump < 8 ? 6 : 0);
    }
    return recover(her, "the head jumps 1 m");
}

/* The leg is inside the skirt while the panels of the hem, from side to side, go once round it. */
static bool is_leg_inside(const figure *her) {
    float winding = 0;
    phy_vec3 last = phy_vec3_zero();
    for (int i = 0; i <= 2 * GORES; ++i) {
        const int panel = SKIRT + (i / 2 % GORES + 1) * ROWS - 1;
        const phy_vec3 side = {her->bones[panel].shape.half_extents.x * (i % 2 ? 1.0f : -1.0f), -0.0425f, 0};
        const phy_vec3 next = phy_pose_untransform(her->bodies[LEG], phy_pose_transform(her->bodies[panel], side));
        winding += i > 0 ? atan2f(last.z * next.x - last.x * next.z, last.x * next.x + last.z * next.z) : 0;
        last = next;
    }
    return fabsf(winding) > PHY_PI;
}

static bool kick(figure *her) {
    int frames_outside = 0;
    for (int frame = 1; frame <= 30; ++frame) { /* the hem is 0.45 m down the leg */
        const float angle = 8 / 0.45f * DT * fminf((float)frame, 30 - (float)frame);
        her->poses[LEG].rotation = phy_quat_from_axis_angle(X, -fminf(angle, 1.1f));
        play(her, 1);
        frames_outside += !is_leg_inside(her);
    }
    printf("%-24s the leg was through the skirt in %d frames\n", "kicking at 8 m/s", frames_outside);
    return recover(her, "after the kick") && frames_outside == 0;
}

static bool tip_over(figure *her, const char *motion) {
    phy_rig_settings settings = phy_rig_settings_of(her->world, her->rig);
    settings.flags = PHY_RIG_LOCAL_GRAVITY | PHY_RIG_FLOOR;
    phy_rig_set_settings(her->world, her->rig, settings);
    her->poses[ROOT].rotation = phy_quat_multiply(her->poses[ROOT].rotation, phy_quat_from_axis_angle(X, PHY_PI / 2));
    float change = 0;
    for (int frame = 0; frame < 45; ++frame) {
        play(her, 1);
        change = fmaxf(change, distance_from_rest(her));
    }
    printf("%-24s %.2f mm from its upright shape, jitter %.2f mm/s\n", motion, 1000 * change, 1000 * her->speed);
    return change < 0.01f && her->speed < 0.01f;
}

int main(int argc, char **argv) {
    static figure her;
    const phy_backend *backend = phy_backend_load(argc > 1 ? argv[1] : "builtin");
    if (!backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    start(&her, backend, 1);
    phy_rig_reset(her.world, her.rig, 60);
    play(&her, 10);
    note_rest(&her);
    bool good = drag(&her);
    good &= teleport(&her);
    good &= spin(&her);
    good &= jerk(&her);
    good &= kick(&her);
    good &= tip_over(&her, "lying flat");
    good &= tip_over(&her, "upside down");
    phy_world_destroy(her.world);

    start(&her, backend, 1 / (1 - 0.3f));
    play(&her, 30);
    printf("%-24s fastest %.2f m/s\n", "born with 30% overlap", her.speed);
    phy_world_destroy(her.world);
    return good && her.speed < 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
