/* What a drive applies. */
#include "topics.h"

static void a_drive_applies_the_sum_of_its_terms_within_its_cap(void) {
    phy_world *world = make_weightless_world();
    const float cap = CHOOSE("no cap", "capped") ? 25 : INFINITY;
    const phy_body load = ADD(world, .mass = 1000); /* so heavy that it hardly moves in a step */
    const phy_joint slider = add_slider(world, NO_BODY, load, Y_AXIS);
    DRIVE(world, slider, .stiffness = 10, .position = 2, .damping = 5, .velocity = 3, .effort = 7, .max_force = cap);
    step(world, 1);
    const float force = fminf(10 * 2 + 5 * 3 + 7, cap);
    expect_near(momentum_of(world, load).y / STEP, force, 0.1);
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    expect_near(phy_joint_drive_force(world, slider, PHY_DOF_MAIN), force, 0.1);
    expect_vector(phy_joint_force(world, slider), vec(0, force, 0), 0.1f);
}

static void a_target_starts_at_zero_and_outlasts_the_drive(void) {
    require_feature(PHY_FEATURE_DRIVES);
    phy_world *world = make_weightless_world();
    const phy_body load = ADD(world, .mass = 1, .velocity = {1, 0, 0});
    const phy_joint slider = add_slider(world, NO_BODY, load, X_AXIS);
    phy_drive_def def = phy_drive_def_default();
    def.stiffness = 100;
    def.damping = 20;
    expect(!phy_joint_drive(world, slider, PHY_DOF_MAIN, NULL));
    expect_ok(phy_joint_set_drive(world, slider, PHY_DOF_MAIN, &def));
    run(world, 1);
    expect_near(coordinate_of(world, slider), 0, 0.005);
    expect_ok(phy_joint_set_target(world, slider, PHY_DOF_MAIN, (phy_drive_target){2, 0, 0}));
    expect_ok(phy_joint_set_drive(world, slider, PHY_DOF_MAIN, NULL));
    run(world, 0.5f);
    expect_near(coordinate_of(world, slider), 0, 0.01);
    expect_ok(phy_joint_set_drive(world, slider, PHY_DOF_MAIN, &def));
    run(world, 1.5f);
    expect_near(coordinate_of(world, slider), 2, 0.005);
}

static void a_drive_is_stable_at_any_gain(void) {
    phy_world *world = make_world();
    const float stiffness = vary("stiffness", 1e6f, 1e4f, 1e12f);
    const phy_body arm = ADD(world, .at = {1, 0, 0}, .mass = 0.1f);
    const phy_joint hinge = add_hinge(world, NO_BODY, arm, ORIGIN, Z_AXIS);
    DRIVE(world, hinge, .stiffness = stiffness, .damping = CHOOSE("undamped", "damped") ? stiffness / 20 : 0,
          .position = 0.5f);
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        expect_between(coordinate_of(world, hinge), -0.1, 1.1);
    }
    expect_near(coordinate_of(world, hinge), 0.5, 0.005);
    expect_below(gap_of(world, hinge), 0.005);
}

static void the_acceleration_model_moves_any_load_alike(void) {
    phy_world *world = make_weightless_world();
    const float mass = vary("mass", 1, 0.01f, 1000);
    const bool has_free_base = CHOOSE("from the world", "from a free body");
    const phy_body base = has_free_base ? ADD(world, .at = {-2, 0, 0}, .mass = 2 * mass) : NO_BODY;
    const phy_body load = ADD(world, .mass = mass);
    const phy_joint joint = CHOOSE("prismatic", "revolute off centre")
                                ? add_hinge(world, base, load, vec(-1, 0, 0), Z_AXIS)
                                : add_slider(world, base, load, X_AXIS);
    DRIVE(world, joint, .model = PHY_DRIVE_ACCELERATION, .stiffness = 16, .damping = 8, .position = 0.2f);
    run(world, 0.5f);
    expect_near(coordinate_of(world, joint) / 0.2f, 1 - 3 * expf(-2), 0.03); /* 1 - (1 + w t) exp(-w t) */
}

static void every_coordinate_of_a_free_joint_can_be_driven(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 10, .turn = yaw(2), .restless = true);
    phy_joint_def def = phy_joint_def_generic(world, NO_BODY, ball, phy_pose_make(X_AXIS, yaw(1)));
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        def.limits[dof] = (phy_range){-INFINITY, INFINITY};
    }
    const phy_joint joint = add_joint(world, def);
    const float reach = vary("reach", 0.7f, 0.1f, 1.5f);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        DRIVE(world, joint, .dof = dof, .stiffness = 2000, .damping = 400, .position = random_between(-reach, reach));
    }
    run(world, 2.5f);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        expect_near(phy_joint_position(world, joint, dof), phy_joint_target(world, joint, dof).position, 0.005);
    }
}

static void a_ball_joint_turns_to_its_target_rotation(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 10, .restless = true);
    const phy_joint joint = add_joint(world, phy_joint_def_spherical(world, NO_BODY, ball, ORIGIN, X_AXIS));
    for (phy_dof dof = PHY_DOF_RX; dof < PHY_DOF_COUNT; dof++) {
        DRIVE(world, joint, .dof = dof, .stiffness = 100, .damping = 20);
    }
    const phy_vec3 axis = vary_direction("axis", vec(1, 1, 1));
    const phy_quat target = phy_quat_from_axis_angle(axis, vary("angle", 1, 0.1f, 2.5f));
    expect_ok(phy_joint_set_target_rotation(world, joint, target));
    run(world, 2);
    expect_below(angle_between(phy_body_pose(world, ball).rotation, target), 0.01);
}

static void a_twist_drive_takes_the_short_way_across_half_a_turn(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 10, .restless = true);
    const phy_joint joint = add_joint(world, phy_joint_def_spherical(world, NO_BODY, ball, ORIGIN, X_AXIS));
    expect_ok(phy_body_teleport(world, ball, phy_pose_make(ORIGIN, phy_quat_from_axis_angle(X_AXIS, 3))));
    DRIVE(world, joint, .dof = PHY_DOF_RX, .stiffness = 100, .damping = 20, .position = -3);
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        expect_above(fabsf(phy_joint_position(world, joint, PHY_DOF_RX)), 2.9);
    }
    expect_near(phy_joint_position(world, joint, PHY_DOF_RX), -3, 0.01);
}

static void a_winch_reels_in_a_rope(void) {
    phy_world *world = make_world();
    const phy_body load = ADD(world, .at = {0, -4, 0}, .mass = 5);
    const phy_body counterweight =
        CHOOSE("distance", "pulley") ? ADD(world, .type = PHY_STATIC, .at = {3, -4, 0}) : NO_BODY;
    phy_joint_def def = joint_between(world, counterweight.id ? PHY_PULLEY : PHY_DISTANCE, counterweight, load);
    def.limits[PHY_DOF_MAIN].lower = 0;
    const phy_joint rope = add_joint(world, def);
    DRIVE(world, rope, .damping = 1e5f, .velocity = -1);
    run(world, 1);
    expect_near(height_of(world, load), -3, 0.02);
}

static void a_motor_between_free_bodies_turns_both(void) {
    phy_world *world = make_weightless_world();
    const phy_body stator = ADD(world, .mass = 3);
    const phy_body rotor = ADD(world, .at = {0, 0, 1}, .mass = 1);
    DRIVE(world, add_hinge(world, stator, rotor, ORIGIN, Z_AXIS), .damping = 10, .velocity = 4);
    run(world, 0.5f);
    expect_vector(phy_body_angular_velocity(world, stator), vec(0, 0, -1), 0.01f);
    expect_vector(phy_body_angular_velocity(world, rotor), vec(0, 0, 3), 0.01f);
}

static void a_drive_force_is_net_of_the_rated_speeds_damping(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_world();
    const phy_joint slider = add_slider(world, NO_BODY, ADD(world, .mass = 1), Y_AXIS);
    DRIVE(world, slider, .effort = 1000, .max_force = 4 * GRAVITY, .max_velocity = 2);
    run(world, 1);
    expect_near(rate_of(world, slider), 1.5, 0.02); /* the rated speed times (1 - load / max_force) */
    expect_near(phy_joint_drive_force(world, slider, PHY_DOF_MAIN), GRAVITY, 0.1);
}

TOPIC(joint_drives, CASE(a_drive_applies_the_sum_of_its_terms_within_its_cap),
      CASE(a_target_starts_at_zero_and_outlasts_the_drive), CASE(a_drive_is_stable_at_any_gain),
      CASE(the_acceleration_model_moves_any_load_alike), CASE(every_coordinate_of_a_free_joint_can_be_driven),
      CASE(a_ball_joint_turns_to_its_target_rotation), CASE(a_twist_drive_takes_the_short_way_across_half_a_turn),
      CASE(a_winch_reels_in_a_rope), CASE(a_motor_between_free_bodies_turns_both),
      CASE(a_drive_force_is_net_of_the_rated_speeds_damping));
