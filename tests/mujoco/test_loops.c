/* Joints that rows hold: ropes, nets and loops keep their length and their energy, whatever they carry. */
#include "bar.h"
#include "cases.h"
#include "observe.h"

#include <physics/mujoco.h>

enum {
    MOST_BODIES = 40,
    MOST_JOINTS = 2 * MOST_BODIES
};

typedef struct linkage {
    phy_body bodies[MOST_BODIES];
    phy_joint joints[MOST_JOINTS];
    size_t count, joint_count;
} linkage;

/* It meets other things, but not the rest of the linkage. */
static phy_body add_part(phy_world *world, linkage *parts, phy_body body) {
    expect_ok(phy_collider_set_filter(world, collider_of(world, body), (phy_filter){2, 1}));
    return parts->bodies[parts->count++] = body;
}

typedef enum tie_kind {
    ROD,
    ROPE,
    BALL_JOINT
} tie_kind;

static void tie(phy_world *world, linkage *parts, tie_kind kind, phy_body a, phy_body b) {
    phy_joint_def def = joint_between(world, kind == BALL_JOINT ? PHY_SPHERICAL : PHY_DISTANCE, a, b);
    if (kind == ROPE) {
        def.limits[PHY_DOF_MAIN].lower = 0;
    }
    parts->joints[parts->joint_count++] = add_joint(world, def);
}

/* Returns the widest gap between the frames of any joint, and tracks the energy. */
static float watch(phy_world *world, const linkage *parts, float seconds, deviation *energy) {
    float gap = 0;
    *energy = (deviation){.start = total_energy(world, parts->bodies, parts->count)};
    for (int i = 0; i < (int)(seconds / STEP); i++) {
        step(world, 1);
        gap = worse(gap, widest_gap(world, parts->joints, parts->joint_count));
        track_deviation(energy, total_energy(world, parts->bodies, parts->count));
    }
    return gap;
}

enum {
    SIDE = 5
};

/* A level square of knots of 1 kg, pinned at two corners or at all four. */
static void add_net(phy_world *world, linkage *net, tie_kind kind, float spacing, bool four_corners) {
    for (size_t row = 0; row < SIDE; row++) {
        for (size_t column = 0; column < SIDE; column++) {
            const phy_vec3 at = vec(spacing * (float)column, 0, spacing * (float)row);
            const phy_body knot =
                add_part(world, net, ADD(world, .shape = phy_shape_sphere(spacing / 5), .at = at, .mass = 1));
            if (column > 0) {
                tie(world, net, kind, net->bodies[net->count - 2], knot);
            }
            if (row > 0) {
                tie(world, net, kind, net->bodies[net->count - 1 - SIDE], knot);
            }
            if ((row == 0 || (four_corners && row == SIDE - 1)) && column % (SIDE - 1) == 0) {
                add_joint(world, phy_joint_def_spherical(world, NO_BODY, knot, at, X_AXIS));
            }
        }
    }
}

static void a_net_that_falls_from_level_keeps_its_energy(void) {
    phy_world *world = make_world();
    const tie_kind kind = CHOOSE("rods", "ball joints") ? BALL_JOINT : ROD;
    const float spacing = vary("spacing", 0.2f, 0.15f, 0.5f), swing = SIDE * SIDE * GRAVITY * spacing * (SIDE - 1) / 2;
    linkage net = {0};
    add_net(world, &net, kind, spacing, false);
    deviation energy;
    measure("stretch", watch(world, &net, 1.7f, &energy) / spacing - (kind == BALL_JOINT ? 0 : 1), 0.01f, SHARE);
    measure("energy gained", energy.gained / swing, 0.02f, SHARE);
    measure("energy lost", energy.lost / swing, 0.03f, SHARE);
}

/* A sagging chain between two pins, whose middle link is heavy and is thrown. */
static void a_small_loop_stays_closed_under_a_violent_blow(void) {
    phy_world *world = make_world();
    const bool hinged = CHOOSE("ball joints", "hinges");
    const size_t count = (size_t)vary("links", 5, 4, 9);
    const float length = vary("link length", 0.06f, 0.05f, 0.15f), load = vary("load", 400, 20, 1000);
    linkage loop = {0};
    phy_vec3 pin = ORIGIN;
    for (size_t i = 0; i <= count; i++) {
        const float slope = 2 * (float)i / (float)(count - 1) - 1;
        const phy_vec3 next = phy_vec3_add_scaled(pin, vec(cosf(slope), sinf(slope), 0), length);
        const phy_body before = i > 0 ? loop.bodies[i - 1] : NO_BODY;
        const phy_body link =
            i < count ? add_part(world, &loop, add_bar(world, pin, next, i == count / 2 ? load : 1)) : NO_BODY;
        const phy_body a = i < count ? before : link, b = i < count ? link : before;
        loop.joints[loop.joint_count++] = hinged ? add_hinge(world, a, b, pin, Z_AXIS)
                                                 : add_joint(world, phy_joint_def_spherical(world, a, b, pin, X_AXIS));
        pin = next;
    }
    const phy_vec3 blow = phy_vec3_scale(vary_direction("way", vec(0.6f, 0.8f, 0)), vary("speed", 18, 10, 20));
    expect_ok(phy_body_set_linear_velocity(world, loop.bodies[count / 2], blow));
    deviation energy;
    measure("gap", watch(world, &loop, 0.3f, &energy) / length, 0.03f, SHARE);
    measure("energy gained", energy.gained / energy.start, 0.02f, SHARE);
}

/* A few hinges stay in a tree, where all but one have their armature in a dof. Many are all held by rows. */
static void a_loop_with_armature_keeps_its_energy(void) {
    phy_world *world = make_world();
    const size_t count = CHOOSE("four links", "fourteen links") ? 14 : 4;
    const bool on_tendons = CHOOSE("on the joints", "on tendons");
    const float length = 4 / (float)count, armature = length * length * vary("armature share", 0.5f, 0.05f, 5);
    linkage loop = {0};
    phy_vec3 pin = ORIGIN;
    for (size_t i = 0; i <= count; i++) {
        const float slope = 3 * (float)i / (float)(count - 1) - 1;
        const phy_vec3 next = phy_vec3_add_scaled(pin, vec(cosf(slope), -sinf(slope), 0), length);
        const phy_body link = i < count ? add_part(world, &loop, add_bar(world, pin, next, 1)) : loop.bodies[i - 1];
        const phy_body other = i > 0 && i < count ? loop.bodies[i - 1] : NO_BODY;
        const phy_tendon_term term = {add_hinge(world, other, link, pin, Z_AXIS), 1};
        loop.joints[loop.joint_count++] = term.joint;
        expect_ok(phy_joint_set_armature(
            world, on_tendons ? add_joint(world, phy_joint_def_tendon(&term, 1)) : term.joint, armature));
        pin = next;
    }
    const float start = total_energy(world, loop.bodies, count);
    float drift = 0, fall = 0, most_in_armature = 0;
    for (int i = 0; i < 90; i++) {
        step(world, 1);
        float in_armature = 0;
        for (size_t k = 0; k < loop.joint_count; k++) {
            in_armature += armature * powf(rate_of(world, loop.joints[k]), 2) / 2;
        }
        drift = worse(drift, fabsf(total_energy(world, loop.bodies, count) + in_armature - start));
        fall = worse(fall, start - potential_energy(world, loop.bodies, count));
        most_in_armature = worse(most_in_armature, in_armature);
    }
    expect_above(most_in_armature, 0.1f * fall);
    measure("energy error", drift / fall, 0.03f, SHARE);
}

/* A flat net has no stiffness across itself, so it would need infinite tension to stop a blow at once. */
static void a_taut_net_catches_a_heavy_ball(void) {
    phy_world *world = make_world();
    const tie_kind kind = (tie_kind)CHOOSE("rods", "ropes", "ball joints");
    const float spacing = vary("spacing", 0.2f, 0.1f, 0.5f), mass = vary("ball's mass", 100, 10, 500);
    linkage net = {0};
    add_net(world, &net, kind, spacing, true);
    const phy_body ball = net.bodies[net.count++] =
        ADD(world, .shape = phy_shape_sphere(1.2f * spacing), .mass = mass,
            .velocity = {0, -vary("speed", 5, 2, 15), 0}, .at = phy_vec3_scale(vec(1.7f, 1.6f, 2.2f), spacing));
    deviation energy;
    const float gap = watch(world, &net, 0.4f, &energy);
    measure("stretch", gap / spacing - (kind == BALL_JOINT ? 0 : 1), 0.03f, SHARE);
    measure("energy gained", energy.gained / energy.start, 0.02f, SHARE);
    expect_above(height_of(world, ball), -spacing);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {COSTLY_CASE(a_net_that_falls_from_level_keeps_its_energy, 1),
                                      CASE(a_small_loop_stays_closed_under_a_violent_blow),
                                      COSTLY_CASE(a_loop_with_armature_keeps_its_energy, 3),
                                      COSTLY_CASE(a_taut_net_catches_a_heavy_ball, 2)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
