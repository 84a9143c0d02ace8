/* 2D worlds. */
#include "topics.h"

static void bodies_in_2D_stay_in_their_plane(void) {
    phy_world *world = make_flat_world();
    const bool has_boxes = CHOOSE("spheres", "boxes");
    const float half = vary("half size", 0.5f, 0.15f, 1);
    /* The ground leans out of the plane, and the bodies meet off centre along Z. */
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(),
        .turn = phy_quat_from_axis_angle(X_AXIS, vary("lean", 0.2f, -0.3f, 0.4f)));
    phy_body bodies[8];
    float depths[COUNT(bodies)];
    for (size_t i = 0; i < COUNT(bodies); i++) {
        depths[i] = random_between(-0.3f, 0.3f) * half;
        const phy_vec3 at = vec(random_between(-half, half), half * (2 + 3 * (float)i), depths[i]);
        bodies[i] = ADD(world, .shape = has_boxes ? cube(half) : phy_shape_sphere(half), .at = at,
                        .spin = {0, 0, random_between(-3, 3)});
    }
    float strayed = 0;
    float tilted = 0;
    for (int frame = 0; frame < 180; frame++) {
        step(world, 1);
        for (size_t i = 0; i < COUNT(bodies); i++) {
            const phy_pose pose = phy_body_pose(world, bodies[i]);
            strayed = worse(strayed, fabsf(pose.position.z - depths[i]));
            tilted = worse(tilted, 2 * hypotf(pose.rotation.x, pose.rotation.y));
            expect_above(pose.position.y, 0);
        }
    }
    /* The last began at 23 half sizes, and a perfect stack would hold it at 15. */
    expect_between(height_of(world, bodies[7]) / half, 0.5, 17);
    measure("off the plane", strayed, 1e-4f, METRES);
    measure("tilt", tilted, 1e-4f, RADIANS);
}

static void a_ball_in_2D_rolls_down_a_slope(void) {
    phy_world *world = make_flat_world();
    const float radius = vary("radius", 0.5f, 0.1f, 1.5f);
    const float angle = vary("degrees", 25, 5, 40) * DEGREE;
    const phy_quat slope = phy_quat_from_axis_angle(Z_AXIS, -angle);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = slope);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = phy_quat_rotate(slope, vec(0, radius, 0)),
                              .mass = vary("mass", 1, 0.05f, 1000));
    run(world, 1);
    const phy_vec3 expected = phy_quat_rotate(slope, vec(GRAVITY * sinf(angle) / 1.4f, 0, 0)); /* 5/7 g sin */
    measure("acceleration error", relative_vector_error(phy_body_linear_velocity(world, ball), expected), 0.02f, SHARE);
}

static void a_stack_of_10_stands_in_2D(void) {
    phy_world *world = make_flat_world();
    const float size = vary("size", 1, 0.25f, 2);
    add_ground(world);
    phy_body top = NO_BODY;
    for (int level = 0; level < 10; level++) {
        top = ADD(world, .shape = cube(size / 2), .at = {0, size * ((float)level + 0.5f), 0});
    }
    run(world, 10);
    measure("top moves", phy_vec3_distance(position_of(world, top), vec(0, 9.5f * size, 0)), 0.03f, METRES);
    expect_to_lift_off(world, top);
}

static void a_double_pendulum_in_2D_holds_together(void) {
    phy_world *world = make_flat_world();
    const float length = vary("length", 1, 0.4f, 2);
    const phy_shape shape = phy_shape_sphere(0.2f * length);
    const phy_body upper = ADD(world, .shape = shape, .at = {length, 0, 0}, .mass = 1);
    const phy_body lower = ADD(world, .shape = shape, .at = {2 * length, 0, 0}, .mass = vary("mass ratio", 1, 0.2f, 5));
    const phy_joint shoulder = add_hinge(world, NO_BODY, upper, ORIGIN, Z_AXIS);
    const phy_joint elbow = add_hinge(world, upper, lower, vec(length, 0, 0), Z_AXIS);
    float gap = 0;
    float lowest = 0;
    deviation energy = {0};
    for (int i = 0; i < 180; i++) {
        step(world, 1);
        gap = worse(gap, worse(gap_of(world, shoulder), gap_of(world, elbow)));
        lowest = fminf(lowest, height_of(world, lower));
        track_deviation(&energy, energy_of(world, upper) + energy_of(world, lower));
    }
    measure("gap", gap, 0.005f, METRES);
    expect_below(lowest, -1.5f * length);
    const float swing_energy = GRAVITY * length * (1 + 2 * phy_body_mass(world, lower)); /* from level to hanging */
    measure_energy_gained(&energy, swing_energy);
    measure_energy_lost(&energy, swing_energy);
}

TOPIC(planar, CASE(bodies_in_2D_stay_in_their_plane), CASE(a_ball_in_2D_rolls_down_a_slope),
      CASE(a_stack_of_10_stands_in_2D), CASE(a_double_pendulum_in_2D_holds_together));
