/* How joints, springs and piles carry a load: shared, bounded where they break, and with no loss to softness. */
#include "cases.h"
#include "observe.h"

#include <physics/mujoco.h>

static void a_pile_of_light_boxes_carries_a_heavy_one(void) {
    phy_world *world = make_world();
    add_ground(world);
    for (int i = 0; i < 18; i++) {
        const int row = i / 3 % 3, layer = i / 9;
        ADD(world, .shape = cube(0.1f), .mass = 1,
            .at = {0.2f * (float)(i % 3 - 1), 0.1f + 0.2f * (float)layer, 0.2f * (float)(row - 1)});
    }
    const phy_body crate = ADD(world, .shape = box(0.27f, 0.2f, 0.27f), .mass = vary("mass", 1000, 100, 5000),
                               .at = {0, 0.6f + vary("drop", 0.3f, 0, 0.5f), 0});
    float lowest = INFINITY;
    for (int i = 0; i < 40; i++) {
        step(world, 1);
        lowest = fminf(lowest, height_of(world, crate));
    }
    expect_between(lowest, 0.594, 0.601);
}

static void an_impact_passes_along_a_long_row_of_balls(void) {
    phy_world *world = make_weightless_world();
    const int count = (int)vary("balls", 30, 3, 40);
    const float speed = vary("speed", 2, 0.2f, 5);
    phy_body last = NO_BODY;
    for (int i = 0; i < count; i++) {
        last = ADD(world, .shape = phy_shape_sphere(0.05f), .at = {i > 0 ? 0.10005f * (float)i : -0.02f, 0, 0},
                   .velocity = {i > 0 ? 0 : speed, 0, 0}, .restitution = 1, .friction = FRICTIONLESS, .restless = true);
    }
    run(world, 0.5f);
    measure("speed error", relative_error(speed_of(world, last), speed), 0.02f, SHARE);
}

/* The platform alone would ring far too fast for a step, and be damped. With its load it does not. */
static void a_light_platform_on_a_spring_keeps_its_loads_swing(void) {
    phy_world *world = make_world();
    const bool is_tied = CHOOSE("the load lies on it", "a rod holds the load");
    const float load = 100, mass = vary("platform's mass", 1, 0.1f, 2), rate = 2 * PHY_PI * vary("hertz", 4, 2, 4);
    const float sag = GRAVITY / (rate * rate);
    const phy_body platform = ADD(world, .shape = box(1, 0.05f, 1), .mass = mass, .restless = true);
    const phy_body crate = ADD(world, .shape = cube(0.3f), .at = {0, is_tied ? 1 : 0.35f, 0}, .mass = load);
    DRIVE(world, add_slider(world, NO_BODY, platform, Y_AXIS), .stiffness = (load + mass) * rate * rate,
          .position = sag / 2);
    if (is_tied) {
        add_slider(world, NO_BODY, crate, Y_AXIS);
        add_joint(world, joint_between(world, PHY_DISTANCE, platform, crate));
    }
    run(world, 2.5f);
    float swing = 0;
    for (int i = 0; i < 30; i++) {
        step(world, 1);
        swing = worse(swing, fabsf(height_of(world, platform) + sag / 2));
    }
    measure("error of the swing", relative_error(swing, sag / 2), 0.1f, SHARE);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(a_light_platform_on_a_spring_keeps_its_loads_swing),
                                      COSTLY_CASE(a_pile_of_light_boxes_carries_a_heavy_one, 3),
                                      CASE(an_impact_passes_along_a_long_row_of_balls)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
