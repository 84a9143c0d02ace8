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

static void a_loaded_rope_keeps_its_length_and_its_swing(void) {
    phy_world *world = make_world();
    const tie_kind kind = CHOOSE("rods", "ropes") ? ROPE : ROD;
    const size_t count = (size_t)vary("beads", 20, 8, 24);
    const float spacing = vary("spacing", 0.2f, 0.15f, 0.5f), load = vary("load", 100, 50, 1000);
    linkage rope = {0};
    for (size_t i = 0; i < count; i++) {
        add_part(world, &rope,
                 ADD(world, .shape = phy_shape_sphere(spacing / 6), .at = {spacing * (float)(i + 1), 0, 0},
                     .mass = i + 1 < count ? 1 : load, .restless = true));
        tie(world, &rope, kind, i > 0 ? rope.bodies[i - 1] : NO_BODY, rope.bodies[i]);
    }
    const float length = spacing * (float)count, swing = (load + (float)count / 2) * GRAVITY * length;
    deviation energy;
    measure("stretch", watch(world, &rope, 3, &energy) / spacing - 1, 0.01f, SHARE);
    measure_energy_gained(&energy, swing);
    measure_energy_lost(&energy, swing);
    expect_above(fabsf(position_of(world, rope.bodies[count - 1]).x - length), 0.01f * length);
}

/* A flat net has no stiffness across itself, so it would need infinite tension to stop a blow at once. */
static void a_taut_net_catches_a_heavy_ball(void) {
    enum {
        SIDE = 5
    };
    phy_world *world = make_world();
    const tie_kind kind = (tie_kind)CHOOSE("rods", "ropes", "ball joints");
    const float spacing = vary("spacing", 0.2f, 0.1f, 0.5f), mass = vary("ball's mass", 100, 10, 500);
    linkage net = {0};
    for (size_t row = 0; row < SIDE; row++) {
        for (size_t column = 0; column < SIDE; column++) {
            const phy_vec3 at = vec(spacing * (float)column, 0, spacing * (float)row);
            const phy_body knot =
                add_part(world, &net, ADD(world, .shape = phy_shape_sphere(spacing / 5), .at = at, .mass = 1));
            if (column > 0) {
                tie(world, &net, kind, net.bodies[net.count - 2], knot);
            }
            if (row > 0) {
                tie(world, &net, kind, net.bodies[net.count - 1 - SIDE], knot);
            }
            if (row % (SIDE - 1) == 0 && column % (SIDE - 1) == 0) {
                add_joint(world, phy_joint_def_spherical(world, NO_BODY, knot, at, X_AXIS));
            }
        }
    }
    const phy_body ball = net.bodies[net.count++] =
        ADD(world, .shape = phy_shape_sphere(1.2f * spacing), .mass = mass,
            .velocity = {0, -vary("speed", 5, 2, 15), 0}, .at = phy_vec3_scale(vec(1.7f, 1.6f, 2.2f), spacing));
    deviation energy;
    const float gap = watch(world, &net, 0.4f, &energy);
    measure("stretch", gap / spacing - (kind == BALL_JOINT ? 0 : 1), 0.03f, SHARE);
    measure("energy gained", energy.gained / energy.start, 0.02f, SHARE);
    expect_above(height_of(world, ball), -spacing);
}

/* Six links stay in a tree that one joint closes, and twenty are free bodies. */
static void a_spinning_ring_keeps_its_energy(void) {
    phy_world *world = make_weightless_world();
    const size_t count = CHOOSE("six links", "twenty links") ? 20 : 6;
    const phy_vec3 spin = phy_vec3_scale(vec(0.2f, 0, 1), vary("spin", 10, 3, 20));
    phy_vec3 pins[MOST_BODIES];
    for (size_t i = 0; i <= count; i++) {
        const float angle = 2 * PHY_PI * (float)i / (float)count;
        pins[i] = vec(cosf(angle), sinf(angle), 0);
    }
    linkage ring = {0};
    for (size_t i = 0; i < count; i++) {
        const phy_body link = add_part(world, &ring, add_bar(world, pins[i], pins[i + 1], 1));
        expect_ok(phy_body_set_angular_velocity(world, link, spin));
        expect_ok(phy_body_set_linear_velocity(world, link, phy_vec3_cross(spin, position_of(world, link))));
    }
    for (size_t i = 0; i < count; i++) {
        ring.joints[ring.joint_count++] =
            add_hinge(world, ring.bodies[(i + count - 1) % count], ring.bodies[i], pins[i], Z_AXIS);
    }
    deviation energy;
    measure("gap", watch(world, &ring, 2, &energy), 0.002f, METRES);
    measure_energy_gained(&energy, energy.start);
    measure_energy_lost(&energy, energy.start);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {COSTLY_CASE(a_loaded_rope_keeps_its_length_and_its_swing, 3),
                                      COSTLY_CASE(a_taut_net_catches_a_heavy_ball, 2),
                                      COSTLY_CASE(a_spinning_ring_keeps_its_energy, 3)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
