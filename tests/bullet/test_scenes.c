/* Scenes that one of the backend's corrections is there for, and that the contract suite does not have. */
#include "cases.h"

#include <physics/bullet.h>

static void a_wall_of_30_layers_stands(void) {
    phy_world *world = make_world();
    add_ground(world);
    phy_body top = NO_BODY;
    for (int level = 0; level < 30; level++) {
        for (int i = 0; i < 30 - level; i++) {
            top = ADD(world, .shape = cube(0.5f), .at = {(float)i + 0.5f * (float)level, 0.5f + (float)level, 0});
        }
    }
    run(world, 2.5f);
    expect_vector(position_of(world, top), vec(14.5f, 29.5f, 0), 0.05f);
}

static float hills(float x, float z) {
    return 0.15f * sinf(1.3f * x) * cosf(1.7f * z);
}

static void a_thin_body_that_tumbles_onto_hills_stays_on_top(void) {
    phy_world *world = make_world();
    const phy_mesh_def def = grid_mesh_def(16, 0.5f, hills);
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&def)));
    const phy_shape shape = CHOOSE("book", "coin") ? phy_shape_cylinder(0.015f, 0.001f) : box(0.15f, 0.003f, 0.1f);
    phy_body bodies[9];
    for (size_t i = 0; i < COUNT(bodies); i++) {
        const size_t row = i / 3;
        const phy_vec3 axis = random_direction();
        const phy_quat turn = phy_quat_from_axis_angle(axis, random_between(0, 3));
        bodies[i] = ADD(world, .shape = shape, .at = {(float)(i % 3) - 1, 3, (float)row - 1}, .turn = turn,
                        .spin = phy_vec3_scale(random_direction(), vary("spin", 8, 0, 15)));
    }
    run(world, 1.5f);
    for (size_t i = 0; i < COUNT(bodies); i++) {
        const phy_vec3 at = position_of(world, bodies[i]);
        expect_between(at.y - hills(at.x, at.z), -0.03, 0.2); /* the triangles are chords of the hills */
    }
}

static void a_ball_leaves_a_fast_bat_at_1_plus_e_times_its_speed(void) {
    phy_world *world = make_weightless_world();
    const float rate = vary("rad/s", 45, 20, 60), reach = 0.8f;
    float angle = -1.5f - rate * STEP * random_between(0, 1);
    const phy_body bat =
        ADD(world, .type = PHY_KINEMATIC, .shape = phy_shape_capsule(0.03f, 0.45f), .offset = {0, 0.55f, 0},
            .turn = phy_quat_from_axis_angle(Z_AXIS, angle), .friction = FRICTIONLESS);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(0.04f), .at = {0, reach, 0}, .restitution = 0.5f);
    while (angle < 1) {
        angle += rate * STEP;
        expect_ok(phy_body_move_to(world, bat, phy_pose_make(ORIGIN, phy_quat_from_axis_angle(Z_AXIS, angle))));
        step(world, 1);
    }
    expect_near(speed_of(world, ball) / (rate * reach), 1.5, 0.15);
}

static void a_rotor_of_hinged_blades_keeps_its_spin(void) {
    phy_world *world = make_weightless_world();
    const phy_vec3 spin = vec(0, vary("rad/s", 50, 10, 100), 0);
    const phy_body hub = ADD(world, .shape = phy_shape_cylinder(0.2f, 0.05f), .spin = spin, .mass = 5);
    for (int i = 0; i < 3; i++) {
        const phy_quat turn = yaw(2 * PHY_PI * (float)i / 3);
        const phy_vec3 at = phy_quat_rotate(turn, vec(0.7f, 0, 0));
        const phy_body blade = ADD(world, .shape = box(0.5f, 0.01f, 0.06f), .at = at, .turn = turn, .spin = spin,
                                   .velocity = phy_vec3_cross(spin, at), .mass = 1);
        add_hinge(world, hub, blade, phy_quat_rotate(turn, vec(0.2f, 0, 0)), phy_quat_rotate(turn, Z_AXIS));
    }
    run(world, 3);
    expect_near(phy_body_angular_velocity(world, hub).y / spin.y, 1, 0.03);
}

static void a_chain_that_is_too_short_for_its_anchors_lies_still(void) {
    phy_world *world = make_world();
    phy_body links[8];
    for (size_t i = 0; i < COUNT(links); i++) {
        links[i] = ADD(world, .shape = box(0.14f, 0.02f, 0.02f), .at = {0.3f * (float)i + 0.15f, 0, 0}, .mass = 1);
        add_joint(world, phy_joint_def_spherical(world, i > 0 ? links[i - 1] : NO_BODY, links[i],
                                                 vec(0.3f * (float)i, 0, 0), X_AXIS));
    }
    phy_joint_def end = phy_joint_def_spherical(world, NO_BODY, links[7], vec(2.4f, 0, 0), X_AXIS);
    end.frame_a.position.x += vary("shortfall", 0.3f, 0.02f, 1);
    add_joint(world, end);
    run(world, 4);
    const phy_vec3 middle = position_of(world, links[4]);
    step(world, 1);
    expect_below(phy_vec3_distance(position_of(world, links[4]), middle) / STEP, 0.025);
}

MAIN_WITH(phy_backend_bullet(), false, CASE(a_wall_of_30_layers_stands),
          CASE(a_thin_body_that_tumbles_onto_hills_stays_on_top),
          CASE(a_ball_leaves_a_fast_bat_at_1_plus_e_times_its_speed), CASE(a_rotor_of_hinged_blades_keeps_its_spin),
          CASE(a_chain_that_is_too_short_for_its_anchors_lies_still))
