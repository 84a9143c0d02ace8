/* What the builtin joint solver promises beyond the contract. */
#include "assembly.h"
#include "cases.h"

#include <physics/builtin.h>

static float energy_in(const assembly *parts) {
    return total_energy(parts->world, parts->bodies, parts->body_count);
}

static float worst_stretch(const assembly *parts) {
    float widest = 0;
    for (size_t i = 0; i < parts->joint_count; i++) {
        const phy_joint_def def = phy_joint_definition(parts->world, parts->joints[i]);
        const float length = def.type == PHY_DISTANCE ? def.limits[PHY_DOF_MAIN].upper : 0;
        widest = fmaxf(gap_of(parts->world, parts->joints[i]) - length, widest);
    }
    return widest;
}

typedef struct history {
    float lost, released; /* the most that the total energy fell, and that the potential energy did */
} history;

/* Nothing drives the assembly, so its energy must not rise by more than `gain`. */
static history expect_to_hold(const assembly *parts, int steps, float gap, float gain) {
    deviation energy = {.start = energy_in(parts)};
    deviation potential = {.start = potential_energy(parts->world, parts->bodies, parts->body_count)};
    for (int i = 0; i < steps; i++) {
        step(parts->world, 1);
        track_deviation(&energy, energy_in(parts));
        track_deviation(&potential, potential_energy(parts->world, parts->bodies, parts->body_count));
        expect_below(worst_stretch(parts), gap);
        expect_below(energy.gained, gain);
    }
    return (history){energy.lost, potential.lost};
}

static void a_generic_joint_with_one_swing_is_a_hinge_through_whole_turns(void) {
    const bool about_y = CHOOSE("RZ", "RY");
    const phy_dof dof = about_y ? PHY_DOF_RY : PHY_DOF_RZ;
    const float speed = vary("speed", 6, 2, 15);
    assembly *parts = make_assembly(make_weightless_world());
    const phy_body bar = add_bar(parts, ORIGIN, X_AXIS, 1);
    phy_joint_def def = phy_joint_def_generic(parts->world, NO_BODY, bar, phy_pose_identity());
    def.limits[dof] = (phy_range){-INFINITY, INFINITY};
    const phy_joint hinge = join(parts, def);
    const phy_vec3 spin = phy_vec3_scale(about_y ? Y_AXIS : Z_AXIS, speed);
    expect_ok(phy_body_set_angular_velocity(parts->world, bar, spin));
    expect_ok(phy_body_set_linear_velocity(parts->world, bar, phy_vec3_cross(spin, vec(0.5f, 0, 0))));
    for (int i = 1; i <= 200; i++) {
        step(parts->world, 1);
        const float turned = speed * STEP * (float)i;
        expect_near(remainderf(phy_joint_position(parts->world, hinge, dof) - turned, 2 * PHY_PI), 0, 0.002f * turned);
        expect_near(phy_joint_position(parts->world, hinge, PHY_DOF_RX), 0, 1e-3);
    }
}

/* The spring pulls it toward the hinge, so r^2 times the rate of turn stays as it is. */
static void a_point_mass_on_a_turning_slide_keeps_its_angular_momentum(void) {
    phy_world *world = make_weightless_world();
    const float moment = vary("inertia", 1e-8f, 1e-12f, 1e-5f), share = vary("link's share", 1e-3f, 1e-5f, 1e-3f);
    const phy_body link = add_bare_body(world, PHY_DYNAMIC, ORIGIN), point = add_bare_body(world, PHY_DYNAMIC, X_AXIS);
    const phy_vec3 moments = {moment, moment, moment};
    expect_ok(phy_body_set_mass_properties(
        world, link, &(phy_mass_properties){share, ORIGIN, phy_vec3_scale(moments, share), phy_quat_identity()}));
    expect_ok(
        phy_body_set_mass_properties(world, point, &(phy_mass_properties){1, ORIGIN, moments, phy_quat_identity()}));
    add_hinge(world, NO_BODY, link, ORIGIN, Z_AXIS);
    DRIVE(world, add_slider(world, link, point, X_AXIS), .stiffness = 100, .position = -0.4f);
    expect_ok(phy_body_set_linear_velocity(world, point, Y_AXIS));
    run(world, 2);
    expect_near(angular_momentum_of(world, point, ORIGIN).z, 1, 0.02);
}

static void a_bridge_that_is_built_straight_holds(void) {
    assembly *parts = make_assembly(make_world());
    const phy_quat turn = yaw(vary("heading", 0.6f, -1, 2));
    const phy_vec3 plank = phy_quat_rotate(turn, vec(0.5f, 0, 0)), across = phy_quat_rotate(turn, Z_AXIS);
    const float load = vary("middle plank's mass", 1, 1, 100);
    phy_body last = NO_BODY;
    for (int i = 0; i < 20; i++) {
        const phy_vec3 pin = phy_vec3_scale(plank, (float)i);
        const phy_body next = add_bar(parts, pin, plank, i == 10 ? load : 1);
        join(parts, phy_joint_def_revolute(parts->world, last, next, pin, across));
        last = next;
    }
    join(parts, phy_joint_def_revolute(parts->world, NO_BODY, last, phy_vec3_scale(plank, 20), across));
    expect_to_hold(parts, 120, 0.0025f, 0.1f);
    expect_ok(phy_joint_destroy(parts->world, parts->joints[0]));
    expect_ok(phy_joint_destroy(parts->world, parts->joints[20]));
    expect_to_lift_off(parts->world, parts->bodies[10]);
}

static void two_hinges_on_a_door_do_not_fight(void) {
    assembly *parts = make_assembly(make_world());
    const phy_vec3 axis = vary_direction("axis", Y_AXIS);
    const phy_vec3 width = phy_quat_rotate(phy_quat_between(Y_AXIS, axis), X_AXIS);
    const phy_body door = add_bar(parts, ORIGIN, width, 10);
    for (int side = -1; side <= 1; side += 2) {
        join(parts,
             phy_joint_def_revolute(parts->world, NO_BODY, door, phy_vec3_scale(axis, 0.5f * (float)side), axis));
    }
    for (int i = 0; i < 180; i++) {
        const phy_vec3 before = momentum_of(parts->world, door);
        step(parts->world, 1);
        /* Together the hinges give dp / dt - m g. */
        const phy_vec3 change = phy_vec3_sub(momentum_of(parts->world, door), before);
        const phy_vec3 both = phy_vec3_add(phy_joint_force(parts->world, parts->joints[0]),
                                           phy_joint_force(parts->world, parts->joints[1]));
        expect_vector(both, phy_vec3_add_scaled(vec(0, 10 * GRAVITY, 0), change, 1 / STEP), 0.02f * 10 * GRAVITY);
        /* A bar that swings down from upright pulls with 4 m g. */
        expect_below(phy_vec3_length(phy_joint_force(parts->world, parts->joints[0])), 1.5f * 4 * 10 * GRAVITY);
    }
}

static void a_hub_with_too_many_spokes_to_factor_stays_together(void) {
    assembly *parts = make_assembly(make_world());
    const phy_body hub = add_bar(parts, vec(-2, 0, 0), vec(4, 0, 0), 50);
    join(parts, phy_joint_def_revolute(parts->world, NO_BODY, hub, ORIGIN, Y_AXIS));
    for (int i = 0; i < 100; i++) {
        const phy_vec3 out = phy_quat_rotate(yaw((float)i), vec(0.5f, 0, 0));
        join(parts, phy_joint_def_spherical(parts->world, hub, add_bar(parts, out, out, 1), out, out));
    }
    const float fall = 100 * GRAVITY * 0.25f; /* of the spokes, from level to hanging */
    const history seen = expect_to_hold(parts, 60, 0.02f, 0.25f * fall);
    expect_near(seen.released, fall, 0.1f * fall); /* and by the 2 cm that a joint may open */
    measure("energy lost", seen.lost / fall, 0.1f, SHARE);
}

static void a_strand_that_is_whipped_does_not_stretch(void) {
    assembly *parts = make_assembly(make_world());
    const float length = vary("link length", 0.06f, 0.03f, 0.2f), speed = vary("speed", 20, 10, 60);
    const phy_body root = add_bare_body(parts->world, PHY_KINEMATIC, ORIGIN);
    const phy_vec3 link = vec(0, -length, 0);
    for (int i = 0; i < 8; i++) {
        const phy_vec3 pin = phy_vec3_scale(link, (float)i);
        const phy_body last = i == 0 ? root : parts->bodies[i - 1];
        phy_joint_def def = phy_joint_def_spherical(parts->world, last, add_bar(parts, pin, link, 0.02f), pin, link);
        def.swing_limit = 0.7f;
        def.limits[PHY_DOF_RX] = (phy_range){-0.3f, 0.3f};
        const phy_joint joint = join(parts, def);
        for (phy_dof dof = PHY_DOF_RX; dof <= PHY_DOF_RZ; dof++) {
            DRIVE(parts->world, joint, .dof = dof, .model = PHY_DRIVE_ACCELERATION, .stiffness = 400, .damping = 40);
        }
    }
    for (int i = 0; i < 120; i++) {
        const phy_vec3 velocity = i % 10 < 5 ? phy_vec3_scale(random_direction(), speed) : ORIGIN;
        expect_ok(phy_body_set_linear_velocity(parts->world, root, velocity));
        step(parts->world, 1);
        expect_below(worst_stretch(parts), 0.03f * length);
    }
}

/* Any type, with limits that hold where it stands, and with friction and dampers, which can only take energy. */
static phy_joint join_at_random(assembly *parts, phy_body a, phy_body b, phy_vec3 anchor) {
    static const phy_joint_type types[] = {PHY_FIXED, PHY_REVOLUTE, PHY_PRISMATIC, PHY_SPHERICAL, PHY_GENERIC};
    phy_joint_def def = phy_joint_def_default(types[(size_t)random_between(0, 4.99f)]);
    phy_joint_def_set_axis(&def, parts->world, a, b, anchor, random_direction());
    const bool has_main = def.type == PHY_REVOLUTE || def.type == PHY_PRISMATIC;
    const bool turns_freely = def.type == PHY_SPHERICAL || def.type == PHY_GENERIC;
    const int first = has_main ? PHY_DOF_MAIN : def.type == PHY_GENERIC ? PHY_DOF_X : PHY_DOF_RX;
    const int end = has_main ? PHY_DOF_X : turns_freely ? PHY_DOF_COUNT : 0;
    for (int dof = first; dof < end; dof++) {
        if (random_between(0, 1) < 0.7f) {
            def.limits[dof] = (phy_range){random_between(-0.6f, -0.05f), random_between(0.05f, 0.6f)};
        }
        def.friction[dof] = fmaxf(random_between(-10, 3), 0);
    }
    def.swing_limit = turns_freely ? random_between(0.2f, 1.5f) : INFINITY;
    const phy_joint joint = add_joint(parts->world, def);
    if (first < end && random_between(0, 1) < 0.3f) {
        DRIVE(parts->world, joint, .dof = (phy_dof)first, .damping = 50, .max_force = random_between(0.1f, 20));
    }
    return joint;
}

static float vertical_momentum(const assembly *parts) {
    float momentum = 0;
    for (size_t i = 0; i < parts->body_count; i++) {
        momentum += momentum_of(parts->world, parts->bodies[i]).y;
    }
    return momentum;
}

static void a_random_mechanism_gains_no_energy(void) {
    const int loops = CHOOSE("tree", "with loops") ? 3 : 0;
    const float spread = vary("mass spread", 3, 1, 10);
    assembly *parts = make_assembly(make_world());
    float mass = 0;
    phy_joint mount = {0};
    for (size_t i = 0; i < 12; i++) {
        const phy_body parent = i == 0 ? NO_BODY : parts->bodies[(size_t)random_between(0, (float)i - 0.01f)];
        const phy_vec3 from = i == 0 ? ORIGIN : position_of(parts->world, parent);
        const phy_vec3 anchor = phy_vec3_add_scaled(from, random_direction(), 0.25f);
        const phy_vec3 span = phy_vec3_scale(random_direction(), 0.5f);
        const phy_body bar = add_bar(parts, anchor, span, powf(spread, random_between(-1, 1)));
        const phy_joint joint = join_at_random(parts, parent, bar, anchor);
        mount = i == 0 ? joint : mount;
        mass += phy_body_mass(parts->world, bar);
    }
    for (int i = 0; i < loops; i++) {
        const phy_body a = parts->bodies[i], b = parts->bodies[11 - i];
        join_at_random(parts, a, b, phy_vec3_lerp(position_of(parts->world, a), position_of(parts->world, b), 0.5f));
    }
    expect_to_hold(parts, 180, INFINITY, 0.02f * mass * GRAVITY); /* a rise of 2 cm */
    /* Its limits and friction may take any energy. Cut loose, it must still fall as one body: dp = m g t. */
    expect_ok(phy_joint_destroy(parts->world, mount));
    const float before = vertical_momentum(parts);
    run(parts->world, 0.25f);
    expect_near(before - vertical_momentum(parts), mass * GRAVITY * 0.25f, 0.01f * mass * GRAVITY * 0.25f);
}

MAIN_WITH(phy_backend_builtin(), false, CASE(a_generic_joint_with_one_swing_is_a_hinge_through_whole_turns),
          CASE(a_point_mass_on_a_turning_slide_keeps_its_angular_momentum), CASE(a_bridge_that_is_built_straight_holds),
          CASE(two_hinges_on_a_door_do_not_fight), CASE(a_hub_with_too_many_spokes_to_factor_stays_together),
          CASE(a_strand_that_is_whipped_does_not_stretch), COSTLY_CASE(a_random_mechanism_gains_no_energy, 20))
