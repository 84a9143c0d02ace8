/* Springs, motors and servos. */
#include "topics.h"

/* A ball on a hinge through its centre, or on a level slider. */
typedef struct axle {
    phy_world *world;
    phy_joint joint;
    float inertia; /* kg m^2, or kg */
} axle;

static axle make_axle(phy_joint_type type) {
    phy_world *world = make_world();
    const float radius = vary("radius", 0.5f, 0.05f, 1.5f);
    const float mass = vary("mass", 2, 0.1f, 500);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .mass = mass);
    if (type == PHY_PRISMATIC) {
        const phy_vec3 level = phy_quat_rotate(yaw(vary("heading", 0, -3, 2)), X_AXIS);
        return (axle){world, add_slider(world, NO_BODY, ball, level), mass};
    }
    const phy_joint hinge = add_hinge(world, NO_BODY, ball, ORIGIN, vary_direction("axis", Z_AXIS));
    return (axle){world, hinge, 0.4f * mass * radius * radius};
}

static axle choose_axle(void) {
    return make_axle(CHOOSE("revolute", "prismatic") ? PHY_PRISMATIC : PHY_REVOLUTE);
}

static void a_spring_drive_sags_by_mg_over_k(void) {
    phy_world *world = make_world();
    const unsigned decade = CHOOSE("k 1e2", "k 1e3", "k 1e4", "k 1e5", "k 1e6");
    const float stiffness = fminf(100 * powf(10, (float)decade) * vary("times k", 1, 1, 9), 1e6f);
    const float mass = vary("mass", 10, 0.5f, 20);
    const float tilt = vary("tilt", 0, -0.3f, 1);
    const phy_vec3 axis = phy_quat_rotate(yaw(vary("heading", 0, -1, 2)), vec(sinf(tilt), cosf(tilt), 0));
    const phy_shape shape = phy_shape_sphere(vary("radius", 0.5f, 0.05f, 1.5f));
    const phy_body weight = ADD(world, .shape = shape, .mass = mass, .restless = vary_flag("awake"));
    const phy_joint slider = add_slider(world, NO_BODY, weight, axis);
    DRIVE(world, slider, .stiffness = stiffness, .damping = 2 * sqrtf(stiffness * mass));
    run(world, 5);
    const float sag = mass * GRAVITY * cosf(tilt) / stiffness;
    measure("sag error", relative_error(-coordinate_of(world, slider), sag), 0.02f, SHARE);
}

static void a_saturated_motor_accelerates_at_its_force_over_inertia(void) {
    const axle motor = choose_axle();
    const float acceleration = vary("acceleration", 5, 0.5f, 40);
    DRIVE(motor.world, motor.joint, .damping = 1000 * motor.inertia, .velocity = 100,
          .max_force = acceleration * motor.inertia);
    run(motor.world, 1);
    measure("acceleration error", relative_error(rate_of(motor.world, motor.joint), acceleration), 0.02f, SHARE);
    /* a t^2 / 2, to that 2% and a first-order integrator's dt / t. */
    measure("travel error", relative_error(coordinate_of(motor.world, motor.joint), acceleration / 2), 0.04f, SHARE);
}

static void a_critically_damped_servo_follows_its_curve(void) {
    const phy_drive_model model = (phy_drive_model)CHOOSE("force model", "acceleration model");
    const axle servo = make_axle(PHY_REVOLUTE);
    const float target = vary("target", 9, -12, 15);
    const float frequency = vary("rad/s", 5, 2, 8);
    const float scale = model == PHY_DRIVE_FORCE ? servo.inertia : 1;
    DRIVE(servo.world, servo.joint, .model = model, .stiffness = scale * frequency * frequency,
          .damping = scale * 2 * frequency, .position = target);
    float error = 0;
    for (int i = 1; i <= 180; i++) {
        step(servo.world, 1);
        const float phase = frequency * STEP * (float)i;
        const float expected = target * (1 - (1 + phase) * expf(-phase));
        error = worse(error, fabsf(coordinate_of(servo.world, servo.joint) - expected));
    }
    measure("error, of the target", error / fmaxf(fabsf(target), 1), 0.03f, SHARE);
}

static void a_motor_stops_at_a_limit_of_two_turns(void) {
    const float sign = CHOOSE("upper", "lower") ? -1.0f : 1.0f;
    const axle motor = make_axle(PHY_REVOLUTE);
    const float limit = 2 * PHY_PI * vary("turns", 2, 0.3f, 3);
    const float speed = vary("rad/s", 10, 6, 25);
    expect_ok(phy_joint_set_limits(motor.world, motor.joint, PHY_DOF_MAIN, (phy_range){-limit, limit}));
    DRIVE(motor.world, motor.joint, .damping = 100 * motor.inertia, .velocity = sign * speed,
          .max_force = motor.inertia * vary("acceleration", 50, 20, 500));
    float furthest = 0;
    for (int i = 0; i < 240; i++) {
        step(motor.world, 1);
        furthest = worse(furthest, sign * coordinate_of(motor.world, motor.joint));
    }
    measure("overshoot", furthest - limit, 0.02f, RADIANS);
    measure("final error", fabsf(sign * coordinate_of(motor.world, motor.joint) - limit), 0.02f, RADIANS);
}

static void a_motor_settles_at_its_rated_speed(void) {
    const axle motor = choose_axle();
    const float rated = vary("rated speed", 10, 0.5f, 40);
    const float force = motor.inertia * rated / vary("time constant", 0.2f, 0.005f, 0.4f);
    DRIVE(motor.world, motor.joint, .max_force = force, .max_velocity = rated, .effort = 10 * force);
    run(motor.world, 2.5f);
    const float before = coordinate_of(motor.world, motor.joint);
    run(motor.world, 0.5f);
    measure("speed error", relative_error(rate_of(motor.world, motor.joint), rated), 0.01f, SHARE);
    measure("travel error", relative_error(coordinate_of(motor.world, motor.joint) - before, 0.5f * rated), 0.01f,
            SHARE);
}

static void drive_every_coordinate(phy_world *world, phy_body a, phy_body b, float frequency) {
    phy_joint_def def = joint_between(world, PHY_GENERIC, a, b);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        def.limits[dof] = (phy_range){-INFINITY, INFINITY};
    }
    const phy_joint joint = add_joint(world, def);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        DRIVE(world, joint, .dof = dof, .model = PHY_DRIVE_ACCELERATION, .stiffness = frequency * frequency,
              .damping = frequency, .position = random_between(-0.5f, 0.5f));
    }
}

static void a_driven_joint_between_free_bodies_keeps_their_momentum(void) {
    phy_world *world = make_weightless_world();
    const float mass = vary("mass", 2, 0.2f, 100);
    const float ratio = vary("mass ratio", 3, 0.2f, 10);
    const float radius = vary("radius", 0.5f, 0.2f, 1.5f);
    const phy_shape shape = phy_shape_sphere(radius);
    const phy_vec3 apart = phy_vec3_scale(vary_direction("line", X_AXIS), 2.4f * radius);
    const phy_vec3 spin = vary_direction("spin axis", Y_AXIS);
    const phy_vec3 drift = phy_vec3_scale(vary_direction("drift", vec(0.5f, 0.2f, -0.3f)), 0.6f);
    const phy_body a = ADD(world, .shape = shape, .mass = mass, .velocity = drift, .spin = spin);
    const phy_body b = ADD(world, .shape = shape, .mass = mass * ratio, .at = apart, .spin = spin,
                           .velocity = phy_vec3_add(drift, phy_vec3_cross(spin, apart)));
    drive_every_coordinate(world, a, b, vary("rad/s", 5, 2, 10));
    phy_vec3 linear[2];
    phy_vec3 angular[2];
    for (int i = 0; i < 2; i++) {
        run(world, 2 * (float)i);
        const phy_vec3 centre = phy_vec3_lerp(position_of(world, a), position_of(world, b), ratio / (1 + ratio));
        linear[i] = phy_vec3_add(momentum_of(world, a), momentum_of(world, b));
        angular[i] = phy_vec3_add(angular_momentum_of(world, a, centre), angular_momentum_of(world, b, centre));
    }
    /* Left alone the two would turn alike, so this shows that the drives have worked. */
    expect_above(angle_between(phy_body_pose(world, a).rotation, phy_body_pose(world, b).rotation), 0.05f);
    measure("linear change", relative_vector_error(linear[1], linear[0]), 0.01f, SHARE);
    measure("angular change", relative_vector_error(angular[1], angular[0]), 0.01f, SHARE);
}

/* A box between two fingers, whose friction can carry `hold` times its weight: 2 mu N = hold m g. */
static phy_body grip_box(phy_world *world, float hold) {
    const float half = vary("half size", 0.1f, 0.03f, 0.5f);
    const float mass = vary("mass", 1, 0.1f, 50);
    const float finger_mass = mass * vary("finger mass share", 0.5f, 0.1f, 3);
    const float friction = vary("friction", 0.8f, 0.3f, 1.2f);
    const phy_quat turn = yaw(vary("yaw", 0, -1, 2));
    const float force = hold * mass * GRAVITY / (2 * friction);
    for (int side = -1; side <= 1; side += 2) {
        const phy_vec3 inward = phy_quat_rotate(turn, vec((float)-side, 0, 0));
        const phy_body finger =
            ADD(world, .shape = box(0.2f * half, 0.8f * half, 0.8f * half), .turn = turn, .friction = friction,
                .at = phy_vec3_scale(inward, -1.2f * half), .mass = finger_mass, .restless = true);
        DRIVE(world, add_slider(world, NO_BODY, finger, inward), .damping = 100 * force, .velocity = 0.2f,
              .max_force = force);
    }
    return ADD(world, .shape = cube(half), .turn = turn, .mass = mass, .friction = friction, .restless = true);
}

static void two_fingers_hold_a_box(void) {
    phy_world *world = make_world();
    const phy_body held = grip_box(world, vary("hold", 2, 1.25f, 10));
    run(world, 10);
    measure("slip", fabsf(height_of(world, held)), 0.001f, METRES);
}

static void two_weak_fingers_drop_a_box(void) {
    phy_world *world = make_world();
    const float hold = vary("hold", 0.8f, 0.3f, 0.9f);
    const phy_body held = grip_box(world, hold);
    step(world, 2);
    const float before = phy_body_linear_velocity(world, held).y;
    step(world, 3); /* it is still between them, and falls at g (1 - hold) */
    const float acceleration = (before - phy_body_linear_velocity(world, held).y) / (3 * STEP);
    measure("friction error", relative_error(GRAVITY - acceleration, hold * GRAVITY), 0.03f, SHARE);
    run(world, 1.5f - 5 * STEP); /* even at a tenth of g it falls 1.1 m */
    measure("boxes kept", height_of(world, held) < -0.5f ? 0 : 1, 0, TIMES);
    expect_above(height_of(world, held), -GRAVITY * 1.5f * 1.5f / 2); /* the fingers have slowed it below free fall */
}

TOPIC(drives, CASE(a_spring_drive_sags_by_mg_over_k), CASE(a_saturated_motor_accelerates_at_its_force_over_inertia),
      CASE(a_critically_damped_servo_follows_its_curve), CASE(a_motor_stops_at_a_limit_of_two_turns),
      CASE(a_motor_settles_at_its_rated_speed), CASE(a_driven_joint_between_free_bodies_keeps_their_momentum),
      CASE(two_fingers_hold_a_box), CASE(two_weak_fingers_drop_a_box));
