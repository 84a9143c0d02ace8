/* The life of a tendon, armature as a setting, and moving a joint's frames. */
#include "topics.h"

/* Two equal weights on vertical slides, which a tendon holds up against each other. */
typedef struct balance {
    phy_world *world;
    phy_body weights[2];
    phy_tendon_term terms[2];
    phy_joint tendon;
} balance;

static balance make_balance(phy_world *world) {
    balance made = {.world = world};
    for (int i = 0; i < 2; i++) {
        made.weights[i] = ADD(world, .at = {2 * (float)i, 0, 0}, .mass = 1);
        made.terms[i] = (phy_tendon_term){add_slider(world, NO_BODY, made.weights[i], Y_AXIS), 2};
    }
    phy_joint_def def = phy_joint_def_tendon(made.terms, 2);
    def.limits[PHY_DOF_MAIN] = (phy_range){0, INFINITY};
    made.tendon = add_joint(world, def);
    return made;
}

static void expect_to_fall_freely(const balance *pair, int weight) {
    const float before = phy_body_linear_velocity(pair->world, pair->weights[weight]).y;
    run(pair->world, 0.5f);
    expect_near(phy_body_linear_velocity(pair->world, pair->weights[weight]).y, before - GRAVITY / 2, 0.05);
}

static void a_tendon_reads_as_the_sum_of_its_terms(void) {
    phy_world *world = make_world();
    const phy_body wheel = ADD(world, .spin = {0, 0, 3}), rack = ADD(world, .at = {2, 0, 0}, .velocity = {1, 0, 0});
    const phy_tendon_term terms[] = {{add_hinge(world, NO_BODY, wheel, ORIGIN, Z_AXIS), -0.5f},
                                     {add_slider(world, NO_BODY, rack, X_AXIS), 0.25f}};
    const phy_joint tendon = add_joint(world, phy_joint_def_tendon(terms, 2));
    run(world, 3);
    expect_near(rate_of(world, tendon), -1.25, 0.01);
    expect_near(coordinate_of(world, tendon), -3.75, 0.03);
    const phy_joint_def def = phy_joint_definition(world, tendon);
    expect(def.type == PHY_TENDON && def.term_count == 2 && def.terms[1].coefficient == 0.25f);
    expect_same(def.terms[1].joint, terms[1].joint);
    expect_equal(phy_body_joints(world, wheel, NULL, 0), 2);
}

static void a_bad_tendon_is_refused(void) {
    const balance pair = make_balance(make_world());
    phy_joint_def def = phy_joint_def_tendon(pair.terms, 2);
    phy_status status = PHY_ERROR_INVALID;
    switch (CHOOSE("no terms", "too many", "a zero", "not a number", "a joint twice", "of a tendon", "of no joint")) {
    case 0:
        def.term_count = 0;
        break;
    case 1:
        def.term_count = PHY_MAX_TENDON_TERMS + 1;
        break;
    case 2:
        def.terms[1].coefficient = 0;
        break;
    case 3:
        def.terms[1].coefficient = NAN;
        break;
    case 4:
        def.terms[1].joint = def.terms[0].joint;
        break;
    case 5:
        def.terms[1].joint = pair.tendon;
        break;
    default:
        def.terms[1].joint.id = 0;
        status = PHY_ERROR_STALE_HANDLE;
    }
    expect_failure(phy_joint_create(pair.world, &def).id == 0, status);
    expect_message("term");
    expect_equal(phy_world_joints(pair.world, NULL, 0), 3);
}

static void a_tendon_goes_with_any_of_its_joints(void) {
    const balance pair = make_balance(make_world());
    phy_world *world = pair.world;
    const phy_joint second = add_joint(world, phy_joint_def_tendon(pair.terms, 2));
    const int gone = (int)CHOOSE("the first", "the last");
    const phy_joint other = add_joint(world, phy_joint_def_tendon(&pair.terms[1 - gone], 1));
    run(world, 2);
    const unsigned way = CHOOSE("its joint", "its body", "a break");
    if (way == 2) {
        require_feature(PHY_FEATURE_JOINT_REACTIONS);
        expect_ok(phy_joint_set_break_thresholds(world, pair.terms[gone].joint, 100, INFINITY));
        expect_ok(phy_body_apply_force(world, pair.weights[gone], vec(0, 0, 200)));
        expect_equal(run_counting_events(world, 0.1f).of[PHY_JOINT_BREAK], 1);
    } else {
        expect_ok(way ? phy_body_destroy(world, pair.weights[gone]) : phy_joint_destroy(world, pair.terms[gone].joint));
    }
    expect(!phy_joint_is_valid(world, pair.tendon) && !phy_joint_is_valid(world, second));
    expect(phy_joint_is_valid(world, other));
    expect_to_fall_freely(&pair, 1 - gone);
}

static void a_tendon_rests_while_one_of_its_joints_does(void) {
    const balance pair = make_balance(make_world());
    const bool by_body = CHOOSE("a disabled joint", "a disabled body");
    step(pair.world, 5);
    for (int enabled = 0; enabled < 2; enabled++) {
        expect_ok(by_body ? phy_body_set_enabled(pair.world, pair.weights[1], enabled)
                          : phy_joint_set_enabled(pair.world, pair.terms[1].joint, enabled));
        if (!enabled) {
            expect_to_fall_freely(&pair, 0);
        }
    }
    run(pair.world, 2);
    expect_above(coordinate_of(pair.world, pair.tendon), -0.01);
}

static void an_overloaded_tendon_breaks_alone(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    const balance pair = make_balance(make_world());
    expect_ok(phy_joint_set_break_thresholds(pair.world, pair.tendon, 0.6f * GRAVITY, INFINITY));
    expect_equal(run_counting_events(pair.world, 0.25f).total, 0);
    expect_ok(phy_joint_set_break_thresholds(pair.world, pair.tendon, 0.4f * GRAVITY, INFINITY));
    expect_same(run_until_event(pair.world, PHY_JOINT_BREAK).joint, pair.tendon);
    expect_equal(phy_world_joints(pair.world, NULL, 0), 2);
    expect_to_fall_freely(&pair, 1);
}

static void the_bodies_of_a_tendon_sleep_and_wake_together(void) {
    require_feature(PHY_FEATURE_SLEEP);
    const balance pair = make_balance(make_world());
    const int pushed = (int)CHOOSE("the first", "the last");
    run_until_asleep(pair.world, pair.weights[0]);
    expect(!phy_body_is_awake(pair.world, pair.weights[1]));
    expect_ok(phy_body_set_linear_velocity(pair.world, pair.weights[pushed], vec(0, -2, 0)));
    step(pair.world, 1);
    expect_near(rate_of(pair.world, pair.terms[1 - pushed].joint), 1, 0.02);
}

static void tendons_and_armature_are_saved(void) {
    require_feature(PHY_FEATURE_ARMATURE);
    const balance pair = make_balance(make_world());
    expect_ok(phy_joint_set_armature(pair.world, pair.terms[0].joint, 2));
    expect_ok(phy_joint_set_armature(pair.world, pair.tendon, 3));
    phy_buffer *saved = make_buffer();
    expect_ok(phy_world_save(pair.world, saved));
    expect_ok(phy_joint_set_armature(pair.world, pair.terms[0].joint, 50));
    step(pair.world, 1);
    phy_world *world = CHOOSE("in place", "in a new world") ? make_world() : pair.world;
    expect_ok(phy_world_restore(world, saved->data, saved->size));
    expect(phy_joint_armature(world, pair.terms[0].joint) == 2 &&
           phy_joint_definition(world, pair.tendon).armature == 3);
    expect_ok(phy_body_set_gravity_scale(world, pair.weights[1], 0));
    run(world, 1);
    expect_near(rate_of(world, pair.terms[1].joint), GRAVITY / 4, 0.03);
    expect_ok(phy_joint_destroy(world, pair.terms[1].joint));
    expect(!phy_joint_is_valid(world, pair.tendon));
}

static void bad_armature_changes_nothing(void) {
    phy_world *world = make_world();
    const unsigned fault = CHOOSE("negative", "infinite", "on a ball joint");
    const phy_body body = ADD(world, .at = {1, 0, 0});
    const phy_joint joint =
        add_joint(world, joint_between(world, fault == 2 ? PHY_SPHERICAL : PHY_REVOLUTE, NO_BODY, body));
    const float values[] = {-1, INFINITY, 1};
    expect_status(phy_joint_set_armature(world, joint, values[fault]), PHY_ERROR_INVALID);
    expect_message("armature");
    expect(phy_joint_armature(world, joint) == 0);
}

static void new_frames_move_a_sleeping_body(void) {
    phy_world *world = make_world();
    const phy_joint_type types[] = {PHY_FIXED, PHY_REVOLUTE, PHY_SPHERICAL};
    const phy_body body = ADD(world, .at = {0, -1, 0});
    const phy_joint joint =
        add_joint(world, joint_between(world, types[CHOOSE("fixed", "revolute", "spherical")], NO_BODY, body));
    run(world, 2);
    phy_joint_def def = phy_joint_definition(world, joint);
    def.frame_a.position.y += 0.3f;
    def.frame_b.position.y -= 0.2f;
    expect_ok(phy_joint_set_frames(world, joint, def.frame_a, def.frame_b));
    expect_pose(phy_joint_definition(world, joint).frame_b, def.frame_b, 1e-6f);
    run(world, 1);
    expect_vector(position_of(world, body), vec(0, -0.5f, 0), 0.005f);
    expect_status(phy_joint_set_frames(world, joint, phy_pose_identity(), pose_at(vec(NAN, 0, 0))), PHY_ERROR_INVALID);
    expect_pose(phy_joint_definition(world, joint).frame_a, def.frame_a, 1e-6f);
}

static void new_frames_shift_a_coordinate_and_do_not_turn_its_gear(void) {
    phy_world *world = make_world();
    const phy_joint first = add_hinge(world, NO_BODY, ADD(world, .at = ORIGIN), ORIGIN, X_AXIS);
    const phy_joint second = add_hinge(world, NO_BODY, ADD(world, .at = {2, 0, 0}), ORIGIN, X_AXIS);
    const phy_joint gear = add_joint(world, phy_joint_def_gear(world, first, second, 1));
    step(world, 5);
    const phy_pose turned = phy_pose_make(ORIGIN, phy_quat_from_axis_angle(X_AXIS, 1));
    expect_ok(phy_joint_set_frames(world, first, phy_pose_identity(), turned));
    run(world, 0.5f);
    expect_near(coordinate_of(world, first), 1, 0.005);
    expect_near(coordinate_of(world, second), 0, 0.005);
    expect_status(phy_joint_set_frames(world, gear, turned, turned), PHY_ERROR_INVALID);
    expect_message("no frames");
}

TOPIC(joint_edits, CASE(a_tendon_reads_as_the_sum_of_its_terms), CASE(a_bad_tendon_is_refused),
      CASE(a_tendon_goes_with_any_of_its_joints), CASE(a_tendon_rests_while_one_of_its_joints_does),
      CASE(an_overloaded_tendon_breaks_alone), CASE(the_bodies_of_a_tendon_sleep_and_wake_together),
      CASE(tendons_and_armature_are_saved), CASE(bad_armature_changes_nothing), CASE(new_frames_move_a_sleeping_body),
      CASE(new_frames_shift_a_coordinate_and_do_not_turn_its_gear));
