/* Mass, centre and inertia. */
#include "topics.h"

static const float BALL_MASS = 1000 * 4 * PHY_PI / 3 * 0.125f; /* radius 0.5 m, at the default density */

/* The moment about a world axis that is a principal one, as the backend feels it. */
static float measured_inertia(phy_world *world, phy_body body, phy_vec3 axis) {
    const float torque = phy_body_mass(world, body);
    expect_ok(phy_body_set_angular_velocity(world, body, ORIGIN));
    expect_ok(phy_body_apply_torque(world, body, phy_vec3_scale(axis, torque)));
    step(world, 1);
    return torque * STEP / phy_vec3_dot(phy_body_angular_velocity(world, body), axis);
}

static float measured_mass(phy_world *world, phy_body body) {
    expect_ok(phy_body_set_linear_velocity(world, body, ORIGIN));
    expect_ok(phy_body_apply_force(world, body, vec(1000, 0, 0)));
    step(world, 1);
    return 1000 * STEP / phy_body_linear_velocity(world, body).x;
}

static void mass_and_inertia_follow_from_shape_and_density(void) {
    phy_world *world = make_weightless_world();
    const float cylinder = PHY_PI * 0.25f * 2;
    const float caps = 4 * PHY_PI / 3 * 0.125f;
    const struct {
        phy_shape shape;
        float volume, gyration; /* I / m about Y */
    } solids[] = {
        {phy_shape_sphere(0.5f), caps, 0.4f * 0.25f},
        {box(0.5f, 1, 1.5f), 6, (0.25f + 2.25f) / 3},
        {phy_shape_cylinder(0.5f, 1), cylinder, 0.5f * 0.25f},
        {phy_shape_capsule(0.5f, 1), cylinder + caps, 0.25f * (0.5f * cylinder + 0.4f * caps) / (cylinder + caps)},
        {prism_hull(1, 1, 4), 4, 2.0f / 6}, /* a square of side sqrt(2) */
    };
    const unsigned which = CHOOSE("sphere", "box", "cylinder", "capsule", "hull");
    const phy_body body = ADD(world, .shape = solids[which].shape);
    const float mass = 1000 * solids[which].volume;
    expect_near(phy_body_mass(world, body) / mass, 1, 1e-4);
    expect_near(measured_mass(world, body) / mass, 1, 1e-3);
    expect_near(measured_inertia(world, body, Y_AXIS) / (mass * solids[which].gyration), 1, 1e-3);
}

static void several_colliders_add_up_and_a_trigger_adds_nothing(void) {
    phy_world *world = make_weightless_world();
    const phy_body body = ADD(world, .at = {0, 5, 0});
    phy_collider_def def = phy_collider_def_default(phy_shape_sphere(0.5f));
    def.pose.position = vec(4, 0, 0);
    def.material.density = 3000;
    add_collider(world, body, &def);
    def.is_trigger = true;
    add_collider(world, body, &def);
    expect_near(phy_body_mass(world, body) / BALL_MASS, 4, 1e-4);
    expect_vector(phy_body_center_of_mass(world, body), vec(3, 5, 0), 1e-5f);
    /* Each ball's own m / 10, and m d^2 at 3 m and at 1 m from the centre. */
    expect_near(measured_inertia(world, body, Z_AXIS) / BALL_MASS, 0.4 + 9 + 3, 0.01);
}

static void mass_is_derived_again_when_a_collider_changes(void) {
    phy_world *world = make_weightless_world();
    const phy_body body = ADD(world, .at = {0, 5, 0});
    const phy_collider collider = collider_of(world, body);
    step(world, 1);
    phy_material heavy = phy_material_default();
    heavy.density = 8000;
    switch (CHOOSE("shape", "density", "another collider")) {
    case 0:
        expect_ok(phy_collider_set_shape(world, collider, phy_shape_sphere(1)));
        break;
    case 1:
        expect_ok(phy_collider_set_material(world, collider, heavy));
        break;
    default:
        add_shape(world, body, phy_shape_sphere(1), vec(0, 0, 2));
        step(world, 1);
        expect_ok(phy_collider_destroy(world, collider));
    }
    expect_near(phy_body_mass(world, body) / BALL_MASS, 8, 1e-3);
    expect_near(measured_mass(world, body) / BALL_MASS, 8, 0.01);
    expect_near(height_of(world, body), 5, 1e-5);
    expect_near(position_of(world, body).z, 0, 1e-5);
}

static void a_given_mass_rescales_the_inertia_and_outlasts_new_shapes(void) {
    phy_world *world = make_weightless_world();
    const phy_body body = ADD(world, .mass = 5);
    expect_near(measured_inertia(world, body, X_AXIS), 0.5, 1e-3);
    expect_ok(phy_collider_set_shape(world, collider_of(world, body), phy_shape_sphere(1)));
    expect_near(measured_mass(world, body), 5, 1e-2);
    expect_near(measured_inertia(world, body, X_AXIS), 2, 1e-2);
    expect_ok(phy_body_set_mass(world, body, 0));
    expect_near(measured_mass(world, body) / BALL_MASS, 8, 0.01);
}

static void a_body_with_no_solid_collider_has_unit_inertia_for_each_kg(void) {
    phy_world *world = make_weightless_world();
    const phy_body body = CHOOSE("no collider", "only a trigger") ? ADD(world, .is_trigger = true)
                                                                  : add_bare_body(world, PHY_DYNAMIC, ORIGIN);
    expect_near(measured_mass(world, body), 1, 1e-3);
    expect_ok(phy_body_set_mass(world, body, 3));
    expect_near(measured_inertia(world, body, Y_AXIS), 3, 1e-2);
}

static void an_override_holds_whatever_the_colliders_are(void) {
    phy_world *world = make_weightless_world();
    const phy_body body = ADD(world, .mass = 50);
    /* These moments belong to no real solid, as a game's often do not. */
    const phy_mass_properties given = {2, {0, 1, 0}, {1, 2, 8}, yaw(PHY_PI / 2)};
    expect_ok(phy_body_set_mass_properties(world, body, &given));
    add_shape(world, body, phy_shape_sphere(2), X_AXIS);
    expect_vector(phy_body_mass_properties(world, body).center, Y_AXIS, 0);
    expect_near(measured_mass(world, body), 2, 1e-2);
    expect_near(measured_inertia(world, body, X_AXIS), 8, 1e-2);
    expect_near(measured_inertia(world, body, Z_AXIS), 1, 1e-2);
    expect_ok(phy_body_set_mass_properties(world, body, NULL));
    expect_near(phy_body_mass_properties(world, body).center.y, 0, 1e-6);
}

static void infinite_inertia_stops_turning_about_that_axis(void) {
    require_feature(PHY_FEATURE_AXIS_LOCKS);
    phy_world *world = make_weightless_world();
    const phy_body body = ADD(world, .mass = 1);
    const phy_mass_properties upright = {1, ORIGIN, {INFINITY, 2, INFINITY}, phy_quat_identity()};
    expect_ok(phy_body_set_mass_properties(world, body, &upright));
    expect_ok(phy_body_apply_angular_impulse(world, body, vec(2, 2, 2)));
    for (int i = 0; i < 30; i++) {
        expect_ok(phy_body_apply_torque(world, body, vec(4, 4, 4)));
        step(world, 1);
    }
    expect_vector(phy_body_angular_velocity(world, body), vec(0, 2, 0), 0.01f);
}

static void a_bad_override_is_refused(void) {
    phy_world *world = make_world();
    const phy_body body = ADD(world, .mass = 5);
    const phy_mass_properties bad[] = {{0, ORIGIN, {1, 1, 1}, {0, 0, 0, 1}},
                                       {1, ORIGIN, {1, 0, 1}, {0, 0, 0, 1}},
                                       {1, {NAN, 0, 0}, {1, 1, 1}, {0, 0, 0, 1}},
                                       {1, ORIGIN, {1, 1, 1}, {0, 0, 0, 0}}};
    const unsigned which = CHOOSE("mass", "inertia", "centre", "rotation");
    expect_status(phy_body_set_mass_properties(world, body, &bad[which]), PHY_ERROR_INVALID);
    expect_near(phy_body_mass(world, body), 5, 0);
}

static void a_body_of_no_density_still_falls_and_lands(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 1, 0});
    phy_material hollow = phy_material_default();
    hollow.density = 0;
    set_material(world, ball, hollow);
    expect_above(phy_body_mass(world, ball), 1e-6);
    run(world, 1.5f);
    expect_near(height_of(world, ball), 0.5, 0.01);
}

static void a_body_of_infinite_inertia_lands_and_stays_upright(void) {
    require_feature(PHY_FEATURE_AXIS_LOCKS);
    phy_world *world = make_world();
    add_ground(world);
    const phy_body walker = ADD(world, .at = {0, 0.6f, 0}, .velocity = {2, 0, 1});
    const phy_mass_properties rigid = {70, {0.2f, 0.5f, 0}, {INFINITY, INFINITY, INFINITY}, yaw(1)};
    expect_ok(phy_body_set_mass_properties(world, walker, &rigid));
    run(world, 1.5f);
    expect_below(angle_between(phy_body_pose(world, walker).rotation, phy_quat_identity()), 1e-3);
    expect_near(height_of(world, walker), 0.5, 0.005);
    expect_below(speed_of(world, walker), 0.01);
}

static void a_milligram_and_a_million_tonnes_land_alike(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body mote = ADD(world, .at = {0, 1, 0}, .velocity = {2, 0, 0}, .mass = 1e-6f);
    const phy_body hill = ADD(world, .at = {0, 1, 3}, .velocity = {2, 0, 0}, .mass = 1e9f);
    run(world, 1.5f);
    expect_near(height_of(world, hill), 0.5, 0.005);
    expect_vector(phy_vec3_add(position_of(world, mote), vec(0, 0, 3)), position_of(world, hill), 0.01f);
}

TOPIC(mass, CASE(mass_and_inertia_follow_from_shape_and_density),
      CASE(several_colliders_add_up_and_a_trigger_adds_nothing), CASE(mass_is_derived_again_when_a_collider_changes),
      CASE(a_given_mass_rescales_the_inertia_and_outlasts_new_shapes),
      CASE(a_body_with_no_solid_collider_has_unit_inertia_for_each_kg),
      CASE(an_override_holds_whatever_the_colliders_are), CASE(infinite_inertia_stops_turning_about_that_axis),
      CASE(a_bad_override_is_refused), CASE(a_body_of_no_density_still_falls_and_lands),
      CASE(a_body_of_infinite_inertia_lands_and_stays_upright), CASE(a_milligram_and_a_million_tonnes_land_alike));
