/* Jointed bodies in fast or random motion. */
#include "topics.h"

enum {
    PARTS = 8
};

typedef struct mechanism {
    phy_body parts[PARTS];
    phy_joint joints[PARTS - 1];
} mechanism;

static phy_joint_def random_joint(const phy_world *world, phy_body a, phy_body b) {
    const phy_joint_type types[] = {PHY_FIXED, PHY_REVOLUTE, PHY_REVOLUTE, PHY_SPHERICAL, PHY_SPHERICAL, PHY_GENERIC};
    const size_t type_count = COUNT(types);
    phy_joint_def def = phy_joint_def_default(types[(size_t)random_between(0, (float)type_count - 0.01f)]);
    const phy_vec3 anchor = phy_vec3_lerp(position_of(world, a), position_of(world, b), 0.5f);
    const bool is_reversed = random_between(0, 1) < 0.3f;
    phy_joint_def_set_axis(&def, world, is_reversed ? b : a, is_reversed ? a : b, anchor, random_direction());
    const float range = random_between(0.3f, 1.2f);
    if (def.type == PHY_REVOLUTE) {
        def.limits[PHY_DOF_MAIN] = (phy_range){-range, range};
    } else if (def.type == PHY_SPHERICAL) {
        def.limits[PHY_DOF_RX] = (phy_range){-range, range};
        def.swing_limit = range;
    } else if (def.type == PHY_GENERIC) { /* a universal joint */
        def.limits[PHY_DOF_RY] = def.limits[PHY_DOF_RZ] = (phy_range){-range, range};
    }
    return def;
}

/* A tree of limited joints about `centre`. Its parts meet the ground and not each other. */
static mechanism add_random_mechanism(phy_world *world, phy_vec3 centre) {
    const float size = vary("part size", 0.4f, 0.15f, 0.8f);
    const float spread = vary("mass spread", 5, 1, 30);
    mechanism made;
    for (int i = 0; i < PARTS; i++) {
        const phy_body parent = i == 0 ? NO_BODY : made.parts[(int)random_between(0, (float)i - 0.01f)];
        const phy_vec3 way = random_direction();
        const phy_vec3 at = phy_vec3_add_scaled(i == 0 ? centre : position_of(world, parent), way, size);
        made.parts[i] = ADD(world, .shape = phy_shape_capsule(0.2f * size, 0.3f * size), .at = at,
                            .turn = phy_quat_between(Y_AXIS, way), .mass = powf(spread, random_between(0, 1)));
        expect_ok(phy_collider_set_filter(world, collider_of(world, made.parts[i]), (phy_filter){2, 1}));
        if (i > 0) {
            made.joints[i - 1] = add_joint(world, random_joint(world, parent, made.parts[i]));
        }
    }
    return made;
}

typedef struct totals {
    phy_vec3 centre;                     /* of mass */
    phy_vec3 momentum, angular_momentum; /* the latter about that centre */
    float mass, energy;
} totals;

static totals add_up(const phy_world *world, const mechanism *thing) {
    phy_vec3 centre = ORIGIN;
    float mass = 0;
    for (int i = 0; i < PARTS; i++) {
        mass += phy_body_mass(world, thing->parts[i]);
        centre =
            phy_vec3_lerp(centre, position_of(world, thing->parts[i]), phy_body_mass(world, thing->parts[i]) / mass);
    }
    totals sum = {.centre = centre, .mass = mass, .energy = total_energy(world, thing->parts, PARTS)};
    for (int i = 0; i < PARTS; i++) {
        sum.momentum = phy_vec3_add(sum.momentum, momentum_of(world, thing->parts[i]));
        sum.angular_momentum = phy_vec3_add(sum.angular_momentum, angular_momentum_of(world, thing->parts[i], centre));
    }
    return sum;
}

static void a_tumbling_mechanism_keeps_its_momentum(void) {
    phy_world *world = make_weightless_world();
    const mechanism thing = add_random_mechanism(world, ORIGIN);
    const phy_vec3 spin = phy_vec3_scale(random_direction(), 3);
    for (int i = 0; i < PARTS; i++) {
        const phy_vec3 carried = phy_vec3_cross(spin, position_of(world, thing.parts[i]));
        expect_ok(phy_body_set_linear_velocity(world, thing.parts[i], phy_vec3_add(carried, vec(5, 0, 0))));
        expect_ok(phy_body_set_angular_velocity(world, thing.parts[i], spin));
    }
    const totals before = add_up(world, &thing);
    run(world, 3);
    const totals after = add_up(world, &thing);
    measure("linear change", relative_vector_error(after.momentum, before.momentum), 0.01f, SHARE);
    measure("angular change", relative_vector_error(after.angular_momentum, before.angular_momentum), 0.05f, SHARE);
    const phy_vec3 travel = phy_vec3_scale(before.momentum, 3 / before.mass);
    measure("travel error", relative_vector_error(phy_vec3_sub(after.centre, before.centre), travel), 0.01f, SHARE);
    /* A joint that strikes its limit takes energy, and the two momenta bound how much. */
    measure("energy gained", after.energy / before.energy - 1, 0.01f, SHARE);
    measure("gap", widest_gap(world, thing.joints, PARTS - 1), 0.005f, METRES);
}

static float lowest_point(const phy_world *world, const mechanism *thing) {
    float lowest = INFINITY;
    for (int i = 0; i < PARTS; i++) {
        lowest = fminf(lowest, lowest_point_of(world, thing->parts[i]));
    }
    return lowest;
}

static void a_dropped_mechanism_lands_in_one_piece(void) {
    phy_world *world = make_world();
    add_ground(world);
    const mechanism thing = add_random_mechanism(world, vec(0, 4, 0));
    const float start = add_up(world, &thing).energy;
    float gained = 0;
    float gap = 0;
    float lost_in_flight = 0;
    bool is_falling = true;
    for (int i = 0; i < 300; i++) {
        step(world, 1);
        gained = worse(gained, add_up(world, &thing).energy / start - 1);
        is_falling = is_falling && lowest_point(world, &thing) > 0.3f; /* more than a step from the ground */
        lost_in_flight = is_falling ? 1 - add_up(world, &thing).energy / start : lost_in_flight;
        gap = worse(gap, widest_gap(world, thing.joints, PARTS - 1));
    }
    measure("energy gained", gained, 0.01f, SHARE);
    /* A first-order integrator loses g^2 t dt / 2 for each kg, which is 2% of a fall from 4 m. */
    measure("energy lost in flight", lost_in_flight, 0.03f, SHARE);
    measure("final height error", fabsf(lowest_point(world, &thing)), 0.005f, METRES);
    measure("gap in the crash", gap, 0.03f, METRES);
    measure("gap at the end", widest_gap(world, thing.joints, PARTS - 1), 0.005f, METRES);
}

static void a_whirling_weight_keeps_its_speed(void) {
    phy_world *world = make_weightless_world();
    const phy_joint_type types[] = {PHY_REVOLUTE, PHY_SPHERICAL, PHY_DISTANCE};
    const phy_joint_type type = types[CHOOSE("revolute", "spherical", "rod")];
    const float length = vary("length", 1, 0.3f, 3);
    const float rate = vary("rad/s", 4, 1, 6);
    const phy_body weight = ADD(world, .shape = phy_shape_sphere(0.1f * length), .at = {length, 0, 0},
                                .velocity = {0, rate * length, 0}, .spin = {0, 0, rate});
    phy_joint_def def = joint_between(world, type, NO_BODY, weight);
    if (type != PHY_DISTANCE) {
        phy_joint_def_set_axis(&def, world, NO_BODY, weight, ORIGIN, Z_AXIS);
    }
    add_joint(world, def);
    float turned = 0;
    for (int i = 0; i < 120; i++) {
        const phy_vec3 from = position_of(world, weight);
        step(world, 1);
        const phy_vec3 to = position_of(world, weight);
        turned += atan2f(phy_vec3_cross(from, to).z, phy_vec3_dot(from, to));
    }
    measure("turn error", relative_error(turned, 2 * rate), 0.1f, SHARE);
    measure("speed change", relative_error(speed_of(world, weight), rate * length), 0.1f, SHARE);
    measure("length error", fabsf(phy_vec3_length(position_of(world, weight)) - length), 0.005f, METRES);
}

static void a_gyroscope_precesses_instead_of_falling(void) {
    phy_world *world = make_world();
    const float rate = vary("rad/s", 50, 40, 100);
    const float arm = vary("arm", 0.2f, 0.15f, 0.3f);
    const float precession = GRAVITY * arm / (0.4f * 0.25f * rate); /* m g L / I w, for a ball of radius 0.5 m */
    const phy_body top =
        ADD(world, .at = {arm, 0, 0}, .spin = {rate, precession, 0}, .velocity = {0, 0, -precession * arm});
    add_joint(world, phy_joint_def_spherical(world, NO_BODY, top, ORIGIN, X_AXIS));
    run(world, 2);
    const phy_vec3 at = position_of(world, top);
    measure("precession error", relative_error(atan2f(-at.z, at.x), 2 * precession), 0.05f, SHARE);
    measure("droop", fabsf(asinf(at.y / arm)), 0.1f, RADIANS);
}

static void a_loaded_bridge_holds(void) {
    require_feature(PHY_FEATURE_JOINT_LOOPS);
    phy_world *world = make_world();
    const float mass = vary("plank mass", 10, 1, 50);
    phy_joint joints[13];
    phy_body last = NO_BODY;
    for (int i = 0; i < 12; i++) { /* born straight, where the tension has no limit */
        const phy_body plank =
            ADD(world, .shape = box(0.23f, 0.05f, 1), .at = {0.5f * (float)i + 0.25f, 0, 0}, .mass = mass);
        joints[i] = add_hinge(world, last, plank, vec(0.5f * (float)i, 0, 0), Z_AXIS);
        last = plank;
    }
    joints[12] = add_hinge(world, NO_BODY, last, vec(6, 0, 0), Z_AXIS);
    const phy_body load =
        ADD(world, .shape = cube(0.4f), .at = {3, 0.6f, 0}, .mass = mass * vary("load share", 5, 1, 20));
    run(world, 4);
    measure("gap", widest_gap(world, joints, COUNT(joints)), 0.005f, METRES);
    measure("load's speed", speed_of(world, load), 0.1f, METRES_PER_SECOND);
    measure("load's gap or overlap", fabsf(clearance_of(world, load)), 0.01f, METRES);
    expect_ok(phy_joint_destroy(world, joints[0]));
    expect_ok(phy_joint_destroy(world, joints[12]));
    expect_ok(phy_body_destroy(world, load));
    expect_to_lift_off(world, last);
}

TOPIC(mechanisms, CASE(a_tumbling_mechanism_keeps_its_momentum), CASE(a_dropped_mechanism_lands_in_one_piece),
      CASE(a_whirling_weight_keeps_its_speed), CASE(a_gyroscope_precesses_instead_of_falling),
      CASE(a_loaded_bridge_holds));
