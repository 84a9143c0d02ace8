/* Chains, rings and rotors with no friction keep their energy and their momentum, however they whip. */
#include "topics.h"

enum {
    MOST_LINKS = 24
};

typedef struct chain {
    phy_body links[MOST_LINKS];
    phy_joint joints[MOST_LINKS];
    size_t count, joint_count;
} chain;

/* It touches no other link. A whip's tip can pass the default limit on spin, which would brake it. */
static phy_body add_link(phy_world *world, chain *made, phy_shape shape, phy_vec3 from, phy_vec3 to) {
    const phy_body link = ADD(world, .shape = shape, .at = phy_vec3_lerp(from, to, 0.5f), .mass = 1, .restless = true,
                              .turn = phy_quat_between(X_AXIS, phy_vec3_normalize(phy_vec3_sub(to, from))));
    expect_ok(phy_collider_set_filter(world, collider_of(world, link), (phy_filter){2, 1}));
    expect_ok(phy_body_set_speed_limits(world, link, INFINITY, INFINITY));
    return made->links[made->count++] = link;
}

static phy_shape bar(float length) {
    return box(0.45f * length, 0.1f * length, 0.06f * length);
}

static void pin(phy_world *world, chain *made, phy_joint_type type, phy_body a, phy_body b, phy_vec3 at,
                phy_vec3 axis) {
    phy_joint_def def = phy_joint_def_default(type);
    phy_joint_def_set_axis(&def, world, a, b, at, axis);
    made->joints[made->joint_count++] = add_joint(world, def);
}

static phy_joint_type choose_joint(void) {
    return CHOOSE("spherical", "revolute") ? PHY_REVOLUTE : PHY_SPHERICAL;
}

/* Level links of 1 kg from the origin, where it is `hung` or else loose. */
static chain add_chain(phy_world *world, size_t count, phy_shape shape, float length, bool hung) {
    const phy_joint_type type = choose_joint();
    const phy_quat turn = yaw(hung ? vary("heading", 0.6f, -1, 2) : 0);
    const phy_vec3 span = phy_quat_rotate(turn, vec(length, 0, 0));
    chain made = {0};
    for (size_t i = 0; i < count; i++) {
        const phy_vec3 from = phy_vec3_scale(span, (float)i);
        const phy_body link = add_link(world, &made, shape, from, phy_vec3_add(from, span));
        if (i > 0 || hung) {
            pin(world, &made, type, i > 0 ? made.links[i - 1] : NO_BODY, link, from, phy_quat_rotate(turn, Z_AXIS));
        }
    }
    return made;
}

typedef struct history {
    deviation energy, potential;
    float gap; /* the widest between the frames of any joint */
} history;

static history watch(phy_world *world, const chain *parts, float seconds) {
    history seen = {.energy.start = total_energy(world, parts->links, parts->count),
                    .potential.start = potential_energy(world, parts->links, parts->count)};
    for (int i = 0; i < (int)(seconds / STEP); i++) {
        step(world, 1);
        track_deviation(&seen.energy, total_energy(world, parts->links, parts->count));
        track_deviation(&seen.potential, potential_energy(world, parts->links, parts->count));
        seen.gap = worse(seen.gap, widest_gap(world, parts->joints, parts->joint_count));
    }
    return seen;
}

/* Released level. Hanging straight, it would have lost each link's weight times its distance from the origin. */
static history watch_fall(phy_world *world, const chain *parts, float standard_loss) {
    float fall = 0;
    for (size_t i = 0; i < parts->count; i++) {
        fall += phy_body_mass(world, parts->links[i]) * GRAVITY * phy_vec3_length(position_of(world, parts->links[i]));
    }
    const history seen = watch(world, parts, 3);
    measure_energy_gained(&seen.energy, fall);
    /* An engine with a fixed step and velocity constraints takes the energy of links that turn far in that step. */
    measure_by_accuracy("energy lost", seen.energy.lost / fall, 0.1f, standard_loss, SHARE);
    expect_between(seen.potential.lost / fall, 0.85, 1.02); /* it swings through the bottom, nearly straight */
    return seen;
}

static void a_whipping_chain_keeps_its_energy(void) {
    phy_world *world = make_world();
    const bool of_beads = CHOOSE("bars", "beads");
    const float length = vary("link length", 0.2f, 0.05f, 0.5f);
    const chain whip = add_chain(world, (size_t)vary("links", 10, 3, 12),
                                 of_beads ? phy_shape_sphere(length / 10) : bar(length), length, true);
    expect_ok(phy_body_set_mass(world, whip.links[whip.count - 1], vary("end mass", 1, 1, of_beads ? 10 : 1000)));
    measure("gap", watch_fall(world, &whip, 0.5f).gap, 0.002f, METRES);
}

/* Robot files give such inertias. */
static void an_arm_of_links_with_next_to_no_inertia_keeps_its_energy(void) {
    phy_world *world = make_world();
    const float length = vary("link length", 0.3f, 0.1f, 0.5f), moment = vary("inertia", 1e-6f, 1e-7f, 1e-4f);
    const chain arm = add_chain(world, 4, bar(length), length, true);
    const phy_mass_properties point = {1, ORIGIN, {moment, moment, moment}, phy_quat_identity()};
    for (size_t i = 0; i < arm.count; i++) {
        expect_ok(phy_body_set_mass_properties(world, arm.links[i], &point));
    }
    measure("gap", watch_fall(world, &arm, 0.7f).gap, 0.002f, METRES);
}

/* The load keeps it taut: a rope that goes slack loses energy when it snaps. */
static void a_loaded_rope_keeps_its_length_and_its_swing(void) {
    phy_world *world = make_world();
    const bool can_slacken = CHOOSE("rods", "ropes");
    const size_t count = (size_t)vary("beads", 20, 8, MOST_LINKS);
    const float spacing = vary("spacing", 0.2f, 0.15f, 0.5f);
    chain rope = {0};
    for (size_t i = 0; i < count; i++) {
        const float x = spacing * (float)i;
        const phy_body bead =
            add_link(world, &rope, phy_shape_sphere(spacing / 6), vec(x, 0, 0), vec(x + 2 * spacing, 0, 0));
        phy_joint_def def = joint_between(world, PHY_DISTANCE, i > 0 ? rope.links[i - 1] : NO_BODY, bead);
        def.limits[PHY_DOF_MAIN].lower *= can_slacken ? 0 : 1;
        rope.joints[rope.joint_count++] = add_joint(world, def);
    }
    expect_ok(phy_body_set_mass(world, rope.links[count - 1], vary("load", 100, 50, 1000)));
    /* An engine that takes a stretch back over several steps lets the links stretch at the bottom of the swing. */
    measure("stretch", watch_fall(world, &rope, 0.1f).gap / spacing - 1, 0.01f, SHARE);
}

/* An impulse J on the tip of a free bar spins it at 6 J / (m L). */
static void a_struck_chain_in_space_keeps_its_momentum_and_its_energy(void) {
    phy_world *world = make_weightless_world();
    const float length = vary("link length", 0.3f, 0.1f, 1), spin = vary("spin", 60, 3, 60);
    const chain loose = add_chain(world, (size_t)vary("links", 5, 2, 12), bar(length), length, false);
    const phy_vec3 impulse = phy_vec3_scale(vary_direction("way", vec(0, 0.8f, 0.6f)), spin * length / 6);
    const phy_vec3 tip = vec(length * (float)loose.count, 0, 0), middle = phy_vec3_scale(tip, 0.5f);
    expect_ok(phy_body_apply_impulse_at(world, loose.links[loose.count - 1], impulse, tip));
    step(world, 1);
    const history seen = watch(world, &loose, 2);
    phy_vec3 linear = ORIGIN, angular = ORIGIN;
    for (size_t i = 0; i < loose.count; i++) {
        linear = phy_vec3_add(linear, momentum_of(world, loose.links[i]));
        angular = phy_vec3_add(angular, angular_momentum_of(world, loose.links[i], middle));
    }
    measure("linear change", relative_vector_error(linear, impulse), 0.01f, SHARE);
    measure("angular change", relative_vector_error(angular, phy_vec3_cross(middle, impulse)), 0.05f, SHARE);
    measure_energy_gained(&seen.energy, seen.energy.start);
    measure("energy lost", seen.energy.lost / seen.energy.start, 0.1f, SHARE);
}

static void expect_to_keep_spinning(phy_world *world, const chain *parts, phy_vec3 spin) {
    for (size_t i = 0; i < parts->count; i++) {
        const phy_body link = parts->links[i];
        expect_ok(phy_body_set_angular_velocity(world, link, spin));
        expect_ok(phy_body_set_linear_velocity(world, link, phy_vec3_cross(spin, position_of(world, link))));
    }
    const history seen = watch(world, parts, 2);
    measure("gap", seen.gap, 0.002f, METRES);
    measure_energy_gained(&seen.energy, seen.energy.start);
    measure_energy_lost(&seen.energy, seen.energy.start);
}

static void a_spinning_ring_keeps_its_energy(void) {
    require_feature(PHY_FEATURE_JOINT_LOOPS);
    phy_world *world = make_weightless_world();
    const size_t count = CHOOSE("six links", "twenty links") ? 20 : 6;
    const float angle = 2 * PHY_PI / (float)count;
    chain ring = {0};
    for (size_t i = 0; i < count; i++) {
        add_link(world, &ring, bar(2 * sinf(angle / 2)), phy_quat_rotate(yaw(angle * (float)i), X_AXIS),
                 phy_quat_rotate(yaw(angle * (float)(i + 1)), X_AXIS));
    }
    for (size_t i = 0; i < count; i++) {
        pin(world, &ring, PHY_REVOLUTE, ring.links[(i + count - 1) % count], ring.links[i],
            phy_quat_rotate(yaw(angle * (float)i), X_AXIS), Y_AXIS);
    }
    expect_to_keep_spinning(world, &ring, phy_vec3_scale(vec(0.2f, 1, 0), vary("rad/s", 10, 3, 20)));
}

static void a_rotor_with_loose_blades_keeps_its_energy(void) {
    phy_world *world = make_weightless_world();
    const phy_joint_type type = choose_joint();
    const float length = vary("blade length", 1, 0.2f, 2);
    chain rotor = {0};
    const phy_body hub =
        add_link(world, &rotor, box(0.2f * length, 0.05f * length, 0.2f * length), phy_vec3_negate(X_AXIS), X_AXIS);
    for (int i = 0; i < 4; i++) {
        const phy_vec3 out = phy_quat_rotate(yaw((float)i * PHY_PI / 2), vec(length, 0, 0)),
                       root = phy_vec3_scale(out, 0.2f);
        const phy_body blade =
            add_link(world, &rotor, box(length / 2, 0.01f * length, 0.06f * length), root, phy_vec3_add(root, out));
        pin(world, &rotor, type, hub, blade, root, phy_vec3_cross(out, Y_AXIS));
    }
    expect_to_keep_spinning(world, &rotor, vec(0, vary("rad/s", 50, 10, 195), 0));
}

TOPIC(chains, COSTLY_CASE(a_whipping_chain_keeps_its_energy, 3),
      COSTLY_CASE(an_arm_of_links_with_next_to_no_inertia_keeps_its_energy, 3),
      COSTLY_CASE(a_loaded_rope_keeps_its_length_and_its_swing, 3),
      COSTLY_CASE(a_struck_chain_in_space_keeps_its_momentum_and_its_energy, 3),
      COSTLY_CASE(a_spinning_ring_keeps_its_energy, 3), COSTLY_CASE(a_rotor_with_loose_blades_keeps_its_energy, 3));
