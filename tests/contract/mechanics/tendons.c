/* Fixed tendons: limits, springs, drives and armature on a sum of joint coordinates. */
#include "topics.h"

/* A term whose joint is a weight on a vertical slide of its own. */
static phy_tendon_term add_lift(phy_world *world, int place, float mass, float coefficient) {
    const phy_body weight = ADD(world, .at = {2 * (float)place, 0, 0}, .mass = mass, .restless = true);
    return (phy_tendon_term){add_slider(world, NO_BODY, weight, Y_AXIS), coefficient};
}

static void a_tendon_servo_holds_up_all_its_joints(void) {
    phy_world *world = make_world();
    const uint32_t counts[] = {1, 2, PHY_MAX_TENDON_TERMS}, count = counts[CHOOSE("1 term", "2 terms", "16 terms")];
    const float mass = vary("mass", 1, 0.05f, 50), stiffness = mass * vary("k over m", 400, 100, 1e4f);
    const float coefficient = vary("coefficient", 1, 0.2f, 5) / (float)count;
    phy_tendon_term terms[PHY_MAX_TENDON_TERMS];
    for (uint32_t i = 0; i < count; i++) {
        terms[i] = add_lift(world, (int)i, mass / (float)count, coefficient);
    }
    const phy_joint tendon = add_joint(world, phy_joint_def_tendon(terms, count));
    const float lever = coefficient * (float)count, tension = mass * GRAVITY / lever;
    DRIVE(world, tendon, .stiffness = stiffness, .damping = 2 * sqrtf(stiffness * mass) / lever);
    run(world, 4);
    measure("sag error", relative_error(-coordinate_of(world, tendon), tension / stiffness), 0.02f, SHARE);
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    measure("force error", relative_error(phy_joint_drive_force(world, tendon, PHY_DOF_MAIN), tension), 0.02f, SHARE);
}

/* With a + r b held, the force is f = g (1 + r) / (1 / m_a + r^2 / m_b). */
static void a_tendon_at_its_limit_is_an_atwood_machine(void) {
    phy_world *world = make_world();
    const unsigned kind = CHOOSE("a lower limit", "an upper limit", "locked");
    const float sign = kind == 1 ? -1 : 1, ratio = vary("ratio", 1, 0.3f, 3), mass = vary("mass", 1, 0.1f, 100);
    const float heavy = mass * ratio * vary("overweight", 3, 1.5f, 30);
    const phy_tendon_term terms[] = {add_lift(world, 0, mass, sign), add_lift(world, 1, heavy, sign * ratio)};
    phy_joint_def def = phy_joint_def_tendon(terms, 2);
    def.limits[PHY_DOF_MAIN] = (phy_range){kind == 1 ? -INFINITY : 0, kind == 0 ? INFINITY : 0};
    const phy_joint tendon = add_joint(world, def);
    run(world, 1);
    const float force = GRAVITY * (1 + ratio) / (1 / mass + ratio * ratio / heavy);
    measure("acceleration error", relative_error(rate_of(world, terms[0].joint), force / mass - GRAVITY), 0.02f, SHARE);
    measure("stretch", fabsf(coordinate_of(world, tendon)), 0.005f, METRES);
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    measure("force error", relative_error(phy_joint_force(world, tendon).x, sign * force), 0.02f, SHARE);
}

static void a_slack_tendon_does_nothing_until_its_limit(void) {
    phy_world *world = make_world();
    const float slack = vary("slack", 2, 1, 6);
    const phy_tendon_term terms[] = {add_lift(world, 0, 1, 1), add_lift(world, 1, 1, 1)};
    phy_joint_def def = phy_joint_def_tendon(terms, 2);
    def.limits[PHY_DOF_MAIN] = (phy_range){-slack, slack};
    const phy_joint tendon = add_joint(world, def);
    run(world, 0.25f);
    measure("free speed error", relative_error(rate_of(world, tendon), -GRAVITY / 2), 0.01f, SHARE);
    run(world, 1);
    measure("stretch", fabsf(coordinate_of(world, tendon) + slack), 0.005f, METRES);
    measure("speed left", fabsf(rate_of(world, tendon)), 0.01f, METRES_PER_SECOND);
}

static void a_tendon_spring_has_the_period_of_its_mass_and_armature(void) {
    require_feature(PHY_FEATURE_SOFT_LIMITS);
    phy_world *world = make_weightless_world();
    const float mass = vary("mass", 1, 0.1f, 100), ratio = vary("ratio", -2, 0.5f, 3);
    const phy_tendon_term terms[] = {add_lift(world, 0, mass, 1), add_lift(world, 1, mass, ratio)};
    phy_joint_def def = phy_joint_def_tendon(terms, 2);
    def.armature = CHOOSE("no armature", "armature") ? mass * vary("armature share", 1, 0.1f, 20) : 0;
    def.limits[PHY_DOF_MAIN] = (phy_range){1, 1};
    def.limit_springs[PHY_DOF_MAIN].stiffness = (mass / (1 + ratio * ratio) + def.armature) * PHY_PI * PHY_PI / 4;
    const phy_joint tendon = add_joint(world, def);
    run(world, 1); /* a quarter of the period */
    measure("phase error", fabsf(coordinate_of(world, tendon) - 1), 0.03f, RADIANS);
    measure("speed error", relative_error(rate_of(world, tendon), PHY_PI / 2), 0.03f, SHARE);
}

static void a_tendon_slips_once_its_friction_is_overcome(void) {
    require_feature(PHY_FEATURE_JOINT_FRICTION);
    phy_world *world = make_world();
    const float mass = vary("mass", 1, 0.1f, 100), share = CHOOSE("holds", "slips") ? 0.5f : 1.5f;
    const phy_tendon_term terms[] = {add_lift(world, 0, mass, 2), add_lift(world, 1, mass, 2)};
    phy_joint_def def = phy_joint_def_tendon(terms, 2);
    def.friction[PHY_DOF_MAIN] = share * mass * GRAVITY / 2;
    add_joint(world, def);
    run(world, 1);
    measure("speed error", fabsf(rate_of(world, terms[0].joint) + fmaxf(1 - share, 0) * GRAVITY), 0.05f,
            METRES_PER_SECOND);
}

/* The housing floats, so it turns the other way. The shafts make several turns. */
static void a_differential_gives_both_wheels_the_same_torque(void) {
    phy_world *world = make_weightless_world();
    const phy_vec3 axis = vary_direction("axis", X_AXIS);
    const float masses[] = {1, 2, 2 * vary("heavier wheel", 3, 1.5f, 20)}, coefficients[] = {-2, 1, 1};
    const phy_body housing = ADD(world, .mass = 20);
    phy_body shafts[3];
    phy_tendon_term terms[3];
    for (int i = 0; i < 3; i++) {
        shafts[i] = ADD(world, .at = phy_vec3_scale(axis, 2 * (float)(i + 1)), .mass = masses[i]);
        terms[i] = (phy_tendon_term){add_hinge(world, housing, shafts[i], ORIGIN, axis), coefficients[i]};
    }
    phy_joint_def def = phy_joint_def_tendon(terms, 3);
    def.limits[PHY_DOF_MAIN] = (phy_range){0, 0};
    const phy_joint tendon = add_joint(world, def);
    DRIVE(world, terms[0].joint, .effort = 8);
    run(world, 1);
    expect_above(coordinate_of(world, terms[1].joint), 2 * PHY_PI);
    measure("slip", fabsf(coordinate_of(world, tendon)), 0.01f, RADIANS);
    float momenta[3], total = phy_vec3_dot(angular_momentum_of(world, housing, ORIGIN), axis);
    for (int i = 0; i < 3; i++) {
        momenta[i] = phy_vec3_dot(angular_momentum_of(world, shafts[i], ORIGIN), axis);
        total += momenta[i];
    }
    measure("difference of torques", relative_error(momenta[1], momenta[2]), 0.01f, SHARE);
    measure("angular momentum gained", fabsf(total / momenta[1]), 0.01f, SHARE);
}

TOPIC(tendons, CASE(a_tendon_servo_holds_up_all_its_joints), CASE(a_tendon_at_its_limit_is_an_atwood_machine),
      CASE(a_slack_tendon_does_nothing_until_its_limit), CASE(a_tendon_spring_has_the_period_of_its_mass_and_armature),
      CASE(a_tendon_slips_once_its_friction_is_overcome), CASE(a_differential_gives_both_wheels_the_same_torque));
