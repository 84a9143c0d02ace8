/* What each joint holds, and how its coordinates read. */
#include "topics.h"

static phy_joint_type choose_pinned_type(void) {
    const phy_joint_type types[] = {PHY_FIXED, PHY_REVOLUTE, PHY_SPHERICAL, PHY_GENERIC};
    return types[CHOOSE("fixed", "revolute", "spherical", "generic")];
}

static phy_joint_def free_joint(const phy_world *world, phy_body a, phy_body b, phy_pose frame) {
    phy_joint_def def = phy_joint_def_generic(world, a, b, frame);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        def.limits[dof] = (phy_range){-INFINITY, INFINITY};
    }
    return def;
}

static void a_joint_leaves_free_exactly_its_own_coordinates(void) {
    phy_world *world = make_weightless_world();
    const phy_joint_type type = (phy_joint_type)CHOOSE("fixed", "revolute", "prismatic", "spherical");
    const phy_vec3 axis = vary_direction("axis", X_AXIS);
    const phy_vec3 push = vec(0.3f, 0.5f, -0.4f);
    const phy_body ball =
        ADD(world, .turn = phy_quat_from_axis_angle(vec(3, 1, 2), 2), .velocity = push, .spin = push, .restless = true);
    phy_joint_def def = phy_joint_def_default(type);
    phy_joint_def_set_axis(&def, world, NO_BODY, ball, ORIGIN, axis);
    add_joint(world, def);
    run(world, 0.5f);
    const phy_vec3 along = phy_vec3_scale(axis, phy_vec3_dot(axis, push));
    const phy_vec3 spins[] = {ORIGIN, along, ORIGIN, push};
    expect_vector(phy_body_linear_velocity(world, ball), type == PHY_PRISMATIC ? along : ORIGIN, 0.01f);
    expect_vector(phy_body_angular_velocity(world, ball), spins[type], 0.01f);
}

static void a_generic_joint_locks_limits_or_frees_each_coordinate(void) {
    phy_world *world = make_weightless_world();
    const phy_dof open = (phy_dof)(PHY_DOF_X + CHOOSE("X", "Y", "Z", "RX", "RY", "RZ"));
    const bool is_limited = CHOOSE("free", "limited");
    const phy_quat frame = phy_quat_from_axis_angle(vec(1, 2, 3), 1);
    const phy_body ball = ADD(world, .mass = 10);
    phy_joint_def def = phy_joint_def_generic(world, NO_BODY, ball, phy_pose_make(ORIGIN, frame));
    def.limits[open] = is_limited ? (phy_range){-0.1f, 0.2f} : (phy_range){-INFINITY, INFINITY};
    const phy_joint joint = add_joint(world, def);
    for (int i = 0; i < 60; i++) {
        expect_ok(phy_body_apply_force(world, ball, phy_quat_rotate(frame, vec(10, 10, 10))));
        expect_ok(phy_body_apply_torque(world, ball, phy_quat_rotate(frame, vec(1, 1, 1))));
        step(world, 1);
    }
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        const float reached = is_limited ? 0.2f : 0.5f; /* a t^2 / 2 */
        expect_near(phy_joint_position(world, joint, dof), dof == open ? reached : 0, 0.02);
    }
}

static void coordinates_are_frame_b_seen_from_frame_a_as_twist_then_swing(void) {
    phy_world *world = make_weightless_world();
    const phy_pose frame = phy_pose_make(vec(1, 2, 3), phy_quat_from_axis_angle(vec(1, 2, 3), 1));
    const phy_body a = ADD(world, .at = {-4, 0, 0}, .turn = yaw(2));
    const phy_body b = ADD(world, .at = frame.position, .turn = frame.rotation);
    const phy_joint joint = add_joint(world, free_joint(world, a, b, frame));
    const float expected[PHY_DOF_COUNT] = {0, 0.5f, -1, 2, 2.5f, 0.7f, -0.9f};
    const phy_quat swing = phy_quat_from_rotation_vector(vec(0, expected[PHY_DOF_RY], expected[PHY_DOF_RZ]));
    const phy_quat twist = phy_quat_from_axis_angle(X_AXIS, expected[PHY_DOF_RX]);
    const phy_pose relative = phy_pose_make(vec(0.5f, -1, 2), phy_quat_multiply(swing, twist));
    expect_ok(phy_body_teleport(world, b, phy_pose_multiply(frame, relative)));
    for (int steps = 0; steps < 2; steps++) {
        for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
            expect_near(phy_joint_position(world, joint, dof), expected[dof], 1e-4);
        }
        step(world, 1);
    }
}

static void a_coordinates_rate_is_how_fast_it_changes(void) {
    phy_world *world = make_weightless_world();
    const phy_body a = ADD(world, .spin = phy_vec3_scale(vary_direction("spin of a", Y_AXIS), 0.5f));
    const phy_body b = ADD(world, .at = {2, 0, 0}, .velocity = {0.3f, 0.2f, 0.1f}, .spin = {0.4f, -0.3f, 0.5f});
    const phy_joint joint = add_joint(world, free_joint(world, a, b, phy_pose_at(1, 0, 0)));
    run(world, 1);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        const float before = phy_joint_position(world, joint, dof);
        step(world, 1);
        const float rate = phy_joint_velocity(world, joint, dof);
        step(world, 1);
        expect_near(rate, (phy_joint_position(world, joint, dof) - before) / (2 * STEP), 0.01);
    }
}

static void a_revolute_angle_counts_whole_turns(void) {
    phy_world *world = make_world();
    const float rate = vary("rad/s", 20, -150, 195); /* up to more than half a turn in a step */
    const phy_body wheel = ADD(world, .spin = {0, 0, rate}, .restless = true);
    const phy_joint hinge = add_hinge(world, NO_BODY, wheel, ORIGIN, Z_AXIS);
    run(world, 1);
    expect_near(coordinate_of(world, hinge), rate, 0.03 * fabsf(rate) + 1e-3);
    expect_near(rate_of(world, hinge), rate, 0.03 * fabsf(rate) + 1e-3);
}

static void distance_pulley_and_gear_read_as_their_formulas(void) {
    phy_world *world = make_world();
    const phy_body a = ADD(world, .velocity = {0, -1, 0});
    const phy_body b = ADD(world, .at = {3, 4, 0});
    const unsigned kind = CHOOSE("distance", "pulley", "gear");
    phy_joint_def def = joint_between(world, PHY_DISTANCE, a, b);
    if (kind == 1) {
        def = phy_joint_def_pulley(world, a, b, ORIGIN, vec(3, 4, 0), vec(0, 6, 0), vec(3, 6, 0), 2.5f);
    } else if (kind == 2) {
        const phy_joint rack = add_slider(world, NO_BODY, a, Y_AXIS);
        def = phy_joint_def_gear(world, add_slider(world, NO_BODY, b, X_AXIS), rack, 3);
    }
    const phy_joint joint = add_joint(world, def);
    const float positions[] = {5, 6 + 2.5f * 2, 0};
    const float rates[] = {0.8f, 1, -3};
    expect_near(coordinate_of(world, joint), positions[kind], 1e-5);
    expect_near(rate_of(world, joint), rates[kind], 1e-5);
}

static void either_body_may_be_the_base(void) {
    phy_world *world = make_world();
    const bool is_reversed = CHOOSE("the post is a", "the post is b");
    const phy_body post = ADD(world, .type = CHOOSE("static", "kinematic") ? PHY_KINEMATIC : PHY_STATIC);
    const phy_body weight = ADD(world, .at = {2, 0, 0});
    phy_joint_def def =
        phy_joint_def_prismatic(world, is_reversed ? weight : post, is_reversed ? post : weight, X_AXIS, Y_AXIS);
    def.limits[PHY_DOF_MAIN] = (phy_range){-0.5f, 1};
    const phy_joint slider = add_joint(world, def);
    run(world, 1.5f);
    expect_near(coordinate_of(world, slider), is_reversed ? 1 : -0.5, 0.01);
    expect_vector(position_of(world, weight), vec(2, is_reversed ? -1 : -0.5f, 0), 0.01f);
}

static void a_body_may_hang_from_several_parents(void) {
    require_feature(PHY_FEATURE_JOINT_LOOPS);
    phy_world *world = make_world();
    const phy_body left = ADD(world, .at = {-2, 0, 0}, .mass = 1);
    const phy_body right = ADD(world, .at = {2, 0, 0}, .mass = 1);
    const phy_body middle = ADD(world, .mass = 1);
    add_hinge(world, NO_BODY, left, vec(-3, 1, 0), Z_AXIS);
    add_hinge(world, NO_BODY, right, vec(3, 1, 0), Z_AXIS);
    const phy_joint joints[] = {add_hinge(world, left, middle, vec(-1, -1, 0), Z_AXIS),
                                add_hinge(world, right, middle, vec(1, -1, 0), Z_AXIS)};
    run(world, 1);
    expect_vector(position_of(world, middle), ORIGIN, 0.03f);
    expect_ok(phy_joint_destroy(world, joints[CHOOSE("the first lets go", "the second lets go")]));
    run(world, 0.5f);
    expect_between(height_of(world, middle), -1.5 * GRAVITY / 8, -0.3); /* the tip of a hinged rod falls at 1.5 g */
    expect_below(gap_of(world, joints[phy_joint_is_valid(world, joints[1])]), 0.01);
}

static void two_hinges_on_one_axis_still_let_a_door_swing(void) {
    require_feature(PHY_FEATURE_JOINT_LOOPS);
    phy_world *world = make_world();
    const phy_body door = ADD(world, .at = {1, 0, 0}, .velocity = {0, 0, -1}, .spin = {0, 1, 0});
    const phy_joint upper = add_hinge(world, NO_BODY, door, vec(0, 0.5f, 0), Y_AXIS);
    const phy_joint lower = add_hinge(world, NO_BODY, door, vec(0, -0.5f, 0), Y_AXIS);
    run(world, 1);
    expect_near(coordinate_of(world, upper), 1, 0.03);
    expect_below(fmaxf(gap_of(world, upper), gap_of(world, lower)), 0.005);
}

static void a_new_velocity_is_shared_through_a_joint_with_momentum_kept(void) {
    phy_world *world = make_weightless_world();
    const phy_body a = ADD(world, .mass = 1);
    const phy_body b = ADD(world, .at = {2, 0, 0}, .mass = 3);
    const phy_body pushed = CHOOSE("a is pushed", "b is pushed") ? b : a;
    const phy_joint joint = add_joint(world, joint_between(world, choose_pinned_type(), a, b));
    step(world, (int)CHOOSE("as it is made", "after a step"));
    const phy_vec3 velocity = vec(1, 0.3f, 0.2f);
    expect_ok(phy_body_set_linear_velocity(world, pushed, velocity));
    expect_vector(phy_body_linear_velocity(world, pushed), velocity, 0);
    const phy_vec3 linear = momentum_of(world, pushed);
    const phy_vec3 angular = angular_momentum_of(world, pushed, Y_AXIS);
    run(world, 0.25f);
    expect_vector(phy_vec3_add(momentum_of(world, a), momentum_of(world, b)), linear, 0.01f * phy_vec3_length(linear));
    expect_vector(phy_vec3_add(angular_momentum_of(world, a, Y_AXIS), angular_momentum_of(world, b, Y_AXIS)), angular,
                  0.02f * phy_vec3_length(angular));
    expect_below(gap_of(world, joint), 0.005);
}

static void a_gap_closes_in_a_quarter_of_a_second_and_leaves_nothing_flying(void) {
    phy_world *world = make_weightless_world();
    const phy_body a = ADD(world, .type = (phy_body_type)CHOOSE("dynamic base", "static base"), .mass = 1);
    const phy_body b = ADD(world, .at = {2, 0, 0}, .mass = vary("mass", 2, 0.2f, 20));
    const phy_joint_def def = joint_between(world, choose_pinned_type(), a, b);
    const bool is_born_apart = CHOOSE("teleported", "born apart");
    phy_joint joint = is_born_apart ? (phy_joint){0} : add_joint(world, def);
    step(world, 2);
    const phy_vec3 away = vary_direction("direction", vec(1, 1, 0));
    const phy_pose pose = phy_pose_make(phy_vec3_add_scaled(vec(2, 0, 0), away, vary("gap", 0.5f, 0.005f, 3)),
                                        yaw(vary("turn", 0, 0, 0.5f)));
    expect_ok(phy_body_teleport(world, b, pose));
    joint = is_born_apart ? add_joint(world, def) : joint;
    expect_pose(phy_body_pose(world, b), pose, 1e-6f);
    run(world, 0.25f);
    expect_below(gap_of(world, joint), 0.01);
    run(world, 0.25f);
    expect_below(fmaxf(speed_of(world, a), speed_of(world, b)), 0.25);
}

static void an_assembly_is_teleported_whole_with_its_velocities_turned(void) {
    phy_world *world = make_weightless_world();
    phy_body links[3];
    for (size_t i = 0; i < COUNT(links); i++) {
        links[i] = ADD(world, .at = {2 * (float)i, 0, 0}, .velocity = {1, 0, 0});
    }
    const phy_body bystander = ADD(world, .at = {0, 5, 0});
    const phy_joint first = add_hinge(world, links[0], links[1], vec(1, 0, 0), Z_AXIS);
    add_hinge(world, links[2], links[1], vec(3, 0, 0), Z_AXIS);
    step(world, 3);
    expect_ok(phy_body_teleport_assembly(world, links[1], phy_pose_make(vec(50, 0, 0), yaw(PHY_PI / 2))));
    expect_vector(position_of(world, links[2]), vec(50, 0, -2), 1e-3f);
    expect_vector(position_of(world, bystander), vec(0, 5, 0), 0);
    run(world, 1);
    expect_vector(position_of(world, links[0]), vec(50, 0, 1), 0.01f);
    expect_near(coordinate_of(world, first), 0, 0.01);
}

static void limits_change_while_a_joint_leans_on_them(void) {
    phy_world *world = make_world();
    const phy_body weight = ADD(world, .mass = 2);
    const phy_joint slider = add_slider(world, NO_BODY, weight, Y_AXIS);
    const phy_range ranges[] = {{-0.5f, INFINITY}, {-1, 0}, {-0.25f, 0}, {0.5f, 0.5f}, {0, 1}};
    for (size_t i = 0; i < COUNT(ranges); i++) {
        expect_ok(phy_joint_set_limits(world, slider, PHY_DOF_MAIN, ranges[i]));
        run(world, 1.5f);
        expect_near(height_of(world, weight), ranges[i].lower, 0.01);
    }
}

static void a_soft_limit_gives_as_its_spring_says(void) {
    require_feature(PHY_FEATURE_SOFT_LIMITS);
    phy_world *world = make_world();
    const bool is_distance = CHOOSE("a slider's limit", "a distance spring");
    const float stiffness = vary("stiffness", 200, 50, 1e5f);
    const phy_body weight = ADD(world, .at = {0, -1, 0}, .mass = 2, .restless = true);
    phy_joint_def def = joint_between(world, PHY_DISTANCE, NO_BODY, weight);
    if (!is_distance) {
        def = phy_joint_def_prismatic(world, NO_BODY, weight, ORIGIN, Y_AXIS);
        def.limits[PHY_DOF_MAIN] = (phy_range){0, 1};
    }
    def.limit_springs[PHY_DOF_MAIN] = (phy_spring){stiffness, 2 * sqrtf(2 * stiffness)};
    add_joint(world, def);
    run(world, 3);
    const float sag = 2 * GRAVITY / stiffness;
    expect_near(-1 - height_of(world, weight), sag, 0.03f * sag);
}

static void a_soft_cone_gives_as_its_spring_says(void) {
    require_feature(PHY_FEATURE_SOFT_LIMITS);
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 10, .restless = true); /* I = 1 */
    const phy_joint joint = add_joint(world, phy_joint_def_spherical(world, NO_BODY, ball, ORIGIN, X_AXIS));
    expect_ok(phy_joint_set_swing_limit(world, joint, 0.3f, (phy_spring){50, 14}));
    for (int i = 0; i < 150; i++) {
        expect_ok(phy_body_apply_torque(world, ball, vec(0, 6, 8)));
        step(world, 1);
    }
    expect_near(angle_between(phy_body_pose(world, ball).rotation, phy_quat_identity()), 0.3 + 10.0 / 50, 0.01);
}

static void dry_friction_holds_a_light_load_and_slows_a_heavy_one(void) {
    require_feature(PHY_FEATURE_JOINT_FRICTION);
    phy_world *world = make_world();
    const phy_body weight = ADD(world, .mass = 2, .restless = true);
    const phy_joint slider = add_slider(world, NO_BODY, weight, Y_AXIS);
    expect_ok(phy_joint_set_friction(world, slider, PHY_DOF_MAIN, 30));
    run(world, 2);
    expect_near(height_of(world, weight), 0, 0.005);
    expect_ok(phy_joint_set_friction(world, slider, PHY_DOF_MAIN, 10));
    run(world, 1);
    expect_near(rate_of(world, slider), 10.0 / 2 - GRAVITY, 0.05);
}

static void dry_friction_brings_a_wheel_to_rest(void) {
    require_feature(PHY_FEATURE_JOINT_FRICTION);
    phy_world *world = make_weightless_world();
    const phy_body wheel = ADD(world, .mass = 10, .spin = {0, 0, 4}); /* I = 1 */
    const phy_joint hinge = add_hinge(world, NO_BODY, wheel, ORIGIN, Z_AXIS);
    expect_ok(phy_joint_set_friction(world, hinge, PHY_DOF_MAIN, 4));
    run(world, 1.5f);
    expect_near(coordinate_of(world, hinge), 2, 0.05); /* I w^2 / 2 torque, and a first-order integrator's w dt / 2 */
    expect_near(rate_of(world, hinge), 0, 0.01);
}

static void a_pulleys_rope_goes_slack(void) {
    phy_world *world = make_weightless_world();
    const phy_body a = ADD(world, .velocity = {0, 1, 0});
    const phy_body b = ADD(world, .at = {2, 0, 0});
    add_joint(world, joint_between(world, PHY_PULLEY, a, b));
    run(world, 1);
    expect_near(height_of(world, a), 1, 1e-3);
    expect_near(height_of(world, b), 0, 1e-3);
}

static void a_joint_does_nothing_while_it_or_a_body_is_disabled(void) {
    phy_world *world = make_world();
    const phy_body hook = ADD(world, .type = PHY_STATIC);
    const phy_body weight = ADD(world, .at = {0, -2, 0});
    const phy_joint joint = add_joint(world, joint_between(world, choose_pinned_type(), hook, weight));
    const bool by_body = CHOOSE("the joint", "its base");
    step(world, 5);
    expect_ok(by_body ? phy_body_set_enabled(world, hook, false) : phy_joint_set_enabled(world, joint, false));
    run(world, 0.25f);
    expect_near(speed_of(world, weight), GRAVITY / 4, 0.05);
    expect_ok(by_body ? phy_body_set_enabled(world, hook, true) : phy_joint_set_enabled(world, joint, true));
    run(world, 0.5f);
    expect_below(gap_of(world, joint), 0.01);
}

static void a_joint_goes_with_its_body_and_a_gear_with_its_joints(void) {
    phy_world *world = make_world();
    const phy_body a = ADD(world, .spin = {0, 0, 2});
    const phy_body b = ADD(world, .at = {2, 0, 0}, .spin = {0, 0, -2});
    const phy_joint first = add_hinge(world, NO_BODY, a, ORIGIN, Z_AXIS);
    const phy_joint second = add_hinge(world, NO_BODY, b, vec(2, 0, 0), Z_AXIS);
    const phy_joint gear = add_joint(world, phy_joint_def_gear(world, first, second, 1));
    expect_equal(phy_body_joints(world, a, NULL, 0), 2);
    step(world, 5);
    expect_ok(CHOOSE("a joint", "a body") ? phy_body_destroy(world, a) : phy_joint_destroy(world, first));
    expect(!phy_joint_is_valid(world, first) && !phy_joint_is_valid(world, gear));
    expect_equal(run_counting_events(world, 0.25f).total, 0);
    expect_near(rate_of(world, second), -2, 0.01);
}

static void a_reaction_is_what_the_joint_puts_on_body_b(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_world();
    const bool is_reversed = CHOOSE("the load is b", "the load is a");
    const phy_joint_type type = (phy_joint_type)CHOOSE("fixed", "revolute on its limit", "prismatic");
    const phy_body wall = ADD(world, .type = PHY_STATIC, .at = {-1, 0, 0});
    const phy_body load = ADD(world, .at = {3, 0, 0}, .turn = yaw(1), .mass = 2);
    phy_joint_def def = joint_between(world, type, is_reversed ? load : wall, is_reversed ? wall : load);
    if (type == PHY_REVOLUTE) {
        def.limits[PHY_DOF_MAIN] = (phy_range){-0.001f, 0.001f};
    }
    const phy_joint joint = add_joint(world, def);
    run(world, 2); /* asleep by now, where that is possible */
    const float weight = 2 * GRAVITY * (is_reversed ? -1.0f : 1.0f);
    expect_vector(phy_joint_force(world, joint), vec(0, weight, 0), 0.4f);
    expect_vector(phy_joint_torque(world, joint), vec(0, 0, 2 * weight), 0.8f); /* the anchor is 2 m from the load */
}

static void a_joint_breaks_past_its_threshold_with_one_event(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_world();
    const bool by_torque = CHOOSE("force", "torque");
    const phy_body load = ADD(world, .at = {2, 0, 0}, .mass = 2);
    phy_joint_def def = joint_between(world, PHY_FIXED, NO_BODY, load);
    def.break_force = by_torque ? INFINITY : 3 * GRAVITY;
    def.break_torque = by_torque ? 3 * GRAVITY : INFINITY;
    def.user_data = 77;
    const phy_joint joint = add_joint(world, def);
    expect_equal(run_counting_events(world, 1).total, 0);
    expect_ok(phy_body_set_mass(world, load, 4));
    const phy_event event = run_until_event(world, PHY_JOINT_BREAK);
    expect_same(event.joint, joint);
    expect_same(event.body_b, load);
    expect_equal(event.joint_user_data, 77);
    expect_equal(phy_world_event_count(world), 1);
    expect(!phy_joint_is_valid(world, joint));
    expect_equal(run_counting_events(world, 0.5f).total, 0);
    expect_near(height_of(world, load), -GRAVITY / 8, 0.2); /* g t^2 / 2, give or take two steps */
}

TOPIC(joints, CASE(a_joint_leaves_free_exactly_its_own_coordinates),
      CASE(a_generic_joint_locks_limits_or_frees_each_coordinate),
      CASE(coordinates_are_frame_b_seen_from_frame_a_as_twist_then_swing),
      CASE(a_coordinates_rate_is_how_fast_it_changes), CASE(a_revolute_angle_counts_whole_turns),
      CASE(distance_pulley_and_gear_read_as_their_formulas), CASE(either_body_may_be_the_base),
      CASE(a_body_may_hang_from_several_parents), CASE(two_hinges_on_one_axis_still_let_a_door_swing),
      CASE(a_new_velocity_is_shared_through_a_joint_with_momentum_kept),
      CASE(a_gap_closes_in_a_quarter_of_a_second_and_leaves_nothing_flying),
      CASE(an_assembly_is_teleported_whole_with_its_velocities_turned), CASE(limits_change_while_a_joint_leans_on_them),
      CASE(a_soft_limit_gives_as_its_spring_says), CASE(a_soft_cone_gives_as_its_spring_says),
      CASE(dry_friction_holds_a_light_load_and_slows_a_heavy_one), CASE(dry_friction_brings_a_wheel_to_rest),
      CASE(a_pulleys_rope_goes_slack), CASE(a_joint_does_nothing_while_it_or_a_body_is_disabled),
      CASE(a_joint_goes_with_its_body_and_a_gear_with_its_joints), CASE(a_reaction_is_what_the_joint_puts_on_body_b),
      CASE(a_joint_breaks_past_its_threshold_with_one_event));
