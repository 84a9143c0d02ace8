/* Bodies that touch nothing. */
#include "topics.h"

static void a_body_falls_at_g(void) {
    phy_world *world = make_world();
    const float gravity = vary("gravity", GRAVITY, 1.6f, 25);
    const phy_vec3 down = vary_direction("down", vec(0, -1, 0));
    const float radius = vary("radius", 0.5f, 0.02f, 3);
    expect_ok(phy_world_set_gravity(world, phy_vec3_scale(down, gravity)));
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .mass = vary("mass", 1, 0.01f, 5000));
    run(world, 1);
    const phy_vec3 expected = phy_vec3_scale(down, gravity); /* g t */
    measure("speed error", relative_vector_error(phy_body_linear_velocity(world, ball), expected), 0.002f, SHARE);
    /* g t^2 / 2. A first-order integrator is off by dt / t, which is 1.7%. */
    measure("distance error", relative_vector_error(position_of(world, ball), phy_vec3_scale(expected, 0.5f)), 0.02f,
            SHARE);
}

static void a_free_body_keeps_its_velocity_and_spin(void) {
    phy_world *world = make_weightless_world();
    const phy_vec3 velocity = phy_vec3_scale(vary_direction("heading", X_AXIS), vary("speed", 3, 0.1f, 100));
    const phy_vec3 spin = phy_vec3_scale(vary_direction("axis", Y_AXIS), vary("spin", 3, 0.1f, 100));
    const phy_body ball = ADD(world, .velocity = velocity, .spin = spin);
    run(world, 5);
    /* Only rounding may change them: 300 steps of a few parts in 10^7 each. */
    measure("velocity change", relative_vector_error(phy_body_linear_velocity(world, ball), velocity), 0.001f, SHARE);
    measure("spin change", relative_vector_error(phy_body_angular_velocity(world, ball), spin), 0.001f, SHARE);
    measure("distance error", relative_vector_error(position_of(world, ball), phy_vec3_scale(velocity, 5)), 0.001f,
            SHARE);
}

static void damping_slows_a_body_at_its_rate(void) {
    phy_world *world = make_weightless_world();
    const float linear = vary("linear rate", 1, 0.05f, 4);
    const float angular = vary("angular rate", 2, 0.05f, 4);
    const phy_vec3 velocity = phy_vec3_scale(vary_direction("heading", X_AXIS), 10);
    const phy_vec3 spin = phy_vec3_scale(vary_direction("axis", Y_AXIS), 10);
    const phy_shape shape = phy_shape_sphere(vary("radius", 0.5f, 0.02f, 3));
    const phy_body ball =
        ADD(world, .shape = shape, .mass = vary("mass", 1, 0.01f, 5000), .velocity = velocity, .spin = spin);
    expect_ok(phy_body_set_damping(world, ball, linear, angular));
    run(world, 1);
    /* v0 exp(-rate t) */
    const phy_vec3 slowed = phy_vec3_scale(velocity, expf(-linear));
    const phy_vec3 slowed_spin = phy_vec3_scale(spin, expf(-angular));
    measure("speed error", relative_vector_error(phy_body_linear_velocity(world, ball), slowed), 0.03f, SHARE);
    measure("spin error", relative_vector_error(phy_body_angular_velocity(world, ball), slowed_spin), 0.03f, SHARE);
    /* (v0 - v) / rate. A first-order integrator is off by rate dt / 2, which is up to 3.3%. */
    const phy_vec3 travel = phy_vec3_scale(phy_vec3_sub(velocity, slowed), 1 / linear);
    measure("distance error", relative_vector_error(position_of(world, ball), travel), 0.04f, SHARE);
}

static void a_tumbling_box_keeps_its_angular_momentum(void) {
    phy_world *world = make_weightless_world();
    const float size = vary("size", 0.5f, 0.05f, 2);
    const float width = size * vary("width share", 0.5f, 0.3f, 0.8f);
    const float thickness = width * vary("thickness share", 0.4f, 0.2f, 0.8f);
    const float rate = vary("spin", 5, 1, 12);
    const phy_vec3 spin = phy_vec3_scale(vary_direction("axis", vec(1, 2, 0.5f)), rate);
    const phy_body body =
        ADD(world, .shape = box(size, width, thickness), .spin = spin, .mass = vary("mass", 2, 0.1f, 500));
    const phy_vec3 before = angular_momentum_of(world, body, ORIGIN);
    const float energy = energy_of(world, body);
    float error = 0, energy_error = 0, turned = 0, spun = 0;
    for (int i = 0; i < 120; i++) {
        const phy_quat rotation = phy_body_pose(world, body).rotation;
        step(world, 1);
        turned += angle_between(rotation, phy_body_pose(world, body).rotation);
        spun += phy_vec3_length(phy_body_angular_velocity(world, body)) * STEP;
        energy_error = worse(energy_error, relative_error(energy_of(world, body), energy));
        error = worse(error, relative_vector_error(angular_momentum_of(world, body, ORIGIN), before));
    }
    measure("change", error, 0.05f, SHARE);
    measure("energy change", energy_error, 0.1f, SHARE);               /* it goes with the square of the momentum */
    measure("turn error", relative_error(turned, spun), 0.02f, SHARE); /* the integral of |w| dt */
}

TOPIC(flight, CASE(a_body_falls_at_g), CASE(a_free_body_keeps_its_velocity_and_spin),
      CASE(damping_slows_a_body_at_its_rate), CASE(a_tumbling_box_keeps_its_angular_momentum));
