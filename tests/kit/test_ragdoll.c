/* Ragdolls, on a humanoid skeleton as an artist might export it. */
#include "walker.h"

#include <string.h>

static const uint32_t RECORD_TAG = 0x80524401u; /* as docs/ragdolls.md gives it */

/* The humanoid's bones come after a root on the floor, and a neck and a finger have no part. */
enum {
    ROOT,
    HIPS,
    SPINE,
    CHEST,
    NECK,
    HEAD,
    LEFT_ARM,
    RIGHT_ARM = LEFT_ARM + 3,
    LEFT_LEG = RIGHT_ARM + 3,
    RIGHT_LEG = LEFT_LEG + 3,
    FINGER = RIGHT_LEG + 3,
    BONES
};

static const struct {
    int parent;
    phy_vec3 at; /* in heights, with its arms halfway down */
} SKELETON[BONES] = {{ROOT, {0, 0, 0}},
                     {ROOT, {0, 0.54f, 0}},
                     {HIPS, {0, 0.61f, 0}},
                     {SPINE, {0, 0.71f, 0}},
                     {CHEST, {0, 0.83f, 0}},
                     {NECK, {0, 0.87f, 0}},
                     {CHEST, {0.115f, 0.81f, 0}},
                     {LEFT_ARM, {0.23f, 0.7f, 0}},
                     {LEFT_ARM + 1, {0.33f, 0.6f, 0.01f}},
                     {CHEST, {-0.115f, 0.81f, 0}},
                     {RIGHT_ARM, {-0.23f, 0.7f, 0}},
                     {RIGHT_ARM + 1, {-0.33f, 0.6f, 0.01f}},
                     {HIPS, {0.055f, 0.51f, 0}},
                     {LEFT_LEG, {0.055f, 0.28f, 0}},
                     {LEFT_LEG + 1, {0.055f, 0.045f, 0}},
                     {HIPS, {-0.055f, 0.51f, 0}},
                     {RIGHT_LEG, {-0.055f, 0.28f, 0}},
                     {RIGHT_LEG + 1, {-0.055f, 0.045f, 0}},
                     {LEFT_ARM + 2, {0.36f, 0.57f, 0.01f}}};

typedef struct figure {
    phy_world *world;
    float height, unit; /* the metres in a unit of a bone's position */
    phy_node frame, bones[BONES];
    phy_quat axes[BONES]; /* each bone's rotation in the frame, at rest */
    phy_pose rest[BONES], poses[BONES];
    phy_ragdoll_part parts[PHY_HUMANOID_PARTS];
    phy_ragdoll_def def;
    phy_ragdoll ragdoll;
} figure;

static figure *describe_figure(phy_world *world, phy_node parent, float height) {
    figure *made = allocate_for_trial(1, sizeof *made);
    const bool odd = vary_flag("odd axes, in centimetres");
    *made = (figure){world, height, odd ? 0.01f : 1, .frame = add_node(world, parent, phy_pose_identity())};
    expect_ok(phy_node_set_scale(world, made->frame, vec(made->unit, made->unit, made->unit)));
    phy_node humanoid[PHY_HUMANOID_BONES];
    for (int i = 0, count = 0; i < BONES; i++) {
        const int above = SKELETON[i].parent;
        made->axes[i] = phy_quat_from_axis_angle(random_direction(), odd ? random_between(0, 6) : 0);
        const phy_vec3 offset = phy_vec3_scale(phy_vec3_sub(SKELETON[i].at, SKELETON[above].at), height / made->unit);
        const phy_quat base = i > 0 ? made->axes[above] : phy_quat_identity();
        made->poses[i] = made->rest[i] = phy_pose_relative((phy_pose){ORIGIN, base}, (phy_pose){offset, made->axes[i]});
        made->bones[i] = add_node(world, i > 0 ? made->bones[above] : made->frame, made->rest[i]);
        if (i != ROOT && i != NECK && i != FINGER) {
            humanoid[count++] = made->bones[i];
        }
    }
    expect_ok(phy_humanoid_fit_parts(world, humanoid, 0, made->parts));
    made->def = phy_ragdoll_def_default(made->bones, BONES, made->parts, PHY_HUMANOID_PARTS);
    made->def.name = "guard";
    return made;
}

static figure *create(figure *who, phy_ragdoll_mode mode) {
    who->def.mode = mode;
    who->ragdoll = phy_ragdoll_create(who->world, &who->def);
    expect_ok(who->ragdoll.id ? PHY_OK : phy_last_error().status);
    return who;
}

static figure *add_figure(phy_world *world, phy_ragdoll_mode mode) {
    return create(describe_figure(world, NO_NODE, vary("height", 1.8f, 0.6f, 8)), mode);
}

/* A person's second, at its size. */
static float seconds_of(const figure *who) {
    return sqrtf(who->height / 1.8f);
}

static phy_body body_of(const figure *who, int bone) {
    return phy_ragdoll_body(who->world, who->ragdoll, (size_t)bone);
}

static float mass_of(const figure *who) {
    float mass = 0;
    for (int i = 0; i < PHY_HUMANOID_PARTS; i++) {
        mass += who->parts[i].mass;
    }
    return mass;
}

/* Turns a bone from rest, about an axis of the figure at rest. */
static void bend(figure *who, int bone, phy_vec3 axis, float angle) {
    const phy_quat turn = phy_quat_from_axis_angle(phy_quat_unrotate(who->axes[bone], axis), angle);
    who->poses[bone].rotation = phy_quat_multiply(who->rest[bone].rotation, turn);
}

/* At 1 it leans far forward in the air, with its arms out and one leg raised. */
static void strike_pose(figure *who, float amount) {
    who->poses[ROOT].position.y = 0.3f * who->height / who->unit;
    bend(who, HIPS, X_AXIS, 0.5f * amount);
    bend(who, SPINE, X_AXIS, 0.4f * amount);
    bend(who, CHEST, Y_AXIS, 0.3f * amount);
    bend(who, HEAD, Y_AXIS, -0.7f * amount);
    bend(who, LEFT_ARM, Z_AXIS, 0.8f * amount);
    bend(who, RIGHT_ARM, X_AXIS, -1.2f * amount);
    bend(who, LEFT_LEG, X_AXIS, -1.3f * amount);
    bend(who, LEFT_LEG + 1, X_AXIS, 0.6f * amount);
    bend(who, RIGHT_LEG + 2, X_AXIS, 0.3f * amount);
}

static void give_pose(const figure *who, float elapsed) {
    expect_ok(phy_ragdoll_set_poses(who->world, who->ragdoll, who->poses, BONES, elapsed));
}

static void snap_to_pose(figure *who) {
    strike_pose(who, 1);
    give_pose(who, 0);
    expect_ok(phy_ragdoll_snap(who->world, who->ragdoll));
}

static void play(const figure *who, float seconds) {
    for (long i = lroundf(seconds / STEP); i > 0; i--) {
        expect_ok(phy_ragdoll_before_step(who->world, who->ragdoll));
        step(who->world, 1);
    }
}

static phy_pose world_pose(const figure *who, const phy_pose *poses, int bone) {
    const phy_pose parent =
        bone > 0 ? world_pose(who, poses, SKELETON[bone].parent) : phy_node_world_pose(who->world, who->frame);
    return phy_pose_multiply(parent, (phy_pose){phy_vec3_scale(poses[bone].position, who->unit), poses[bone].rotation});
}

/* The greatest angle in the world between a bone, as it would be skinned, and the animation's. */
static float pose_error(const figure *who) {
    phy_pose drawn[BONES];
    expect_ok(phy_ragdoll_read_poses(who->world, who->ragdoll, drawn, BONES));
    float worst = 0;
    for (int i = 0; i < BONES; i++) {
        worst =
            worse(worst, angle_between(world_pose(who, drawn, i).rotation, world_pose(who, who->poses, i).rotation));
    }
    return worst;
}

/* Of its height. */
static float place_error(const figure *who, int bone) {
    return phy_vec3_distance(position_of(who->world, body_of(who, bone)), world_pose(who, who->poses, bone).position) /
           who->height;
}

static float widest_gap(const figure *who) {
    float widest = 0;
    for (size_t i = 0; i < BONES; i++) {
        const phy_joint joint = phy_ragdoll_joint(who->world, who->ragdoll, i);
        widest = joint.id != 0 ? worse(widest, gap_of(who->world, joint)) : widest;
    }
    return widest / who->height;
}

static void powered_it_holds_a_pose_and_recovers_from_a_hit(void) {
    figure *who = add_figure(make_world(), PHY_RAGDOLL_POWERED);
    snap_to_pose(who);
    play(who, 0.7f * seconds_of(who));
    measure("holding a pose", pose_error(who), 2 * DEGREE, RADIANS);
    measure("sag of the hips", place_error(who, HIPS), 0.005f, SHARE);

    const bool on_chest = CHOOSE("forearm", "chest");
    const float impulse = (on_chest ? 3 : 0.3f) * mass_of(who) * seconds_of(who); /* 225 or 22 N s on a person */
    const phy_vec3 way = vary_direction("blow", vec(0, 0, -1));
    expect_ok(phy_body_apply_impulse(who->world, body_of(who, on_chest ? CHEST : LEFT_ARM + 1),
                                     phy_vec3_scale(way, impulse)));
    float worst = 0;
    for (int i = 0; i < 10; i++) {
        play(who, STEP);
        worst = worse(worst, pose_error(who));
    }
    expect_above(worst, 3 * DEGREE);
    play(who, 1.2f * seconds_of(who));
    measure("after a hit", pose_error(who), 2 * DEGREE, RADIANS);
    expect_below(place_error(who, HIPS), 0.005f);
}

static void with_no_support_it_stands_on_its_own_feet(void) {
    phy_world *world = make_world();
    add_ground(world);
    figure *who = add_figure(world, PHY_RAGDOLL_POWERED);
    expect_ok(phy_ragdoll_set_support(world, who->ragdoll, 0));
    play(who, 2 * seconds_of(who));
    measure("standing", pose_error(who), 2 * DEGREE, RADIANS);
    expect_ok(phy_ragdoll_add_velocity(world, who->ragdoll, vec(0, 0, -2 * seconds_of(who))));
    play(who, 1.5f * seconds_of(who));
    expect_below(height_of(world, body_of(who, HEAD)), 0.2f * who->height);
}

static void powered_it_tracks_an_animation_at_any_frame_rate(void) {
    figure *who = add_figure(make_world(), PHY_RAGDOLL_POWERED);
    strike_pose(who, 0);
    give_pose(who, 0);
    expect_ok(phy_ragdoll_snap(who->world, who->ragdoll));
    const int steps = 1 + (int)CHOOSE("60 frames a second", "30");
    float worst = 0;
    for (int i = steps; i <= 90; i += steps) {
        const float time = (float)i * STEP / seconds_of(who);
        strike_pose(who, 0.5f - 0.5f * cosf(PHY_PI * time));
        who->poses[ROOT].position.z = time * time * 0.5f * who->height / who->unit;
        give_pose(who, (float)steps * STEP);
        play(who, (float)steps * STEP);
        worst = worse(worst, pose_error(who));
    }
    measure("tracking", worst, 4 * DEGREE, RADIANS);
    expect_below(place_error(who, HIPS), 0.02f);
}

static void a_limb_without_strength_hangs_while_the_rest_holds(void) {
    figure *who = add_figure(make_world(), PHY_RAGDOLL_POWERED);
    snap_to_pose(who);
    expect_ok(phy_ragdoll_set_strength(who->world, who->ragdoll, LEFT_ARM, 0));
    expect(phy_ragdoll_strength(who->world, who->ragdoll, LEFT_ARM + 1) == 0 &&
           phy_ragdoll_strength(who->world, who->ragdoll, RIGHT_ARM) == 1);
    play(who, 0.5f * seconds_of(who));
    expect_above(place_error(who, LEFT_ARM + 1), 0.1f);
    expect_below(place_error(who, RIGHT_ARM + 1), 0.01f);
    expect_ok(phy_ragdoll_set_strength(who->world, who->ragdoll, ROOT, 1));
    play(who, seconds_of(who));
    expect_below(pose_error(who), 2 * DEGREE);
}

static void it_takes_over_the_velocity_of_its_animation(void) {
    figure *who = add_figure(make_weightless_world(), PHY_RAGDOLL_ANIMATED);
    const bool snapped = CHOOSE("from following", "from being disabled");
    expect_ok(phy_ragdoll_set_enabled(who->world, who->ragdoll, !snapped));
    const phy_vec3 velocity = phy_vec3_scale(vary_direction("way", Z_AXIS), vary("speed", 5, 1, 20));
    const float spin = vary("spin", 2, -3, 6);
    for (int i = 0; i < 3; i++) {
        const float time = (float)i * STEP;
        expect_ok(phy_node_set_local_pose(who->world, who->frame, pose_at(phy_vec3_scale(velocity, time))));
        bend(who, ROOT, Y_AXIS, spin * time);
        give_pose(who, STEP);
        play(who, STEP);
    }
    if (snapped) {
        expect_ok(phy_ragdoll_set_enabled(who->world, who->ragdoll, true));
        expect_ok(phy_ragdoll_snap(who->world, who->ragdoll));
    }
    expect_below(pose_error(who), 1e-3f);
    expect_ok(phy_ragdoll_set_mode(who->world, who->ragdoll, PHY_RAGDOLL_LIMP, 0));
    const phy_vec3 origin = phy_node_world_pose(who->world, who->frame).position;
    for (int i = 0; i < BONES; i++) {
        const phy_body body = body_of(who, i);
        if (body.id != 0) {
            const phy_vec3 round =
                phy_vec3_cross(vec(0, spin, 0), phy_vec3_sub(phy_body_center_of_mass(who->world, body), origin));
            expect_equal(phy_body_type_of(who->world, body), PHY_DYNAMIC);
            /* A chord is half a step's turn from the tangent. */
            expect_vector(phy_body_linear_velocity(who->world, body), phy_vec3_add(velocity, round),
                          0.6f * phy_vec3_length(round) * fabsf(spin) * STEP + 2e-3f);
            expect_vector(phy_body_angular_velocity(who->world, body), vec(0, spin, 0), 2e-3f);
        }
    }
}

static void limp_it_falls_and_sleeps_whole_and_then_blends_back_smoothly(void) {
    phy_world *world = make_world();
    add_ground(world);
    figure *who = add_figure(world, PHY_RAGDOLL_POWERED);
    const float second = seconds_of(who);
    expect_ok(phy_ragdoll_set_mode(world, who->ragdoll, PHY_RAGDOLL_LIMP, 0.3f * second));
    play(who, 0.1f * second);
    expect_below(pose_error(who), 2 * DEGREE); /* it has nearly half its strength still */
    play(who, 0.2f * second);
    expect_ok(phy_ragdoll_add_velocity(world, who->ragdoll, vec(0.5f * second, 0, second)));
    const double start = phy_world_time(world);
    while (phy_body_is_awake(world, body_of(who, HIPS)) && phy_world_time(world) < 20) {
        play(who, STEP);
    }
    measure("seconds to fall asleep", (float)(phy_world_time(world) - start), 10, TIMES);
    expect_below(height_of(world, body_of(who, HIPS)), 0.25f * who->height);
    expect_below(widest_gap(who), 0.002f);

    const phy_ragdoll_mode mode = vary_flag("to powered") ? PHY_RAGDOLL_POWERED : PHY_RAGDOLL_ANIMATED;
    who->poses[ROOT].position.y = 0.05f * who->height / who->unit;
    give_pose(who, 0);
    expect_ok(phy_ragdoll_set_mode(world, who->ragdoll, mode, second));
    for (int i = 0; (float)i * STEP < 1.8f * second; i++) {
        const phy_vec3 head = position_of(world, body_of(who, HEAD));
        play(who, STEP);
        const float speed = phy_vec3_distance(head, position_of(world, body_of(who, HEAD))) / STEP / second;
        expect_below(speed, i == 0 ? 0.5f : 8);
        expect_below(widest_gap(who), 0.01f);
    }
    expect_below(pose_error(who), mode == PHY_RAGDOLL_POWERED ? 2 * DEGREE : 1e-3f);
}

static void far_from_its_animation_it_comes_back_without_overshooting(void) {
    figure *who = add_figure(make_world(), PHY_RAGDOLL_POWERED);
    who->poses[ROOT].position.x = 2 * who->height / who->unit;
    give_pose(who, 0);
    for (int i = 0; (float)i * STEP < 2 * seconds_of(who); i++) {
        play(who, STEP);
        expect_below(position_of(who->world, body_of(who, HIPS)).x, 2.05f * who->height);
    }
    expect_below(place_error(who, HIPS), 0.005f);
}

static void holding_still_it_falls_asleep(void) {
    figure *who = add_figure(make_world(), CHOOSE("powered", "animated") ? PHY_RAGDOLL_ANIMATED : PHY_RAGDOLL_POWERED);
    snap_to_pose(who);
    for (int i = 0; i < 400 && phy_body_is_awake(who->world, body_of(who, HEAD)); i++) {
        give_pose(who, STEP);
        play(who, STEP);
    }
    expect(!phy_body_is_awake(who->world, body_of(who, HEAD)));
}

static void knees_and_elbows_bend_the_human_way_whatever_the_axes(void) {
    figure *who = add_figure(make_weightless_world(), PHY_RAGDOLL_LIMP);
    const int joint =
        (int[]){LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG}[CHOOSE("left arm", "right arm", "left leg", "right leg")] + 1;
    const phy_joint hinge = phy_ragdoll_joint(who->world, who->ragdoll, (size_t)joint);
    const phy_joint_def def = phy_joint_definition(who->world, hinge);
    const phy_pose pose = phy_body_pose(who->world, def.body_b);
    const phy_vec3 axis = phy_quat_rotate(phy_quat_multiply(pose.rotation, def.frame_b.rotation), X_AXIS);
    const phy_vec3 swing =
        phy_vec3_cross(axis, phy_vec3_sub(phy_body_center_of_mass(who->world, def.body_b), pose.position));
    expect_near(phy_vec3_normalize(swing).z, joint < LEFT_LEG ? 1 : -1, 0.01f);
    expect_between(def.limits[PHY_DOF_MAIN].lower, -0.2f, 0);
    expect_near(mass_of(who), 75 * powf(who->height / 1.8f, 3), 0.01f * mass_of(who));
    play(who, 0.2f);
    expect_below(pose_error(who), 1e-3f); /* no limit or overlap disturbs its rest pose */
}

static void beneath_a_character_it_goes_along_and_is_not_in_the_way(void) {
    phy_world *world = make_world();
    add_ground(world);
    const walker hero = add_walker(world, ORIGIN);
    figure *who = describe_figure(world, phy_body_node(world, phy_character_body(world, hero.character)), 1.8f);
    who->poses[ROOT].position.y = 0.02f / who->unit;
    give_pose(create(who, CHOOSE("powered", "animated") ? PHY_RAGDOLL_ANIMATED : PHY_RAGDOLL_POWERED), 0);
    for (int i = 0; i < 60; i++) {
        expect_ok(phy_character_move(world, hero.character, vec(0, 0, 3), STEP));
        play(who, STEP);
    }
    expect_vector(feet_of(hero), vec(0, 0, 3), 1e-3f);
    expect_below(place_error(who, HEAD), 0.02f);
    phy_hit hit;
    phy_query_filter filter = phy_query_filter_default();
    filter.exclude = phy_character_body(world, hero.character);
    size_t bone = 0;
    expect(phy_query_ray(world, vec(5, 1.7f, 3), vec(-1, 0, 0), 9, &filter, &hit));
    expect_same(phy_body_ragdoll(world, hit.body, &bone), who->ragdoll);
    expect_equal(bone, HEAD);
    expect_equal(phy_body_ragdoll(world, filter.exclude, NULL).id, 0);
}

static void beneath_a_dynamic_body_it_keeps_its_seat(void) {
    phy_world *world = make_weightless_world();
    const phy_body mount = ADD(world, .shape = cube(1), .mass = 1000);
    figure *who = describe_figure(world, phy_body_node(world, mount), 1.8f);
    who->poses[ROOT].position.x = 3 / who->unit;
    give_pose(create(who, CHOOSE("powered", "animated") ? PHY_RAGDOLL_ANIMATED : PHY_RAGDOLL_POWERED), 0);
    expect_ok(phy_body_set_linear_velocity(world, mount, vec(0, 0, 10)));
    expect_ok(phy_body_set_angular_velocity(world, mount, vec(0, 1, 0)));
    play(who, 2);
    expect_below(place_error(who, HEAD), 0.005f); /* a step behind would be 0.07 or more */
    expect_ok(phy_ragdoll_snap(world, who->ragdoll));
    expect_below(place_error(who, HEAD), 1e-4f);
}

/* A body with a tail and four legs, and nothing set but their shapes. */
static void a_creature_of_default_parts_stands_on_its_legs(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float size = vary("size", 1, 0.3f, 4);
    phy_node bones[6] = {add_node(world, NO_NODE, phy_pose_at(0, 0.6f * size, 0))};
    phy_ragdoll_part parts[6] = {
        [5] = phy_ragdoll_part_default(bones[0], box(0.5f * size, 0.1f * size, 0.2f * size), phy_pose_identity())};
    for (int i = 1; i < 6; i++) {
        const phy_vec3 at = i < 5 ? vec(i & 1 ? 0.4f : -0.4f, 0, i & 2 ? 0.25f : -0.25f) : vec(-0.5f, 0, 0);
        bones[i] = add_node(world, bones[0],
                            (phy_pose){phy_vec3_scale(at, size), phy_quat_from_axis_angle(Z_AXIS, i < 5 ? 0 : -1.5f)});
        parts[i - 1] = phy_ragdoll_part_default(bones[i], phy_shape_capsule(0.05f * size, 0.25f * size),
                                                phy_pose_at(0, -0.3f * size, 0));
    }
    phy_ragdoll_def def = phy_ragdoll_def_default(bones, 6, parts, 6);
    def.mode = PHY_RAGDOLL_POWERED;
    const figure beast = {world, .ragdoll = phy_ragdoll_create(world, &def)};
    expect_ok(phy_ragdoll_set_support(world, beast.ragdoll, 0));
    play(&beast, 1.5f);
    for (int i = 0; i < 6; i++) {
        expect_below(angle_between(phy_body_pose(world, body_of(&beast, i)).rotation,
                                   phy_node_world_pose(world, bones[i]).rotation),
                     2 * DEGREE);
    }
}

/* Is hit, and halfway through a blend. */
static figure *add_busy_figure(void) {
    phy_world *world = make_world();
    add_ground(world);
    figure *who = add_figure(world, PHY_RAGDOLL_LIMP);
    expect_ok(phy_ragdoll_add_velocity(world, who->ragdoll, Z_AXIS));
    play(who, 0.3f);
    strike_pose(who, 1);
    give_pose(who, 0);
    expect_ok(phy_ragdoll_set_strength(world, who->ragdoll, LEFT_LEG, 2));
    expect_ok(phy_ragdoll_set_mode(world, who->ragdoll, PHY_RAGDOLL_POWERED, 0.5f));
    play(who, 0.2f);
    return who;
}

static void it_rolls_back_bit_for_bit_here_or_in_a_fresh_world(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    figure *who = add_busy_figure();
    phy_buffer *image = make_buffer();
    expect_ok(phy_world_save(who->world, image));
    uint64_t checksums[3];
    for (int i = 0; i < 3; i++) {
        play(who, 0.4f);
        expect_ok(phy_ragdoll_set_mode(who->world, who->ragdoll, PHY_RAGDOLL_LIMP, 0.1f));
        play(who, 0.2f);
        checksums[i] = phy_world_checksum(who->world);
        who->world = i == 0 ? who->world : make_world();
        expect_ok(phy_world_restore(who->world, image->data, image->size));
    }
    expect(checksums[1] == checksums[0] && checksums[2] == checksums[0]);
}

static void it_finishes_a_blend_and_holds_its_pose_across_changes_of_backend(void) {
    figure *who = add_busy_figure();
    expect_ok(phy_world_set_backend(who->world, phy_backend_load("builtin"), NULL));
    play(who, 1.2f * seconds_of(who));
    expect_ok(phy_world_set_backend(who->world, subject().backend, subject().options));
    for (int i = 0; i < 20; i++) {
        play(who, STEP);
        expect_below(pose_error(who), 2 * DEGREE);
    }
}

static void a_bad_def_is_refused_by_name_and_creates_nothing(void) {
    phy_world *world = make_world();
    figure *who = describe_figure(world, NO_NODE, 1.8f);
    expect_ok(phy_node_set_name(world, who->bones[HEAD], "skull"));
    phy_ragdoll_part *head = &who->parts[PHY_HUMANOID_HEAD];
    static const char *const faults[] = {
        "radius",   "bounded solid", "shape_pose",      "mass",         "joint",         "axis",         "limits",
        "cone",     "max_torque",    "not in the list", "another part", "no part above", "earlier bone", "mode",
        "friction", "part_count"};
    const unsigned fault = choose(faults, COUNT(faults));
    head->shape.radius = fault == 0 ? -1 : head->shape.radius;
    head->shape = fault == 1 ? phy_shape_plane() : head->shape;
    head->shape_pose.position.x = fault == 2 ? NAN : 0;
    head->mass = fault == 3 ? -1 : 5;
    head->joint = fault == 4 ? PHY_GEAR : PHY_REVOLUTE;
    head->axis = fault == 5 ? ORIGIN : X_AXIS;
    head->limits.upper = fault == 6 ? -2 : 1;
    head->cone = fault == 7 ? 45 : 1;
    head->max_torque = fault == 8 ? NAN : 0;
    who->bones[HEAD] = fault == 9 ? add_node(world, who->bones[NECK], phy_pose_identity()) : who->bones[HEAD];
    who->parts[PHY_HUMANOID_PARTS - 1].bone = fault == 10 ? head->bone : who->parts[PHY_HUMANOID_PARTS - 1].bone;
    who->parts[0].bone = fault == 11 ? who->bones[FINGER] : who->parts[0].bone;
    who->bones[NECK] = fault == 12 ? who->bones[HEAD] : who->bones[NECK];
    who->def.mode = fault == 13 ? (phy_ragdoll_mode)3 : PHY_RAGDOLL_POWERED;
    who->def.material.friction = fault == 14 ? -1 : 1;
    who->def.part_count = fault == 15 ? 0 : PHY_HUMANOID_PARTS;
    const size_t nodes = phy_world_nodes(world, NULL, 0);
    expect_failure(phy_ragdoll_create(world, &who->def).id == 0, PHY_ERROR_INVALID);
    expect_message("guard");
    expect_message(faults[fault]);
    expect_message(fault <= 10 ? "skull" : "");
    expect_equal(phy_world_nodes(world, NULL, 0), nodes);
}

static void a_bad_call_is_refused_and_changes_nothing(void) {
    phy_world *world = make_world();
    figure *who = create(describe_figure(world, NO_NODE, 1.8f), PHY_RAGDOLL_ANIMATED);
    const phy_ragdoll guard = who->ragdoll;
    phy_pose bad[BONES];
    for (int i = 0; i < BONES; i++) {
        bad[i] = i < BONES - 1 ? phy_pose_identity() : (phy_pose){0};
    }
    expect_status(phy_ragdoll_set_poses(world, guard, bad, BONES, 0), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_set_poses(world, guard, who->poses, BONES - 1, 0), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_set_poses(world, guard, who->poses, BONES, -1), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_read_poses(world, guard, NULL, BONES), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_set_mode(world, guard, PHY_RAGDOLL_LIMP, NAN), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_set_strength(world, guard, BONES, 1), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_set_strength(world, guard, ROOT, -1), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_set_support(world, guard, NAN), PHY_ERROR_INVALID);
    expect_status(phy_ragdoll_add_velocity(world, guard, X_AXIS), PHY_ERROR_INVALID);
    expect_message("animated");
    expect_failure(phy_ragdoll_create(make_flat_world(), &who->def).id == 0, PHY_ERROR_UNSUPPORTED);
    play(who, 0.1f);
    expect(pose_error(who) < 1e-3f && phy_ragdoll_mode_of(world, guard) == PHY_RAGDOLL_ANIMATED &&
           phy_ragdoll_support(world, guard) == 1);

    phy_node bones[PHY_HUMANOID_BONES];
    expect_status(phy_humanoid_create_skeleton(world, NO_NODE, 0, bones), PHY_ERROR_INVALID);
    expect_ok(phy_humanoid_create_skeleton(world, NO_NODE, 2, bones));
    expect_ok(phy_node_set_local_pose(world, bones[PHY_HUMANOID_LEFT_HAND], phy_pose_identity()));
    expect_status(phy_humanoid_fit_parts(world, bones, 0, who->parts), PHY_ERROR_INVALID);
    expect_message("left hand");
    bones[PHY_HUMANOID_RIGHT_FOOT] = bones[PHY_HUMANOID_LEFT_FOOT];
    expect_status(phy_humanoid_fit_parts(world, bones, 0, who->parts), PHY_ERROR_INVALID);
    expect_message("right foot");

    expect_ok(phy_joint_destroy(world, phy_ragdoll_joint(world, guard, HEAD)));
    expect_ok(phy_ragdoll_set_mode(world, guard, PHY_RAGDOLL_POWERED, 0));
    play(who, STEP);
    expect_ok(phy_body_destroy(world, body_of(who, HEAD)));
    expect_status(phy_ragdoll_before_step(world, guard), PHY_ERROR_STALE_HANDLE);
    expect_ok(phy_ragdoll_destroy(world, guard));
    expect(!phy_ragdoll_is_valid(world, guard) && phy_world_bodies(world, NULL, 0) == 0 &&
           phy_node_is_valid(world, who->bones[FINGER]));
}

static void damaged_state_is_refused_or_harmless(void) {
    phy_world *world = make_world();
    figure *who = create(describe_figure(world, NO_NODE, 1.8f), PHY_RAGDOLL_POWERED);
    size_t size = 0;
    uint32_t *words = phy_node_attachment(world, (phy_node){who->ragdoll.id}, RECORD_TAG, &size);
    void *intact = memcpy(allocate_for_trial(1, size), words, size);
    static const uint32_t damage[] = {0, 1, 0xbf800000u, 0x7f800000u, 0xffffffffu};
    for (size_t i = 0; i < COUNT(damage) * size / sizeof *words / 5; i++) { /* the header and the first bones */
        memcpy(words, intact, size);
        words[i / COUNT(damage)] = damage[i % COUNT(damage)];
        phy_pose drawn[BONES];
        phy_ragdoll_read_poses(world, who->ragdoll, drawn, BONES);
        phy_ragdoll_before_step(world, who->ragdoll);
        phy_ragdoll_snap(world, who->ragdoll);
        expect(isfinite(phy_vec3_length(
            phy_body_pose(world, phy_node_body(world, phy_node_first_child(world, (phy_node){who->ragdoll.id})))
                .position)));
    }
    expect_ok(phy_node_attach(world, (phy_node){who->ragdoll.id}, RECORD_TAG, size - 1));
    expect_status(phy_ragdoll_before_step(world, who->ragdoll), PHY_ERROR_FORMAT);
    expect_ok(phy_ragdoll_destroy(world, who->ragdoll));
}

#define SIZES(function) COSTLY_CASE(function, 3)
#define ONCE(function) COSTLY_CASE(function, 1)

MAIN(SIZES(powered_it_holds_a_pose_and_recovers_from_a_hit), SIZES(with_no_support_it_stands_on_its_own_feet),
     SIZES(powered_it_tracks_an_animation_at_any_frame_rate), SIZES(a_limb_without_strength_hangs_while_the_rest_holds),
     CASE(it_takes_over_the_velocity_of_its_animation),
     SIZES(limp_it_falls_and_sleeps_whole_and_then_blends_back_smoothly),
     SIZES(far_from_its_animation_it_comes_back_without_overshooting), SIZES(holding_still_it_falls_asleep),
     SIZES(knees_and_elbows_bend_the_human_way_whatever_the_axes),
     ONCE(beneath_a_character_it_goes_along_and_is_not_in_the_way), ONCE(beneath_a_dynamic_body_it_keeps_its_seat),
     SIZES(a_creature_of_default_parts_stands_on_its_legs), ONCE(it_rolls_back_bit_for_bit_here_or_in_a_fresh_world),
     ONCE(it_finishes_a_blend_and_holds_its_pose_across_changes_of_backend),
     ONCE(a_bad_def_is_refused_by_name_and_creates_nothing), ONCE(a_bad_call_is_refused_and_changes_nothing),
     ONCE(damaged_state_is_refused_or_harmless))
