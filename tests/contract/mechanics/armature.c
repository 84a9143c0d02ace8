/* Inertia on a joint's own coordinate. */
#include "topics.h"

static void set_armature(phy_world *world, phy_joint joint, float armature) {
    require_feature(PHY_FEATURE_ARMATURE);
    expect_ok(phy_joint_set_armature(world, joint, armature));
}

static void armature_slows_a_fall_and_has_no_weight(void) {
    phy_world *world = make_world();
    const bool is_late = CHOOSE("from the start", "set while it runs");
    const float mass = vary("mass", 1, 0.05f, 200), armature = mass * vary("armature share", 3, 0.01f, 300);
    const phy_joint slider = add_slider(world, NO_BODY, ADD(world, .mass = mass, .restless = true), Y_AXIS);
    step(world, is_late ? 5 : 0);
    const float before = rate_of(world, slider), acceleration = GRAVITY * mass / (mass + armature);
    set_armature(world, slider, armature);
    run(world, 1);
    measure("acceleration error", relative_error(before - rate_of(world, slider), acceleration), 0.01f, SHARE);
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    measure("reaction error", relative_error(phy_joint_force(world, slider).y, armature * acceleration), 0.02f, SHARE);
}

/* Two bodies on one axis, with inertias i and j, have the mass matrix [i + a, -a; -a, j + a]. */
static void armature_resists_only_relative_motion(void) {
    phy_world *world = make_weightless_world();
    const bool slides = CHOOSE("revolute", "prismatic");
    const phy_vec3 axis = vary_direction("axis", Z_AXIS);
    const float base_mass = vary("base mass", 4, 0.5f, 50), mass = vary("mass", 1, 0.2f, 20);
    const float scale = slides ? 1 : 0.4f * 0.5f * 0.5f, i = scale * base_mass, j = scale * mass;
    const float a = j * vary("armature share", 2, 0.05f, 100);
    const phy_body base = ADD(world, .mass = base_mass, .restless = true);
    const phy_body rotor = ADD(world, .at = phy_vec3_scale(axis, 2), .mass = mass, .restless = true);
    set_armature(world, slides ? add_slider(world, base, rotor, axis) : add_hinge(world, base, rotor, ORIGIN, axis), a);
    const phy_vec3 load = phy_vec3_scale(axis, i + j);
    for (int n = 0; n < 60; n++) {
        expect_ok(slides ? phy_body_apply_force(world, base, load) : phy_body_apply_torque(world, base, load));
        step(world, 1);
    }
    phy_vec3 (*const velocity)(const phy_world *, phy_body) =
        slides ? phy_body_linear_velocity : phy_body_angular_velocity;
    const float unit = (i + j) / (i * j + a * (i + j));
    measure("base's speed error", relative_error(phy_vec3_dot(velocity(world, base), axis), (j + a) * unit), 0.01f,
            SHARE);
    measure("carried speed error", relative_error(phy_vec3_dot(velocity(world, rotor), axis), a * unit), 0.01f, SHARE);
}

static void a_double_pendulum_with_armature_keeps_its_energy(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 1, 0.1f, 50), armature = mass * vary("armature share", 1, 0.2f, 10);
    const phy_shape ball = phy_shape_sphere(0.2f);
    const phy_body upper = ADD(world, .shape = ball, .at = {1, 0, 0}, .mass = mass);
    const phy_body lower = ADD(world, .shape = ball, .at = {2, 0, 0}, .mass = mass);
    const phy_joint shoulder = add_hinge(world, NO_BODY, upper, ORIGIN, Z_AXIS);
    const phy_joint elbow = add_hinge(world, upper, lower, X_AXIS, CHOOSE("in a plane", "crossed") ? Y_AXIS : Z_AXIS);
    set_armature(world, shoulder, armature);
    set_armature(world, elbow, armature);
    float drift = 0;
    for (int i = 0; i < 120; i++) {
        step(world, 1);
        const float rates = powf(rate_of(world, shoulder), 2) + powf(rate_of(world, elbow), 2);
        drift = worse(drift, fabsf(energy_of(world, upper) + energy_of(world, lower) + armature * rates / 2));
    }
    measure("energy error", drift / (3 * mass * GRAVITY), 0.05f, SHARE);
}

static void a_drive_moves_the_armature_too(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 2, 0.1f, 100), inertia = 0.4f * mass * 0.5f * 0.5f;
    const float armature = inertia * vary("armature share", 9, 0.1f, 1000);
    const phy_joint hinge = add_hinge(world, NO_BODY, ADD(world, .mass = mass), ORIGIN, vary_direction("axis", Z_AXIS));
    set_armature(world, hinge, armature);
    if (CHOOSE("a torque", "an acceleration drive")) { /* the rate is 4 (1 - exp(-t)) */
        DRIVE(world, hinge, .model = PHY_DRIVE_ACCELERATION, .damping = 1, .velocity = 4);
    } else {
        DRIVE(world, hinge, .effort = 4 * (1 - expf(-1)) * (inertia + armature));
    }
    run(world, 1);
    measure("speed error", relative_error(rate_of(world, hinge), 4 * (1 - expf(-1))), 0.02f, SHARE);
}

static void armature_resists_an_impulse_but_not_a_set_velocity(void) {
    phy_world *world = make_weightless_world();
    const bool on_tendon = CHOOSE("on the joint", "on a tendon"), is_set = CHOOSE("an impulse", "a set velocity");
    const float mass = vary("mass", 1, 0.1f, 50), armature = mass * vary("armature share", 3, 0.1f, 100);
    const phy_body slide = ADD(world, .mass = mass, .velocity = X_AXIS);
    const phy_tendon_term term = {add_slider(world, NO_BODY, slide, X_AXIS), 1};
    set_armature(world, on_tendon ? add_joint(world, phy_joint_def_tendon(&term, 1)) : term.joint, armature);
    step(world, 1);
    expect_ok(is_set ? phy_body_set_linear_velocity(world, slide, vec(3, 0, 0))
                     : phy_body_apply_impulse(world, slide, vec(2 * (mass + armature), 0, 0)));
    if (CHOOSE("", "saved in between")) {
        require_feature(PHY_FEATURE_SNAPSHOTS);
        phy_buffer *saved = make_buffer();
        expect_ok(phy_world_save(world, saved));
        step(world, 1);
        expect_ok(phy_world_restore(world, saved->data, saved->size));
    }
    step(world, 2);
    expect_near(rate_of(world, term.joint), 3, 0.01f);
}

/* A ball of mass m at speed v gives a slide of inertia M a speed of (1 + e) m v / (m + M). */
static void a_blow_meets_the_armature(void) {
    phy_world *world = make_weightless_world();
    const float restitution = CHOOSE("dead", "elastic") ? 1 : 0, speed = vary("speed", 3, 1, 10);
    const float mass = vary("ball's mass", 1, 0.5f, 20), armature = vary("armature", 9, 0.2f, 100);
    const phy_body slide = ADD(world, .shape = cube(0.5f), .mass = 1, .restitution = restitution);
    const phy_joint joint = add_slider(world, NO_BODY, slide, X_AXIS);
    set_armature(world, joint, armature);
    const phy_body ball =
        ADD(world, .at = {-1.1f, 0, 0}, .velocity = {speed, 0, 0}, .mass = mass, .restitution = restitution);
    run(world, 0.3f);
    const float gained = (1 + restitution) * mass * speed / (mass + 1 + armature);
    measure("speed error", relative_error(rate_of(world, joint), gained), 0.03f, SHARE);
    measure("momentum error",
            relative_error(momentum_of(world, ball).x + (1 + armature) * rate_of(world, joint), mass * speed), 0.01f,
            SHARE);
}

TOPIC(armature, CASE(armature_slows_a_fall_and_has_no_weight), CASE(armature_resists_only_relative_motion),
      CASE(a_double_pendulum_with_armature_keeps_its_energy), CASE(a_drive_moves_the_armature_too),
      CASE(armature_resists_an_impulse_but_not_a_set_velocity), CASE(a_blow_meets_the_armature));
