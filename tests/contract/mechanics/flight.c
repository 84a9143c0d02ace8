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
    float error = 0;
    for (int i = 0; i < 120; i++) {
        step(world, 1);
        error = worse(error, relative_vector_error(angular_momentum_of(world, body, ORIGIN), before));
    }
    measure("change", error, 0.05f, SHARE);
}

TOPIC(flight, CASE(a_body_falls_at_g), CASE(damping_slows_a_body_at_its_rate),
      CASE(a_tumbling_box_keeps_its_angular_momentum));
