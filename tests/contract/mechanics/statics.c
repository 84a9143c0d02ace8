/* Bodies that lean, balance and wedge. */
#include "topics.h"

static void a_tall_box_tips_only_past_its_critical_slope(void) {
    phy_world *world = make_world();
    const bool is_steep = CHOOSE("under it", "past it");
    const float height = vary("half height", 1, 0.15f, 2);
    const float width = height * vary("width share", 0.3f, 0.2f, 0.5f);
    const phy_quat slope = phy_quat_from_axis_angle(Z_AXIS, atanf(width / height) * (is_steep ? 1.15f : 0.85f));
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = slope, .friction = 1);
    const phy_body body = ADD(world, .shape = box(width, height, width),
                              .at = phy_quat_rotate(slope, vec(0, height, 0)), .turn = slope, .friction = 1);
    run(world, 4);
    const float tilt = angle_between(phy_body_pose(world, body).rotation, slope);
    measure("wrong outcomes", (is_steep ? tilt > 1 : tilt < 0.02f) ? 0 : 1, 0, TIMES);
}

static void a_ladder_leans_on_a_smooth_wall(void) {
    phy_world *world = make_world();
    const float half = vary("half length", 1.5f, 0.4f, 3);
    const float lean = vary("degrees", 25, 10, 35) * DEGREE; /* it holds while tan(lean) < 2 mu = 1 */
    const float thickness = 0.03f * half;
    add_ground(world);
    ADD(world, .type = PHY_STATIC, .shape = box(1, 5, 5), .at = {-1, 5, 0}, .friction = FRICTIONLESS);
    const phy_vec3 at = vec(half * sinf(lean) + thickness * cosf(lean), half * cosf(lean) + thickness * sinf(lean), 0);
    const phy_body ladder = ADD(world, .shape = box(thickness, half, 0.2f * half), .at = at, .restless = true,
                                .turn = phy_quat_from_axis_angle(Z_AXIS, lean), .mass = vary("mass", 10, 0.5f, 200));
    run(world, 10);
    measure("moves", phy_vec3_distance(position_of(world, ladder), at), 0.005f, METRES);
    expect_to_lift_off(world, ladder);
}

static void a_smooth_ball_rests_in_a_narrow_groove(void) {
    phy_world *world = make_world();
    const float radius = vary("radius", 0.5f, 0.1f, 1.5f);
    const float angle = vary("half angle", 30, 10, 60) * DEGREE;
    for (int side = -1; side <= 1; side += 2) {
        ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(),
            .turn = phy_quat_from_axis_angle(Z_AXIS, (float)side * (PHY_PI / 2 - angle)));
    }
    const float height = radius / sinf(angle);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = {0, height + 0.3f, 0},
                              .friction = FRICTIONLESS, .restless = true);
    run(world, 3);
    measure("depth in a side", fabsf(height_of(world, ball) - height) * sinf(angle), 0.002f, METRES);
    measure("speed", speed_of(world, ball), 0.01f, METRES_PER_SECOND);
}

static void a_seesaw_balances_by_the_law_of_the_lever(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 10, 1, 200);
    const float ratio = vary("mass ratio", 2, 1.2f, 4);
    const phy_body plank = ADD(world, .shape = box(2.5f, 0.05f, 0.5f), .mass = mass * vary("plank share", 1, 0.2f, 3));
    const phy_joint pivot = add_hinge(world, NO_BODY, plank, vec(0, 1, 0), Z_AXIS); /* above it, so it is stable */
    ADD(world, .shape = cube(0.2f), .at = {-2, 0.25f, 0}, .mass = mass, .restless = true);
    const phy_body heavy = ADD(world, .shape = cube(0.2f), .at = {2 / ratio, 0.25f, 0}, .mass = mass * ratio);
    float tilt = 0;
    for (int i = 0; i < 240; i++) {
        step(world, 1);
        tilt = worse(tilt, fabsf(coordinate_of(world, pivot)));
    }
    measure("tilt", tilt, 0.02f, RADIANS);

    /* A quarter more on one side makes it a pendulum that swings about a new balance: torque / k (1 - cos w t). */
    const float heavier = 1.25f * mass * ratio, plank_mass = phy_body_mass(world, plank);
    const float torque = 0.25f * 2 * mass * GRAVITY;
    const float stiffness = GRAVITY * (plank_mass + 0.75f * (mass + heavier));
    const float per_kg = 0.75f * 0.75f + 2 * 0.2f * 0.2f / 3; /* of a weight under the pivot */
    const float inertia =
        plank_mass * (1 + 2.5f * 2.5f / 3) + mass * (per_kg + 4) + heavier * (per_kg + 4 / (ratio * ratio));
    expect_ok(phy_body_set_mass(world, heavy, heavier));
    run(world, 1);
    const float expected = torque / stiffness * (1 - cosf(sqrtf(stiffness / inertia)));
    measure("error once unbalanced", fabsf(-coordinate_of(world, pivot) - expected), 0.02f, RADIANS);
}

static void a_ram_pushes_a_row_of_boxes(void) {
    phy_world *world = make_world();
    const float size = vary("size", 1, 0.3f, 2);
    const float speed = vary("speed", 1, 0.2f, 2);
    add_ground(world);
    const phy_body ram = ADD(world, .type = PHY_KINEMATIC, .shape = cube(size / 2), .at = {0, size / 2, 0},
                             .velocity = {speed, 0, 0}, .friction = FRICTIONLESS);
    phy_body last = NO_BODY;
    for (int i = 1; i <= 6; i++) {
        last = ADD(world, .shape = cube(size / 2), .at = {size * (float)i, size / 2, 0});
    }
    run(world, 3);
    const phy_vec3 expected = phy_vec3_add(position_of(world, ram), vec(6 * size, 0, 0));
    measure("last box's error", phy_vec3_distance(position_of(world, last), expected), 0.03f, METRES);
}

/* Its joints are locked or stiffly driven, and its weight is over its feet. */
static void a_stiff_robot_stands_on_light_feet(void) {
    phy_world *world = make_world();
    const float height = vary("height", 0.5f, 0.15f, 2), mass = 12 * height * height * height;
    const float foot_share = vary("a foot's share of the mass", 0.02f, 0.005f, 0.08f);
    const bool is_driven = CHOOSE("locked", "driven");
    add_ground(world);
    const phy_body trunk = ADD(world, .shape = box(0.05f * height, 0.2f * height, 0.1f * height),
                               .at = {0, 0.71f * height, 0}, .mass = 0.3f * mass);
    for (int side = -1; side <= 1; side += 2) {
        const float z = 0.06f * height * (float)side;
        phy_body below = ADD(world, .shape = box(0.07f * height, 0.015f * height, 0.03f * height),
                             .at = {0.02f * height, 0.015f * height, z}, .mass = foot_share * mass);
        for (int i = 0; i < 3; i++) {
            const float joint_height = (0.03f + 0.235f * (float)i) * height;
            const phy_body above = i == 2 ? trunk
                                          : ADD(world, .shape = box(0.03f * height, 0.11f * height, 0.03f * height),
                                                .at = {0, joint_height + 0.12f * height, z}, .mass = 0.17f * mass);
            const phy_joint hinge = add_hinge(world, below, above, vec(0, joint_height, z), Z_AXIS);
            if (is_driven) {
                const float stiffness = 30 * mass * GRAVITY * height;
                DRIVE(world, hinge, .stiffness = stiffness, .damping = 0.05f * stiffness);
            } else {
                expect_ok(phy_joint_set_limits(world, hinge, PHY_DOF_MAIN, (phy_range){0, 0}));
            }
            below = above;
        }
    }
    float sway = 0;
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        sway = worse(sway, fabsf(position_of(world, trunk).x));
    }
    measure("sway, of its height", sway / height, 0.005f, SHARE);
}

static void a_plate_under_a_smooth_load_gains_speed_at_force_over_mass(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 2, 0.1f, 20), ratio = vary("mass ratio", 50, 5, 1000);
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", 0, -1, 2)), X_AXIS);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = FRICTIONLESS);
    const phy_body plate =
        ADD(world, .shape = box(2, 0.06f, 2), .at = {0, 0.06f, 0}, .mass = mass, .friction = FRICTIONLESS);
    const phy_body load =
        ADD(world, .shape = cube(0.4f), .at = {0, 0.52f, 0}, .mass = mass * ratio, .friction = FRICTIONLESS);
    for (int i = 0; i < 30; i++) {
        expect_ok(phy_body_apply_force(world, plate, phy_vec3_scale(way, 2 * mass)));
        step(world, 1);
    }
    measure("distance error", relative_error(phy_vec3_dot(position_of(world, plate), way), 0.25f), 0.05f, SHARE);
    measure("height error", fabsf(height_of(world, load) - 0.52f), 0.002f, METRES);
}

TOPIC(statics, CASE(a_stiff_robot_stands_on_light_feet),
      CASE(a_plate_under_a_smooth_load_gains_speed_at_force_over_mass),
      CASE(a_tall_box_tips_only_past_its_critical_slope), CASE(a_ladder_leans_on_a_smooth_wall),
      CASE(a_smooth_ball_rests_in_a_narrow_groove), CASE(a_seesaw_balances_by_the_law_of_the_lever),
      CASE(a_ram_pushes_a_row_of_boxes));
