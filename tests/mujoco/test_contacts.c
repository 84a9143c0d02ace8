/* Speculative contacts must not stop what would never have touched, or take an impact before it comes. */
#include "cases.h"
#include "measure.h"
#include "scene.h"

#include <physics/mujoco.h>

static void a_body_slides_over_a_floor_of_separate_blocks(void) {
    phy_world *world = make_world();
    const float size = vary("half size", 0.3f, 0.05f, 1), speed = vary("speed", 8, 0.3f, 20);
    const phy_shape shapes[] = {cube(size), phy_shape_sphere(size), phy_shape_cylinder(size, size),
                                prism_hull(size, size, 6)};
    const phy_shape shape = shapes[CHOOSE("box", "sphere", "cylinder", "hull")];
    for (int i = -2; i < 24; i++) {
        ADD(world, .type = PHY_STATIC, .shape = box(0.5f, 0.5f, 2), .at = {(float)i, -0.5f, 0});
    }
    const phy_body body =
        ADD(world, .shape = shape, .at = {0.3f, size, 0}, .velocity = {speed, 0, 0}, .friction = FRICTIONLESS);
    float hop = 0;
    for (int i = 0; i < 60; i++) {
        step(world, 1);
        hop = worse(hop, fabsf(phy_body_linear_velocity(world, body).y));
    }
    measure("hop", hop, 0.02f, METRES_PER_SECOND);
    measure("speed error", relative_error(phy_body_linear_velocity(world, body).x, speed), 0.01f, SHARE);
    measure("distance error", relative_error(position_of(world, body).x - 0.3f, speed), 0.01f, SHARE);
}

static void a_raised_block_stops_a_sliding_box(void) {
    phy_world *world = make_world();
    const float rise = vary("rise", 0.02f, 0.01f, 0.5f);
    add_ground(world);
    ADD(world, .type = PHY_STATIC, .shape = box(2, 0.5f, 2), .at = {3, rise - 0.5f, 0});
    const phy_body body = ADD(world, .shape = box(0.5f, 0.1f, 0.5f), .at = {0, 0.1f, 0},
                              .velocity = {vary("speed", 1, 0.4f, 1.5f), 0, 0}, .friction = FRICTIONLESS);
    run(world, 2);
    expect_between(position_of(world, body).x, 0.5f - 0.05f * 1.5f * 2,
                   0.505f); /* it reached the block, and e < 0.05 */
}

/* Whether rounding tilts it depends on the bearing, so many are tried. */
static void upright_cylinders_stay_on_a_plane_at_any_bearing(void) {
    enum {
        CYLINDERS = 400
    };
    phy_world *world = make_world();
    const float size = vary("half size", 0.11795f, 0.03f, 1);
    add_ground(world);
    phy_body bodies[CYLINDERS];
    for (int i = 0; i < CYLINDERS; i++) {
        bodies[i] = ADD(world, .shape = phy_shape_cylinder(size, size), .at = {3 * size * (float)i, size, 0},
                        .turn = yaw(random_between(-PHY_PI, PHY_PI)));
    }
    float error = 0;
    for (int s = 0; s < 10; s++) {
        step(world, 1);
        for (int i = 0; i < CYLINDERS; i++) {
            error = worse(error, fabsf(height_of(world, bodies[i]) - size));
        }
    }
    measure("height error", error, 0.002f, METRES);
}

/* Equal elastic balls exchange velocities, so only the last one leaves. */
static void an_impact_passes_through_a_row_of_balls(void) {
    phy_world *world = make_weightless_world();
    const float radius = vary("radius", 0.1f, 0.1f, 1), speed = vary("speed", 3, 1.5f, 10);
    const float pitch = 2 * radius + vary("gap", 0, 0, 0.02f);
    const int count = (int)vary("balls", 4, 2, 12);
    const phy_shape shape = phy_shape_sphere(radius);
    ADD(world, .shape = shape, .at = {-pitch - 0.1f, 0, 0}, .velocity = {speed, 0, 0}, .restitution = 1);
    phy_body last = NO_BODY;
    for (int i = 0; i < count; i++) {
        last = ADD(world, .shape = shape, .at = {pitch * (float)i, 0, 0}, .restitution = 1);
    }
    run(world, 1);
    measure("speed error", relative_error(phy_body_linear_velocity(world, last).x, speed), 0.05f, SHARE);
}

/* The striker comes back, so its slip on the other two is reversed. */
static void friction_adds_no_energy_to_an_impact_on_two_balls_at_once(void) {
    phy_world *world = make_weightless_world();
    const float friction = vary("friction", 0.5f, 0.1f, 1), speed = vary("speed", 8, 2, 20);
    const phy_vec3 places[] = {{-1.5f, 0, 0}, {0, 0, -0.5f}, {0, 0, 0.5f}};
    phy_body balls[COUNT(places)];
    for (size_t i = 0; i < COUNT(places); i++) {
        balls[i] = ADD(world, .at = places[i], .velocity = {i == 0 ? speed : 0, 0, 0}, .mass = 1, .restitution = 1,
                       .friction = friction);
    }
    run(world, 1);
    const float energy = energy_of(world, balls[0]) + energy_of(world, balls[1]) + energy_of(world, balls[2]);
    expect_between(energy / (speed * speed / 2), 0.85f, 1.002f);
    expect_between(phy_body_linear_velocity(world, balls[0]).x / speed, -1 / 3.0,
                   0); /* -1/5 if smooth, -1/3 against one of 2 kg */
}

/* Three layers of 4 by 4 boxes are enough for conjugate gradients. */
static void a_landing_on_a_pile_is_one_hit_with_the_whole_impulse(void) {
    phy_world *world = make_world();
    add_ground(world);
    for (int layer = 0; layer < 3; layer++) {
        const int side = 4 - layer % 2;
        for (int i = 0; i < side * side; i++) {
            const int column = i % side, row = i / side;
            const float shift = 0.5f * (float)(layer % 2);
            ADD(world, .shape = cube(0.25f), .mass = 1, .restless = true,
                .at = {0.51f * ((float)column + shift), 0.25f + 0.5f * (float)layer, 0.51f * ((float)row + shift)});
        }
    }
    step(world, 20);
    const float speed = vary("speed", 2, 1, 8), mass = vary("mass", 1, 0.2f, 5);
    const float gap = speed * STEP * vary("gap in steps", 1.8f, 1.1f, 2);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(0.2f), .at = {0.51f, 1.7f + gap, 0.51f}, .mass = mass,
                              .velocity = {0, -speed, 0});
    expect_ok(phy_body_set_hit_speed(world, ball, speed / 4));
    const phy_event hit = run_until_event(world, PHY_CONTACT_HIT);
    measure("impulse error", relative_error(hit.impulse, mass * (hit.approach_speed + GRAVITY * STEP)), 0.05f, SHARE);
    expect_equal(run_counting_events(world, 0.1f).of[PHY_CONTACT_HIT], 0);
}

/* The overlap of rounding makes zero acceleration a nearly perfect first guess, with the wrong forces. */
static void a_pressed_contact_reports_the_impulse_that_holds_it(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 3000, 1, 5000), force = mass * vary("acceleration", 1.05f, 0.1f, 10);
    ADD(world, .type = PHY_STATIC, .shape = box(200, 1, 200), .at = {0, -1, 0}, .friction = FRICTIONLESS);
    const phy_body crate =
        ADD(world, .shape = box(2, 1, 0.9f), .at = {-2.3f, 1, 0}, .mass = mass, .friction = FRICTIONLESS);
    const phy_body post = ADD(world, .type = PHY_KINEMATIC, .shape = phy_shape_capsule(0.3f, 0.6f), .at = {0, 0.9f, 0},
                              .friction = FRICTIONLESS);
    for (int i = 0; i < 5; i++) {
        expect_ok(phy_body_apply_force(world, crate, vec(force, 0, 0)));
        step(world, 1);
        phy_contact contact;
        expect_equal(phy_body_contacts(world, post, &contact, 1), 1);
        measure("impulse error", relative_error(contact.impulse, force * STEP), 0.02f, SHARE);
    }
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(a_body_slides_over_a_floor_of_separate_blocks),
                                      CASE(a_raised_block_stops_a_sliding_box),
                                      CASE(a_pressed_contact_reports_the_impulse_that_holds_it),
                                      CASE(a_landing_on_a_pile_is_one_hit_with_the_whole_impulse),
                                      CASE(upright_cylinders_stay_on_a_plane_at_any_bearing),
                                      CASE(an_impact_passes_through_a_row_of_balls),
                                      CASE(friction_adds_no_energy_to_an_impact_on_two_balls_at_once)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
