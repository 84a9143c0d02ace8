/* How joints carry a load: shared, bounded where they break, and passed whole through light links. */
#include "topics.h"

static void each_footing_of_a_welded_wall_bears_its_column(void) {
    enum {
        MOST = 12
    };
    require_feature(PHY_FEATURE_JOINT_LOOPS | PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_world();
    const int columns = (int)vary("columns", 10, 2, MOST), rows = (int)vary("rows", 5, 1, 10);
    phy_body course[MOST] = {{0}};
    phy_joint footings[MOST] = {{0}};
    for (int row = 0; row < rows; row++) {
        for (int i = 0; i < columns; i++) {
            const phy_vec3 at = vec(0.4f * (float)i, 0.2f * (float)row, 0);
            const phy_body brick = ADD(world, .shape = box(0.19f, 0.09f, 0.1f), .at = at, .mass = 8);
            if (i > 0) {
                add_joint(world, joint_between(world, PHY_FIXED, course[i - 1], brick));
            }
            const phy_joint below = add_joint(world, phy_joint_def_fixed(world, course[i], brick, at));
            footings[i] = row == 0 ? below : footings[i];
            course[i] = brick;
        }
    }
    step(world, 3);
    for (int i = 0; i < columns; i++) {
        measure("load error", relative_error(phy_joint_force(world, footings[i]).y, 8 * GRAVITY * (float)rows), 0.02f,
                SHARE);
    }
}

static void two_hinges_share_a_door(void) {
    require_feature(PHY_FEATURE_JOINT_LOOPS | PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_world();
    const float mass = vary("mass", 20, 0.1f, 1000);
    const phy_body door = ADD(world, .shape = box(0.4f, 1, 0.02f), .at = {0.4f, 0, 0}, .mass = mass);
    const phy_joint upper = add_hinge(world, NO_BODY, door, vec(0, 0.8f, 0), Y_AXIS);
    const phy_joint lower = add_hinge(world, NO_BODY, door, vec(0, -0.8f, 0), Y_AXIS);
    step(world, 3);
    const float half = mass * GRAVITY / 2;
    expect_near(phy_joint_force(world, upper).y, half, 0.01f * half);
    expect_near(phy_joint_force(world, lower).y, half, 0.01f * half);
    expect_below(phy_joint_force(world, upper).x, 0); /* it pulls the door toward its post */
}

static void a_breaking_joint_passes_on_no_more_than_its_threshold(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    static const phy_joint_type types[] = {PHY_FIXED, PHY_SPHERICAL, PHY_DISTANCE};
    phy_world *world = make_weightless_world();
    const phy_joint_type type = types[CHOOSE("a weld", "a ball joint", "a rope")];
    const phy_vec3 way = vary_direction("way", vec(0.6f, 0.8f, 0));
    const float threshold = vary("threshold", 100, 10, 5000), mass = vary("mass", 50, 20, 500);
    const phy_body load = ADD(world, .at = way, .mass = mass, .velocity = phy_vec3_scale(way, 10));
    phy_joint_def def = joint_between(world, type, NO_BODY, load);
    if (type == PHY_DISTANCE) {
        def.limits[PHY_DOF_MAIN].lower = 0;
    }
    def.break_force = threshold;
    add_joint(world, def);
    expect(run_counting_events(world, 3 * STEP).of[PHY_JOINT_BREAK] == 1);
    const float taken = phy_vec3_distance(momentum_of(world, load), phy_vec3_scale(way, 10 * mass));
    measure("impulse error", relative_error(taken, threshold * STEP), 0.05f, SHARE);
}

static void a_ball_goes_through_a_pane_whose_weld_breaks(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_weightless_world();
    const float mass = vary("mass", 20, 2, 200), speed = vary("speed", 6, 3, 15), strength = vary("N", 50, 5, 100);
    const phy_body pane = ADD(world, .shape = box(0.1f, 1, 1), .mass = 2, .friction = FRICTIONLESS);
    phy_joint_def weld = phy_joint_def_fixed(world, NO_BODY, pane, ORIGIN);
    weld.break_force = strength;
    add_joint(world, weld);
    const phy_body ball = ADD(world, .at = {-1, 0, 0}, .velocity = {speed, 0, 0}, .mass = mass);
    expect_equal(run_counting_events(world, 0.3f).of[PHY_JOINT_BREAK], 1);
    const float lost = mass * speed - momentum_of(world, ball).x - momentum_of(world, pane).x;
    expect_between(lost, -0.002f * mass * speed, strength * STEP + 0.002f * mass * speed);
}

static void the_weakest_link_of_a_chain_breaks_alone(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_weightless_world();
    phy_body last = NO_BODY;
    for (int i = 1; i <= 3; i++) {
        const phy_body link = ADD(world, .shape = cube(0.1f), .at = {(float)i, 0, 0}, .mass = i < 3 ? 0.01f : 50);
        phy_joint_def def = joint_between(world, PHY_SPHERICAL, last, link);
        def.break_force = i == 2 ? 100 : 300;
        add_joint(world, def);
        last = link;
    }
    expect_ok(phy_body_apply_impulse(world, last, vec(vary("impulse", 100, 20, 500), 0, 0)));
    expect(run_counting_events(world, 5 * STEP).of[PHY_JOINT_BREAK] == 1);
}

static void an_undamped_spring_keeps_its_swing(void) {
    phy_world *world = make_world();
    const float rate = 2 * PHY_PI * vary("hertz", 3, 0.5f, 4), mass = vary("mass", 12, 0.1f, 1000);
    const phy_body weight = ADD(world, .mass = mass, .restless = true);
    DRIVE(world, add_slider(world, NO_BODY, weight, Y_AXIS), .stiffness = mass * rate * rate);
    run(world, 3);
    const float sag = GRAVITY / (rate * rate);
    const float swing = hypotf(height_of(world, weight) + sag, phy_body_linear_velocity(world, weight).y / rate);
    measure("swing error", relative_error(swing, sag), 0.1f, SHARE);
}

/* A bar of 1 kg and 0.5 m that sticks out level from a gimbal. Two bodies with no collider lie between the hinges. */
static void stacked_hinges_hold_through_links_with_next_to_no_mass(void) {
    const unsigned holder = CHOOSE("a limit", "friction", "a servo", "a locked tendon");
    const float share = vary("link's share", 1e-4f, 1e-5f, 1e-2f), torque = GRAVITY * 0.25f;
    const phy_vec3 axes[] = {Y_AXIS, Z_AXIS, X_AXIS};
    phy_world *world = make_world();
    phy_body last = NO_BODY;
    phy_tendon_term hinges[3];
    for (int i = 0; i < 3; i++) {
        const phy_body next = i < 2 ? add_bare_body(world, PHY_DYNAMIC, ORIGIN)
                                    : ADD(world, .shape = box(0.25f, 0.05f, 0.05f), .at = {0.25f, 0, 0}, .mass = 1);
        const phy_mass_properties light = {share, ORIGIN, phy_vec3_scale(vec(1, 1, 1), 0.02f * share),
                                           phy_quat_identity()};
        if (i < 2) {
            expect_ok(phy_body_set_mass_properties(world, next, &light));
        }
        hinges[i] = (phy_tendon_term){add_hinge(world, last, next, ORIGIN, axes[i]), 1};
        last = next;
    }
    const phy_joint pitch = hinges[1].joint;
    if (holder == 0) {
        expect_ok(phy_joint_set_limits(world, pitch, PHY_DOF_MAIN, (phy_range){-0.1f, 0.1f}));
    } else if (holder == 1) {
        require_feature(PHY_FEATURE_JOINT_FRICTION);
        expect_ok(phy_joint_set_friction(world, pitch, PHY_DOF_MAIN, 1.2f * torque));
    } else if (holder == 2) {
        DRIVE(world, pitch, .stiffness = torque * cosf(0.1f) / 0.1f, .damping = 3);
    } else {
        phy_joint_def tendon = phy_joint_def_tendon(hinges, 2);
        tendon.limits[PHY_DOF_MAIN] = (phy_range){0, 0};
        add_joint(world, tendon);
        expect_ok(phy_joint_set_limits(world, hinges[0].joint, PHY_DOF_MAIN, (phy_range){-0.1f, 0.1f}));
    }
    run(world, 1);
    measure("angle error", fabsf(coordinate_of(world, pitch) + (holder == 1 ? 0 : 0.1f)), 0.005f, RADIANS);
}

/* Its servos have many times the torque that it takes, so each axis follows its target through every reversal. */
static void an_arm_with_friction_follows_its_servos(void) {
    require_feature(PHY_FEATURE_JOINT_FRICTION);
    phy_world *world = make_world();
    const float stiffness = vary("stiffness", 1e5f, 1e4f, 1e6f), friction = vary("friction", 1, 0.1f, 2);
    const float rate = vary("rad/s", 4, 2, 5);
    phy_joint joints[3];
    phy_body last = NO_BODY;
    for (int i = 0; i < 3; i++) {
        const phy_vec3 pin = {0, -0.3f * (float)i, 0};
        const phy_body limb = ADD(world, .shape = phy_shape_capsule(0.04f, 0.1f), .at = {0, pin.y - 0.15f, 0},
                                  .mass = 2 / (float)(i + 1));
        phy_joint_def def = phy_joint_def_spherical(world, last, limb, pin, Y_AXIS);
        def.friction[PHY_DOF_RX] = def.friction[PHY_DOF_RY] = def.friction[PHY_DOF_RZ] = friction;
        joints[i] = add_joint(world, def);
        last = limb;
    }
    float lag = 0;
    for (int n = 0; n < 90; n++) {
        float targets[9];
        for (int k = 0; k < 9; k++) {
            targets[k] = 0.25f * (1 - cosf(rate * (1 + 0.1f * (float)k) * (float)n * STEP));
            DRIVE(world, joints[k / 3], .dof = (phy_dof)(PHY_DOF_RX + k % 3), .stiffness = stiffness,
                  .damping = stiffness / 100, .max_force = 100, .position = targets[k]);
        }
        step(world, 1);
        for (int k = 0; k < 9; k++) {
            lag =
                worse(lag, fabsf(phy_joint_position(world, joints[k / 3], (phy_dof)(PHY_DOF_RX + k % 3)) - targets[k]));
        }
    }
    measure("lag", lag, 2.25f * (STEP + 0.01f), RADIANS); /* a step and the damper's 10 ms, at the greatest rate */
}

TOPIC(joint_loads, COSTLY_CASE(each_footing_of_a_welded_wall_bears_its_column, 3), CASE(two_hinges_share_a_door),
      CASE(a_breaking_joint_passes_on_no_more_than_its_threshold), CASE(a_ball_goes_through_a_pane_whose_weld_breaks),
      CASE(the_weakest_link_of_a_chain_breaks_alone), CASE(an_undamped_spring_keeps_its_swing),
      COSTLY_CASE(stacked_hinges_hold_through_links_with_next_to_no_mass, 3),
      COSTLY_CASE(an_arm_with_friction_follows_its_servos, 3));
