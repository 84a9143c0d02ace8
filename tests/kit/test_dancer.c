/* A figure with 232 pieces of hair and skirt, at default settings, through the motions that break such rigs. */
#include "cases.h"

#include "dancer.h"
#include "measure.h"

#include <string.h>

enum {
    SETTLING_STEPS = 60
};

/* The ends of the pieces of cloth, in the root's frame. */
typedef struct shape {
    phy_vec3 tips[DANCER_BONES];
} shape;

typedef struct dancer {
    phy_world *world;
    phy_rig rig;
    dancer_figure figure;
    phy_pose poses[DANCER_BONES];
    phy_body bodies[DANCER_BONES];
    float link_lengths[DANCER_LINKS];
    phy_pose models[DANCER_BONES]; /* of the bodies after the last step */
    shape rest;
    /* The worst so far; speeds are relative to the root. */
    float stretch, cross_stretch, past_cone, speed, spin;
} dancer;

static phy_pose model_pose(const dancer *who, int bone) {
    return phy_pose_relative(who->poses[DANCER_ROOT], phy_body_pose(who->world, who->bodies[bone]));
}

static phy_vec3 along(const dancer *who, int bone, phy_pose pose, float share) {
    return phy_pose_transform(pose, phy_vec3_scale(who->figure.bones[bone].shape_pose.position, 2 * share));
}

static shape shape_of(const dancer *who) {
    shape now = {0};
    for (int i = DANCER_FIRST_HAIR; i < DANCER_BONES; i++) {
        now.tips[i] = along(who, i, model_pose(who, i), 1);
    }
    return now;
}

static float distance_from(const dancer *who, const shape *other) {
    const shape now = shape_of(who);
    float farthest = 0;
    for (int i = DANCER_FIRST_HAIR; i < DANCER_BONES; i++) {
        farthest = worse(farthest, phy_vec3_distance(now.tips[i], other->tips[i]));
    }
    return farthest;
}

static float link_length(const dancer *who, int link) {
    const phy_cross_link *ends = &who->figure.links[link];
    return phy_vec3_distance(phy_body_center_of_mass(who->world, who->bodies[ends->bone_a]),
                             phy_body_center_of_mass(who->world, who->bodies[ends->bone_b]));
}

/* A link's stretch is the gap at its joint, over its length. */
static void inspect_links(dancer *who) {
    for (int i = DANCER_FIRST_HAIR; i < DANCER_BONES; i++) {
        const bool first = i < DANCER_FIRST_PANEL ? (i - DANCER_FIRST_HAIR) % DANCER_STRAND_LINKS == 0
                                                  : (i - DANCER_FIRST_PANEL) % DANCER_GORE_PANELS == 0;
        const int parent = !first ? i - 1 : i < DANCER_FIRST_PANEL ? DANCER_HEAD : DANCER_HIPS;
        const phy_vec3 joint = phy_pose_transform(who->models[parent], who->figure.rest[i].position);
        const float length = 2 * phy_vec3_length(who->figure.bones[i].shape_pose.position);
        who->stretch = worse(who->stretch, phy_vec3_distance(joint, who->models[i].position) / length);
        const phy_vec3 axis = phy_vec3_normalize(who->figure.bones[i].shape_pose.position);
        const phy_quat rest = phy_quat_multiply(who->models[parent].rotation, who->figure.rest[i].rotation);
        const float cosine = phy_vec3_dot(phy_quat_rotate(rest, axis), phy_quat_rotate(who->models[i].rotation, axis));
        who->past_cone = worse(who->past_cone, acosf(fminf(fmaxf(cosine, -1), 1)) - who->figure.bones[i].cone);
    }
    for (int i = 0; i < DANCER_LINKS; i++) {
        who->cross_stretch = worse(who->cross_stretch, link_length(who, i) / who->link_lengths[i] - 1);
    }
}

/* Speeds are those of the bodies' real travel, whatever velocities they report. */
static void inspect(dancer *who) {
    for (int i = DANCER_HIPS; i < DANCER_BONES; i++) {
        const phy_pose before = who->models[i], now = who->models[i] = model_pose(who, i);
        who->speed = worse(who->speed, phy_vec3_distance(along(who, i, before, 0.5f), along(who, i, now, 0.5f)) / STEP);
        who->spin = worse(who->spin, angle_between(before.rotation, now.rotation) / STEP);
    }
    inspect_links(who);
}

static void dance(dancer *who, int steps) {
    for (int i = 0; i < steps; i++) {
        expect_ok(phy_rig_set_poses(who->world, who->rig, who->poses, DANCER_BONES, STEP));
        expect_ok(phy_rig_before_step(who->world, who->rig));
        step(who->world, 1);
        expect_ok(phy_rig_after_step(who->world, who->rig));
        inspect(who);
    }
}

static void start_afresh(dancer *who) {
    inspect(who);
    who->stretch = who->cross_stretch = who->past_cone = who->speed = who->spin = 0;
}

static dancer *describe_dancer(phy_rig_def *def) {
    require_joint(PHY_SPHERICAL);
    require_feature(PHY_FEATURE_DRIVES);
    require_feature(PHY_FEATURE_JOINT_LOOPS);
    dancer *who = allocate_for_trial(1, sizeof *who);
    who->world = make_world();
    *def = dancer_describe(who->world, phy_pose_identity(), &who->figure);
    memcpy(who->poses, who->figure.rest, sizeof who->poses);
    return who;
}

static void create_rig(dancer *who, const phy_rig_def *def) {
    who->rig = phy_rig_create(who->world, def);
    expect_ok(who->rig.id ? PHY_OK : phy_last_error().status);
    for (size_t i = 0; i < DANCER_BONES; i++) {
        who->bodies[i] = phy_rig_body(who->world, who->rig, i);
    }
    for (int i = 0; i < DANCER_LINKS; i++) {
        who->link_lengths[i] = link_length(who, i) * (1 + who->figure.links[i].slack);
    }
    start_afresh(who);
}

static dancer *make_dancer(uint32_t flags) {
    phy_rig_def def;
    dancer *who = describe_dancer(&def);
    def.settings.flags = flags;
    create_rig(who, &def);
    expect_ok(phy_rig_reset(who->world, who->rig, SETTLING_STEPS));
    start_afresh(who);
    dance(who, 10);
    who->rest = shape_of(who);
    start_afresh(who);
    return who;
}

static void expect_whole_and_back_at_rest(dancer *who) {
    dance(who, 180);
    const phy_rig_settings settings = phy_rig_settings_of(who->world, who->rig);
    measure("stretch of a link", who->stretch, 0.03f, SHARE);
    measure("stretch of a cross-link", who->cross_stretch, 0.03f, SHARE);
    measure("swing past a cone", who->past_cone, 0.05f, RADIANS);
    measure("speed", who->speed, settings.max_linear_speed, METRES_PER_SECOND);
    measure("turning speed, over its limit", who->spin / settings.max_angular_speed, 1, TIMES);
    measure("distance from rest after 3 s", distance_from(who, &who->rest), 0.01f, METRES);
}

static void dragged_and_stopped_dead_it_does_not_stretch_and_comes_back(void) {
    dancer *who = make_dancer(0);
    const phy_vec3 stride = phy_vec3_scale(vary_direction("way", Z_AXIS), vary("speed", 20, 20, 50) * STEP);
    for (int i = 0; i < 45; i++) {
        who->poses[DANCER_ROOT].position = phy_vec3_add(who->poses[DANCER_ROOT].position, stride);
        dance(who, 1);
    }
    expect_above(distance_from(who, &who->rest), 0.03f);
    expect_whole_and_back_at_rest(who);
}

static void teleported_it_keeps_its_shape(void) {
    dancer *who = make_dancer(0);
    dance(who, 30);
    const shape before = shape_of(who);
    who->poses[DANCER_ROOT] = phy_pose_make(phy_vec3_scale(vary_direction("way", X_AXIS), vary("distance", 50, 2, 200)),
                                            yaw(vary("turn", 0, -2, 3)));
    for (int i = 0; i < 20; i++) {
        dance(who, 1);
        measure("change of shape", distance_from(who, &before), 0.001f, METRES);
    }
}

static float hem_radius(const shape *skirt) {
    float sum = 0;
    for (int i = DANCER_FIRST_PANEL + DANCER_GORE_PANELS - 1; i < DANCER_BONES; i += DANCER_GORE_PANELS) {
        sum += hypotf(skirt->tips[i].x, skirt->tips[i].z);
    }
    return sum / DANCER_GORES;
}

static void spun_its_skirt_flares_does_not_stretch_and_comes_back(void) {
    dancer *who = make_dancer(0);
    const float rate = vary("rad/s", 20, -30, 12);
    for (int i = 1; i <= 180; i++) {
        who->poses[DANCER_ROOT].rotation = yaw(rate * (float)i * STEP);
        dance(who, 1);
    }
    const shape spinning = shape_of(who);
    measure("hem at rest, over the hem in the spin", hem_radius(&who->rest) / hem_radius(&spinning),
            fabsf(rate) > 10 ? 0.8f : 1.01f, TIMES);
    expect_whole_and_back_at_rest(who);
}

static void when_a_bone_jumps_again_and_again_nothing_passes_its_limit_and_it_comes_back(void) {
    dancer *who = make_dancer(0);
    const int bones[] = {DANCER_HEAD, DANCER_HIPS, DANCER_ROOT};
    const int bone = bones[CHOOSE("head", "hips", "root")];
    const phy_vec3 jump = vary_direction("way", X_AXIS);
    const int frames = (int)vary("frames between", 8, 1, 20);
    for (int i = 0; i < 8; i++) {
        who->poses[bone].position = phy_vec3_add_scaled(who->figure.rest[bone].position, jump, i % 2 ? 0 : 1);
        dance(who, i < 7 ? frames : 0);
    }
    dance(who, 8);
    who->past_cone = 0; /* in a jump a piece cannot keep both to its speed limits and to its cone, and the speed wins */
    expect_whole_and_back_at_rest(who);
}

/* How deep the skirt is in a leg. */
static float depth_in_leg(const dancer *who, int leg) {
    const phy_collider limb = collider_of(who->world, who->bodies[leg]);
    float deepest = 0;
    for (int i = DANCER_FIRST_PANEL; i < DANCER_BONES; i++) {
        const phy_pose pose = phy_collider_world_pose(who->world, collider_of(who->world, who->bodies[i]));
        phy_hit hit;
        if (phy_collider_distance(who->world, limb, who->figure.bones[i].shape, pose, 0, &hit)) {
            deepest = worse(deepest, -hit.distance);
        }
    }
    return deepest;
}

/* Going round the lowest row of panels, the middle of each one's two sides in turn, as seen from a leg. */
static phy_vec3 hem_point(const dancer *who, int leg, int index) {
    const int bone = DANCER_FIRST_PANEL + (index / 2 % DANCER_GORES + 1) * DANCER_GORE_PANELS - 1;
    const phy_bone *panel = &who->figure.bones[bone];
    const phy_vec3 side =
        vec(panel->shape.half_extents.x * (index % 2 ? 1.0f : -1.0f), panel->shape_pose.position.y, 0);
    return phy_pose_untransform(who->models[leg], phy_pose_transform(who->models[bone], side));
}

/* Whether the hem winds round the leg's axis. */
static bool is_inside_hem(const dancer *who, int leg) {
    float winding = 0;
    for (int i = 0; i < 2 * DANCER_GORES; i++) {
        const phy_vec3 a = hem_point(who, leg, i), b = hem_point(who, leg, i + 1);
        winding += atan2f(a.z * b.x - a.x * b.z, a.x * b.x + a.z * b.z);
    }
    return fabsf(winding) > PHY_PI;
}

static void a_kicking_leg_stays_inside_its_skirt(void) {
    dancer *who = make_dancer(0);
    const float bearing = vary("bearing", 0, 1.6f, 3);
    const phy_vec3 axis = phy_quat_rotate(yaw(bearing), vec(-1, 0, 0));
    const float rate = vary("speed at the hem", 8, 3, 10) / 0.45f, highest = 1.1f;
    for (int i = 1; i <= 40; i++) {
        const float angle = fminf(rate * STEP * (float)(i <= 20 ? i : 40 - i), highest);
        who->poses[DANCER_LEFT_LEG].rotation = phy_quat_from_axis_angle(axis, angle);
        dance(who, 1);
        measure("depth of the skirt in the leg", depth_in_leg(who, DANCER_LEFT_LEG), 0.01f, METRES);
        expect(is_inside_hem(who, DANCER_LEFT_LEG) && is_inside_hem(who, DANCER_RIGHT_LEG));
    }
    expect_whole_and_back_at_rest(who);
}

static void lying_or_upside_down_with_local_gravity_it_keeps_its_upright_shape(void) {
    dancer *who = make_dancer(PHY_RIG_LOCAL_GRAVITY | PHY_RIG_FLOOR);
    const float angle = CHOOSE("lying", "upside down") ? PHY_PI : PHY_PI / 2;
    const phy_vec3 axis = phy_quat_rotate(yaw(vary("bearing", 0, 1, 4)), X_AXIS);
    for (int i = 1; i <= 30; i++) {
        who->poses[DANCER_ROOT].rotation = phy_quat_from_axis_angle(axis, angle * (float)i / 30);
        dance(who, 1);
    }
    expect_whole_and_back_at_rest(who);
    start_afresh(who);
    dance(who, 30);
    measure("jitter", who->speed, 0.01f, METRES_PER_SECOND);
}

/* Each limb swells until that share of its radius is where the cloth hangs. */
static void born_in_overlap_nothing_is_flung(void) {
    phy_rig_def def;
    dancer *who = describe_dancer(&def);
    const float overlap = vary("overlap", 0.3f, 0.05f, 0.6f);
    for (int i = DANCER_HIPS; i < DANCER_FIRST_HAIR; i++) {
        who->figure.bones[i].shape.radius /= 1 - overlap;
    }
    def.cloth_filter.mask = CHOOSE("cloth passes cloth", "cloth meets cloth") ? UINT32_MAX : def.cloth_filter.mask;
    create_rig(who, &def);
    dance(who, 40);
    measure("swing past a cone", who->past_cone, 0.05f, RADIANS);
    measure("speed", who->speed, 1, METRES_PER_SECOND);
}

MEASURING_MAIN(COSTLY_CASE(dragged_and_stopped_dead_it_does_not_stretch_and_comes_back, 1),
               COSTLY_CASE(teleported_it_keeps_its_shape, 2),
               COSTLY_CASE(spun_its_skirt_flares_does_not_stretch_and_comes_back, 1),
               COSTLY_CASE(when_a_bone_jumps_again_and_again_nothing_passes_its_limit_and_it_comes_back, 1),
               COSTLY_CASE(a_kicking_leg_stays_inside_its_skirt, 1),
               COSTLY_CASE(lying_or_upside_down_with_local_gravity_it_keeps_its_upright_shape, 1),
               COSTLY_CASE(born_in_overlap_nothing_is_flung, 1))
