/* Pendulums, ropes, pulleys, gears, loops and chains. */
#include "topics.h"

enum {
    CHAIN_LINKS = 20,
    TOWER_BLOCKS = 10
};

/* 2 pi sqrt(L / g), over the arithmetic-geometric mean of 1 and cos(amplitude / 2). */
static float pendulum_period(float length, float amplitude) {
    float arithmetic = 1;
    float geometric = cosf(amplitude / 2);
    for (int i = 0; i < 4; i++) {
        const float mean = (arithmetic + geometric) / 2;
        geometric = sqrtf(arithmetic * geometric);
        arithmetic = mean;
    }
    return 2 * PHY_PI * sqrtf(length / GRAVITY) / arithmetic;
}

typedef struct swing {
    float period, last_amplitude;
} swing;

/* Watches a bob that hangs from the origin for 10 s, in the XY plane of `turn`. */
static swing watch_swing(phy_world *world, phy_body bob, phy_quat turn) {
    float first_crossing = 0;
    float last_crossing = 0;
    float previous = 0;
    float peak = 0;
    int crossings = 0;
    swing seen = {0, 0};
    for (int i = 0; i < 600; i++) {
        step(world, 1);
        const phy_vec3 at = phy_quat_unrotate(turn, position_of(world, bob));
        const float angle = atan2f(at.x, -at.y);
        peak = worse(peak, fabsf(angle));
        if (i > 0 && (angle < 0) != (previous < 0)) {
            last_crossing = STEP * ((float)i + previous / (previous - angle));
            first_crossing = crossings++ == 0 ? last_crossing : first_crossing;
            seen.last_amplitude = peak;
            peak = 0;
        }
        previous = angle;
    }
    seen.period = 2 * (last_crossing - first_crossing) / (float)(crossings - 1);
    return seen;
}

static void a_pendulum_keeps_its_period_and_amplitude(void) {
    phy_world *world = make_world();
    const phy_joint_type types[] = {PHY_REVOLUTE, PHY_SPHERICAL, PHY_DISTANCE};
    const phy_joint_type type = types[CHOOSE("revolute", "spherical", "rod")];
    const float length = vary("length", 1, 0.4f, 4);
    const float radius = length * vary("radius share", 0.1f, 0.03f, 0.3f);
    const float amplitude = vary("amplitude", 0.3f, 0.1f, 1);
    const phy_quat turn = yaw(vary("heading", 0, -1, 2));
    const phy_vec3 at = phy_quat_rotate(turn, vec(length * sinf(amplitude), -length * cosf(amplitude), 0));
    const phy_body bob = ADD(world, .shape = phy_shape_sphere(radius), .at = at, .mass = vary("mass", 1, 0.05f, 500));
    phy_joint_def def = joint_between(world, type, NO_BODY, bob);
    if (type != PHY_DISTANCE) {
        phy_joint_def_set_axis(&def, world, NO_BODY, bob, ORIGIN, phy_quat_rotate(turn, Z_AXIS));
    }
    add_joint(world, def);
    const swing seen = watch_swing(world, bob, turn);
    /* I / m L, where a rod does not turn the bob. */
    const float equivalent = length + (type == PHY_DISTANCE ? 0 : 0.4f * radius * radius / length);
    measure("period error", relative_error(seen.period, pendulum_period(equivalent, amplitude)), 0.01f, SHARE);
    measure("amplitude error", relative_error(seen.last_amplitude, amplitude), 0.1f, SHARE);
}

static void a_rope_is_slack_and_then_taut(void) {
    phy_world *world = make_world();
    const float length = vary("length", 2, 0.5f, 6);
    const float slack = length * vary("slack share", 0.5f, 0.2f, 0.8f);
    const float mass = vary("mass", 3, 0.05f, 1000);
    const phy_shape shape = phy_shape_sphere(vary("radius", 0.1f, 0.02f, 1));
    const phy_vec3 down = vary_direction("down", vec(0, -1, 0));
    expect_ok(phy_world_set_gravity(world, phy_vec3_scale(down, GRAVITY)));
    const phy_body weight = ADD(world, .shape = shape, .at = phy_vec3_scale(down, length - slack), .mass = mass);
    phy_joint_def def = joint_between(world, PHY_DISTANCE, NO_BODY, weight);
    def.limits[PHY_DOF_MAIN] = (phy_range){0, length};
    const phy_joint rope = add_joint(world, def);
    const int free_steps = (int)(sqrtf(2 * slack / GRAVITY) / STEP) - 2;
    step(world, free_steps);
    measure("fall error", relative_error(speed_of(world, weight), GRAVITY * STEP * (float)free_steps), 0.002f, SHARE);
    float longest = 0;
    for (int i = 0; i < 120; i++) {
        step(world, 1);
        longest = worse(longest, phy_vec3_length(position_of(world, weight)));
    }
    const float off_the_end = phy_vec3_distance(position_of(world, weight), phy_vec3_scale(down, length));
    measure("length error", worse(longest - length, off_the_end), 0.005f, METRES);
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    const phy_vec3 tension = phy_vec3_scale(down, -mass * GRAVITY);
    measure("tension error", relative_vector_error(phy_joint_force(world, rope), tension), 0.02f, SHARE);
}

static void a_pulley_shares_the_weights_by_its_ratio(void) {
    phy_world *world = make_world();
    const bool on_sliders = CHOOSE("hanging", "on sliders");
    const float ratio = vary("ratio", 1, 0.4f, 3);
    const float mass_a = vary("mass", 2, 0.1f, 300);
    const float mass_b = mass_a * ratio * vary("share of balance", 0.5f, 0.1f, 0.8f);
    const float radius = vary("radius", 0.5f, 0.05f, 1.5f);
    const phy_vec3 at_b = phy_quat_rotate(yaw(vary("heading", 0, -1, 2)), vec(2 * radius, 0, 0));
    const phy_vec3 at_a = phy_vec3_negate(at_b);
    const phy_vec3 rope = vec(0, vary("wheel height", 15, 12, 30), 0); /* b rises by up to 10 m */
    const phy_body a = ADD(world, .shape = phy_shape_sphere(radius), .at = at_a, .mass = mass_a);
    const phy_body b = ADD(world, .shape = phy_shape_sphere(radius), .at = at_b, .mass = mass_b);
    if (on_sliders) {
        add_slider(world, NO_BODY, a, Y_AXIS);
        add_slider(world, NO_BODY, b, Y_AXIS);
    }
    add_joint(world,
              phy_joint_def_pulley(world, a, b, at_a, at_b, phy_vec3_add(at_a, rope), phy_vec3_add(at_b, rope), ratio));
    float stretch = 0;
    for (int i = 0; i < 60; i++) {
        step(world, 1);
        stretch = worse(stretch, fabsf(height_of(world, a) + ratio * height_of(world, b)));
    }
    /* The rope pulls a with T and b with ratio T, and keeps a + ratio b still. For 2 kg and 1 kg that is g / 3. */
    const float tension = GRAVITY * (1 + ratio) / (1 / mass_a + ratio * ratio / mass_b);
    const float acceleration = GRAVITY - tension / mass_a;
    measure("acceleration error", relative_error(-phy_body_linear_velocity(world, a).y, acceleration), 0.01f, SHARE);
    /* a t^2 / 2, to that 1% and a first-order integrator's dt / t. */
    measure("travel error", relative_error(-height_of(world, a), acceleration / 2), 0.03f, SHARE);
    measure("rope error", stretch, 0.005f, METRES);
}

static void gears_do_not_slip(void) {
    phy_world *world = make_world();
    const bool is_rack = CHOOSE("two wheels", "rack and pinion");
    const float ratio = vary("ratio", 2, 0.25f, 6) * (vary_flag("reversed") ? -1.0f : 1.0f);
    const float mass = vary("mass", 2, 0.1f, 100);
    const float other_mass = mass * vary("mass ratio", 3, 0.1f, 10);
    const phy_vec3 axis = vary_direction("axis", Z_AXIS);
    const phy_vec3 level = phy_quat_rotate(yaw(vary("other heading", 0, -1, 2)), X_AXIS);
    const phy_vec3 other_axis = vary_direction("other axis", Z_AXIS);
    const float radius = vary("radius", 0.5f, 0.1f, 1.2f);
    const phy_body a = ADD(world, .shape = phy_shape_sphere(radius), .mass = mass);
    const phy_body b = ADD(world, .shape = phy_shape_sphere(radius), .mass = other_mass, .at = {0, 3, 0});
    const phy_joint first = add_hinge(world, NO_BODY, a, ORIGIN, axis);
    const phy_joint second =
        is_rack ? add_slider(world, NO_BODY, b, level) : add_hinge(world, NO_BODY, b, vec(0, 3, 0), other_axis);
    add_joint(world, phy_joint_def_gear(world, first, second, ratio));
    /* I_a + I_b / ratio^2, where a ball has I = 2/5 m r^2. */
    const float per_kg = 0.4f * radius * radius;
    const float inertia = per_kg * mass + (is_rack ? 1 : per_kg) * other_mass / (ratio * ratio);
    const float acceleration = 4;
    float slip = 0;
    for (int i = 0; i < 180; i++) {
        expect_ok(phy_body_apply_torque(world, a, phy_vec3_scale(axis, inertia * acceleration)));
        step(world, 1);
        slip = worse(slip, fabsf(coordinate_of(world, first) + ratio * coordinate_of(world, second)));
    }
    measure("slip", slip, 0.01f, RADIANS);
    measure("acceleration error", relative_error(rate_of(world, first), 3 * acceleration), 0.01f, SHARE);
    measure("travel error", relative_error(coordinate_of(world, first), 3 * 3 * acceleration / 2), 0.02f, SHARE);
}

static void a_ball_joint_leans_on_its_cone_and_twist_limits(void) {
    phy_world *world = make_world();
    const float cone = vary("cone", 0.5f, 0.15f, 1.2f);
    const float twist = vary("twist", 0.3f, 0.1f, 1.2f);
    const float length = vary("length", 0.5f, 0.15f, 1.5f);
    const float mass = vary("mass", 2, 0.1f, 100);
    const float sign = vary_flag("twisted back") ? -1.0f : 1.0f;
    const phy_vec3 axis = phy_quat_rotate(yaw(vary("heading", 0, -1, 2)), X_AXIS);
    const phy_body arm = ADD(world, .shape = phy_shape_sphere(0.4f * length), .at = phy_vec3_scale(axis, length),
                             .mass = mass, .restless = true);
    expect_ok(phy_body_set_damping(world, arm, 2, 2));
    phy_joint_def def = phy_joint_def_spherical(world, NO_BODY, arm, ORIGIN, axis);
    def.swing_limit = cone;
    def.limits[PHY_DOF_RX] = (phy_range){-twist, twist};
    const phy_joint joint = add_joint(world, def);
    for (int i = 0; i < 240; i++) {
        const phy_vec3 along = phy_vec3_normalize(position_of(world, arm));
        expect_ok(phy_body_apply_torque(world, arm, phy_vec3_scale(along, sign * 0.1f * mass * GRAVITY * length)));
        step(world, 1);
    }
    const float leaning = acosf(phy_vec3_dot(axis, phy_vec3_normalize(position_of(world, arm))));
    measure("cone error", fabsf(leaning - cone), 0.02f, RADIANS);
    measure("twist error", fabsf(phy_joint_position(world, joint, PHY_DOF_RX) - sign * twist), 0.02f, RADIANS);
}

static phy_body add_bar(phy_world *world, phy_vec3 from, phy_vec3 to, float mass) {
    const float length = phy_vec3_distance(from, to);
    return ADD(world, .shape = box(0.45f * length, 0.05f * length, 0.05f * length), .mass = mass,
               .at = phy_vec3_lerp(from, to, 0.5f),
               .turn = phy_quat_between(X_AXIS, phy_vec3_normalize(phy_vec3_sub(to, from))));
}

static void a_swinging_four_bar_loop_stays_closed(void) {
    require_feature(PHY_FEATURE_JOINT_LOOPS);
    phy_world *world = make_world();
    const float length = vary("length", 1, 0.3f, 2);
    const float angle = vary("angle", 1, 0.4f, 1.2f);
    const float rocker = length * vary("rocker share", 1, 0.8f, 1.3f);
    const float mass = vary("mass", 1, 0.1f, 100);
    const float masses[] = {mass, mass * vary("coupler mass share", 1, 0.3f, 10), mass};
    const phy_quat turn = yaw(vary("heading", 0, -1, 2));
    const phy_vec3 down = phy_quat_rotate(turn, vec(sinf(angle), -cosf(angle), 0));
    const phy_vec3 base = phy_quat_rotate(turn, vec(1.5f * length, 0, 0));
    const phy_vec3 pins[] = {ORIGIN, phy_vec3_scale(down, length), phy_vec3_add_scaled(base, down, rocker), base};
    const phy_vec3 axis = phy_quat_rotate(turn, Z_AXIS);
    phy_joint joints[4];
    phy_body bars[3];
    phy_body last = NO_BODY;
    for (int i = 0; i < 3; i++) {
        bars[i] = add_bar(world, pins[i], pins[i + 1], masses[i]);
        joints[i] = add_hinge(world, last, bars[i], pins[i], axis);
        last = bars[i];
    }
    joints[3] = add_hinge(world, NO_BODY, last, base, axis);
    float gap = 0;
    float swung = 0;
    deviation energy = {.start = total_energy(world, bars, COUNT(bars))};
    float released = 0; /* by the fall to the foot of the swing */
    for (int i = 0; i < 300; i++) {
        step(world, 1);
        swung = worse(swung, fabsf(coordinate_of(world, joints[0])));
        gap = worse(gap, widest_gap(world, joints, COUNT(joints)));
        track_deviation(&energy, total_energy(world, bars, COUNT(bars)));
        released = worse(released, energy.start - potential_energy(world, bars, COUNT(bars)));
    }
    measure("gap", gap, 0.005f, METRES);
    expect_above(swung, angle);
    measure_energy_gained(&energy, released);
    measure_energy_lost(&energy, released);
}

static void a_chain_of_20_carries_100_times_a_link(void) {
    phy_world *world = make_world();
    const phy_joint_type type = CHOOSE("spherical", "revolute") ? PHY_REVOLUTE : PHY_SPHERICAL;
    const float link = vary("link length", 0.25f, 0.1f, 0.5f);
    const float mass = vary("link mass", 1, 0.05f, 20);
    const float angle = vary("degrees from hanging", 60, 0, 90) * DEGREE;
    const phy_quat turn = yaw(vary("heading", 0, -1, 2));
    const phy_vec3 along = phy_quat_rotate(turn, vec(link * sinf(angle), -link * cosf(angle), 0));
    phy_joint joints[CHAIN_LINKS];
    phy_body links[CHAIN_LINKS];
    phy_body last = NO_BODY;
    for (int i = 0; i < CHAIN_LINKS; i++) {
        const phy_vec3 pin = phy_vec3_scale(along, (float)i);
        const phy_body next = add_bar(world, pin, phy_vec3_add(pin, along), i == CHAIN_LINKS - 1 ? 100 * mass : mass);
        phy_joint_def def = phy_joint_def_default(type);
        phy_joint_def_set_axis(&def, world, last, next, pin, phy_quat_rotate(turn, Z_AXIS));
        joints[i] = add_joint(world, def);
        last = links[i] = next;
    }
    float stretch = 0;
    float furthest = -angle;
    deviation energy = {.start = total_energy(world, links, CHAIN_LINKS)};
    for (int i = 0; i < 240; i++) {
        step(world, 1);
        float gaps = 0;
        for (int j = 0; j < CHAIN_LINKS; j++) {
            gaps += gap_of(world, joints[j]);
        }
        stretch = worse(stretch, gaps / (link * CHAIN_LINKS));
        const phy_vec3 end = phy_quat_unrotate(turn, position_of(world, last));
        furthest = worse(furthest, atan2f(-end.x, -end.y));
        track_deviation(&energy, total_energy(world, links, CHAIN_LINKS));
    }
    measure("stretch", stretch, 0.01f, SHARE);
    /* Nearly all the mass is in the last link, which rises as far as it fell. */
    measure("amplitude error", fabsf(furthest - angle) / fmaxf(angle, 0.1f), 0.1f, SHARE);
    /* Hanging straight, the masses' depths add up to 19^2 / 2 + 100 * 19.5 links. The stretch that is allowed frees 1%
     * of that energy, so a small swing is judged as if it had a tenth. */
    const float hanging = mass * GRAVITY * link * (19 * 19 / 2.0f + 100 * 19.5f);
    const float swing_energy = hanging * fmaxf(1 - cosf(angle), 0.1f);
    measure_energy_gained(&energy, swing_energy);
    measure_energy_lost(&energy, swing_energy);
}

static void a_welded_tower_with_a_heavy_top_does_not_bend(void) {
    phy_world *world = make_world();
    const float size = vary("size", 0.5f, 0.2f, 1);
    const float mass = vary("mass", 1, 0.1f, 50);
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", 0, -1, 2)), X_AXIS);
    const float push = 100 * mass * GRAVITY * vary("push over weight", 0.5f, 0.1f, 1);
    phy_body top = NO_BODY;
    phy_joint welds[TOWER_BLOCKS];
    for (int i = 0; i < TOWER_BLOCKS; i++) {
        const phy_body block = ADD(world, .shape = cube(size / 2), .at = {0, size * ((float)i + 0.5f), 0},
                                   .mass = i == TOWER_BLOCKS - 1 ? 100 * mass : mass);
        welds[i] = add_joint(world, phy_joint_def_fixed(world, top, block, vec(0, size * (float)i, 0)));
        top = block;
    }
    const phy_vec3 start = position_of(world, top);
    float bend = 0;
    for (int i = 0; i < 180; i++) {
        expect_ok(phy_body_apply_force(world, top, phy_vec3_scale(way, i < 120 ? push : 0)));
        step(world, 1);
        bend = worse(bend, phy_vec3_distance(position_of(world, top), start));
    }
    measure("bend", bend, 0.01f, METRES);
    expect_ok(phy_joint_destroy(world, welds[0]));
    expect_to_lift_off(world, top);
}

TOPIC(linkages, CASE(a_pendulum_keeps_its_period_and_amplitude), CASE(a_rope_is_slack_and_then_taut),
      CROWDED_CASE(a_pulley_shares_the_weights_by_its_ratio), CASE(gears_do_not_slip),
      CASE(a_ball_joint_leans_on_its_cone_and_twist_limits), CROWDED_CASE(a_swinging_four_bar_loop_stays_closed),
      CASE(a_chain_of_20_carries_100_times_a_link), CASE(a_welded_tower_with_a_heavy_top_does_not_bend));
