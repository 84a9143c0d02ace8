/* Joints at their singular places, on moving bases, and in 2D. */
#include "topics.h"

static void a_joint_born_past_its_limits_is_brought_within_them(void) {
    phy_world *world = make_weightless_world();
    const phy_joint_type types[] = {PHY_REVOLUTE, PHY_PRISMATIC, PHY_DISTANCE};
    const phy_body ball = ADD(world, .at = {0, 0, 1}, .mass = 1);
    phy_joint_def def = joint_between(world, types[CHOOSE("revolute", "prismatic", "distance")], NO_BODY, ball);
    const float lower = vary("lower limit", 2, 1.1f, 8);
    def.limits[PHY_DOF_MAIN] = (phy_range){lower, lower + 5};
    const phy_joint joint = add_joint(world, def);
    run(world, 0.25f);
    expect_between(coordinate_of(world, joint), lower - 0.02, lower + 5);
    run(world, 0.25f);
    expect_below(fabsf(rate_of(world, joint)), 0.25);
}

static void a_rod_or_rope_of_no_length_holds(void) {
    phy_world *world = make_world();
    const phy_body weight = ADD(world, .mass = 1);
    phy_joint_def def = joint_between(world, PHY_DISTANCE, NO_BODY, weight);
    const float length = CHOOSE("a rod of no length", "a rope born at its anchor") ? 0.5f : 0;
    def.limits[PHY_DOF_MAIN] = (phy_range){0, length};
    add_joint(world, def);
    run(world, 1.5f);
    expect_vector(position_of(world, weight), vec(0, -length, 0), 0.02f);
}

static void a_weight_drawn_up_to_its_pulley_wheel_stays_under_control(void) {
    phy_world *world = make_world();
    const phy_body light = ADD(world, .mass = 1);
    const phy_body heavy = ADD(world, .at = {3, 0, 0}, .mass = 3);
    add_joint(world, joint_between(world, PHY_PULLEY, light, heavy));
    float lowest = 0;
    for (int i = 0; i < 240; i++) {
        step(world, 1);
        lowest = fminf(lowest, height_of(world, heavy));
        expect_below(energy_of(world, light) + energy_of(world, heavy), 0.5 * GRAVITY); /* it starts at 0 */
    }
    expect_near(lowest, -2, 0.1); /* all the rope has run over */
}

static void a_ball_joint_with_a_twist_limit_swings_through_half_a_turn(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .spin = {vary("twist rate", 0, 0.01f, 1), 3, 0}, .mass = 1);
    phy_joint_def def = phy_joint_def_spherical(world, NO_BODY, ball, ORIGIN, X_AXIS);
    def.limits[PHY_DOF_RX] = (phy_range){-0.5f, 0.5f};
    add_joint(world, def);
    const float start = energy_of(world, ball);
    float swing = 0;
    for (int i = 0; i < 180; i++) {
        step(world, 1);
        /* Striking the limit may take the twist's energy, a tenth at most. Near half a turn, it may take any. */
        expect_between(energy_of(world, ball), swing < PHY_PI / 2 ? 0.8 * start : 0, 1.1 * start);
        const phy_vec3 axis = phy_quat_rotate(phy_body_pose(world, ball).rotation, X_AXIS);
        swing = worse(swing, atan2f(hypotf(axis.y, axis.z), axis.x));
    }
    expect_above(swing, 2.4); /* unhindered, it reaches 2 atan(3 / twist rate), which is at least 2.5 */
}

static void gears_on_a_free_frame_keep_its_angular_momentum(void) {
    phy_world *world = make_weightless_world();
    const phy_body parts[] = {ADD(world, .mass = 5), ADD(world, .at = {1.5f, 0, 0}, .mass = 1),
                              ADD(world, .at = {-1.5f, 0, 0}, .mass = 1)};
    const phy_joint first = add_hinge(world, parts[0], parts[1], vec(1.5f, 0, 0), Z_AXIS);
    const phy_joint second = add_hinge(world, parts[0], parts[2], vec(-1.5f, 0, 0), Z_AXIS);
    add_joint(world, phy_joint_def_gear(world, first, second, 3));
    expect_ok(phy_body_apply_angular_impulse(world, parts[1], vec(0, 0, 2)));
    run(world, 1);
    float momentum = 0;
    for (size_t i = 0; i < COUNT(parts); i++) {
        momentum += angular_momentum_of(world, parts[i], ORIGIN).z;
    }
    expect_near(momentum, 2, 0.02);
    expect_near(coordinate_of(world, first) + 3 * coordinate_of(world, second), 0, 0.01);
    /* The wheels have I = 0.1 each, and the whole has 5.2. A rate r of the first brings 0.1 (r - r / 3) to the whole,
     * and the impulse gives 2 = 0.1 (1 + 1 / 9) r + 0.1 (1 - 1 / 3) w along the gears' own coordinate. */
    const float coupling = 0.1f * (1 - 1 / 3.0f);
    const float rate = (2 - 2 * coupling / 5.2f) / (0.1f * (1 + 1 / 9.0f) - coupling * coupling / 5.2f);
    expect_near(coordinate_of(world, first), rate, 0.02f * rate);
}

static void a_gear_made_late_holds_the_value_that_it_started_with(void) {
    phy_world *world = make_world();
    const phy_joint first = add_hinge(world, NO_BODY, ADD(world, .spin = {0, 0, 10}), ORIGIN, Z_AXIS);
    const phy_joint second = add_hinge(world, NO_BODY, ADD(world, .at = {2, 0, 0}), vec(2, 0, 0), Z_AXIS);
    run(world, 1);
    const phy_joint gear = add_joint(world, phy_joint_def_gear(world, first, second, 1));
    run(world, 1);
    expect_near(coordinate_of(world, gear), 10, 0.05);
    expect_near(rate_of(world, second), -5, 0.05); /* equal wheels share the speed */
}

static void a_joint_replaced_between_steps_leaves_nothing_behind(void) {
    phy_world *world = make_world();
    const phy_body weight = ADD(world, .at = {0, -2, 0}, .mass = 100);
    const phy_joint_type type = (phy_joint_type)CHOOSE("fixed", "revolute", "prismatic", "spherical", "rod", "generic");
    const phy_joint old = add_joint(world, joint_between(world, type, NO_BODY, weight));
    step(world, 10);
    expect_ok(phy_joint_destroy(world, old));
    expect_ok(phy_body_set_mass(world, weight, 0.1f));
    add_slider(world, NO_BODY, weight, Y_AXIS);
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, weight), vec(0, -GRAVITY / 2, 0), 0.01f);
}

static void a_ropes_reaction_is_its_tension(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_world();
    const phy_body a = ADD(world, .mass = 1);
    const phy_body b = ADD(world, .at = {3, 0, 0}, .mass = 2.5f);
    const phy_joint rope =
        add_joint(world, phy_joint_def_pulley(world, a, b, ORIGIN, vec(3, 0, 0), vec(0, 2, 0), vec(3, 2, 0), 2.5f));
    run(world, 0.25f);
    expect_vector(phy_joint_force(world, rope), vec(0, 2.5f * GRAVITY, 0), 0.25f);
    expect_vector(phy_joint_torque(world, rope), ORIGIN, 0.01f);
}

static void a_joint_is_broken_by_an_impact(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_weightless_world();
    const phy_body target = ADD(world, .mass = 1);
    phy_joint_def def = phy_joint_def_fixed(world, NO_BODY, target, ORIGIN);
    def.break_force = 100; /* either impact is 10 N s, which is 600 N over a step */
    add_joint(world, def);
    run(world, CHOOSE("awake", "asleep") ? 2 : STEP);
    if (CHOOSE("an impulse", "a collision")) {
        ADD(world, .at = {-1.2f, 0, 0}, .velocity = {5, 0, 0}, .mass = 2);
    } else {
        expect_ok(phy_body_apply_impulse(world, target, vec(10, 0, 0)));
    }
    expect_equal(run_counting_events(world, 0.25f).of[PHY_JOINT_BREAK], 1);
}

static void every_joint_that_keeps_to_the_plane_works_in_2D(void) {
    phy_world *world = make_flat_world();
    const phy_joint_type types[] = {PHY_FIXED, PHY_REVOLUTE, PHY_PRISMATIC, PHY_DISTANCE, PHY_GENERIC};
    const phy_joint_type type = types[CHOOSE("fixed", "revolute", "prismatic", "rod", "generic")];
    const phy_body upper = ADD(world, .at = {1, 0, 0}, .offset = {0.2f, 0.1f, 0.3f}, .mass = 1);
    const phy_body lower = ADD(world, .at = {3, 0, 0}, .mass = 1);
    add_hinge(world, NO_BODY, upper, ORIGIN, Z_AXIS);
    phy_joint_def def = joint_between(world, type, upper, lower);
    if (type == PHY_PRISMATIC) {
        def = phy_joint_def_prismatic(world, upper, lower, vec(2, 0, 0), X_AXIS);
        def.limits[PHY_DOF_MAIN] = (phy_range){0, 0.001f};
    }
    const phy_joint joint = add_joint(world, def);
    run(world, 0.75f);
    expect_below(height_of(world, lower), -2);
    expect_near(position_of(world, upper).z, 0, 1e-4);
    expect_near(gap_of(world, joint), type == PHY_DISTANCE ? 2 : 0, 0.01);
}

TOPIC(awkward_joints, CASE(a_joint_born_past_its_limits_is_brought_within_them), CASE(a_rod_or_rope_of_no_length_holds),
      CASE(a_weight_drawn_up_to_its_pulley_wheel_stays_under_control),
      CASE(a_ball_joint_with_a_twist_limit_swings_through_half_a_turn),
      CASE(gears_on_a_free_frame_keep_its_angular_momentum),
      CASE(a_gear_made_late_holds_the_value_that_it_started_with),
      CASE(a_joint_replaced_between_steps_leaves_nothing_behind), CASE(a_ropes_reaction_is_its_tension),
      CASE(a_joint_is_broken_by_an_impact), CASE(every_joint_that_keeps_to_the_plane_works_in_2D));
