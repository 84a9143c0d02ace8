/* A jointed body takes edits and settings as any other does. */
#include "topics.h"

enum {
    LINKS = 4
};

/* Balls 1.5 m apart that hang straight down from a static hook at the origin. */
typedef struct chain {
    phy_world *world;
    phy_body hook, links[LINKS];
    phy_joint joints[LINKS];
} chain;

static chain hang_chain(void) {
    chain made = {.world = make_world()};
    const phy_joint_type type = CHOOSE("revolute", "spherical") ? PHY_SPHERICAL : PHY_REVOLUTE;
    made.hook = ADD(made.world, .type = PHY_STATIC);
    for (int i = 0; i < LINKS; i++) {
        made.links[i] = ADD(made.world, .at = {0, -1.5f * (float)(i + 1), 0}, .mass = 2);
        const phy_body above = i == 0 ? made.hook : made.links[i - 1];
        made.joints[i] = add_joint(made.world, joint_between(made.world, type, above, made.links[i]));
    }
    run(made.world, CHOOSE("just made", "asleep") ? 2 : STEP);
    return made;
}

static void expect_whole(const chain *hung) {
    for (int i = 0; i < LINKS; i++) {
        if (phy_joint_is_valid(hung->world, hung->joints[i])) {
            expect_below(gap_of(hung->world, hung->joints[i]), 0.01);
        }
    }
}

static void a_link_changes_its_mass_shape_and_centre_in_place(void) {
    const chain hung = hang_chain();
    phy_world *world = hung.world;
    const phy_body link = hung.links[1];
    expect_ok(phy_body_set_mass(world, link, 10));
    expect_ok(phy_collider_set_shape(world, collider_of(world, link), phy_shape_sphere(0.2f)));
    add_shape(world, link, phy_shape_sphere(0.3f), vec(0, 0.5f, 0));
    for (int i = 0; i < 30; i++) {
        step(world, 1);
        expect_vector(position_of(world, link), vec(0, -3, 0), 0.01f);
    }
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    expect_near(phy_joint_force(world, hung.joints[0]).y, 16 * GRAVITY, 0.05 * 16 * GRAVITY);
}

static void what_hangs_below_a_lost_link_falls(void) {
    const chain hung = hang_chain();
    switch (CHOOSE("link destroyed", "link disabled", "joint destroyed")) {
    case 0:
        expect_ok(phy_body_destroy(hung.world, hung.links[1]));
        break;
    case 1:
        expect_ok(phy_body_set_enabled(hung.world, hung.links[1], false));
        break;
    default:
        expect_ok(phy_joint_destroy(hung.world, hung.joints[2]));
    }
    run(hung.world, 0.5f);
    expect_near(phy_body_linear_velocity(hung.world, hung.links[3]).y, -GRAVITY / 2, 0.1);
    expect_near(height_of(hung.world, hung.links[0]), -1.5, 0.01);
    expect_below(gap_of(hung.world, hung.joints[3]), 0.01);
}

static void a_chain_falls_whole_when_its_hook_becomes_dynamic(void) {
    const chain hung = hang_chain();
    expect_ok(phy_body_set_mass(hung.world, hung.hook, 2));
    expect_ok(phy_body_set_type(hung.world, hung.hook, PHY_DYNAMIC));
    run(hung.world, 0.5f);
    expect_near(phy_body_linear_velocity(hung.world, hung.links[3]).y, -GRAVITY / 2, 0.1);
    expect_whole(&hung);
}

static void a_chain_follows_its_hook(void) {
    const chain hung = hang_chain();
    if (CHOOSE("teleported", "moved as a kinematic body")) {
        expect_ok(phy_body_set_type(hung.world, hung.hook, PHY_KINEMATIC));
        expect_ok(phy_body_set_linear_velocity(hung.world, hung.hook, vec(0, 2, 0)));
    } else {
        expect_ok(phy_body_teleport(hung.world, hung.hook, phy_pose_at(0, 1, 0)));
    }
    run(hung.world, 0.5f);
    expect_near(height_of(hung.world, hung.links[3]), -5, 0.02);
    expect_whole(&hung);
}

static void a_link_made_kinematic_carries_the_rest_and_can_be_let_go(void) {
    const chain hung = hang_chain();
    phy_world *world = hung.world;
    expect_ok(phy_joint_destroy(world, hung.joints[0]));
    expect_ok(phy_body_set_type(world, hung.links[2], PHY_KINEMATIC));
    expect_ok(phy_body_set_linear_velocity(world, hung.links[2], vec(0.5f, 0, 0)));
    run(world, 0.5f);
    expect_vector(position_of(world, hung.links[2]), vec(0.25f, -4.5f, 0), 0.01f);
    expect_whole(&hung);
    expect_ok(phy_body_set_type(world, hung.links[2], PHY_DYNAMIC));
    run(world, 0.5f);
    expect_near(height_of(world, hung.links[2]), -4.5 - GRAVITY / 8, 0.1); /* g t^2 / 2 */
    expect_whole(&hung);
}

static void a_swinging_chain_does_not_feel_changes_elsewhere(void) {
    const chain hung = hang_chain();
    phy_world *world = hung.world;
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_body_apply_impulse(world, hung.links[3], vec(6, 0, 0)));
    run(world, 0.25f);
    expect_ok(phy_world_save(world, snapshot));
    run(world, 0.5f);
    const phy_vec3 undisturbed = position_of(world, hung.links[3]);
    expect_between(undisturbed.x, 0.5, 2.25); /* it swings: alone, the link would have flown 3 m/s for 0.75 s */
    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    for (int i = 0; i < 6; i++) {
        const phy_body other = ADD(world, .at = {20 + 2 * (float)i, 0, 0});
        const phy_joint hinge = add_hinge(world, NO_BODY, other, vec(20, 1, 0), Z_AXIS);
        step(world, 3);
        expect_ok(i % 2 ? phy_joint_destroy(world, hinge) : phy_body_destroy(world, other));
        step(world, 2);
    }
    expect_vector(position_of(world, hung.links[3]), undisturbed, 0.01f);
}

/* A ball that slides along X, or one welded to another that is free. Returns the one that the case sets up. */
static phy_body add_jointed_ball(phy_world *world, phy_body *partner) {
    const unsigned kind = CHOOSE("on a slider", "the base of a weld", "the end of a weld");
    const phy_body ball = ADD(world, .mass = 1, .restless = true);
    *partner = kind == 0 ? NO_BODY : ADD(world, .at = {2, 0, 0}, .mass = 1);
    if (kind == 0) {
        add_slider(world, NO_BODY, ball, X_AXIS);
    } else {
        add_joint(world, joint_between(world, PHY_FIXED, kind == 1 ? ball : *partner, kind == 1 ? *partner : ball));
    }
    return ball;
}

static void damping_and_gravity_scale_act_on_a_jointed_body(void) {
    phy_world *world = make_weightless_world();
    phy_body partner;
    const phy_body ball = add_jointed_ball(world, &partner);
    const float masses = partner.id ? 2 : 1;
    expect_ok(phy_world_set_gravity(world, vec(2, 0, 0)));
    expect_ok(phy_body_set_gravity_scale(world, ball, 3));
    run(world, 1);
    const float speed = 2 * (2 + masses) / masses; /* the ball weighs as three */
    expect_near(phy_body_linear_velocity(world, ball).x, speed, 0.02);
    expect_ok(phy_world_set_gravity(world, ORIGIN));
    expect_ok(phy_body_set_damping(world, ball, 2, 0));
    run(world, 1);
    expect_near(phy_body_linear_velocity(world, ball).x / speed, expf(-2 / masses), 0.01);
}

static void a_speed_limit_or_a_lock_holds_a_jointed_body(void) {
    phy_world *world = make_weightless_world();
    phy_body partner;
    const phy_body ball = add_jointed_ball(world, &partner);
    const bool is_locked = CHOOSE("speed limit", "lock");
    if (is_locked) {
        require_feature(PHY_FEATURE_AXIS_LOCKS);
    }
    expect_ok(is_locked ? phy_body_set_locks(world, ball, PHY_LOCK_X) : phy_body_set_speed_limits(world, ball, 2, 200));
    expect_ok(phy_world_set_gravity(world, vec(10, 0, 0)));
    run(world, 1);
    expect_near(phy_body_linear_velocity(world, ball).x, is_locked ? 0 : 2, 0.1);
    expect_near(position_of(world, ball).x, is_locked ? 0 : 1.8, is_locked ? 0.005 : 0.1);
}

static void a_body_with_no_collider_serves_as_a_link(void) {
    phy_world *world = make_world();
    const phy_body knuckle = add_bare_body(world, PHY_DYNAMIC, ORIGIN);
    const phy_body arm = ADD(world, .at = {1, 0, 0}, .mass = 20);
    const phy_joint joints[] = {add_hinge(world, NO_BODY, knuckle, ORIGIN, Y_AXIS),
                                add_hinge(world, knuckle, arm, ORIGIN, Z_AXIS)};
    run(world, 0.6f);
    expect_below(height_of(world, arm), -0.9);
    expect_below(fmaxf(gap_of(world, joints[0]), gap_of(world, joints[1])), 0.01);
}

static void a_joint_with_nothing_to_move_is_harmless(void) {
    phy_world *world = make_world();
    const phy_joint_type type = (phy_joint_type)CHOOSE("fixed", "revolute", "prismatic", "spherical", "distance");
    const phy_body wall = ADD(world, .type = PHY_STATIC);
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC, .at = {2, 0, 0}, .velocity = {0, 1, 0});
    add_joint(world, joint_between(world, type, wall, lift));
    add_joint(world, joint_between(world, type, NO_BODY, ADD(world, .type = PHY_STATIC, .at = {0, 0, 4})));
    run(world, 0.5f);
    expect_vector(position_of(world, lift), vec(2, 0.5f, 0), 1e-4f);
}

static void a_hinge_counts_turns_against_a_turning_base(void) {
    phy_world *world = make_world();
    const phy_body base = ADD(world, .type = PHY_KINEMATIC, .spin = {0, 8, 0});
    const phy_body wheel = ADD(world, .at = {0, 1.5f, 0}, .mass = 1, .restless = true);
    phy_joint_def def = phy_joint_def_revolute(world, base, wheel, Y_AXIS, Y_AXIS);
    def.limits[PHY_DOF_MAIN] = (phy_range){-10, 10};
    const phy_joint hinge = add_joint(world, def);
    run(world, 1);
    expect_near(coordinate_of(world, hinge), -8, 0.02);
    run(world, 1);
    expect_near(coordinate_of(world, hinge), -10, 0.05);
    expect_near(phy_body_angular_velocity(world, wheel).y, 8, 0.1);
    expect_ok(phy_world_reset(world));
    expect_near(coordinate_of(world, hinge), 0, 1e-5);
    run(world, 1);
    expect_near(coordinate_of(world, hinge), -8, 0.02);
}

static void a_jointed_body_rests_on_the_ground_and_a_motor_rolls_it(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body frame = ADD(world, .shape = phy_shape_sphere(0.2f), .at = {0, 0.5f, 0}, .mass = 20);
    phy_joint axles[4];
    for (size_t i = 0; i < COUNT(axles); i++) {
        const phy_vec3 at = vec(i & 1 ? 1.0f : -1.0f, 0.5f, i & 2 ? 1.0f : -1.0f);
        axles[i] = add_hinge(world, frame, ADD(world, .at = at, .mass = 5), at, Z_AXIS);
    }
    run(world, 2);
    for (size_t i = 0; i < COUNT(axles); i++) {
        DRIVE(world, axles[i], .damping = 100, .velocity = -4, .max_force = 10);
    }
    run(world, 3);
    expect_vector(phy_body_linear_velocity(world, frame), vec(2, 0, 0), 0.05f);
    expect_near(height_of(world, frame), 0.5, 0.01);
}

static void a_drive_whose_target_is_set_to_the_same_value_may_sleep(void) {
    require_feature(PHY_FEATURE_SLEEP);
    phy_world *world = make_world();
    const phy_body weight = ADD(world, .mass = 1);
    const phy_joint slider = add_slider(world, NO_BODY, weight, Y_AXIS);
    DRIVE(world, slider, .stiffness = 400, .damping = 40);
    for (int i = 0; i < 240; i++) {
        expect_ok(phy_joint_set_target(world, slider, PHY_DOF_MAIN, (phy_drive_target){0.2f, 0, 0}));
        step(world, 1);
    }
    expect(!phy_body_is_awake(world, weight));
}

TOPIC(jointed_bodies, CASE(a_link_changes_its_mass_shape_and_centre_in_place), CASE(what_hangs_below_a_lost_link_falls),
      CASE(a_chain_falls_whole_when_its_hook_becomes_dynamic), CASE(a_chain_follows_its_hook),
      CASE(a_link_made_kinematic_carries_the_rest_and_can_be_let_go),
      CASE(a_swinging_chain_does_not_feel_changes_elsewhere), CASE(damping_and_gravity_scale_act_on_a_jointed_body),
      CASE(a_speed_limit_or_a_lock_holds_a_jointed_body), CASE(a_body_with_no_collider_serves_as_a_link),
      CASE(a_joint_with_nothing_to_move_is_harmless), CASE(a_hinge_counts_turns_against_a_turning_base),
      CASE(a_jointed_body_rests_on_the_ground_and_a_motor_rolls_it),
      CASE(a_drive_whose_target_is_set_to_the_same_value_may_sleep));
