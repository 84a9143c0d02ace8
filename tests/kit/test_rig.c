/* Small rigs, whose motion has a formula. */
#include "cases.h"

enum {
    MAX_BONES = 12
};

static const uint32_t RECORD_TAG = 0x80524701u; /* as docs/rigs.md gives it */
static const float LINK = 0.1f, THICKNESS = 0.01f;

/* A root, and beneath it a strand that hangs straight down. */
typedef struct strand {
    phy_world *world;
    phy_rig rig;
    phy_rig_def def;
    phy_bone bones[MAX_BONES];
    phy_pose poses[MAX_BONES];
    size_t count;
} strand;

static phy_bone *add_bone(strand *hair, size_t parent, phy_bone_mode mode, phy_pose pose, phy_shape shape) {
    hair->poses[hair->count] = pose;
    hair->bones[hair->count] = phy_bone_default(add_node(hair->world, hair->bones[parent].node, pose), mode, shape);
    hair->def.bone_count = ++hair->count;
    return &hair->bones[hair->count - 1];
}

static strand *describe_strand(phy_world *world, size_t links) {
    require_joint(PHY_SPHERICAL);
    require_feature(PHY_FEATURE_DRIVES);
    strand *hair = allocate_for_trial(1, sizeof *hair);
    hair->world = world;
    hair->def = phy_rig_def_default(hair->bones, 0);
    hair->def.name = "braid";
    add_bone(hair, 0, PHY_BONE_ANIMATED, phy_pose_identity(), (phy_shape){0});
    for (size_t i = 0; i < links; i++) {
        add_bone(hair, i, i == 0 ? PHY_BONE_PINNED : PHY_BONE_SIMULATE, phy_pose_at(0, i == 0 ? 0 : -LINK, 0),
                 phy_shape_capsule(THICKNESS, LINK / 2))
            ->shape_pose.position.y = -LINK / 2;
    }
    return hair;
}

static void slacken(strand *hair) {
    hair->def.settings.drag = 0;
    for (size_t i = 0; i < hair->count; i++) {
        hair->bones[i].hertz = 0;
    }
}

static strand *create(strand *hair) {
    hair->rig = phy_rig_create(hair->world, &hair->def);
    expect_ok(hair->rig.id ? PHY_OK : phy_last_error().status);
    return hair;
}

static void play(const strand *hair, int steps) {
    for (int i = 0; i < steps; i++) {
        expect_ok(phy_rig_set_poses(hair->world, hair->rig, hair->poses, hair->count, 0));
        expect_ok(phy_rig_before_step(hair->world, hair->rig));
        step(hair->world, 1);
        expect_ok(phy_rig_after_step(hair->world, hair->rig));
    }
}

static phy_body body_of(const strand *hair, size_t bone) {
    return phy_rig_body(hair->world, hair->rig, bone);
}

/* By its node, and in the root's frame. */
static phy_vec3 tip_of(const strand *hair, size_t bone) {
    const phy_pose pose = phy_pose_relative(phy_node_world_pose(hair->world, hair->bones[0].node),
                                            phy_node_world_pose(hair->world, hair->bones[bone].node));
    return phy_pose_transform(pose, vec(0, -LINK, 0));
}

static float swing_of(const strand *hair, size_t bone) {
    return angle_between(phy_node_local_pose(hair->world, hair->bones[bone].node).rotation, phy_quat_identity());
}

static void a_spring_reaches_the_animated_pose_at_its_frequency_whatever_the_mass(void) {
    strand *hair = describe_strand(make_weightless_world(), 2);
    hair->def.settings.drag = 0;
    hair->bones[1].hertz = 500;
    const size_t bone = 1 + CHOOSE("pinned", "simulated");
    hair->count = hair->def.bone_count = bone + 1;
    const float rate = 2 * PHY_PI * (hair->bones[bone].hertz = vary("hertz", 0.5f, 0.2f, 0.7f));
    hair->bones[bone].damping_ratio = 1;
    hair->bones[bone].mass = vary("mass", 0.05f, 0.002f, 5);
    create(hair);
    const phy_quat goal = phy_quat_from_axis_angle(phy_quat_rotate(yaw(vary("bearing", 0, 1, 4)), X_AXIS), 0.2f);
    hair->poses[bone].rotation = goal;
    /* A pinned bone's damper is dragged by its turning anchor, which is a kick of 2 w. */
    const float kick = bone == 1 ? 2 : 0;
    for (int i = 1; i <= 12; i++) {
        play(hair, 30);
        const float phase = rate * (float)i / 2;
        expect_near(swing_of(hair, bone), 0.2f * (1 - (1 + (1 - kick) * phase) * expf(-phase)), 0.006f);
    }
    expect_below(angle_between(phy_node_local_pose(hair->world, hair->bones[bone].node).rotation, goal), 0.003f);
}

static void cloth_stays_inside_its_cone(void) {
    strand *hair = describe_strand(make_world(), 1);
    slacken(hair);
    const float cone = hair->bones[1].cone = vary("cone", 0.5f, 0.1f, 1.3f);
    expect_ok(phy_world_set_gravity(hair->world, vec(GRAVITY, 0, 0)));
    play(create(hair), 120);
    expect_near(swing_of(hair, 1), cone, 0.02f);
}

/* A free link under a steady acceleration a hangs at atan(share a / g). */
static void cloth_feels_its_share_of_the_roots_acceleration(void) {
    strand *hair = describe_strand(make_world(), 1);
    slacken(hair);
    hair->bones[1].hertz = 0.01f; /* a damper, with next to no spring */
    hair->bones[1].damping_ratio = 150;
    const float share = hair->def.settings.motion_share = vary("share", 0.5f, 0, 1);
    create(hair);
    for (int i = 1; i <= 150; i++) {
        hair->poses[0].position.x = 0.5f * 6 * powf((float)i * STEP, 2);
        play(hair, 1);
    }
    expect_near(-asinf(tip_of(hair, 1).x / LINK), atanf(share * 6 / GRAVITY), 0.02f);
}

static void with_a_share_of_zero_a_spin_barely_stirs_it(void) {
    strand *hair = describe_strand(make_world(), 0);
    add_bone(hair, 0, PHY_BONE_PINNED, phy_pose_at(0.2f, 0, 0), phy_shape_capsule(THICKNESS, LINK / 2))
        ->shape_pose.position.y = -LINK / 2;
    hair->def.settings.motion_share = 0;
    create(hair);
    const float rate = vary("rad/s", 6, -10, 10);
    for (int i = 1; i <= 120; i++) {
        hair->poses[0].rotation = yaw(rate * (float)i * STEP);
        play(hair, 1);
    }
    expect_below(tanf(swing_of(hair, 1)), 0.05f * rate * rate * 0.2f / GRAVITY + 1e-3f); /* 5% of w^2 r / g */
}

static void speed_limits_keep_the_direction_and_are_relative_to_the_root(void) {
    strand *hair = describe_strand(make_weightless_world(), 1);
    slacken(hair);
    hair->bones[1].cone = 3;
    hair->def.settings.motion_share = 0;
    const bool angular = CHOOSE("linear", "angular");
    *(angular ? &hair->def.settings.max_angular_speed : &hair->def.settings.max_linear_speed) = angular ? 4 : 0.2f;
    create(hair);
    const phy_vec3 cruise = vec(0, 0, 30), push = phy_quat_rotate(yaw(vary("bearing", 0.5f, 2, 4)), X_AXIS);
    for (int i = 1; i <= 4; i++) {
        if (i == 4) {
            expect_ok(phy_body_apply_impulse(hair->world, body_of(hair, 1), phy_vec3_scale(push, 0.03f)));
        }
        hair->poses[0].position = phy_vec3_scale(cruise, (float)i * STEP);
        play(hair, 1);
    }
    const phy_vec3 linear = phy_vec3_sub(phy_body_linear_velocity(hair->world, body_of(hair, 1)), cruise);
    const phy_vec3 spin = phy_body_angular_velocity(hair->world, body_of(hair, 1));
    expect_between(phy_vec3_length(angular ? spin : linear) / (angular ? 4 : 0.2f), 0.98f, 1);
    expect_vector(phy_vec3_normalize(spin), phy_vec3_cross(push, Y_AXIS), 0.01f);
    expect_vector(phy_vec3_normalize(vec(linear.x, 0, linear.z)), push, 0.01f);
}

static void a_limb_has_its_true_velocity_and_its_padding(void) {
    strand *hair = describe_strand(make_weightless_world(), 0);
    add_bone(hair, 0, PHY_BONE_FOLLOW, phy_pose_identity(), phy_shape_sphere(0.1f));
    hair->def.limb_padding = 0.05f;
    create(hair);
    const phy_body ball = ADD(hair->world, .at = vec(1, 0, 0), .mass = 1);
    for (int i = 1; i <= 30; i++) {
        hair->poses[0].position.x = 1 * (float)i * STEP;
        hair->poses[1].position.x = 2 * (float)i * STEP;
        play(hair, 1);
    }
    expect_vector(phy_body_linear_velocity(hair->world, body_of(hair, 1)), vec(3, 0, 0), 1e-3f);
    expect_vector(phy_body_linear_velocity(hair->world, ball), vec(3, 0, 0), 0.05f);
    expect_near(position_of(hair->world, ball).x, 1.5f + 0.15f + 0.5f, 0.02f);
}

static void margins_apply_all_round_a_shape_of_any_kind(void) {
    strand *hair = describe_strand(make_world(), 0);
    const phy_shape shapes[] = {phy_shape_sphere(0.1f), cube(0.1f), phy_shape_capsule(0.1f, 0.1f),
                                phy_shape_cylinder(0.1f, 0.1f), prism_hull(0.1f, 0.1f, 4)};
    const unsigned kind = CHOOSE("sphere", "box", "capsule", "cylinder", "hull");
    add_bone(hair, 0, PHY_BONE_FOLLOW, phy_pose_at(5, 0, 0), shapes[kind]);
    add_bone(hair, 0, PHY_BONE_PINNED, phy_pose_identity(), shapes[kind]);
    hair->def.limb_padding = 0.02f;
    hair->def.cloth_inset = 0.03f;
    create(hair);
    const float height = kind == 2 ? 0.2f : 0.1f;
    expect_vector(phy_body_bounds(hair->world, body_of(hair, 1)).upper, vec(5.12f, height + 0.02f, 0.12f), 1e-4f);
    expect_vector(phy_body_bounds(hair->world, body_of(hair, 2)).upper, vec(0.07f, height - 0.03f, 0.07f), 1e-4f);
}

static void cloth_that_is_partly_in_a_limb_at_rest_lies_still_and_is_still_pushed(void) {
    strand *hair = describe_strand(make_world(), 1);
    const float depth = vary("depth", 0.3f, 0.05f, 0.6f) * THICKNESS;
    add_bone(hair, 0, PHY_BONE_FOLLOW, phy_pose_at(-0.1f - THICKNESS + depth, -0.09f, 0), phy_shape_sphere(0.1f));
    play(create(hair), 20);
    expect_below(swing_of(hair, 1), 1e-3f);
    hair->poses[2].position.x += 0.03f;
    play(hair, 20);
    expect_above(tip_of(hair, 1).x, 0.025f);
}

static bool veto(const phy_world *world, phy_collider collider, phy_collider other, void *context) {
    (void)world, (void)collider, (void)other, (void)context;
    return false;
}

static void a_fast_limb_passes_through_cloth_that_it_does_not_collide_with(void) {
    strand *hair = describe_strand(make_world(), 1);
    add_bone(hair, 0, PHY_BONE_FOLLOW, phy_pose_at(-0.2f, -0.09f, 0), phy_shape_sphere(0.05f));
    phy_world *world = create(hair)->world;
    phy_collider cloth, limb;
    phy_body_colliders(world, body_of(hair, 1), &cloth, 1);
    phy_body_colliders(world, body_of(hair, 2), &limb, 1);
    const unsigned rule = CHOOSE("layers", "a group", "a veto");
    if (rule == 0) {
        expect_ok(phy_collider_set_wide_filter(world, cloth, (phy_wide_filter){PHY_LAYER(40), ~PHY_LAYER(41)}));
        expect_ok(phy_collider_set_wide_filter(world, limb, (phy_wide_filter){PHY_LAYER(41), UINT64_MAX}));
    } else if (rule == 1) {
        expect_ok(phy_collider_set_group(world, cloth, -1));
        expect_ok(phy_collider_set_group(world, limb, -1));
    } else {
        require_feature(PHY_FEATURE_CONTACT_CONTROL);
        expect_ok(phy_world_set_contact_callbacks(world, (phy_contact_callbacks){.accept_pair = veto}));
        expect_ok(phy_collider_set_contact_control(world, limb, PHY_CONTROL_PAIRS));
    }
    for (int i = 0; i < 6; i++) {
        hair->poses[2].position.x += 0.03f;
        play(hair, 1);
        expect_below(swing_of(hair, 1), 1e-3f);
    }
    if (rule != 2) { /* it settles with the limb in the cloth */
        expect_ok(phy_rig_reset(world, hair->rig, 20));
        expect_below(swing_of(hair, 1), 1e-3f);
    }
}

static void cloth_comes_to_rest_on_a_floor_that_follows_the_root(void) {
    strand *hair = describe_strand(make_world(), 8);
    hair->def.settings.flags = PHY_RIG_LOCAL_GRAVITY | PHY_RIG_FLOOR;
    const float level = hair->def.settings.floor.position.y = -0.85f;
    hair->poses[0].rotation = phy_quat_between(Y_AXIS, vary_direction("up", Y_AXIS));
    expect_ok(phy_node_set_local_pose(hair->world, hair->bones[0].node, hair->poses[0]));
    create(hair);
    const float descent = vary("descent", 0.4f, 0.1f, 0.6f);
    phy_vec3 tips[MAX_BONES];
    for (int i = 1; i <= 270; i++) {
        hair->poses[1].position.y = -descent * fminf((float)i / 30, 1);
        play(hair, 1);
        for (size_t bone = 1; bone < hair->count; bone++) {
            const phy_vec3 tip = tip_of(hair, bone);
            expect_above(tip.y, level);
            expect_below(i > 240 ? phy_vec3_distance(tip, tips[bone]) / STEP : 0, 0.01f);
            tips[bone] = tip;
        }
    }
    expect_below(tips[8].y, level + 0.05f);
}

static void a_strand_of_any_size_and_weight_survives_a_random_animation(void) {
    phy_world_def settings = world_def();
    settings.fixed_dt = 1 / vary("steps a second", 60, 30, 120);
    strand *hair = describe_strand(make_world_from(&settings), 0);
    const float length = vary("link", 0.1f, 0.01f, 0.3f);
    for (size_t i = 0; i < 10; i++) {
        add_bone(hair, i, i == 0 ? PHY_BONE_PINNED : PHY_BONE_SIMULATE, phy_pose_at(0, -length, 0),
                 phy_shape_capsule(length / 10, length / 2))
            ->shape_pose.position.y = -length / 2;
    }
    hair->bones[10].mass = vary("mass of the tip", 0.05f, 0.001f, 5);
    create(hair);
    for (int i = 0; i < 120; i++) {
        const size_t bone = (size_t)random_between(0, 3);
        hair->poses[bone] = phy_pose_make(phy_vec3_scale(random_direction(), random_between(0, 1)),
                                          phy_quat_from_axis_angle(random_direction(), random_between(0, 3)));
        play(hair, 1);
        for (size_t j = 2; j < hair->count; j++) {
            const phy_pose parent = phy_body_pose(hair->world, body_of(hair, j - 1));
            expect_vector(position_of(hair->world, body_of(hair, j)), phy_pose_transform(parent, vec(0, -length, 0)),
                          0.03f * length);
        }
    }
    hair->poses[0] = hair->poses[1] = hair->poses[2] = phy_pose_identity();
    play(hair, (int)(6 / settings.fixed_dt));
    expect_vector(position_of(hair->world, body_of(hair, 10)), vec(0, -9 * length, 0), 0.1f * length);
}

static void before_step(phy_world *world, double dt, void *context) {
    (void)dt;
    expect_ok(phy_rig_before_step(world, ((const strand *)context)->rig));
}

static phy_vec3 tip_after_a_run(float frame_rate) {
    strand *hair = create(describe_strand(make_world(), 4));
    expect_ok(phy_world_set_callbacks(hair->world, before_step, NULL, hair));
    for (int frame = 1; frame <= (int)frame_rate / 2; frame++) {
        hair->poses[0].position.x = 10 * (float)frame / frame_rate;
        expect_ok(phy_rig_set_poses(hair->world, hair->rig, hair->poses, hair->count, 1.0 / frame_rate));
        expect_ok(phy_world_update(hair->world, 1.0 / frame_rate));
    }
    expect_equal(phy_world_step_count(hair->world), 30);
    expect_ok(phy_rig_after_step(hair->world, hair->rig));
    return tip_of(hair, 4);
}

static void it_swings_the_same_at_any_frame_rate(void) {
    const float rates[] = {20, 30, 50, 144};
    const phy_vec3 expected = tip_after_a_run(60);
    expect_above(fabsf(expected.x), 0.02f);
    expect_vector(tip_after_a_run(rates[CHOOSE("20", "30", "50", "144")]), expected, 1e-3f);
}

static void the_poses_read_back_are_the_nodes_under_any_even_scale(void) {
    strand *hair = describe_strand(make_world(), 3);
    const float scale = vary("scale", 1, 0.01f, 3);
    expect_ok(phy_node_set_scale(hair->world, hair->bones[0].node, vec(scale, scale, scale)));
    for (size_t i = 1; i < hair->count; i++) {
        hair->poses[i].position.y /= scale;
        expect_ok(phy_node_set_local_pose(hair->world, hair->bones[i].node, hair->poses[i]));
    }
    expect_ok(phy_world_set_gravity(hair->world, vec(5, -5, 0)));
    play(create(hair), 20);
    phy_pose read[MAX_BONES];
    expect_ok(phy_rig_read_poses(hair->world, hair->rig, read, hair->count));
    for (size_t i = 1; i < hair->count; i++) {
        expect_pose(read[i], phy_node_local_pose(hair->world, hair->bones[i].node), 1e-5f);
        expect_pose(phy_node_world_pose(hair->world, hair->bones[i].node), phy_body_pose(hair->world, body_of(hair, i)),
                    2e-3f);
    }
    expect_above(tip_of(hair, 3).x, 0.02f);
}

static void a_reset_settles_it_without_moving_the_world_on(void) {
    strand *hair = describe_strand(make_world(), 4);
    const phy_body bystander = ADD(hair->world, .at = vec(9, 0, 0));
    hair->poses[0].rotation = phy_quat_from_axis_angle(Z_AXIS, 0.8f);
    play(create(hair), 240);
    const phy_vec3 settled = tip_of(hair, 4);
    const float height = height_of(hair->world, bystander);
    expect_ok(phy_rig_reset(hair->world, hair->rig, 0));
    expect_vector(tip_of(hair, 4), vec(0, -4 * LINK, 0), 1e-5f);
    expect(speed_of(hair->world, body_of(hair, 4)) == 0);
    expect_ok(phy_rig_reset(hair->world, hair->rig, 90));
    expect_vector(tip_of(hair, 4), settled, 2e-3f);
    expect_above(fabsf(settled.x), 0.05f);
    expect_equal(phy_world_step_count(hair->world), 240);
    expect(height_of(hair->world, bystander) == height);
}

static void it_follows_a_reset_of_the_world(void) {
    strand *hair = create(describe_strand(make_world(), 4));
    expect_ok(phy_world_update(hair->world, 0));
    for (int i = 1; i <= 20; i++) {
        hair->poses[0].position.x = 0.03f * (float)i;
        play(hair, 1);
    }
    expect_ok(phy_world_reset(hair->world));
    hair->poses[0].position.x = 0;
    play(hair, 3);
    expect_vector(tip_of(hair, 4), vec(0, -4 * LINK, 0), 1e-3f);
}

static void beneath_a_character_it_is_carried_and_is_not_in_the_way(void) {
    strand *hair = describe_strand(make_world(), 2);
    add_bone(hair, 0, PHY_BONE_FOLLOW, phy_pose_at(0.3f, 0, 0), phy_shape_sphere(0.2f));
    add_ground(hair->world);
    const phy_character_def def = phy_character_def_default();
    const phy_character hero = phy_character_create(hair->world, &def);
    hair->poses[0] = phy_pose_at(0, 1.5f, 0);
    expect_ok(phy_node_set_local_pose(hair->world, hair->bones[0].node, hair->poses[0]));
    expect_ok(phy_node_set_parent(hair->world, hair->bones[0].node,
                                  phy_body_node(hair->world, phy_character_body(hair->world, hero)), PHY_KEEP_LOCAL));
    create(hair);
    for (int i = 0; i < 60; i++) {
        expect_ok(phy_character_move(hair->world, hero, vec(3, 0, 0), STEP));
        play(hair, 1);
    }
    expect_vector(position_of(hair->world, body_of(hair, 3)), vec(3.3f, 1.5f, 0), 1e-3f);
    expect_below(tip_of(hair, 2).x, -0.005f); /* it trails in the wind */
}

static uint64_t sway(strand *hair, int first) {
    for (int i = first; i < first + 20; i++) {
        hair->poses[0].position.x = 0.3f * sinf(0.3f * (float)i);
        hair->poses[2].rotation = phy_quat_from_axis_angle(X_AXIS, 0.01f * (float)i);
        play(hair, 1);
    }
    return phy_world_checksum(hair->world);
}

static void it_rolls_back_with_the_world_and_its_handle_works_in_another(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    strand *hair = create(describe_strand(make_world(), 6));
    sway(hair, 0);
    phy_buffer *image = make_buffer();
    expect_ok(phy_world_save(hair->world, image));
    const uint64_t checksum = sway(hair, 20);
    hair->world = CHOOSE("same world", "fresh world") ? make_world() : hair->world;
    expect_ok(phy_world_restore(hair->world, image->data, image->size));
    expect_equal(sway(hair, 20), checksum);
}

static void a_pose_with_nan_is_refused_and_the_rig_keeps_its_last(void) {
    strand *hair = create(describe_strand(make_world(), 3)), *twin = create(describe_strand(make_world(), 3));
    sway(hair, 0);
    sway(twin, 0);
    expect_ok(phy_node_set_name(hair->world, hair->bones[3].node, "tip"));
    hair->poses[0].position.x = 5;
    *(CHOOSE("position", "rotation") ? &hair->poses[3].rotation.w : &hair->poses[3].position.y) = NAN;
    expect_status(phy_rig_set_poses(hair->world, hair->rig, hair->poses, hair->count, STEP), PHY_ERROR_INVALID);
    expect_message("rig \"braid\": bone 3 \"tip\"");
    for (int i = 0; i < 2; i++) {
        const strand *either = i ? twin : hair;
        expect_ok(phy_rig_before_step(either->world, either->rig));
        step(either->world, 1);
    }
    expect_equal(phy_world_checksum(hair->world), phy_world_checksum(twin->world));
}

static void a_bad_def_is_refused_by_name_and_creates_nothing(void) {
    strand *hair = describe_strand(make_world(), 3);
    phy_cross_link link = {1, 3, 0};
    hair->def.links = &link;
    hair->def.link_count = 1;
    static const char *const causes[] = {"root",          "earlier",      "twice",   "PHY_BONE_PINNED",
                                         "beneath cloth", "hertz",        "bounded", "radius",
                                         "even",          "cross-link 0", "slack",   "motion_share"};
    const unsigned cause = choose(causes, COUNT(causes));
    hair->bones[0].mode = cause == 0 ? PHY_BONE_PINNED : PHY_BONE_ANIMATED;
    hair->bones[1].node = cause == 1 ? hair->bones[3].node : hair->bones[1].node;
    hair->bones[3].node = cause == 2 ? hair->bones[2].node : hair->bones[3].node;
    hair->bones[1].mode = cause == 3 ? PHY_BONE_SIMULATE : PHY_BONE_PINNED;
    hair->bones[3].mode = cause == 4 ? PHY_BONE_FOLLOW : PHY_BONE_SIMULATE;
    hair->bones[2].hertz = cause == 5 ? NAN : 2;
    hair->bones[3].shape = cause == 6 ? phy_shape_plane() : phy_shape_sphere(cause == 7 ? -1 : 0.1f);
    expect_ok(phy_node_set_scale(hair->world, hair->bones[0].node, vec(1, cause == 8 ? 2 : 1, 1)));
    link = (phy_cross_link){1, cause == 9 ? 4 : 3, cause == 10 ? -1 : 0};
    hair->def.settings.motion_share = cause == 11 ? 2 : 0.5f;
    expect_failure(phy_rig_create(hair->world, &hair->def).id == 0, PHY_ERROR_INVALID);
    expect_message(causes[cause]);
    expect_equal(phy_world_nodes(hair->world, NULL, 0), 4);
    expect_equal(phy_world_joints(hair->world, NULL, 0), 0);
}

static void a_bad_call_is_refused_and_a_broken_rig_can_be_destroyed(void) {
    strand *hair = create(describe_strand(make_world(), 3));
    phy_world *world = hair->world;
    expect_failure(phy_rig_create(NULL, &hair->def).id == 0, PHY_ERROR_INVALID);
    expect_failure(phy_rig_create(world, NULL).id == 0, PHY_ERROR_INVALID);
    hair->def.bone_count = PHY_MAX_RIG_BONES + 1;
    expect_failure(phy_rig_create(world, &hair->def).id == 0, PHY_ERROR_LIMIT);
    expect_status(phy_rig_set_poses(world, hair->rig, hair->poses, 3, 0), PHY_ERROR_INVALID);
    expect_status(phy_rig_set_poses(world, hair->rig, hair->poses, 4, -1), PHY_ERROR_INVALID);
    expect_status(phy_rig_read_poses(world, hair->rig, NULL, 4), PHY_ERROR_INVALID);
    expect_status(phy_rig_set_settings(world, hair->rig, (phy_rig_settings){0}), PHY_ERROR_INVALID);
    expect_status(phy_rig_reset(world, hair->rig, -1), PHY_ERROR_INVALID);
    expect_failure(body_of(hair, 4).id == 0, PHY_ERROR_INVALID);
    expect_ok(phy_body_destroy(world, body_of(hair, 2)));
    expect_status(phy_rig_before_step(world, hair->rig), PHY_ERROR_STALE_HANDLE);
    expect_message("bone 2");
    expect_ok(phy_rig_destroy(world, hair->rig));
    expect_status(phy_rig_after_step(world, hair->rig), PHY_ERROR_STALE_HANDLE);
    expect_equal(phy_world_nodes(world, NULL, 0), 4);
}

static void damaged_state_is_refused_or_harmless(void) {
    strand *hair = create(describe_strand(make_world(), 2));
    phy_world *world = hair->world;
    play(hair, 2);
    phy_buffer *image = make_buffer();
    expect_ok(phy_world_save(world, image));
    size_t size = 0;
    expect(phy_node_attachment(world, (phy_node){hair->rig.id}, RECORD_TAG, &size));
    /* Zero, three, -1.0, 1e11 and NaN. */
    static const uint32_t damage[] = {0, 3, 0xbf800000u, 0x51ba43b7u, 0xffffffffu};
    for (size_t i = 0; i < COUNT(damage) * size / sizeof *damage; i++) {
        expect_ok(phy_world_restore(world, image->data, image->size));
        uint32_t *words = phy_node_attachment(world, (phy_node){hair->rig.id}, RECORD_TAG, NULL);
        words[i / COUNT(damage)] = damage[i % COUNT(damage)];
        phy_rig_before_step(world, hair->rig);
        phy_world_step(world);
        phy_rig_after_step(world, hair->rig);
        phy_rig_reset(world, hair->rig, i % 7 == 0);
        expect(isfinite(phy_vec3_length(tip_of(hair, 2))));
    }
    expect_ok(phy_node_attach(world, (phy_node){hair->rig.id}, RECORD_TAG, 8));
    expect_status(phy_rig_before_step(world, hair->rig), PHY_ERROR_FORMAT);
}

static void a_rig_waits_while_one_of_its_bodies_has_another_type(void) {
    const strand *hair = create(describe_strand(make_world(), 3));
    play(hair, 1);
    expect_ok(phy_body_set_type(hair->world, body_of(hair, 3), PHY_STATIC));
    expect_ok(phy_node_set_local_pose(hair->world, hair->bones[0].node, phy_pose_at(0.1f, 0, 0)));
    const uint64_t before = phy_world_checksum(hair->world);
    expect_status(phy_rig_before_step(hair->world, hair->rig), PHY_ERROR_INVALID);
    expect_message("bone 3");
    expect_equal(phy_world_checksum(hair->world), before);
    expect_ok(phy_body_set_type(hair->world, body_of(hair, 3), PHY_DYNAMIC));
    play(hair, 1);
    expect(phy_rig_is_valid(hair->world, hair->rig));
    expect_ok(phy_rig_destroy(hair->world, hair->rig));
    expect(!phy_rig_is_valid(hair->world, hair->rig));
}

typedef struct witness {
    phy_world *world;
    unsigned errors, bodies;
} witness;

static void count_bodies(phy_error error, void *context) {
    (void)error;
    witness *seen = context;
    seen->errors++;
    seen->bodies += phy_world_stats(seen->world).bodies;
}

static void on_error_hears_once_of_a_rig_that_fails_halfway_and_sees_none_of_it(void) {
    witness seen = {0};
    phy_world_def def = world_def();
    def.on_error = count_bodies;
    def.context = &seen;
    seen.world = make_world_from(&def);
    strand *hair = describe_strand(seen.world, 3);
    hair->bones[3].shape.radius = -1;
    expect_failure(phy_rig_create(seen.world, &hair->def).id == 0, PHY_ERROR_INVALID);
    expect_message("braid");
    expect(seen.errors == 1 && seen.bodies == 0);
}

MAIN(CASE(a_spring_reaches_the_animated_pose_at_its_frequency_whatever_the_mass), CASE(cloth_stays_inside_its_cone),
     CASE(cloth_feels_its_share_of_the_roots_acceleration), CASE(with_a_share_of_zero_a_spin_barely_stirs_it),
     CASE(speed_limits_keep_the_direction_and_are_relative_to_the_root),
     CASE(a_limb_has_its_true_velocity_and_its_padding), CASE(margins_apply_all_round_a_shape_of_any_kind),
     CASE(cloth_that_is_partly_in_a_limb_at_rest_lies_still_and_is_still_pushed),
     CASE(a_fast_limb_passes_through_cloth_that_it_does_not_collide_with),
     CASE(cloth_comes_to_rest_on_a_floor_that_follows_the_root), CASE(it_swings_the_same_at_any_frame_rate),
     CASE(the_poses_read_back_are_the_nodes_under_any_even_scale), CASE(a_reset_settles_it_without_moving_the_world_on),
     CASE(a_strand_of_any_size_and_weight_survives_a_random_animation), CASE(it_follows_a_reset_of_the_world),
     CASE(beneath_a_character_it_is_carried_and_is_not_in_the_way),
     CASE(it_rolls_back_with_the_world_and_its_handle_works_in_another),
     CASE(a_pose_with_nan_is_refused_and_the_rig_keeps_its_last),
     CASE(a_bad_def_is_refused_by_name_and_creates_nothing),
     CASE(a_bad_call_is_refused_and_a_broken_rig_can_be_destroyed), CASE(damaged_state_is_refused_or_harmless),
     CASE(a_rig_waits_while_one_of_its_bodies_has_another_type),
     CASE(on_error_hears_once_of_a_rig_that_fails_halfway_and_sees_none_of_it))
