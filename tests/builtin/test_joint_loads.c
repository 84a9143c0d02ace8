/* Heavy loads that pass through light jointed bodies into contacts. */
#include "cases.h"
#include "observe.h"

#include <physics/builtin.h>

static void light_fingers_hold_a_heavy_box(void) {
    const bool hinged = CHOOSE("sliding", "hinged");
    const float ratio = vary("box over finger", 100, 10, 1000), half = vary("half size", 0.1f, 0.03f, 0.5f);
    const float mass = vary("mass", 1, 0.1f, 50), friction = vary("friction", 0.8f, 0.3f, 1.2f);
    const float force = vary("hold", 2, 1.25f, 10) * mass * GRAVITY / (2 * friction); /* 2 mu N = hold m g */
    const phy_quat turn = yaw(vary("yaw", 0, -1, 2));
    phy_world *world = make_world();
    phy_body fingers[2];
    for (int side = -1; side <= 1; side += 2) {
        const phy_vec3 inward = phy_quat_rotate(turn, vec((float)-side, 0, 0));
        const phy_vec3 at = phy_vec3_scale(inward, -1.2f * half);
        const phy_body finger = ADD(world, .shape = box(0.2f * half, 0.8f * half, 0.8f * half), .turn = turn, .at = at,
                                    .friction = friction, .mass = mass / ratio, .restless = true);
        fingers[side > 0] = finger;
        if (hinged) { /* like a door, two half sizes from its middle */
            const phy_vec3 pin = phy_vec3_add_scaled(at, phy_vec3_cross(Y_AXIS, inward), 2 * half);
            const float torque = 2.8f * half * force; /* enough, even if it presses with its far edge */
            DRIVE(world, add_hinge(world, NO_BODY, finger, pin, Y_AXIS), .effort = torque);
        } else {
            DRIVE(world, add_slider(world, NO_BODY, finger, inward), .damping = 100 * force, .velocity = 0.2f,
                  .max_force = force);
        }
    }
    const phy_body held =
        ADD(world, .shape = cube(half), .turn = turn, .mass = mass, .friction = friction, .restless = true);
    run(world, 10);
    expect_near(height_of(world, held), 0, 0.001);
    expect_ok(phy_body_destroy(world, fingers[0]));
    expect_ok(phy_body_destroy(world, fingers[1]));
    expect_to_lift_off(world, held);
}

#define WHEEL_RADIUS 0.4f

typedef struct cart {
    phy_body chassis;
    phy_joint axles[4];
    phy_vec3 forward;
    float mass;    /* of all that it is made of */
    float inertia; /* that mass, and the wheels' I / r^2 */
} cart;

static cart add_cart(phy_world *world, float chassis_mass, float wheel_mass, float drop) {
    const phy_quat turn = yaw(vary("heading", 0, -1, 2));
    const bool round = vary_flag("spheres");
    const phy_vec3 middle = {0, WHEEL_RADIUS + drop, 0}, across = phy_quat_rotate(turn, Z_AXIS);
    cart made = {.forward = phy_quat_rotate(turn, X_AXIS), .mass = chassis_mass + 4 * wheel_mass};
    made.inertia = made.mass + 4 * wheel_mass * (round ? 0.4f : 0.5f);
    made.chassis =
        ADD(world, .shape = box(2, 0.2f, 0.8f), .at = middle, .turn = turn, .mass = chassis_mass, .restless = true);
    for (int i = 0; i < 4; i++) {
        const phy_vec3 at = phy_vec3_add(middle, phy_quat_rotate(turn, vec(i < 2 ? 1.5f : -1.5f, 0, i % 2 ? 1 : -1)));
        const phy_body wheel =
            ADD(world, .shape = round ? phy_shape_sphere(WHEEL_RADIUS) : phy_shape_cylinder(WHEEL_RADIUS, 0.1f),
                .at = at, .turn = phy_quat_between(Y_AXIS, across), .mass = wheel_mass, .friction = 1);
        made.axles[i] = add_hinge(world, made.chassis, wheel, at, phy_vec3_negate(across));
    }
    return made;
}

static float speed_along(const phy_world *world, const cart *driven) {
    return phy_vec3_dot(phy_body_linear_velocity(world, driven->chassis), driven->forward);
}

static void a_heavy_cart_on_light_wheels_lands_and_stays_down(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float mass = vary("mass", 10000, 100, 20000), drop = vary("drop", 0.2f, 0, 1);
    const cart made = add_cart(world, mass, mass / vary("cart over wheel", 1000, 30, 2000), drop);
    run(world, sqrtf(2 * drop / GRAVITY) + STEP);
    float high = -1, low = 1;
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        high = fmaxf(high, height_of(world, made.chassis) - WHEEL_RADIUS);
        low = fminf(low, height_of(world, made.chassis) - WHEEL_RADIUS);
    }
    expect_below(high, 0.002f);
    expect_above(low, -0.02f);
    expect_near(height_of(world, made.chassis), WHEEL_RADIUS, 0.005);
    expect_below(speed_of(world, made.chassis), 0.01f);
}

static void a_heavy_cart_on_light_wheels_gains_speed_at_force_over_mass(void) {
    const bool loose = CHOOSE("heavy chassis", "loose load");
    phy_world *world = make_world();
    add_ground(world);
    const float mass = vary("mass", 10000, 100, 20000), wheel = mass / vary("cart over wheel", 1000, 30, 2000);
    const float acceleration = vary("acceleration", 1, 0.3f, 2);
    const cart made = add_cart(world, loose ? 10 * wheel : mass, wheel, 0);
    if (loose) {
        ADD(world, .shape = cube(0.5f), .at = {0, WHEEL_RADIUS + 0.7f, 0}, .mass = mass, .friction = 1);
    }
    run(world, 1);
    const float torque = (made.inertia + (loose ? mass : 0)) * acceleration * WHEEL_RADIUS / 4;
    for (int i = 0; i < 4; i++) {
        DRIVE(world, made.axles[i], .effort = torque);
    }
    run(world, 2);
    expect_near(speed_along(world, &made), 2 * acceleration, 0.02f * 2 * acceleration);
    const float travel = acceleration * 2 * 2 / 2; /* a t^2 / 2 */
    expect_near(phy_vec3_dot(position_of(world, made.chassis), made.forward), travel, 0.03f * travel);
}

static void a_heavy_cart_on_light_wheels_keeps_its_motors_speed_and_stops_with_them(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float mass = vary("mass", 10000, 100, 20000), speed = vary("speed", 2, 0.5f, 5);
    const cart made = add_cart(world, mass, mass / vary("cart over wheel", 1000, 30, 2000), 0);
    const float torque = made.mass * 3 * WHEEL_RADIUS / 4; /* for 3 m/s^2 */
    for (int stage = 1; stage >= 0; stage--) {
        for (int i = 0; i < 4; i++) {
            DRIVE(world, made.axles[i], .damping = 100 * torque, .max_force = torque,
                  .velocity = (float)stage * speed / WHEEL_RADIUS);
        }
        run(world, speed / 3 + 0.25f);
        float worst = 0;
        for (int i = 0; i < 30; i++) {
            step(world, 1);
            worst = fmaxf(worst, fabsf(speed_along(world, &made) - (float)stage * speed));
        }
        expect_below(worst, 0.02f * speed);
    }
}

static void a_light_chain_on_the_ground_bears_a_heavy_block(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float half = vary("half size", 0.2f, 0.1f, 0.5f), ratio = vary("block over link", 1000, 30, 1000);
    phy_body last = NO_BODY;
    for (int i = -2; i <= 2; i++) {
        const float x = 2.1f * half * (float)i;
        const phy_body link = ADD(world, .shape = box(half, 0.5f * half, half), .at = {x, 0.5f * half, 0}, .mass = 1);
        if (last.id != 0) {
            add_hinge(world, last, link, vec(x - 1.05f * half, 0.5f * half, 0), Z_AXIS);
        }
        last = link;
    }
    const phy_body block = ADD(world, .shape = cube(2 * half), .at = {0, 3 * half, 0}, .mass = ratio, .restless = true);
    float low = 1;
    for (int i = 0; i < 120; i++) {
        step(world, 1);
        low = fminf(low, height_of(world, block) - 3 * half);
    }
    expect_above(low, -0.02f); /* a load that is set down at once sags twice as far as it rests, on two contacts */
    expect_vector(position_of(world, block), vec(0, 3 * half, 0), 0.005f);
    expect_below(speed_of(world, block), 0.01f);
    expect_to_lift_off(world, last);
}

static void a_leg_of_light_parts_bears_a_heavy_body(void) {
    phy_world *world = make_world();
    add_ground(world);
    const int count = (int)vary("parts", 5, 1, 8);
    const float mass = vary("body over part", 1000, 30, 1000);
    const phy_vec3 top = {0, 0.2f * (float)count + 0.25f, 0};
    const phy_body body = ADD(world, .shape = cube(0.25f), .at = top, .mass = mass);
    phy_body last = body;
    for (int i = count; i > 0; i--) {
        const phy_body part =
            ADD(world, .shape = box(0.3f, 0.1f, 0.3f), .at = {0, 0.2f * (float)i - 0.1f, 0}, .mass = 1);
        add_joint(world, phy_joint_def_fixed(world, last, part, vec(0, 0.2f * (float)i, 0)));
        last = part;
    }
    run_until_asleep(world, body);
    expect_vector(position_of(world, body), top, 0.006f);
    expect_to_lift_off(world, body);
}

/* Momentum is shared, and none goes to inertia that the slider does not have. */
static void a_heavy_box_sweeps_a_light_slider_aside_without_slowing(void) {
    phy_world *world = make_weightless_world();
    const float ratio = vary("box over slider", 100, 3, 1000), speed = vary("speed", 3, 0.5f, 10);
    const phy_body flap = ADD(world, .shape = box(0.05f, 0.5f, 0.5f), .at = {0.7f, 0, 0}, .mass = 1);
    add_slider(world, NO_BODY, flap, X_AXIS);
    const phy_body ram = ADD(world, .shape = cube(0.5f), .velocity = {speed, 0, 0}, .mass = ratio);
    run(world, 1);
    expect_near(momentum_of(world, ram).x + momentum_of(world, flap).x, ratio * speed, 0.002f * ratio * speed);
    expect_near(speed_of(world, flap), speed * ratio / (ratio + 1), 0.03f * speed);
}

MAIN_WITH(phy_backend_builtin(), false, COSTLY_CASE(light_fingers_hold_a_heavy_box, 3),
          CASE(a_heavy_cart_on_light_wheels_lands_and_stays_down),
          COSTLY_CASE(a_heavy_cart_on_light_wheels_gains_speed_at_force_over_mass, 3),
          COSTLY_CASE(a_heavy_cart_on_light_wheels_keeps_its_motors_speed_and_stops_with_them, 3),
          CASE(a_light_chain_on_the_ground_bears_a_heavy_block), CASE(a_leg_of_light_parts_bears_a_heavy_body),
          CASE(a_heavy_box_sweeps_a_light_slider_aside_without_slowing))
