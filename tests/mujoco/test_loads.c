/* How joints, springs and piles carry a load: shared, bounded where they break, and with no loss to softness. */
#include "cases.h"
#include "observe.h"

#include <physics/mujoco.h>

static void each_footing_of_a_welded_wall_bears_its_column(void) {
    enum {
        MOST = 12
    };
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
    expect_between(taken / (threshold * STEP), 0.95, 1.05);
}

static void the_weakest_link_of_a_chain_breaks_alone(void) {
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
    const float rate = 2 * PHY_PI * vary("hertz", 4, 0.5f, 8), mass = vary("mass", 12, 0.1f, 1000);
    const phy_body weight = ADD(world, .mass = mass, .restless = true);
    DRIVE(world, add_slider(world, NO_BODY, weight, Y_AXIS), .stiffness = mass * rate * rate);
    run(world, 3);
    const float sag = GRAVITY / (rate * rate);
    const float swing = hypotf(height_of(world, weight) + sag, phy_body_linear_velocity(world, weight).y / rate);
    measure("swing error", relative_error(swing, sag), 0.1f, SHARE);
}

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
                                      CASE(each_footing_of_a_welded_wall_bears_its_column),
                                      CASE(two_hinges_share_a_door),
                                      CASE(a_breaking_joint_passes_on_no_more_than_its_threshold),
                                      CASE(the_weakest_link_of_a_chain_breaks_alone),
                                      CASE(an_undamped_spring_keeps_its_swing),
                                      COSTLY_CASE(a_pile_of_light_boxes_carries_a_heavy_one, 3),
                                      CASE(an_impact_passes_along_a_long_row_of_balls)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
