/* What joint coordinates make hard: fast turns, long branches, moving bases and joints that point either way. */
#include "bar.h"
#include "cases.h"
#include "observe.h"

#include <physics/mujoco.h>

enum {
    MOST_LINKS = 120
};

typedef struct chain {
    phy_body links[MOST_LINKS];
    phy_joint joints[MOST_LINKS];
    int count;
} chain;

/* From the origin, with a first joint to `base` if the chain is hung. Its links do not collide with each other. */
static chain add_chain(phy_world *world, phy_joint_type type, int count, phy_vec3 link, bool hung, phy_body base) {
    chain made = {.count = count};
    for (int i = 0; i < count; i++) {
        const phy_vec3 pin = phy_vec3_scale(link, (float)i);
        made.links[i] = add_bar(world, pin, phy_vec3_add(pin, link), 1);
        expect_ok(phy_collider_set_filter(world, collider_of(world, made.links[i]), (phy_filter){2, 1}));
        if (i > 0 || hung) {
            phy_joint_def def = phy_joint_def_default(type);
            phy_joint_def_set_axis(&def, world, i > 0 ? made.links[i - 1] : base, made.links[i], pin, Z_AXIS);
            made.joints[i] = add_joint(world, def);
        }
    }
    return made;
}

static float chain_energy(const phy_world *world, const chain *links) {
    return total_energy(world, links->links, (size_t)links->count);
}

static void lift_speed_limits(phy_world *world, const chain *links) {
    for (int i = 0; i < links->count; i++) {
        expect_ok(phy_body_set_speed_limits(world, links->links[i], INFINITY, INFINITY));
    }
}

static phy_joint_type choose_joint(void) {
    return CHOOSE("spherical", "revolute") ? PHY_REVOLUTE : PHY_SPHERICAL;
}

/* Two riders on rails of one cart. The limit of one is no brake on the other. */
static void a_speed_limit_brakes_its_own_body_alone(void) {
    phy_world *world = make_world();
    const phy_body_type type = CHOOSE("a dynamic cart", "a kinematic cart") ? PHY_KINEMATIC : PHY_DYNAMIC;
    const bool angular = CHOOSE("linear", "angular");
    const float limit = vary("limit", 2, 1, 4);
    const phy_body cart = ADD(world, .type = type);
    if (type == PHY_DYNAMIC) {
        add_slider(world, NO_BODY, cart, X_AXIS);
    }
    expect_ok(phy_body_set_linear_velocity(world, cart, vec(0.01f, 0, 0)));
    phy_joint joints[2];
    for (int i = 0; i < 2; i++) {
        const phy_vec3 at = vec(0, 0, 2 * (float)(i + 1));
        const phy_body rider = ADD(world, .at = at, .mass = 1);
        joints[i] = angular ? add_hinge(world, cart, rider, at, Z_AXIS) : add_slider(world, cart, rider, Y_AXIS);
        DRIVE(world, joints[i], .effort = angular ? -0.1f * GRAVITY : 0);
        expect_ok(phy_body_set_speed_limits(world, rider, i == 0 && !angular ? limit : INFINITY,
                                            i == 0 && angular ? limit : INFINITY));
    }
    run(world, 1);
    expect_near(coordinate_of(world, joints[0]), limit * limit / 2 / GRAVITY - limit, 0.03f * limit);
    expect_near(coordinate_of(world, joints[1]), -GRAVITY / 2, 0.1f);
}

/* More closely than the contract asks. */
static void a_struck_chain_in_space_keeps_its_momentum(void) {
    phy_world *world = make_weightless_world();
    const int count = (int)vary("links", 5, 2, 12);
    const float length = vary("link length", 0.3f, 0.1f, 1);
    const chain loose = add_chain(world, choose_joint(), count, vec(length, 0, 0), false, NO_BODY);
    lift_speed_limits(world, &loose);
    const phy_vec3 impulse = phy_vec3_scale(vary_direction("way", vec(0, 0.8f, 0.6f)), vary("impulse", 5, 1, 30));
    const phy_vec3 point = vec(length * (float)count, 0, 0);
    expect_ok(phy_body_apply_impulse_at(world, loose.links[count - 1], impulse, point));
    step(world, 1);
    const float energy = chain_energy(world, &loose);
    run(world, 3);
    phy_vec3 linear = ORIGIN, angular = ORIGIN, center = ORIGIN;
    for (int i = 0; i < count; i++) {
        center = phy_vec3_add_scaled(center, position_of(world, loose.links[i]), 1 / (float)count);
    }
    for (int i = 0; i < count; i++) {
        linear = phy_vec3_add(linear, momentum_of(world, loose.links[i]));
        angular = phy_vec3_add(angular, angular_momentum_of(world, loose.links[i], center));
    }
    measure("linear change", relative_vector_error(linear, impulse), 0.01f, SHARE);
    measure("angular change", relative_vector_error(angular, phy_vec3_cross(phy_vec3_scale(point, 0.5f), impulse)),
            0.01f, SHARE);
    measure("energy gained", chain_energy(world, &loose) / energy - 1, 0.1f, SHARE);
    measure("energy lost", 1 - chain_energy(world, &loose) / energy, 0.1f, SHARE);
    const phy_vec3 travel = phy_vec3_scale(impulse, (3 + STEP) / (float)count); /* J t / m */
    measure("travel error", relative_vector_error(phy_vec3_add_scaled(center, point, -0.5f), travel), 0.01f, SHARE);
}

static void a_tumbling_weldment_keeps_its_energy(void) {
    phy_world *world = make_weightless_world();
    const float arm = vary("arm", 0.6f, 0.2f, 2);
    const chain bracket = {.links = {add_bar(world, ORIGIN, X_AXIS, 1), add_bar(world, ORIGIN, vec(0, arm, 0), 1)},
                           .count = 2};
    add_joint(world, joint_between(world, PHY_FIXED, bracket.links[0], bracket.links[1]));
    const phy_vec3 impulse =
        phy_vec3_scale(vary_direction("way", vec(0.48f, 0.6f, 0.64f)), vary("impulse", 1, 0.2f, 3));
    expect_ok(phy_body_apply_angular_impulse(world, bracket.links[0], phy_vec3_scale(impulse, arm)));
    step(world, 1);
    const float energy = chain_energy(world, &bracket);
    run(world, 5);
    measure("energy change", relative_error(chain_energy(world, &bracket), energy), 0.1f, SHARE);
}

static void a_chain_too_long_for_one_tree_holds_together(void) {
    phy_world *world = make_world();
    const chain rope = add_chain(world, PHY_SPHERICAL, MOST_LINKS, vec(0.06f, -0.08f, 0), true, NO_BODY);
    float gap = 0;
    for (int i = 0; i < 40; i++) {
        step(world, 1);
        gap = worse(gap, widest_gap(world, rope.joints, MOST_LINKS));
    }
    measure("gap", gap, 0.005f, METRES);
    /* Pulled only along itself, its free end starts to swing at g sin(angle), which is 0.6 g. */
    const phy_vec3 moved =
        phy_vec3_add_scaled(position_of(world, rope.links[MOST_LINKS - 1]), vec(0.06f, -0.08f, 0), 0.5f - MOST_LINKS);
    measure("swing error", relative_error(phy_vec3_length(moved), 0.6f * GRAVITY * powf(40 * STEP, 2) / 2), 0.05f,
            SHARE);
}

static void a_strand_follows_a_kinematic_base_that_stops_dead(void) {
    phy_world *world = make_world();
    const phy_body bone = add_bare_body(world, PHY_KINEMATIC, ORIGIN);
    const float length = vary("link length", 0.08f, 0.03f, 0.3f), speed = vary("speed", 20, 2, 60);
    const chain strand = add_chain(world, PHY_SPHERICAL, 8, vec(0, -length, 0), true, bone);
    float gap = 0, most_energy = 0;
    for (int i = 1; i <= 90; i++) {
        const float time = STEP * (float)(i < 30 ? i : 30);
        expect_ok(phy_body_move_to(world, bone, phy_pose_make(vec(speed * time, 0, 0), yaw(10 * time))));
        step(world, 1);
        gap = worse(gap, widest_gap(world, strand.joints, 8));
        most_energy = worse(most_energy, chain_energy(world, &strand));
    }
    measure("gap", gap, 0.001f, METRES);
    /* Relative to the base the strand starts with at most m v^2 / 2, and leaves it at twice the base's speed at most.
     */
    measure("energy, of the most", most_energy / (8 * 2 * speed * speed), 1.1f, TIMES);
}

static void a_slider_on_a_turning_base_stays_within_its_limits(void) {
    phy_world *world = make_world();
    const float travel = vary("travel", 0.5f, 0.05f, 2), spin = vary("spin", 1.57f, 0.3f, 8);
    const phy_body base = ADD(world, .type = PHY_KINEMATIC, .shape = box(0.2f, 0.5f, 0.25f), .spin = {0, 0, -spin});
    const phy_body rider = ADD(world, .shape = cube(0.1f), .mass = vary("mass", 1, 0.01f, 1000), .at = {0, 0, 0.4f});
    phy_joint_def def = phy_joint_def_prismatic(world, base, rider, ORIGIN, Y_AXIS);
    def.limits[PHY_DOF_MAIN] = (phy_range){-travel, travel};
    const phy_joint slider = add_joint(world, def);
    float farthest = 0;
    for (int i = 0; i < 300; i++) {
        step(world, 1);
        farthest = worse(farthest, fabsf(coordinate_of(world, slider)));
    }
    expect_near(farthest, travel, 0.002f);
}

/* The heavier body is the tree's root, so the mass ratio decides which of the joint's bodies is the parent. */
static void a_generic_joint_reaches_its_targets_from_either_parent(void) {
    phy_world *world = make_weightless_world();
    const float mass_b = CHOOSE("a is heavier", "b is heavier") ? 3 : 0.3f;
    const phy_body a = ADD(world, .shape = box(0.3f, 0.2f, 0.4f), .mass = 1, .turn = yaw(1), .restless = true);
    const phy_body b = ADD(world, .shape = box(0.2f, 0.5f, 0.3f), .mass = mass_b, .at = {1, 0.5f, 0});
    const phy_pose frame = {{0.4f, 0.1f, 0.2f}, phy_quat_from_axis_angle(vary_direction("frame", Y_AXIS), 0.8f)};
    phy_joint_def def = phy_joint_def_generic(world, a, b, frame);
    const unsigned free_axes = (unsigned)vary("free axes, as bits", 9, 1, 62);
    float targets[PHY_DOF_COUNT] = {0};
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        if (free_axes & 1u << (dof - PHY_DOF_X)) {
            def.limits[dof] = (phy_range){-1, 1};
            targets[dof] = random_between(-0.7f, 0.7f);
        }
    }
    const phy_joint joint = add_joint(world, def);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        DRIVE(world, joint, .dof = dof, .stiffness = 100, .damping = 20, .position = targets[dof]);
    }
    run(world, 3);
    for (phy_dof dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        expect_near(phy_joint_position(world, joint, dof), targets[dof], 0.002f);
    }
}

static void an_acceleration_drive_on_a_loop_moves_the_whole_linkage(void) {
    phy_world *world = make_weightless_world();
    const phy_vec3 pins[] = {ORIGIN, {0, 1, 0}, {2, 1, 0}, {2, 0, 0}};
    const float masses[] = {1, vary("coupler mass", 20, 1, 100), 1};
    const unsigned driven = CHOOSE("first joint", "last joint");
    phy_joint joints[4];
    phy_body last = NO_BODY;
    for (int i = 0; i < 3; i++) {
        const phy_body bar = add_bar(world, pins[i], pins[i + 1], masses[i]);
        joints[i] = add_hinge(world, last, bar, pins[i], Z_AXIS);
        last = bar;
    }
    joints[3] = add_hinge(world, NO_BODY, last, pins[3], Z_AXIS);
    DRIVE(world, joints[3 * driven], .model = PHY_DRIVE_ACCELERATION, .damping = 2, .velocity = 1);
    run(world, 0.5f);
    expect_near(rate_of(world, joints[0]), 1 - expf(-2 * 0.5f), 0.01f);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(a_struck_chain_in_space_keeps_its_momentum),
                                      CASE(a_tumbling_weldment_keeps_its_energy),
                                      CASE(a_speed_limit_brakes_its_own_body_alone),
                                      CASE(a_chain_too_long_for_one_tree_holds_together),
                                      CASE(a_strand_follows_a_kinematic_base_that_stops_dead),
                                      CASE(a_slider_on_a_turning_base_stays_within_its_limits),
                                      COSTLY_CASE(a_generic_joint_reaches_its_targets_from_either_parent, 16),
                                      CASE(an_acceleration_drive_on_a_loop_moves_the_whole_linkage)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
