/* Contacts that are found ahead of time must not stop what would never have touched. */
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
        hop = worse(hop, phy_body_linear_velocity(world, body).y);
    }
    measure("hop", hop, 0.02f, METRES_PER_SECOND);
    measure("speed error", relative_error(phy_body_linear_velocity(world, body).x, speed), 0.01f, SHARE);
}

static void a_raised_block_stops_a_sliding_box(void) {
    phy_world *world = make_world();
    const float rise = vary("rise", 0.02f, 0.01f, 0.5f);
    add_ground(world);
    ADD(world, .type = PHY_STATIC, .shape = box(2, 0.5f, 2), .at = {3, rise - 0.5f, 0});
    const phy_body body = ADD(world, .shape = box(0.5f, 0.1f, 0.5f), .at = {0, 0.1f, 0},
                              .velocity = {vary("speed", 1, 0.4f, 1.5f), 0, 0}, .friction = FRICTIONLESS);
    run(world, 2);
    expect_below(position_of(world, body).x, 0.505f);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(a_body_slides_over_a_floor_of_separate_blocks),
                                      CASE(a_raised_block_stops_a_sliding_box)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
