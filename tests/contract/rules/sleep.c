/* Falling asleep and waking. */
#include "topics.h"

typedef struct sleeping_ball {
    phy_world *world;
    phy_body ground, ball;
} sleeping_ball;

static sleeping_ball make_sleeping_ball(void) {
    sleeping_ball scene = {.world = make_world()};
    scene.ground = add_ground(scene.world);
    scene.ball = ADD(scene.world, .at = {0, 0.5f, 0}, .mass = 1);
    run_until_asleep(scene.world, scene.ball);
    return scene;
}

static void a_body_at_rest_falls_asleep_and_then_does_not_move(void) {
    const sleeping_ball scene = make_sleeping_ball();
    const phy_pose pose = phy_body_pose(scene.world, scene.ball);
    expect_equal(run_counting_events(scene.world, 1).total, 0);
    expect_pose(phy_body_pose(scene.world, scene.ball), pose, 0);
    expect_near(speed_of(scene.world, scene.ball), 0, 0);
    expect_equal(phy_world_stats(scene.world).awake_bodies, 0);
    expect_equal(phy_body_contacts(scene.world, scene.ball, NULL, 0), 1);
    expect(!phy_body_is_awake(scene.world, scene.ground));
}

static void nothing_faster_than_5_cm_a_second_falls_asleep(void) {
    phy_world *world = make_weightless_world();
    const float radius = vary("radius", 0.5f, 0.02f, 5);
    const bool spins = CHOOSE("gliding", "spinning");
    const phy_vec3 way = vary_direction("direction", vec(1, 1, 1));
    const phy_body ball =
        ADD(world, .shape = phy_shape_sphere(radius), .velocity = phy_vec3_scale(way, spins ? 0 : 0.055f),
            .spin = phy_vec3_scale(way, spins ? 0.055f / radius : 0));
    run(world, 3);
    expect(phy_body_is_awake(world, ball));
}

static void sleep_can_be_forbidden_to_a_body_or_a_world(void) {
    const sleeping_ball scene = make_sleeping_ball();
    const bool is_world = CHOOSE("the body", "the world");
    for (int allow = 0; allow <= 1; allow++) {
        expect_ok(is_world ? phy_world_set_allow_sleep(scene.world, allow)
                           : phy_body_set_allow_sleep(scene.world, scene.ball, allow));
        expect(phy_body_is_awake(scene.world, scene.ball));
        run(scene.world, 3);
        expect_equal(phy_body_is_awake(scene.world, scene.ball), !allow);
        expect_equal(phy_body_sleep(scene.world, scene.ball) == PHY_OK, allow);
    }
}

static phy_status disturb(const sleeping_ball *scene, unsigned way) {
    phy_world *world = scene->world;
    switch (way) {
    case 0:
        return phy_body_wake(world, scene->ball);
    case 1:
        return phy_body_apply_impulse(world, scene->ball, vec(0.01f, 0, 0));
    case 2:
        return phy_body_apply_force(world, scene->ball, X_AXIS);
    case 3:
        return phy_body_apply_torque(world, scene->ball, Y_AXIS);
    case 4:
        return phy_body_set_linear_velocity(world, scene->ball, X_AXIS);
    case 5:
        return phy_body_teleport(world, scene->ball, phy_pose_at(3, 0.5f, 0));
    case 6:
        return phy_world_set_gravity(world, vec(0, -9, 0));
    case 7:
        return phy_body_set_gravity_scale(world, scene->ball, -1);
    case 8:
        return phy_collider_set_filter(world, collider_of(world, scene->ball), (phy_filter){2, 1});
    case 9:
        return phy_collider_set_shape(world, collider_of(world, scene->ball), phy_shape_sphere(0.4f));
    default:
        return phy_collider_set_material(world, collider_of(world, scene->ground), (phy_material){.density = 1});
    }
}

static void a_sleeper_wakes_when_it_is_disturbed(void) {
    const sleeping_ball scene = make_sleeping_ball();
    expect_ok(disturb(&scene, CHOOSE("wake", "impulse", "force", "torque", "velocity", "teleport", "gravity",
                                     "gravity scale", "filter", "shape", "the ground's material")));
    expect(phy_body_is_awake(scene.world, scene.ball));
    step(scene.world, 3);
    expect(phy_body_is_awake(scene.world, scene.ball));
}

static void a_sleeper_takes_part_in_the_step_that_it_is_hit_in(void) {
    require_feature(PHY_FEATURE_SLEEP);
    phy_world *world = make_weightless_world();
    const phy_body sleeper = ADD(world, .mass = 1);
    run_until_asleep(world, sleeper);
    const phy_body ball = ADD(world, .at = {-2, 0, 0}, .velocity = {vary("speed", 4, 2, 10), 0, 0}, .mass = 1);
    const phy_vec3 before = momentum_of(world, ball);
    run(world, 1);
    expect_vector(phy_vec3_add(momentum_of(world, ball), momentum_of(world, sleeper)), before, 0.02f);
    /* (1 + e) / 2. With any declared accuracy e is within 0.05 of 0, and with none it is still at most 1. */
    expect_between(speed_of(world, sleeper) / before.x, 0.49, declared().accuracy == PHY_ACCURACY_NONE ? 1 : 0.525);
}

/* That an overlap parts at 3 m/s at most is a figure of the mechanics, which bind only with a declared accuracy. */
static void expect_to_be_pushed_aside(const sleeping_ball *scene) {
    run(scene->world, 0.5f);
    expect_between(position_of(scene->world, scene->ball).x,
                   declared().accuracy == PHY_ACCURACY_NONE ? -INFINITY : -3 * 0.5, -0.05);
}

static void a_sleeper_wakes_when_something_arrives_inside_it(void) {
    const sleeping_ball scene = make_sleeping_ball();
    const phy_body_type type = (phy_body_type)CHOOSE("dynamic", "static", "kinematic");
    const phy_vec3 inside = vec(0.8f, 0.5f, 0);
    if (CHOOSE("created", "teleported")) {
        const phy_body intruder = ADD(scene.world, .type = type, .at = {5, 0.5f, 0});
        run(scene.world, 1.5f);
        expect_ok(phy_body_teleport(scene.world, intruder, pose_at(inside)));
    } else {
        ADD(scene.world, .type = type, .at = inside);
    }
    expect_to_be_pushed_aside(&scene);
}

static void a_whole_stack_wakes_when_its_foot_goes(void) {
    phy_world *world = make_world();
    add_ground(world);
    phy_body balls[4];
    for (size_t i = 0; i < COUNT(balls); i++) {
        balls[i] = ADD(world, .at = {0, 0.5f + (float)i, 0});
    }
    run_until_asleep(world, balls[3]);
    expect_ok(phy_body_destroy(world, balls[0]));
    step(world, 6);
    expect_near(phy_body_linear_velocity(world, balls[3]).y, -6 * GRAVITY * STEP, 0.5f * GRAVITY * STEP);
}

static void a_sleeper_is_not_woken_by_what_does_not_concern_it(void) {
    const sleeping_ball scene = make_sleeping_ball();
    const phy_body other = ADD(scene.world, .at = {5, 2, 0}, .restless = true);
    run(scene.world, 1);
    add_shape(scene.world, other, phy_shape_sphere(0.2f), Y_AXIS);
    ADD(scene.world, .type = PHY_STATIC, .at = {-5, 0, 0});
    expect_ok(phy_body_set_user_data(scene.world, scene.ball, 1));
    expect(phy_query_ray_any(scene.world, vec(0, 5, 0), vec(0, -1, 0), 4.2f, NULL));
    step(scene.world, 2);
    expect_ok(phy_body_destroy(scene.world, other));
    step(scene.world, 2);
    expect(!phy_body_is_awake(scene.world, scene.ball));
}

static void a_body_put_to_sleep_hangs_in_the_air_until_woken(void) {
    require_feature(PHY_FEATURE_SLEEP);
    phy_world *world = make_world();
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.awake = CHOOSE("born asleep", "put to sleep");
    const phy_body ball = add_body(world, &def);
    add_shape(world, ball, phy_shape_sphere(0.5f), ORIGIN);
    if (def.awake) {
        step(world, 5);
        expect_ok(phy_body_sleep(world, ball));
    }
    const float height = height_of(world, ball);
    expect(!phy_body_is_awake(world, ball) && speed_of(world, ball) == 0);
    run(world, 0.5f);
    expect_near(height_of(world, ball), height, 0);
    expect_ok(phy_body_wake(world, ball));
    run(world, 0.5f);
    expect_near(speed_of(world, ball), GRAVITY / 2, 1e-3);
}

static void a_body_put_to_sleep_wakes_if_it_touches_one_that_is_awake(void) {
    const sleeping_ball scene = make_sleeping_ball();
    ADD(scene.world, .at = {0, 1.5f, 0}, .mass = 1, .restless = true);
    run(scene.world, 2);
    expect(phy_body_is_awake(scene.world, scene.ball));
    expect_ok(phy_body_sleep(scene.world, scene.ball));
    step(scene.world, 2);
    expect(phy_body_is_awake(scene.world, scene.ball));
}

static void a_jointed_sleeper_wakes_when_its_joint_changes(void) {
    phy_world *world = make_world();
    const phy_body weight = ADD(world, .mass = 1);
    phy_joint_def def = phy_joint_def_prismatic(world, NO_BODY, weight, ORIGIN, Y_AXIS);
    def.limits[PHY_DOF_MAIN] = (phy_range){0, 1};
    const phy_joint slider = add_joint(world, def);
    DRIVE(world, slider, .stiffness = 400, .damping = 40);
    run_until_asleep(world, weight);
    const unsigned change = CHOOSE("destroyed", "disabled", "limits", "target");
    switch (change) {
    case 0:
        expect_ok(phy_joint_destroy(world, slider));
        break;
    case 1:
        expect_ok(phy_joint_set_enabled(world, slider, false));
        break;
    case 2:
        expect_ok(phy_joint_set_limits(world, slider, PHY_DOF_MAIN, (phy_range){-1, 1}));
        break;
    default:
        expect_ok(phy_joint_set_target(world, slider, PHY_DOF_MAIN, (phy_drive_target){0.5f, 0, 0}));
    }
    expect(phy_body_is_awake(world, weight));
    run(world, 0.5f);
    const float sag = GRAVITY / 400; /* m g / k */
    const float expected[] = {-GRAVITY / 8, -GRAVITY / 8, -sag, 0.5f - sag};
    expect_near(height_of(world, weight), expected[change], 0.05f * fabsf(expected[change]));
}

static void waking_one_body_wakes_those_joined_to_it(void) {
    phy_world *world = make_weightless_world();
    const phy_joint_type type = (phy_joint_type)CHOOSE("fixed", "revolute", "prismatic", "spherical", "rod");
    const phy_body_type puller_type = CHOOSE("dynamic", "kinematic") ? PHY_KINEMATIC : PHY_DYNAMIC;
    const phy_body puller = ADD(world, .type = puller_type, .mass = 1);
    const phy_body middle = ADD(world, .at = {2, 0, 0}, .mass = 1);
    const phy_body last = ADD(world, .at = {4, 0, 0}, .mass = 1);
    add_joint(world, joint_between(world, type, puller, middle));
    add_joint(world, joint_between(world, type, middle, last));
    run_until_asleep(world, last);
    expect_ok(phy_body_set_linear_velocity(world, puller, vec(-3, 0, 0)));
    step(world, 1);
    expect(phy_body_is_awake(world, last));
    run(world, 0.5f);
    expect_near(phy_body_linear_velocity(world, last).x, puller_type == PHY_DYNAMIC ? -1 : -3, 0.05);
}

static void a_slow_motor_does_not_stall_asleep(void) {
    phy_world *world = make_world();
    const phy_body wheel = ADD(world, .mass = 1);
    const phy_joint hinge = add_hinge(world, NO_BODY, wheel, ORIGIN, Z_AXIS);
    DRIVE(world, hinge, .damping = 100, .velocity = 0.02f);
    run(world, 5);
    expect_near(coordinate_of(world, hinge), 0.1, 0.005);
}

static void a_sleeper_wakes_when_a_neighbour_becomes_solid_around_it(void) {
    const sleeping_ball scene = make_sleeping_ball();
    phy_world *world = scene.world;
    const unsigned way = CHOOSE("filter", "exclusion", "enabled", "grown", "new collider", "collider moved");
    const phy_body_type type = (phy_body_type)CHOOSE("dynamic", "static");
    const phy_body other = ADD(world, .type = type, .at = {way < 3 ? 0.8f : 1.1f, 0.5f, 0});
    const phy_collider collider = collider_of(world, other);
    expect_ok(phy_collider_set_filter(world, collider_of(world, scene.ball), (phy_filter){2, ~0u}));
    expect_ok(phy_collider_set_filter(world, collider, (phy_filter){1, way == 0 ? 1 : ~0u}));
    expect_ok(phy_body_set_pair_excluded(world, other, scene.ball, way == 1));
    expect_ok(phy_body_set_enabled(world, other, way != 2));
    run(world, 2);
    expect(!phy_body_is_awake(world, scene.ball) && !phy_body_is_awake(world, other));
    if (way == 0) {
        expect_ok(phy_collider_set_filter(world, collider, (phy_filter){1, ~0u}));
    } else if (way == 1) {
        expect_ok(phy_body_set_pair_excluded(world, other, scene.ball, false));
    } else if (way == 2) {
        expect_ok(phy_body_set_enabled(world, other, true));
    } else if (way == 3) {
        expect_ok(phy_collider_set_shape(world, collider, phy_shape_sphere(0.9f)));
    } else if (way == 4) {
        add_shape(world, other, phy_shape_sphere(0.5f), vec(-0.3f, 0, 0));
    } else {
        expect_ok(phy_collider_set_pose(world, collider, phy_pose_at(-0.3f, 0, 0)));
    }
    expect_to_be_pushed_aside(&scene);
}

static void a_sleeper_falls_when_what_it_lies_on_gives_way(void) {
    phy_world *world = make_world();
    const phy_body perch = ADD(world, .type = (phy_body_type)(1 + CHOOSE("static", "kinematic")));
    const phy_body ball = ADD(world, .at = {0, 1, 0});
    run_until_asleep(world, ball);
    switch (CHOOSE("made dynamic", "shrunk", "made one-way")) {
    case 0:
        expect_ok(phy_body_set_type(world, perch, PHY_DYNAMIC));
        break;
    case 1:
        expect_ok(phy_collider_set_shape(world, collider_of(world, perch), phy_shape_sphere(0.05f)));
        break;
    default:
        require_feature(PHY_FEATURE_ONE_WAY);
        expect_ok(phy_collider_set_one_way(world, collider_of(world, perch), vec(0, -1, 0)));
    }
    run(world, 0.25f);
    expect_near(speed_of(world, ball), GRAVITY / 4, 0.1);
}

static void a_steady_gentle_force_keeps_a_body_from_sleeping(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 100);
    for (int i = 0; i < 180; i++) {
        expect_ok(phy_body_apply_force(world, ball, X_AXIS));
        step(world, 1);
    }
    expect_near(speed_of(world, ball), 0.03, 1e-4);
}

static void a_pole_that_has_begun_to_tip_falls(void) {
    phy_world *world = make_world();
    const float length = vary("length", 2, 0.3f, 4), tilt = vary("tilt", 0.002f, 0.001f, 0.01f);
    const phy_body bob =
        ADD(world, .shape = phy_shape_sphere(0.05f), .at = {length * sinf(tilt), length * cosf(tilt), 0});
    add_hinge(world, NO_BODY, bob, ORIGIN, Z_AXIS);
    run(world, acoshf(0.2f / tilt) * sqrtf(length / GRAVITY)); /* the tilt grows as cosh(t sqrt(g / l)) */
    expect_near(position_of(world, bob).x / length, 0.2, 0.05);
}

static void a_weak_motor_turns_a_heavy_table(void) {
    phy_world *world = make_world();
    const float acceleration = vary("rad/s^2", 0.01f, 0.006f, 0.05f);
    const phy_joint axle =
        add_hinge(world, NO_BODY, ADD(world, .shape = phy_shape_sphere(1), .mass = 250), ORIGIN, Y_AXIS);
    DRIVE(world, axle, .effort = 100 * acceleration); /* I = 2/5 m r^2 */
    run(world, 5);
    expect_near(coordinate_of(world, axle), acceleration * 25 / 2, 0.02f * acceleration * 25 / 2);
}

static void a_ball_at_the_top_of_its_roll_comes_back(void) {
    phy_world *world = make_world();
    const float slope = vary("slope", 0.005f, 0.002f, 0.03f), radius = vary("radius", 0.3f, 0.05f, 1);
    const float deceleration = GRAVITY * sinf(slope) * 5 / 7, speed = 3 * deceleration;
    expect_ok(phy_world_set_gravity(world, vec(-GRAVITY * sinf(slope), -GRAVITY * cosf(slope), 0)));
    add_ground(world);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = {0, radius, 0}, .velocity = {speed, 0, 0},
                              .spin = {0, 0, -speed / radius});
    run(world, 6);
    expect_near(phy_body_linear_velocity(world, ball).x, -speed, 0.05f * speed);
}

static void a_supported_body_sleeps_and_does_not_drop_in_the_step_that_wakes_it(void) {
    require_feature(PHY_FEATURE_SLEEP);
    phy_world *world = make_world();
    const float mass = vary("mass", 2, 0.1f, 1000);
    const phy_vec3 lift = {0, mass * GRAVITY, 0};
    const phy_body held = ADD(world, .mass = mass, .friction = FRICTIONLESS);
    phy_buffer *saved = make_buffer();
    for (int i = 0; i < 120; i++) {
        expect_ok(phy_body_apply_support(world, held, lift, ORIGIN));
        if (i == 90) {
            expect_ok(phy_world_save(world, saved));
            expect_ok(phy_world_restore(world, saved->data, saved->size));
        }
        expect_vector(phy_body_applied_force(world, held), lift, 0);
        step(world, 1);
        expect(i < 60 || !phy_body_is_awake(world, held));
    }
    const phy_body pusher = ADD(world, .at = {-1.2f, 0, 0}, .velocity = {1, 0, 0}, .mass = mass);
    expect_ok(phy_body_set_gravity_scale(world, pusher, 0));
    for (int i = 0; i < 30; i++) {
        expect_ok(phy_body_apply_support(world, held, lift, ORIGIN));
        step(world, 1);
    }
    const phy_vec3 velocity = phy_body_linear_velocity(world, held);
    expect_near(hypotf(velocity.y, velocity.z), 0, 0.02);
    expect_between(velocity.x, 0.48, declared().accuracy == PHY_ACCURACY_NONE ? 1 : 0.52); /* (1 + e) / 2 */
}

TOPIC(sleep, CASE(a_supported_body_sleeps_and_does_not_drop_in_the_step_that_wakes_it),
      CASE(a_pole_that_has_begun_to_tip_falls), CASE(a_weak_motor_turns_a_heavy_table),
      CASE(a_ball_at_the_top_of_its_roll_comes_back), CASE(a_body_at_rest_falls_asleep_and_then_does_not_move),
      CASE(nothing_faster_than_5_cm_a_second_falls_asleep), CASE(sleep_can_be_forbidden_to_a_body_or_a_world),
      CASE(a_sleeper_wakes_when_it_is_disturbed), CASE(a_sleeper_takes_part_in_the_step_that_it_is_hit_in),
      CASE(a_sleeper_wakes_when_something_arrives_inside_it), CASE(a_whole_stack_wakes_when_its_foot_goes),
      CASE(a_sleeper_is_not_woken_by_what_does_not_concern_it), CASE(a_body_put_to_sleep_hangs_in_the_air_until_woken),
      CASE(a_body_put_to_sleep_wakes_if_it_touches_one_that_is_awake),
      CASE(a_jointed_sleeper_wakes_when_its_joint_changes), CASE(waking_one_body_wakes_those_joined_to_it),
      CASE(a_slow_motor_does_not_stall_asleep), CASE(a_sleeper_wakes_when_a_neighbour_becomes_solid_around_it),
      CASE(a_sleeper_falls_when_what_it_lies_on_gives_way), CASE(a_steady_gentle_force_keeps_a_body_from_sleeping));
